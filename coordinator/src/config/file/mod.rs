//! Parses an experiment file.

pub mod clock;
pub mod codingame;
mod constraints;
pub mod entry;
mod list;
mod parameter;
pub mod programs;
pub mod referee;
pub mod sandbox;
mod space;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use tunefarm_bot_core::catalog::{AnyGame, Catalog};
use tunefarm_bot_core::game::GameInfo;
use tunefarm_cli::input::{BadInput, Entry, Source, Span, Table, find_game};
use tunefarm_runner::{Limits, RefereeHabits, SetupOptions};

use super::budget::{parse_games, parse_seconds};
use super::bundle::Bundle;
use super::check::{DEFAULT_MAX_FAILURES, DEFAULT_SEED, KeyError};
use super::check::{GAME_SECONDS, MEMORY_MB};
use super::name::check_name;
use super::optimizer::{default_optimizer, find_optimizer};
use super::overrides::{Overrides, PriorityOptions, parse_weight};
use super::preset::Preset;
use super::request::{FileSettings, Request};
use crate::model::{Bot, Budget, Code, Definition, Games, MAX_GAMES, PhaseBudget};
use entry::{parse_like_flag, parse_text};
use programs::ProgramReader;

pub const KEYS: [&str; 19] = [
    "name",
    "preset",
    "game",
    "referee",
    "players",
    "opening_moves",
    "bot",
    "parameters",
    "parameters_file",
    "constraints",
    "opponents",
    "clock",
    "limits",
    "sandbox",
    "tuning",
    "verify",
    "start_from",
    "priority",
    "weight",
];
pub const TUNING_KEYS: [&str; 5] = ["optimizer", "games", "max_games", "time", "seed"];
pub const VERIFY_KEYS: [&str; 6] = [
    "games",
    "max_games",
    "time",
    "clock",
    "turn_ms",
    "margin_ms",
];
pub const LIMITS_KEYS: [&str; 3] = ["memory_mb", "game_seconds", "max_failures"];
const DEFAULT_BUDGET: Budget = Budget::new(PhaseBudget::games(6000), PhaseBudget::games(1800));
const MAX_OPENING_MOVES: u64 = 20;

/// Paths in the file are relative to `folder`.
pub fn parse(catalog: &Catalog, source: &Source, folder: &Path) -> Result<Request, BadInput> {
    let file = Table::parse(source)?.with_keys(&KEYS)?;
    let game = read_game(catalog, &file)?;
    let mut reader = ProgramReader {
        catalog,
        game,
        preset: Preset::read(&file)?,
        folder,
        bundle: Bundle::default(),
        referee_players: None,
    };
    // A missing key has no line to show, so its error points at the start of the file.
    let referee = reader
        .referee(&file)
        .map_err(|error| error.or_at(source.locate(0)))?;
    let bot_entry = file
        .get("bot")
        .ok_or_else(|| reader.missing_bot().at(source.locate(0)))?;
    let bot = reader.bot(bot_entry)?;
    let opponents = reader.opponents(&file)?;
    let tuning = file.section("tuning", &TUNING_KEYS)?;
    let verify = file.section("verify", &VERIFY_KEYS)?;
    let limits = file.section("limits", &LIMITS_KEYS)?;

    let is_program = |bot: &Bot| bot.program().is_some();
    let has_programs = is_program(&bot) || opponents.all().any(is_program);
    let default_clock = clock::default_for(has_programs);
    let (clock, shorter_turns_ms) =
        clock::read_with_ladder(&file.section("clock", &clock::KEYS)?, default_clock)?;
    let verify_clock = clock::read_verify(&verify, clock)?;
    let options = SetupOptions {
        paths: sandbox::read(&file, folder)?,
        referee: referee::read_habits(&file, &referee, RefereeHabits::default())?,
        ..SetupOptions::default()
    };
    let game_info = game.map(|game| game.info());
    let players = read_players(&file, reader.players())?;
    let opening_moves = read_opening_moves(&file, game_info.as_ref(), has_programs)?;
    let parameters = space::read(catalog, &bot, bot_entry, &file, folder)?;
    let definition = Definition {
        referee,
        players,
        opening_moves,
        constraints: constraints::read(&file, &parameters)?,
        parameters,
        bot,
        opponents,
        clock,
        shorter_turns_ms,
        verify_clock,
        limits: read_limits(&limits, Preset::limits(reader.preset, Limits::default()))?,
        max_failures: read_max_failures(&limits)?.unwrap_or(DEFAULT_MAX_FAILURES),
        optimizer: tuning
            .read("optimizer", |entry| parse_text(entry, find_optimizer))?
            .unwrap_or_else(default_optimizer),
        known_curvatures: Vec::new(),
        compare: None,
        options,
        seed: tuning
            .read("seed", |entry| entry.integer(0..=u64::MAX))?
            .unwrap_or(DEFAULT_SEED),
        in_flight: None,
    };
    if let Err(KeyError { key, error }) = definition.check_keys() {
        return Err(match find_key(&file, key) {
            Some(span) => error.at_span(span),
            None => error,
        });
    }
    let budget = Budget::new(
        read_budget(&tuning)?.unwrap_or(DEFAULT_BUDGET.tune),
        read_budget(&verify)?.unwrap_or(DEFAULT_BUDGET.verify),
    );
    let file_stem = Path::new(source.name()).file_stem().unwrap_or_default();
    Ok(Request {
        name: file
            .read("name", read_name)?
            .unwrap_or_else(|| file_stem.to_string_lossy().into_owned()),
        file_settings: FileSettings {
            source: source_path(&definition.bot, folder),
            verify_turn_ms: verify_clock.turn_ms,
            ..FileSettings::new(&definition, budget)
        },
        definition,
        budget,
        overrides: Overrides {
            from: file.read("start_from", read_name)?,
            share: read_share(&file)?,
            ..Overrides::default()
        },
        bundle: reader.bundle,
    })
}

/// The span of the key at `path`, such as `["clock", "kind"]`.
pub fn find_key(table: &Table, path: &[&str]) -> Option<Span> {
    let (key, rest) = path.split_first()?;
    let entry = table.get(key)?;
    if rest.is_empty() {
        return Some(entry.key_span());
    }
    find_key(&entry.table().ok()?, rest)
}

/// The absolute path of the bot's marked source. It is stored as JSON, so it must be UTF-8.
fn source_path(bot: &Bot, folder: &Path) -> Option<PathBuf> {
    let Code::Source(..) = bot.code else {
        return None;
    };
    let path = std::path::absolute(folder.join(&bot.name)).ok();
    path.filter(|path| path.to_str().is_some())
}

pub fn read_game<'a>(
    catalog: &'a Catalog,
    file: &Table,
) -> Result<Option<&'a dyn AnyGame>, BadInput> {
    file.read("game", |entry| {
        parse_text(entry, |name| find_game(catalog, name))
    })
}

pub fn read_share(file: &Table) -> Result<PriorityOptions, BadInput> {
    Ok(PriorityOptions {
        priority: file.read("priority", |entry| parse_like_flag(entry, parse_priority))?,
        weight: file.read("weight", |entry| parse_like_flag(entry, parse_weight))?,
    })
}

pub fn read_name(entry: &Entry) -> Result<String, BadInput> {
    parse_text(entry, check_name)
}

fn read_budget(section: &Table) -> Result<Option<PhaseBudget>, BadInput> {
    let games = section.read("games", |entry| match entry.text() {
        Ok(_) => parse_like_flag(entry, parse_games),
        Err(_) => entry.integer(1..=MAX_GAMES).map(Games::Count),
    })?;
    let seconds = section.read("time", |entry| parse_like_flag(entry, parse_seconds))?;
    let max_games = section.read("max_games", |entry| match games {
        Some(Games::Auto) => entry.integer(1..=MAX_GAMES),
        _ => Err(entry
            .error("`max_games` limits an automatic budget")
            .help("add `games = \"auto\"`, or give the number as `games`")),
    })?;
    let budget = PhaseBudget::new(games, seconds);
    Ok(budget.map(|budget| PhaseBudget {
        games: budget.games.or(max_games),
        ..budget
    }))
}

pub fn read_players(file: &Table, allowed: RangeInclusive<usize>) -> Result<Vec<usize>, BadInput> {
    let (min, max) = allowed.into_inner();
    let Some(entry) = file.get("players") else {
        return Ok(vec![min]);
    };
    let mut counts = Vec::new();
    for item in entry.list() {
        counts.push(item.integer(min as u64..=max as u64)? as usize);
    }
    if counts.is_empty() {
        return Err(entry
            .error("`players` is empty")
            .help("give a number, or leave the key out"));
    }
    Ok(counts)
}

pub fn read_opening_moves(
    file: &Table,
    game: Option<&GameInfo>,
    has_programs: bool,
) -> Result<u32, BadInput> {
    let default = game.map_or(0, |game| game.opening_moves);
    let Some(entry) = file.get("opening_moves") else {
        return Ok(default);
    };
    // In a game that has random openings by default, built-in bots would play in lockstep without
    // them. A program may have its own randomness.
    let needs_opening = default > 0 && !has_programs;
    let moves = entry.integer(u64::from(needs_opening)..=MAX_OPENING_MOVES)?;
    if moves > 0 && game.is_none() {
        return Err(entry
            .error("an outside referee makes its own openings")
            .help("remove `opening_moves`"));
    }
    Ok(moves as u32)
}

/// Keys that `section` leaves out have their values from `default`.
pub fn read_limits(section: &Table, default: Limits) -> Result<Limits, BadInput> {
    let seconds = section.read("game_seconds", |entry| entry.integer(GAME_SECONDS))?;
    let memory_mb = section.read("memory_mb", |entry| entry.integer(MEMORY_MB))?;
    Ok(Limits {
        memory_mb: memory_mb.unwrap_or(default.memory_mb),
        game_seconds: seconds.map_or(default.game_seconds, |seconds| seconds as f64),
    })
}

pub fn read_max_failures(section: &Table) -> Result<Option<f64>, BadInput> {
    section.read("max_failures", |entry| {
        parse_like_flag(entry, parse_fraction)
    })
}

fn parse_priority(text: &str) -> Result<i32, &'static str> {
    text.parse().map_err(|_| "expected a whole number")
}

fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(fraction) if (0.0..=1.0).contains(&fraction) => Ok(fraction),
        _ => Err("expected a fraction from 0 to 1"),
    }
}
