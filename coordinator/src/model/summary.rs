//! What the commands and the web page show about experiments and workers.
//!
//! The fields are named after the columns of the SQL views, which `docs/sql.md` explains. They are
//! also the keys of the `--json` output.

use serde::{Deserialize, Serialize};
use tunefarm_runner::ClockKind;
use tunefarm_tuning::effects::{Finding, Importance, TimeTrend};
use tunefarm_tuning::looks::Conclusion;
use tunefarm_tuning::sequential::{Decision, Model};
use tunefarm_tuning::space::{Kind, Scale};

use super::budget::TuningEnd;
use super::status::{ExperimentState, Verdict};

/// A row of `experiment_status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExperimentStatus {
    pub experiment: String,
    pub state: ExperimentState,
    pub tune_games: i64,
    pub tune_budget: Option<i64>,
    pub tune_budget_seconds: Option<f64>,
    pub verify_games: i64,
    pub verify_budget: Option<i64>,
    pub verify_budget_seconds: Option<f64>,
    pub useful_threads: i64,
    pub verdict: Verdict,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub rival: Option<String>,
    pub optimizer: Option<String>,
    pub clock: ClockKind,
    pub turn_ms: Option<f64>,
    pub priority: i32,
    pub weight: f64,
    pub failed_games: i64,
    pub set_aside_trials: i64,
    pub cpu_seconds: f64,
    pub note: Option<String>,
    pub game: String,
    pub bot: String,
    /// A coordinator of release 0.1.0 does not send these.
    #[serde(default)]
    pub warnings: Vec<String>,
    pub created_at: Option<String>,
    #[serde(default)]
    pub tune_auto: bool,
    #[serde(default)]
    pub verify_auto: bool,
    #[serde(default)]
    pub ladder_ms: Vec<f64>,
}

/// A row of `experiment_progress`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExperimentProgress {
    pub state: ExperimentState,
    pub phase_games: i64,
    pub phase_goal: i64,
    pub games_per_second: Option<f64>,
    pub seconds_left: Option<f64>,
    pub threads: i64,
    pub note: Option<String>,
}

/// A row of `best_parameters`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ParameterValues {
    pub parameter: String,
    pub start_value: f64,
    pub tuned_value: f64,
    pub value: f64,
    pub min_value: Option<f64>,
    pub max_value: Option<f64>,
    #[serde(alias = "type")]
    pub kind: Kind,
    pub scale: Scale,
    pub choices: Option<Vec<String>>,
    pub effect: Option<Finding>,
    pub rough_low: Option<f64>,
    pub rough_high: Option<f64>,
    pub importance: Option<Importance>,
    pub gain: Option<f64>,
    pub gain_low: Option<f64>,
    pub gain_high: Option<f64>,
    pub longer_turns: Option<TimeTrend>,
}

/// A row of `verifications`, for an attempt that has finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptSummary {
    pub attempt: i32,
    pub tune_games: i64,
    pub games: i64,
    pub confidence: f64,
    pub verdict: Verdict,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub games_to_settle: Option<i64>,
    pub test: Option<TestResult>,
    pub missing_trials: Option<i64>,
    pub decided_by_failures: Option<bool>,
    pub turn_ms: Option<f64>,
    pub tuning_end: Option<TuningEnd>,
    pub conclusion: Option<Conclusion>,
}

/// How a sequential test ended.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TestResult {
    pub model: Model,
    pub elo0: f64,
    pub elo1: f64,
    pub llr: f64,
    pub llr_low: f64,
    pub llr_high: f64,
    pub decision: Option<Decision>,
}

/// A row of `verification_details`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptDetail {
    pub attempt: i32,
    pub players: Option<i32>,
    pub opponent: Option<String>,
    pub games: i64,
    pub verdict: Verdict,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub tuned_score: f64,
    pub start_score: f64,
}

/// The games in which one side failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SideFailures {
    /// `A`, `B` or an opponent's name. It is `None` for the vectors that were tried in tuning.
    pub side: Option<String>,
    pub games: i64,
    /// `failure` and `stderr` are those of the first such game.
    pub failure: String,
    pub stderr: Option<String>,
}

/// All that is shown about one experiment, read at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    #[serde(rename = "standing")]
    pub status: ExperimentStatus,
    pub parameters: Vec<ParameterValues>,
    /// The finished attempts, the oldest first.
    pub attempts: Vec<AttemptSummary>,
    pub details: Vec<AttemptDetail>,
    /// A coordinator of release 0.1.0 does not send these.
    #[serde(default)]
    pub failures: Vec<SideFailures>,
}

/// A row of `worker_status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub worker: String,
    pub threads: i32,
    pub games: i64,
    pub failed_games: i64,
    pub games_per_second: Option<f64>,
    pub audits_passed: i64,
    pub audits_failed: i64,
    pub quarantine: Option<String>,
    pub sandbox: Option<String>,
    pub warnings: Vec<String>,
    /// The time since the worker's last call.
    pub seconds_ago: f64,
}

impl WorkerStatus {
    /// The coordinator stores the time of a connected worker's last call at least this often.
    const MAX_SECONDS_SINCE_SEEN: f64 = 15.0;

    pub fn is_present(&self) -> bool {
        self.seconds_ago < Self::MAX_SECONDS_SINCE_SEEN
    }
}
