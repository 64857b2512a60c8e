//! A program that is ready to run, and the checks that its build has not been damaged since.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::manifest::Manifest;
use super::stored_build::StoredBuild;

/// The metadata of a build with at most this many files and folders is read at every check.
const MAX_ALWAYS_CHECKED: usize = 100;
/// A larger build rests this long for each entry between two checks. Reading an entry's metadata
/// takes about a hundredth of that.
const REST_PER_ENTRY: Duration = Duration::from_micros(200);

/// A program that is ready to run. The cache does not evict its build while this value exists.
#[derive(Debug)]
pub struct BuiltProgram {
    pub(crate) folder: PathBuf,
    pub(crate) run: Vec<String>,
    build: StoredBuild,
    manifest: Manifest,
    /// The folder that the games' folders are in.
    scratch: PathBuf,
    /// While this is open, a new folder cannot get the inode of `scratch`.
    open_scratch: File,
    last_check: Mutex<Instant>,
    /// The first damage that was found. It stays even if the files are restored, because games that
    /// are still running may have met it.
    damage: OnceLock<String>,
}

impl BuiltProgram {
    pub(super) fn new(
        build: StoredBuild,
        manifest: Manifest,
        run: Vec<String>,
        scratch: PathBuf,
    ) -> io::Result<Self> {
        Ok(Self {
            folder: build.folder.clone(),
            run,
            build,
            manifest,
            open_scratch: File::open(&scratch)?,
            scratch,
            last_check: Mutex::new(Instant::now()),
            damage: OnceLock::new(),
        })
    }

    /// The folder with the program's files, and with those that its build made. They are read-only.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Says what has been damaged since the program was prepared, as far as the files' metadata
    /// shows it. This is cheap enough to call for every trial. After damage, prepare the program
    /// again.
    pub fn find_damage_quickly(&self) -> Option<&str> {
        self.check(|| {
            let is_due = self.start_check_if_due();
            is_due.then(|| self.manifest.find_changed_metadata(&self.folder))?
        })
    }

    /// Like [`Self::find_damage_quickly`], but compares the hash of every file.
    pub fn find_damage(&self) -> Option<&str> {
        self.check(|| self.manifest.find_changed_contents(&self.folder))
    }

    pub(super) fn record_damage(&self, path: &Path) {
        self.damage
            .get_or_init(|| format!("{} was changed or removed", path.display()));
    }

    fn check<'a>(&'a self, find_changed: impl FnOnce() -> Option<&'a Path>) -> Option<&'a str> {
        if self.damage.get().is_none() {
            let changed = find_changed().map(|path| self.folder.join(path));
            if let Some(path) = changed.or_else(|| self.find_removed()) {
                self.record_damage(&path);
            }
        }
        self.damage.get().map(String::as_str)
    }

    fn find_removed(&self) -> Option<PathBuf> {
        let has_same_scratch = match (self.scratch.metadata(), self.open_scratch.metadata()) {
            (Ok(now), Ok(before)) => now.ino() == before.ino(),
            _ => false,
        };
        if has_same_scratch {
            Some(self.build.manifest_path()).filter(|path| !path.exists())
        } else {
            Some(self.scratch.clone())
        }
    }

    fn start_check_if_due(&self) -> bool {
        let entries = self.manifest.entry_count();
        if entries <= MAX_ALWAYS_CHECKED {
            return true;
        }
        let mut last_check = self
            .last_check
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let is_due = last_check.elapsed() >= REST_PER_ENTRY.mul_f64(entries as f64);
        if is_due {
            *last_check = Instant::now();
        }
        is_due
    }
}
