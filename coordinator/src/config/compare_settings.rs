//! `compare --set KEY=VALUE`: the keys of an experiment file, given on the command line.

use serde_json::json;
use tunefarm_cli::input::{BadInput, Source, Table};

use super::compare_options::CompareOptions;
use super::file::{self, TUNING_KEYS, VERIFY_KEYS, find_key};
use super::overrides::PriorityOptions;
use super::referee_flags::Protocol;
use crate::model::MAX_GAMES;

const FLAG: &str = "--set";
const GIVE_VALUES: &str = "give a side's values after its name, as in `bot.cpp:DEPTH=3`";
const GIVE_GAMES: &str = "give the length of a comparison with --games";
const NAME_SIDES: &str = "the bots are the two sides; a side may also be an experiment file";

/// The keys that mean nothing in a comparison, each with what to do instead.
const REFUSED_KEYS: [(&[&str], &str); 12] = [
    (&["parameters"], GIVE_VALUES),
    (&["parameters_file"], GIVE_VALUES),
    (&["start_from"], NAME_SIDES),
    (&["bot", "builtin"], NAME_SIDES),
    (&["bot", "source"], NAME_SIDES),
    (&["bot", "name"], NAME_SIDES),
    (&["tuning", "optimizer"], "remove it: nothing is tuned"),
    (&["tuning", "games"], GIVE_GAMES),
    (&["tuning", "max_games"], GIVE_GAMES),
    (&["tuning", "time"], GIVE_GAMES),
    (&["verify", "max_games"], GIVE_GAMES),
    // A time is converted to games at the speed that tuning had.
    (&["verify", "time"], GIVE_GAMES),
];

/// Makes a TOML file with one line for each setting.
pub fn to_source(settings: &[String]) -> Result<Source, BadInput> {
    let lines: Vec<String> = settings
        .iter()
        .map(|setting| to_line(setting))
        .collect::<Result<_, _>>()?;
    Ok(Source::new(FLAG, &lines.join("\n")))
}

/// A value that is not TOML is text, so that a word or a command needs no second pair of quotes.
fn to_line(setting: &str) -> Result<String, BadInput> {
    let (key, value) = setting.split_once('=').ok_or_else(|| {
        BadInput::new(format!("{FLAG} {setting:.100} has no value"))
            .help("write it like `--set clock.margin_ms=20`")
    })?;
    let (key, value) = (key.trim(), value.trim());
    let is_toml = value.starts_with(['[', '{'])
        || Table::parse(&Source::new(FLAG, &format!("value = {value}"))).is_ok();
    Ok(if is_toml {
        format!("{key} = {value}")
    } else {
        // A JSON string is also a valid TOML string.
        format!("{key} = {}", json!(value))
    })
}

/// Parses the settings. Each must apply to a comparison, and must not repeat one of the `flags`.
pub fn parse<'a>(source: &'a Source, flags: &CompareOptions) -> Result<Table<'a>, BadInput> {
    let settings = Table::parse(source)?.with_keys(&file::KEYS)?;
    for (key, help) in REFUSED_KEYS {
        if let Some(span) = find_key(&settings, key) {
            let message = format!("a comparison has no `{}`", key.join("."));
            return Err(BadInput::new(message).at_span(span).help(help));
        }
    }
    for (flag, key) in keys_of(flags) {
        if let Some(span) = find_key(&settings, key) {
            let message = format!("both {flag} and `{}` are given", key.join("."));
            return Err(BadInput::new(message)
                .at_span(span)
                .help("keep one of them"));
        }
    }
    Ok(settings)
}

/// Each flag that is given, with each key that would contradict it.
fn keys_of(flags: &CompareOptions) -> Vec<(&'static str, &'static [&'static str])> {
    let given: [(&str, bool, &[&[&str]]); 10] = [
        ("--game", flags.game.is_some(), &[&["game"], &["referee"]]),
        (
            "--referee",
            flags.referee.is_some(),
            match flags.protocol {
                Some(Protocol::Command(_)) => {
                    &[&["game"], &["referee", "command"], &["referee", "protocol"]]
                }
                _ => &[&["game"], &["referee", "path"], &["referee", "protocol"]],
            },
        ),
        ("--games", flags.games.is_some(), &[&["verify", "games"]]),
        ("--players", !flags.players.is_empty(), &[&["players"]]),
        (
            "--clock",
            flags.clock.is_some(),
            &[&["clock", "kind"], &["verify", "clock", "kind"]],
        ),
        (
            "--turn-ms",
            flags.turn_ms.is_some(),
            &[
                &["clock", "turn_ms"],
                &["verify", "turn_ms"],
                &["verify", "clock", "turn_ms"],
            ],
        ),
        ("--seed", flags.seed.is_some(), &[&["tuning", "seed"]]),
        ("--name", flags.name.is_some(), &[&["name"]]),
        (
            "--priority",
            flags.share.priority.is_some(),
            &[&["priority"]],
        ),
        ("--weight", flags.share.weight.is_some(), &[&["weight"]]),
    ];
    let given = given.into_iter().filter(|&(_, is_given, _)| is_given);
    given
        .flat_map(|(flag, _, keys)| keys.iter().map(move |&key| (flag, key)))
        .collect()
}

/// Returns `flags` with the settings that mean the same as one of them.
pub fn merge_into(flags: &CompareOptions, settings: &Table) -> Result<CompareOptions, BadInput> {
    let flags = flags.clone();
    let tuning = settings.section("tuning", &TUNING_KEYS)?;
    let verify = settings.section("verify", &VERIFY_KEYS)?;
    let games = verify.read("games", |entry| entry.integer(1..=MAX_GAMES))?;
    let seed = tuning.read("seed", |entry| entry.integer(0..=u64::MAX))?;
    let share = file::read_share(settings)?;
    Ok(CompareOptions {
        games: flags.games.or(games),
        seed: flags.seed.or(seed),
        name: flags.name.or(settings.read("name", file::read_name)?),
        share: PriorityOptions {
            priority: flags.share.priority.or(share.priority),
            weight: flags.share.weight.or(share.weight),
        },
        ..flags
    })
}
