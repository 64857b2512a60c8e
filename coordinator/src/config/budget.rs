//! Parses a budget as users write it.

use crate::model::{Games, MAX_GAMES, PhaseBudget};

pub fn parse_games(text: &str) -> Result<Games, &'static str> {
    match text.trim().parse() {
        Ok(count @ 1..=MAX_GAMES) => Ok(Games::Count(count)),
        _ if text.trim().eq_ignore_ascii_case("auto") => Ok(Games::Auto),
        _ => Err("expected `auto`, or a number from 1 to 100000000"),
    }
}

/// Parses a time such as `90m` or `1h 30m`, and returns it in seconds.
pub fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let time = humantime::parse_duration(&text.trim().to_lowercase());
    time.ok()
        .map(|time| time.as_secs_f64())
        .filter(|&seconds| PhaseBudget::new(None, Some(seconds)).is_some_and(PhaseBudget::is_valid))
        .ok_or("expected a time of up to a year, such as 45s, 90m or 8h")
}
