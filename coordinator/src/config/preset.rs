//! The key `preset`, which builds and limits bots as a contest does.
//!
//! A preset only changes defaults. A definition holds the resulting commands and limits, and not the
//! preset's name.

use tunefarm_cli::input::{BadInput, Table};
use tunefarm_marks::Syntax;
use tunefarm_runner::Limits;

use super::bot_spec::BotSpec;
use super::file::entry::parse_text;
use super::program::command_for;
use crate::model::{Bot, Code, SourceText};

const CODINGAME: &str = "codingame";
const CODINGAME_MEMORY_MB: u64 = 768;
/// It has no `-O`, so only the source's own pragmas optimise it.
const CODINGAME_CPP: &str =
    "g++ -std=gnu++20 -Werror=return-type -g -pthread -o bot -x c++ {source} -lm -lpthread -ldl";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preset {
    Codingame,
}

impl Preset {
    pub(super) fn read(file: &Table) -> Result<Option<Self>, BadInput> {
        file.read("preset", |entry| parse_text(entry, Self::find))
    }

    fn find(name: &str) -> Result<Self, BadInput> {
        if name.eq_ignore_ascii_case(CODINGAME) {
            Ok(Self::Codingame)
        } else {
            Err(BadInput::unknown("preset", name, [CODINGAME]))
        }
    }

    /// `limits`, with those that `preset` sets.
    pub(super) fn limits(preset: Option<Self>, limits: Limits) -> Limits {
        match preset {
            Some(Self::Codingame) => Limits {
                memory_mb: CODINGAME_MEMORY_MB,
                ..limits
            },
            None => limits,
        }
    }

    /// The command that builds `source`, unless it is the default of the source's language.
    pub fn build(self, source: &SourceText) -> Option<Vec<String>> {
        if Syntax::of(&source.path)? != Syntax::Cpp {
            return None;
        }
        let mut words: Vec<&str> = CODINGAME_CPP.split(' ').collect();
        // Many machines lack this library, and few bots need it.
        if String::from_utf8_lossy(&source.bytes()).contains("crypt.h") {
            words.push("-lcrypt");
        }
        Some(command_for(&words, source))
    }

    pub(super) fn apply(self, bot: &mut Bot) {
        if let Code::Source(program, source) = &mut bot.code
            && let Some(build) = self.build(source)
        {
            program.build = build;
        }
    }

    /// Finds the preset of a comparison, and applies it to its sides. Without the key, a side that
    /// is only a source is built like a side that is an experiment, so that the match is fair.
    pub(super) fn for_sides(
        sides: &mut [BotSpec],
        settings: &Table,
    ) -> Result<Option<Self>, BadInput> {
        let given = Self::read(settings)?;
        let preset = given.or(sides.iter().find_map(|side| side.bot.preset()));
        for side in sides {
            let is_open = given.is_some() || side.experiment.is_none();
            if let Some(preset) = preset.filter(|_| is_open && side.bot.has_default_build()) {
                preset.apply(&mut side.bot);
            }
        }
        Ok(preset)
    }
}

impl Bot {
    /// The preset whose command builds this bot.
    pub fn preset(&self) -> Option<Preset> {
        let Code::Source(program, source) = &self.code else {
            return None;
        };
        Some(Preset::Codingame).filter(|it| it.build(source).as_ref() == Some(&program.build))
    }

    pub fn has_default_build(&self) -> bool {
        matches!(&self.code, Code::Source(program, source) if program.build == source.default_build())
    }
}

impl SourceText {
    pub fn default_build(&self) -> Vec<String> {
        let build = Syntax::of(&self.path)
            .map(|syntax| syntax.commands(&[]).build)
            .unwrap_or_default();
        command_for(&build.iter().map(String::as_str).collect::<Vec<_>>(), self)
    }
}
