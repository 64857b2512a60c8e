//! The crates that a Rust source may use, and how they become part of its program.

use std::path::Path;

use tunefarm_cli::input::BadInput;
use tunefarm_marks::{Syntax, uses_crate};
use tunefarm_runner::{FileRef, LIBRARIES_FOLDER, LIBRARIES_SCRIPT};

use super::bundle::Bundle;
use crate::model::{Bot, Code, Definition, SourceText};

/// CodinGame's crates, with its versions.
const CRATES: [Crate; 6] = [
    Crate::new("chrono", "0.4.41"),
    Crate::new("itertools", "0.14.0"),
    Crate::new("libc", "0.2.175"),
    Crate::new("rand", "0.9.2"),
    Crate::new("regex", "1.11.2"),
    Crate::new("time", "0.3.43"),
];
/// These words go before the `rustc` command of a program that has crates.
const BUILD_PREFIX: [&str; 2] = ["sh", LIBRARIES_SCRIPT];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crate {
    pub name: &'static str,
    pub version: &'static str,
}

impl Crate {
    const fn new(name: &'static str, version: &'static str) -> Self {
        Self { name, version }
    }
}

/// Whether Tunefarm added this file to its program.
pub fn is_library_file(file: &FileRef) -> bool {
    file.path.as_ref().starts_with(LIBRARIES_FOLDER)
}

impl Bot {
    /// The crates that the bot's source uses, if plain `rustc` builds it.
    pub fn missing_crates(&self) -> Vec<Crate> {
        let Code::Source(program, source) = &self.code else {
            return Vec::new();
        };
        let is_plain_rustc = program.build.first().is_some_and(|word| word == "rustc")
            && !(program.build.iter()).any(|it| it.starts_with("--extern") || it.starts_with("-L"));
        if !is_plain_rustc || Syntax::of(&source.path) != Some(Syntax::Rust) {
            return Vec::new();
        }
        let texts: Vec<Vec<u8>> = source.files().map(SourceText::bytes).collect();
        let is_used = |it: &Crate| texts.iter().any(|text| uses_crate(text, it.name));
        CRATES.into_iter().filter(is_used).collect()
    }

    /// Adds the libraries that are in `folder` to the bot's files and to its build.
    pub fn add_crates(&mut self, folder: &Path, bundle: &mut Bundle) -> Result<(), BadInput> {
        if let Code::Source(program, _) = &mut self.code {
            program.files.retain(|file| !is_library_file(file));
            bundle.add(folder, LIBRARIES_FOLDER, &mut program.files)?;
            program.build.splice(..0, BUILD_PREFIX.map(str::to_owned));
        }
        Ok(())
    }
}

impl Definition {
    /// The definition as the user wrote it. A stored experiment keeps the crates that it began
    /// with, so other versions of them are no reason to refuse to resume it.
    pub(super) fn without_crates(&self) -> Self {
        let mut definition = self.clone();
        for bot in definition.bots_mut() {
            if let Code::Source(program, _) = &mut bot.code
                && program.build.starts_with(&BUILD_PREFIX.map(str::to_owned))
            {
                program.build.drain(..BUILD_PREFIX.len());
                program.files.retain(|file| !is_library_file(file));
            }
        }
        definition
    }
}
