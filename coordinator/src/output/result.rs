//! An experiment's result, as text and as JSON.

use serde_json::{Map, Value, json};
use tunefarm_cli::text::printable_lines;
use tunefarm_tuning::sequential::Decision;
use tunefarm_tuning::stats::{Elo, MIN_TRIALS};

use super::endings::{describe_conclusion, describe_tuning};
use super::failures;
use super::values::{self, round_to_digits, typed_value};
use crate::model::{
    AttemptDetail, AttemptSummary, ExperimentStatus, ParameterValues, Summary, TestResult, Verdict,
    name_of,
};

/// The advice never suggests more games than this.
const MAX_GAMES_WORTH_PLAYING: f64 = 1e6;
/// An interval must be this narrow before a difference is called small.
const NARROW_ELO: f64 = 10.0;

pub fn format_interval(elo: f64, low: f64, high: f64) -> String {
    format!("{} Elo ({} to {})", Elo(elo), Elo(low), Elo(high))
}

/// The verdict of one verification, with its interval, its games and its clock.
pub fn describe_attempt(attempt: &AttemptSummary, status: &ExperimentStatus) -> String {
    let AttemptSummary { verdict, games, .. } = attempt;
    let interval = format_interval(attempt.elo, attempt.elo_low, attempt.elo_high);
    let confidence = match attempt.test {
        // A sequential test stops depending on its results, so its confidence is not exact.
        Some(_) => "(approximate interval)".to_owned(),
        None => format!(
            "at {}% confidence",
            round_to_digits(100.0 * attempt.confidence, 6)
        ),
    };
    format!(
        "{verdict}, {interval} {confidence}, in {games} games of {}",
        describe_turns(attempt.turn_ms.or(status.turn_ms), status)
    )
}

/// The decision of a sequential test.
pub fn test_line(test: &TestResult) -> String {
    let TestResult {
        model,
        elo0,
        elo1,
        llr,
        llr_low,
        llr_high,
        ..
    } = test;
    let model = name_of(model);
    let outcome = match test.decision {
        Some(Decision::H1) => format!("H1 is accepted: the gain is more than {elo0} {model} Elo"),
        Some(_) => format!("H0 is accepted: the gain is less than {elo1} {model} Elo"),
        None => format!("The test of {elo0} against {elo1} {model} Elo is undecided"),
    };
    format!("{outcome}. LLR {llr:.2} ({llr_low:.2} to {llr_high:.2}).")
}

/// Says how long a new attempt must be to settle an inconclusive verdict.
pub fn advice(attempt: &AttemptSummary, status: &ExperimentStatus) -> Option<String> {
    let flag = if status.rival.is_some() {
        "--games"
    } else {
        "--verify-games"
    };
    if attempt.verdict != Verdict::Inconclusive || attempt.test.is_some() {
        return None;
    }
    if attempt.games_to_settle.is_none() && attempt.missing_trials > Some(0) {
        return Some("The trials that could not be played outweigh the difference, so more games will not settle it.".to_owned());
    }
    let excludes_zero = attempt.elo_low > 0.0 || attempt.elo_high < 0.0;
    // A trial has at least two games.
    let is_short = attempt.games < 2 * MIN_TRIALS as i64;
    let reason = if is_short || excludes_zero && status.warnings.is_empty() {
        format!("A verdict needs at least {MIN_TRIALS} trials, and these games are fewer. ")
    } else {
        String::new()
    };
    // Round up to two significant digits.
    let games = attempt.games_to_settle.map_or(f64::INFINITY, |games| {
        let step = 10_f64.powi((games as f64).log10() as i32 - 1).max(1.0);
        (games as f64 / step).ceil() * step
    });
    Some(
        if games > MAX_GAMES_WORTH_PLAYING && attempt.elo_high - attempt.elo_low > NARROW_ELO {
            format!("These games are too few to show a difference: give a larger {flag}.")
        } else if games > MAX_GAMES_WORTH_PLAYING {
            "The difference is so small that not even a million more games would settle it."
                .to_owned()
        } else {
            format!(
                "{reason}If the difference is as measured, a new attempt of about {games} games would probably give a verdict: add {flag} {games}"
            )
        },
    )
}

fn detail_line(detail: &AttemptDetail) -> String {
    let AttemptDetail { verdict, games, .. } = detail;
    let result = format!(
        "{verdict}, {} in {games} games",
        format_interval(detail.elo, detail.elo_low, detail.elo_high)
    );
    let tuned = 100.0 * detail.tuned_score;
    let start = 100.0 * detail.start_score;
    match &detail.opponent {
        Some(opponent) => format!(
            "  against held-out {opponent}: {result}; the tuned vector scored {tuned:.1}%, and the start vector {start:.1}%"
        ),
        None => format!(
            "  with {} players: {result}",
            detail.players.unwrap_or_default()
        ),
    }
}

pub fn describe_clock(status: &ExperimentStatus) -> String {
    describe_turns(status.turn_ms, status)
}

fn describe_turns(turn_ms: Option<f64>, status: &ExperimentStatus) -> String {
    let length = turn_ms.map_or("contest-length".to_owned(), |ms| format!("{ms} ms"));
    format!("{length} turns on the {} clock", name_of(status.clock))
}

pub fn text(summary: &Summary) -> String {
    let Summary {
        status,
        parameters,
        attempts,
        details,
        failures,
    } = summary;
    let ExperimentStatus {
        experiment, state, ..
    } = status;
    let is_verified = status.elo.is_some();
    let (latest, earlier) = match attempts.split_last() {
        Some((latest, earlier)) if is_verified => (describe_attempt(latest, status), earlier),
        _ => (
            format!("unverified ({state}), {}", describe_clock(status)),
            attempts.as_slice(),
        ),
    };
    let mut lines = vec![format!("{experiment}: {latest}")];
    if let Some(latest) = attempts.last().filter(|_| is_verified) {
        let details = details
            .iter()
            .filter(|detail| detail.attempt == latest.attempt);
        lines.extend(details.map(detail_line));
        if let Some(test) = &latest.test {
            lines.push(test_line(test));
        }
        if let Some(advice) = advice(latest, status) {
            lines.push(advice);
        }
    }
    let warnings = status.warnings.iter();
    lines.extend(warnings.map(|warning| format!("Warning: {}", printable_lines(warning))));
    lines.extend(describe_tuning(summary));
    lines.extend(
        attempts
            .last()
            .filter(|_| is_verified)
            .and_then(describe_conclusion),
    );
    if status.failed_games > 0 {
        lines.push(format!(
            "A bot failed in {} games: see `failure` and `stderr` in the SQL view `game_results`.",
            status.failed_games
        ));
    }
    lines.extend(failures.iter().map(|side| failures::text(side, status)));
    if status.set_aside_trials > 0 {
        lines.push(format!(
            "{} trials could not be played: see the SQL view `set_aside_trials`.",
            status.set_aside_trials
        ));
    }
    for attempt in earlier {
        let tuning = match attempt.tune_games {
            0 => String::new(),
            games => format!(", after {games} games of tuning"),
        };
        let verdict = describe_attempt(attempt, status);
        lines.push(format!("Attempt {}{tuning}: {verdict}", attempt.attempt));
    }
    if !parameters.is_empty() {
        lines.extend([String::new(), values::table(parameters)]);
    }
    lines.join("\n")
}

pub fn json(summary: &Summary) -> Value {
    let values = |pick: fn(&ParameterValues) -> f64| -> Map<String, Value> {
        let rows = summary.parameters.iter();
        rows.map(|row| (row.parameter.clone(), typed_value(row, pick(row))))
            .collect()
    };
    let status = &summary.status;
    let effect = |row: &ParameterValues| {
        let low = row.rough_low.map(|value| typed_value(row, value));
        let high = row.rough_high.map(|value| typed_value(row, value));
        (
            row.parameter.clone(),
            json!({
                "effect": row.effect,
                "low": low,
                "high": high,
                "importance": row.importance,
                "gain": row.gain,
                "gain_low": row.gain_low,
                "gain_high": row.gain_high,
                "longer_turns": row.longer_turns,
            }),
        )
    };
    let latest = summary.attempts.last().filter(|_| status.elo.is_some());
    json!({
        "experiment": status.experiment,
        "verdict": status.verdict,
        "elo": status.elo,
        "elo_low": status.elo_low,
        "elo_high": status.elo_high,
        "tune_games": status.tune_games,
        "verify_games": status.verify_games,
        "clock": status.clock,
        "turn_ms": status.turn_ms,
        "start": values(|row| row.start_value),
        "tuned": values(|row| row.tuned_value),
        "values": values(|row| row.value),
        "rough_effects": summary.parameters.iter().map(effect).collect::<Value>(),
        "optimizer": status.optimizer,
        "ladder_ms": status.ladder_ms,
        "tuning_end": latest.and_then(|latest| latest.tuning_end),
        "games_to_settle": latest.and_then(|latest| latest.games_to_settle),
        "test": latest.and_then(|latest| latest.test.as_ref()),
        "verifications": summary.attempts,
        "verification_details": summary.details,
        "failures": summary.failures.iter().map(|side| failures::json(side, status)).collect::<Value>(),
        "warnings": status.warnings,
    })
}
