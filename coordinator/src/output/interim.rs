//! What is known about a comparison that has not finished.

use super::result::format_interval;
use crate::model::{Definition, InterimResult};

/// The results, the Elo and the sequential test so far.
pub fn interim_text(interim: &InterimResult) -> String {
    let InterimResult {
        wins,
        draws,
        losses,
        ..
    } = interim;
    let elo = format_interval(interim.elo, interim.elo_low, interim.elo_high);
    let mut text = format!("{wins} won, {draws} drawn, {losses} lost, {elo}");
    if let Some(test) = &interim.test {
        let (llr, low, high) = (test.llr, test.llr_low, test.llr_high);
        text += &format!(", LLR {llr:.2} ({low:.2} to {high:.2})");
    }
    text
}

/// The turn time of a comparison, or that of each side if they differ.
pub fn describe_turns(definition: &Definition) -> String {
    let length = |own: Option<f64>| {
        own.or(definition.verify_clock.turn_ms)
            .map_or("contest-length".to_owned(), |ms| format!("{ms} ms"))
    };
    let rival = definition.compare.as_ref().map(|it| &it.rival);
    let (a, b) = (definition.bot.turn_ms, rival.and_then(|bot| bot.turn_ms));
    match (length(a), length(b)) {
        (a, b) if a == b => format!("{a} turns"),
        (a, b) => format!("{a} turns against {b}"),
    }
}

/// What is printed after Ctrl-C.
pub fn unfinished_text(name: &str, definition: &Definition, interim: &InterimResult) -> String {
    format!(
        "{name}: unfinished, so this is no verdict. In {} games of {}, A has {}.",
        interim.games,
        describe_turns(definition),
        interim_text(interim)
    )
}
