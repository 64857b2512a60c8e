//! Says which side of an experiment failed, how often, and how.

use serde_json::{Value, json};
use tunefarm_cli::text::printable_lines;

use crate::model::{ExperimentStatus, SideFailures};

/// The end of a traceback names the error.
const STDERR_LINES: usize = 8;

pub fn name(failures: &SideFailures, status: &ExperimentStatus) -> String {
    let bot = &status.bot;
    match (failures.side.as_deref(), &status.rival) {
        (None, _) => format!("{bot} in tuning"),
        (Some("A"), None) => format!("{bot} with the tuned values"),
        (Some("B"), None) => format!("{bot} with the start values"),
        (Some("A"), Some(_)) => format!("A ({bot})"),
        (Some("B"), Some(rival)) => format!("B ({rival})"),
        (Some(opponent), _) => format!("the opponent {opponent}"),
    }
}

pub fn text(failures: &SideFailures, status: &ExperimentStatus) -> String {
    let SideFailures { games, failure, .. } = failures;
    let mut text = format!(
        "  {} failed in {games}, first with: {failure}",
        name(failures, status)
    );
    let stderr: Vec<&str> = failures.stderr.iter().flat_map(|it| it.lines()).collect();
    for line in &stderr[stderr.len().saturating_sub(STDERR_LINES)..] {
        text += &format!("\n    {line:.200}");
    }
    printable_lines(&text)
}

pub fn json(failures: &SideFailures, status: &ExperimentStatus) -> Value {
    let mut json = json!(failures);
    json["name"] = name(failures, status).into();
    json
}
