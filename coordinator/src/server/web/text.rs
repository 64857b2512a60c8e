//! Formats numbers and progress for the pages.

use std::time::SystemTime;

use maud::{Markup, html};
use tunefarm_tuning::stats::Elo;

use crate::model::{ExperimentProgress, ExperimentStatus};
use crate::output::format_duration;

/// Formats a number with a comma between thousands.
pub fn count(number: i64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

pub fn interval(low: f64, high: f64) -> String {
    format!("{} to {}", Elo(low), Elo(high))
}

/// Shows how far the current phase has come.
pub fn progress_bar(progress: &ExperimentProgress) -> Markup {
    html! { progress value=(progress.phase_games) max=(progress.phase_goal.max(1)) {} }
}

/// Whether workers are connected, but none of them can run the experiment. The note says why.
pub fn is_blocked(progress: &ExperimentProgress) -> bool {
    progress.threads == 0 && progress.note.is_some()
}

pub fn time_left(progress: &ExperimentProgress, status: &ExperimentStatus) -> String {
    // A comparison may end early.
    let about = status.rival.as_ref().map_or("about", |_| "up to");
    match progress.seconds_left {
        _ if is_blocked(progress) => "no connected worker can run it".to_owned(),
        _ if progress.threads == 0 => "waiting for workers".to_owned(),
        _ if progress.phase_goal == 0 => "checking the workers' results".to_owned(),
        Some(seconds) => format!("{about} {} left", format_duration(seconds)),
        None => "starting".to_owned(),
    }
}

/// The present date and time, to the minute.
pub fn now() -> String {
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    format!("{:.16} UTC", time.replace('T', " "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_separated_by_commas() {
        assert_eq!(
            [0, 999, 1000, 2_004_050].map(super::count),
            ["0", "999", "1,000", "2,004,050"]
        );
    }
}
