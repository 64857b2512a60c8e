//! The languages in which constants can be marked, and the grammar of each.

use std::path::Path;
use std::sync::LazyLock;

use crate::language::Language;

/// A language that marks work in. It has more variants than the released [`Language`], which cannot grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Rust,
    TypeScript,
}

/// In the order of the variants.
static GRAMMARS: LazyLock<[tree_sitter::Language; 10]> = LazyLock::new(|| {
    [
        tree_sitter_c::LANGUAGE,
        tree_sitter_cpp::LANGUAGE,
        tree_sitter_c_sharp::LANGUAGE,
        tree_sitter_go::LANGUAGE,
        tree_sitter_java::LANGUAGE,
        tree_sitter_javascript::LANGUAGE,
        tree_sitter_kotlin_ng::LANGUAGE,
        tree_sitter_python::LANGUAGE,
        tree_sitter_rust::LANGUAGE,
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    ]
    .map(tree_sitter::Language::new)
});

impl From<Language> for Syntax {
    fn from(language: Language) -> Self {
        match language {
            Language::Cpp => Self::Cpp,
            Language::Rust => Self::Rust,
            Language::Python => Self::Python,
        }
    }
}

impl Syntax {
    /// Detects the language from the file's extension, in upper or lower case. A header has none.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Some(match &extension(path.as_ref())?[..] {
            "c" => Self::C,
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "cjs" | "mjs" => Self::JavaScript,
            "kt" => Self::Kotlin,
            "ts" => Self::TypeScript,
            _ => Language::of(path)?.into(),
        })
    }

    /// The language of another file of a bot that is written in this one, if the file is part of its code.
    pub fn of_other_file(self, path: impl AsRef<Path>) -> Option<Self> {
        let extension = extension(path.as_ref())?;
        if self.is_c_family() && ["h", "hh", "hpp", "hxx"].contains(&&extension[..]) {
            return Some(self);
        }
        Self::of(path).filter(|&other| other == self || other.is_c_family() && self.is_c_family())
    }

    pub fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// What starts a comment that runs to the end of its line.
    pub fn line_comment(self) -> &'static str {
        if self == Self::Python { "#" } else { "//" }
    }

    /// Whether a float may stand wherever an integer does.
    pub(crate) fn is_dynamic(self) -> bool {
        matches!(self, Self::Python | Self::JavaScript | Self::TypeScript)
    }

    pub(crate) fn grammar(self) -> &'static tree_sitter::Language {
        &GRAMMARS[self as usize]
    }
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}
