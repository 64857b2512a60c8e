//! The text of a bot's marked source, and of its other files that tuning rewrites.

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, PoisonError};

use lru::LruCache;
use serde::{Deserialize, Serialize};
use tunefarm_marks::{FileError, Marked, Syntax};
use tunefarm_runner::RelativePath;

/// A command reads the marks of one source many times, and a syntax tree is too large to keep with each definition.
const CACHED_SOURCES: NonZeroUsize = NonZeroUsize::new(4).unwrap();

pub type Parsed = Result<Marked, Vec<FileError>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceText {
    pub path: RelativePath,
    /// One character for each byte, because a source does not have to be UTF-8.
    bytes: String,
    /// The bot's headers or modules, if tuning changes any of them. They have no others of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Self>,
}

impl SourceText {
    pub fn new(path: RelativePath, bytes: &[u8]) -> Self {
        Self {
            path,
            bytes: bytes.iter().copied().map(char::from).collect(),
            others: Vec::new(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.bytes.chars().map(|byte| byte as u8).collect()
    }

    /// This file, and then the others. A mark's `file` is an index into these.
    pub fn files(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    pub fn file(&self, index: usize) -> &Self {
        index
            .checked_sub(1)
            .map_or(self, |index| &self.others[index])
    }

    /// Calls `read` with the language and the bytes of this file and of the others. It is `None` if
    /// this file's name has no language.
    pub fn read_with<T>(
        &self,
        read: impl FnOnce((Syntax, &[u8]), &[(Syntax, &[u8])]) -> T,
    ) -> Option<T> {
        let main = Syntax::of(&self.path)?;
        let texts: Vec<Vec<u8>> = self.files().map(Self::bytes).collect();
        let syntaxes = self
            .files()
            .map(|file| main.of_other_file(&file.path).unwrap_or(main));
        let files: Vec<(Syntax, &[u8])> = syntaxes.zip(texts.iter().map(Vec::as_slice)).collect();
        Some(read(files[0], &files[1..]))
    }

    /// The marks of all the files. It is `None` if this file's name has no language.
    pub fn parse(&self) -> Option<Parsed> {
        static CACHE: LazyLock<Mutex<LruCache<SourceText, Parsed>>> =
            LazyLock::new(|| Mutex::new(LruCache::new(CACHED_SOURCES)));
        let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(parsed) = cache().get(self) {
            return Some(parsed.clone());
        }
        let parsed = self.read_with(Marked::parse_files)?;
        cache().put(self.clone(), parsed.clone());
        Some(parsed)
    }
}
