//! Reads the bots and other programs of an experiment file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use tunefarm_bot_core::catalog::{AnyGame, Catalog};
use tunefarm_cli::input::{BadInput, Entry, Table, find_bot};
use tunefarm_marks::Syntax;
use tunefarm_runner::{Program, split_command};

use super::entry::parse_text;
use crate::config::bundle::Bundle;
use crate::config::check::PLAYERS;
use crate::config::name::check_name;
use crate::config::preset::Preset;
use crate::model::{Bot, Code, Opponents};

pub const BOT_KEYS: [&str; 6] = ["builtin", "source", "run", "build", "files", "name"];

pub struct ProgramReader<'a> {
    pub catalog: &'a Catalog,
    /// The built-in game, if the file names one.
    pub game: Option<&'a dyn AnyGame>,
    /// It applies to each source that has no `build` of its own.
    pub preset: Option<Preset>,
    /// Paths are relative to this folder.
    pub folder: &'a Path,
    /// The files of the programs that have been read so far.
    pub bundle: Bundle,
    /// The player counts that the referee's repository states, once the referee has been read.
    pub referee_players: Option<RangeInclusive<usize>>,
}

impl ProgramReader<'_> {
    /// The player counts that the game or the referee allows.
    pub fn players(&self) -> RangeInclusive<usize> {
        let of_game = self.game.map(|game| game.info().players);
        of_game.or(self.referee_players.clone()).unwrap_or(PLAYERS)
    }

    pub fn missing_bot(&self) -> BadInput {
        let bots = self.game.iter().flat_map(|game| game.bots());
        let built_in: String = bots
            .filter(|bot| !bot.parameters.is_empty())
            .map(|bot| format!("builtin = \"{}\", ", bot.name))
            .collect();
        BadInput::new("no bot is named").help(format!(
            "under [bot], write {built_in}source = \"bot.cpp\" or run = \"COMMAND\""
        ))
    }

    /// The entry is a table, the name of a built-in bot, or the path of a source.
    pub fn bot(&mut self, entry: &Entry) -> Result<Bot, BadInput> {
        let Ok(table) = entry.table() else {
            return match Syntax::of(entry.text()?) {
                Some(_) => self.source_bot(entry, Program::default()),
                None => self.built_in_bot(entry),
            };
        };
        let table = table.with_keys(&BOT_KEYS)?;
        if let Some(name) = table.get("builtin") {
            let mut entries = table.entries().iter();
            if let Some(other) = entries.find(|other| other.key() != name.key()) {
                let message = format!("a built-in bot has no `{}`", other.key());
                return Err(BadInput::new(message)
                    .at_span(other.key_span())
                    .help("remove this key, or remove `builtin`"));
            }
            return self.built_in_bot(name);
        }
        let program = self.program(&table, "run")?;
        let mut bot = match (table.get("source"), table.get("run")) {
            (Some(source), _) => self.source_bot(source, program)?,
            (None, Some(run)) => Bot::from_command(self.folder, program, &mut self.bundle)
                .map_err(|error| error.at_span(run.value_span()))?,
            (None, None) => return Err(self.missing_bot().at_span(entry.key_span())),
        };
        // Only an opponent is renamed. The tuned bot keeps its path as its name, for `apply`.
        if let Some(name) = table.read("name", |entry| parse_text(entry, check_name))?
            && !entry.key().eq_ignore_ascii_case("bot")
        {
            bot.name = name;
        }
        Ok(bot)
    }

    fn source_bot(&self, entry: &Entry, program: Program) -> Result<Bot, BadInput> {
        let preset = self.preset.filter(|_| program.build.is_empty());
        let mut bot = parse_text(entry, |path| Bot::from_source(self.folder, path, program))?;
        if let Code::Source(program, source) = &mut bot.code {
            let taken = source.take_others(program, &self.bundle);
            taken.map_err(|error| error.or_at_span(entry.value_span()))?;
        }
        if let Some(preset) = preset {
            preset.apply(&mut bot);
        }
        Ok(bot)
    }

    fn built_in_bot(&self, entry: &Entry) -> Result<Bot, BadInput> {
        let (bot_game, bot) = parse_text(entry, |name| find_bot(self.catalog, name))?;
        let bot_game = bot_game.info().name;
        if let Some(game) = self.game
            && game.info().name != bot_game
        {
            let choices: Vec<&str> = game.bots().iter().map(|bot| bot.name).collect();
            return Err(entry
                .error(format!(
                    "{} plays {bot_game}, not {}",
                    bot.name,
                    game.info().name
                ))
                .help(format!("choose from {}", choices.join(", "))));
        }
        Ok(Bot::from(bot))
    }

    /// `run_key` is the key of the command that starts the program.
    pub fn program(&mut self, table: &Table, run_key: &str) -> Result<Program, BadInput> {
        let mut program = Program {
            files: Vec::new(),
            build: table.read("build", read_command)?.unwrap_or_default(),
            run: table.read(run_key, read_command)?.unwrap_or_default(),
        };
        for entry in table.get("files").map(Entry::list).unwrap_or_default() {
            parse_text(&entry, |path| {
                self.bundle.add(self.folder, path, &mut program.files)
            })?;
        }
        Ok(program)
    }

    pub fn opponents(&mut self, file: &Table) -> Result<Opponents, BadInput> {
        let section = file.section("opponents", &["train", "holdout"])?;
        let mut names = BTreeSet::new();
        Ok(Opponents {
            train: self.opponent_list(section.get("train"), &mut names)?,
            holdout: self.opponent_list(section.get("holdout"), &mut names)?,
        })
    }

    /// `names` has the names of the opponents that have been read so far.
    fn opponent_list(
        &mut self,
        list: Option<&Entry>,
        names: &mut BTreeSet<String>,
    ) -> Result<Vec<Bot>, BadInput> {
        let mut bots = Vec::new();
        for entry in list.map(Entry::list).unwrap_or_default() {
            let bot = self.bot(&entry)?;
            if bot.name == "A" || bot.name == "B" {
                return Err(entry
                    .error("A and B are the names of the two sides")
                    .help("give the opponent another `name`"));
            }
            if !names.insert(bot.name.clone()) {
                return Err(entry
                    .error(format!("{} is an opponent twice", bot.name))
                    .help("list it once: an opponent in `holdout` cannot also be in `train`"));
            }
            bots.push(bot);
        }
        Ok(bots)
    }
}

/// A command is a list of arguments, or one string that is split as a shell would split it.
fn read_command(entry: &Entry) -> Result<Vec<String>, BadInput> {
    let Err(not_text) = entry.text() else {
        return parse_text(entry, split_command);
    };
    let items = entry.list();
    let words: Vec<String> = items.iter().map(Entry::word).collect::<Result<_, _>>()?;
    if words.is_empty() || words.iter().any(|word| word.contains('\0')) {
        return Err(not_text);
    }
    Ok(words)
}
