//! Says how an experiment was tuned, and why its phases have ended.

use tunefarm_tuning::looks::{Conclusion, USEFUL_ELO};

use crate::model::{AttemptSummary, ExperimentStatus, Summary, TuningEnd};

/// `None` if tuning has one turn time.
pub fn describe_ladder(status: &ExperimentStatus) -> Option<String> {
    let (last, shorter) = status.ladder_ms.split_last()?;
    let shorter: Vec<String> = shorter.iter().map(f64::to_string).collect();
    Some(format!(
        "a ladder of {} and {last} ms turns",
        shorter.join(", ")
    ))
}

/// `None` for a comparison.
pub fn describe_tuning(summary: &Summary) -> Option<String> {
    let status = &summary.status;
    let mut text = format!(
        "Tuned by {} for {} games",
        status.optimizer.as_ref()?,
        status.tune_games
    );
    if let Some(ladder) = describe_ladder(status) {
        text += &format!(" on {ladder}");
    }
    let latest = summary.attempts.last().filter(|_| status.elo.is_some());
    text += match latest.and_then(|attempt| attempt.tuning_end) {
        Some(TuningEnd::Converged) => ", until more games were unlikely to pay",
        Some(TuningEnd::Stopped) => ", until it was stopped",
        Some(TuningEnd::Time) => ", until its time was used up",
        Some(TuningEnd::Games) if status.tune_auto => {
            ", which is its limit; more games may still pay"
        }
        Some(TuningEnd::Games) | None => "",
    };
    Some(text + ".")
}

/// `None` unless the attempt had an automatic budget.
pub fn describe_conclusion(attempt: &AttemptSummary) -> Option<String> {
    Some(match attempt.conclusion? {
        Conclusion::Clear => "Verified until the verdict was clear.".to_owned(),
        Conclusion::NoUsefulGain => {
            format!("Verified until a gain of {USEFUL_ELO} Elo or more was unlikely.")
        }
        Conclusion::Limit => "Verified up to the limit on its games.".to_owned(),
    })
}
