//! What is likely to spoil an experiment, as far as that shows without a build or a game.

use tunefarm_marks::{Marked, TimeUnit};
use tunefarm_tuning::stats::MIN_TRIALS;

use super::paths::missing_path_warnings;
use crate::config::Request;
use crate::model::{Bot, Code};

pub fn warnings_before_games(request: &Request) -> Vec<String> {
    let definition = &request.definition;
    let mut warnings = missing_path_warnings(definition);
    warnings.extend(turn_time_warnings(request));
    let needed = MIN_TRIALS * definition.games_per_trial();
    if let Some(games) = request.budget.verify.games.filter(|&games| games < needed) {
        warnings.push(format!(
            "{games} games are too few for any verdict, which needs {MIN_TRIALS} trials, or {needed} games"
        ));
    }
    warnings
}

fn turn_time_warnings(request: &Request) -> Vec<String> {
    let definition = &request.definition;
    let sources = definition.bots().filter_map(|bot| match &bot.code {
        Code::Source(_, source) => Some((bot, source.marked().ok()?)),
        Code::BuiltIn { .. } | Code::Command(_) => None,
    });
    let sources: Vec<(&Bot, Marked)> = sources.collect();
    // If no source has the mark, they probably do not time themselves.
    let is_timed = sources.iter().any(|(_, marked)| !marked.turns.is_empty());
    let mut warnings = Vec::new();
    for (bot, marked) in sources.iter().filter(|_| is_timed) {
        let turns = request
            .turns_ms()
            .into_iter()
            .filter_map(|ms| bot.turn_ms.or(ms));
        for turn_ms in turns {
            let name = &bot.name;
            if marked.turns.is_empty() {
                warnings.push(format!(
                    "{name} has no mark `tune turn_ms`: if it thinks for longer than {turn_ms} ms, it loses on time"
                ));
            }
            for mark in &marked.turns {
                let real_ms = mark.ms_when_set_to(turn_ms);
                if (real_ms - turn_ms).abs() > 0.1 * turn_ms {
                    let unit = mark.time_unit.map_or("", TimeUnit::name);
                    warnings.push(format!(
                        "the limit on line {} of {name} is in whole {unit}, so the bot thinks for \
                         {real_ms} ms and not {turn_ms}; make it a float, or use a smaller unit",
                        mark.line
                    ));
                }
            }
        }
    }
    warnings.dedup();
    warnings
}
