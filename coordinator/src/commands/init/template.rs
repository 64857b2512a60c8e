//! The text of the experiment file that `init` writes.
//!
//! Strings are quoted as JSON, because a JSON string is also a valid TOML string.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use serde_json::json;

use super::project::Project;
use crate::config::{Preset, Protocol, RefereeFlag};
use crate::model::{Bot, Code};

/// This is short enough for thousands of games on a laptop, and long enough for a bot's timer.
const SHORT_TURN_MS: u32 = 5;

pub enum Rules<'a> {
    Game(&'a str),
    Referee(RefereeFlag<'a>),
}

pub struct Players {
    /// The file has the first of these.
    pub counts: RangeInclusive<usize>,
    /// Whether only a probe of the referee's jar gave the counts.
    pub is_guess: bool,
}

pub fn experiment_file(
    rules: &Rules,
    players: &Players,
    project: &Project,
    bot: &Bot,
    has_turn_mark: bool,
) -> Result<String> {
    let Code::Source(program, source) = &bot.code else {
        bail!("{} is not a source", bot.name);
    };
    let mut lines = Vec::new();
    if let Rules::Game(name) = rules {
        lines.push(format!("game = {}", json!(name)));
    }
    let (min, max) = players.counts.clone().into_inner();
    if players.is_guess {
        lines.push(format!(
            "players = {min}    # a jar does not state this: compare it with the game's rules"
        ));
    } else if min < max {
        lines.push(format!(
            "players = {min}    # up to {max}, or a mix such as [{min}, {max}]"
        ));
    } else if let Rules::Referee(_) = rules {
        lines.push(format!("players = {min}"));
    }
    let is_codingame = matches!(rules, Rules::Referee(RefereeFlag::CodinGame { .. }));
    if is_codingame {
        lines.push(PRESET.to_owned());
    }
    if let Rules::Referee(referee) = rules {
        lines.push(referee_section(referee));
    }

    lines.push(
        "\n# The constants to tune and their ranges are read from the marks in the source."
            .to_owned(),
    );
    lines.push(format!("[bot]\nsource = {}", json!(bot.name)));
    if !project.files.is_empty() {
        lines.push(format!("files = {}", json!(project.files)));
    }
    let quoted = |command: &[String]| {
        shlex::try_join(command.iter().map(String::as_str)).map(|it| json!(it))
    };
    for (key, command) in [("build", &project.build), ("run", &project.run)] {
        if !command.is_empty() {
            lines.push(format!("{key} = {}", quoted(command)?));
        }
    }
    let preset_build = Preset::Codingame.build(source).filter(|_| is_codingame);
    let (key, command) = if program.build.is_empty() {
        ("run", &program.run)
    } else {
        ("build", preset_build.as_ref().unwrap_or(&program.build))
    };
    if project.build.is_empty() {
        lines.push(format!("# {key} = {}", quoted(command)?));
    }

    if !has_turn_mark {
        lines.push(format!("{CLOCK_WITHOUT_MARK}{SHORT_TURN_MS}"));
    } else {
        lines.push(format!("{CLOCK_WITH_MARK}{SHORT_TURN_MS}"));
    }
    lines.push(BUDGETS.to_owned());
    Ok(lines.join("\n"))
}

fn referee_section(referee: &RefereeFlag) -> String {
    let (protocol, keys) = match referee {
        RefereeFlag::Command(command, protocol) => (
            Protocol::Command(*protocol),
            format!(
                "command = {}\n\
                 # files = []    # files that the referee needs, other than those in its command",
                json!(command)
            ),
        ),
        RefereeFlag::CodinGame { path, league } => {
            let league = league.map_or(DEFAULT_LEAGUE.to_owned(), |it| format!("league = {it}"));
            (
                Protocol::CodinGame,
                format!("path = {}\n{league}", json!(path)),
            )
        }
    };
    format!("\n[referee]\nprotocol = {}\n{keys}", json!(protocol.name()))
}

const PRESET: &str =
    "preset = \"codingame\"    # build bots and limit their memory as CodinGame does";
const DEFAULT_LEAGUE: &str = "# league = 1    # the highest by default";

const CLOCK_WITHOUT_MARK: &str = "
# The bot gets the contest's time limit. To tune on short turns, mark the bot's own limit with
# `tune turn_ms`, and uncomment these lines.
# [clock]
# turn_ms = ";

const CLOCK_WITH_MARK: &str = "
# The constant that is marked `tune turn_ms` gets this value. Shorter turns give more games.
# A list such as [1, 4, 16] begins on the shortest turns, and ends on the longest.
[clock]
turn_ms = ";

const BUDGETS: &str = r#"
[tuning]
games = "auto"    # until more games are unlikely to pay; or a number
# time = "1h"     # to stop by then in any case

[verify]
games = "auto"    # until the verdict is clear; or a number
# turn_ms = 20    # to verify the gain on longer turns
"#;
