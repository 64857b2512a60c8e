//! The three languages of release 0.1.0, and their default build and run commands.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    Rust,
    Python,
}

impl Language {
    /// Detects the language from the file's extension, in upper or lower case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path
            .as_ref()
            .extension()?
            .to_str()?
            .to_ascii_lowercase()
            .as_str()
        {
            "cpp" | "cc" | "cxx" | "c++" => Some(Self::Cpp),
            "rs" => Some(Self::Rust),
            "py" => Some(Self::Python),
            _ => None,
        }
    }

    /// The default build command, which is empty if no build is needed. `{source}` stands for the
    /// name of the source file.
    pub fn build(self) -> &'static [&'static str] {
        match self {
            Self::Cpp => &[
                "g++",
                "-std=c++20",
                "-O2",
                "-pthread",
                "-o",
                "bot",
                "-x",
                "c++",
                "{source}",
            ],
            Self::Rust => &[
                "rustc",
                "--edition",
                "2021",
                "-O",
                "--crate-name",
                "bot",
                "-o",
                "bot",
                "{source}",
            ],
            Self::Python => &[],
        }
    }

    /// The default command that runs the bot.
    pub fn run(self) -> &'static [&'static str] {
        match self {
            Self::Cpp | Self::Rust => &["./bot"],
            // The contest also runs Python with unbuffered output.
            Self::Python => &["python3", "-u", "{source}"],
        }
    }
}
