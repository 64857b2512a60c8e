//! The tables that a batch writes few rows to. Their rows are sent as one JSON array.

use serde_json::{Value, json};
use tunefarm_tuning::effects::Finding;
use tunefarm_tuning::sequential::{Decision, Sequential};

use crate::schedule::{Attempt, Detail, JobStatus, ParameterReport, Review};

/// The variants are in the order in which a batch writes them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Table {
    Workers,
    ResumedExperiments,
    Checkpoints,
    Effects,
    Attempts,
    VoidAttempts,
    Details,
    InterimEstimates,
    SetAside,
    Audits,
    EndedExclusions,
    Exclusions,
    EndedDisagreements,
    Disagreements,
    Progress,
    ExperimentFailures,
    Quarantine,
}

macro_rules! insert {
    ($table:literal $(, $on_conflict:literal)?) => {
        concat!(
            "INSERT INTO tunefarm_data.", $table,
            " SELECT * FROM jsonb_populate_recordset(NULL::tunefarm_data.", $table, ", $1) "
            $(, $on_conflict)?
        )
    };
}

impl Table {
    /// The statement that writes the rows in `$1`.
    pub fn statement(self) -> &'static str {
        match self {
            // A worker that starts again gets a new id, and inherits its quarantine.
            Self::Workers => {
                "INSERT INTO tunefarm_data.workers AS w (id, name, threads, last_seen, host, sandbox, warnings, quarantine)
                 SELECT id, name, threads, now(), host, sandbox, warnings, (
                     SELECT max(quarantine) FROM tunefarm_data.workers earlier
                     WHERE quarantine IS NOT NULL AND (earlier.name = new.name OR earlier.host = new.host))
                 FROM jsonb_populate_recordset(NULL::tunefarm_data.workers, $1) new
                 ON CONFLICT (id) DO UPDATE
                 SET (last_seen, host, sandbox, warnings) = (now(), coalesce(excluded.host, w.host),
                     coalesce(excluded.sandbox, w.sandbox), coalesce(excluded.warnings, w.warnings))"
            }
            // This one has no rows.
            Self::ResumedExperiments => {
                "UPDATE tunefarm_data.experiments SET control = 'run', failure = NULL
                 WHERE control = 'failed' AND needs_worker AND asked_at >= (SELECT since FROM tunefarm_data.scheduler)"
            }
            Self::Checkpoints => insert!(
                "checkpoints",
                "ON CONFLICT (experiment_id, games) DO UPDATE SET vector = excluded.vector"
            ),
            Self::Effects => insert!(
                "effects",
                "ON CONFLICT (experiment_id, position) DO UPDATE
                 SET (finding, low, high, curve, importance, gain, gain_low, gain_high, longer_turns, curvature) =
                     (excluded.finding, excluded.low, excluded.high, excluded.curve, excluded.importance, excluded.gain,
                      excluded.gain_low, excluded.gain_high, excluded.longer_turns, excluded.curvature)"
            ),
            Self::Attempts => insert!(
                "attempts",
                "ON CONFLICT (experiment_id, attempt) DO UPDATE
                 SET (games, verdict, elo, elo_low, elo_high, games_to_settle, test, missing_trials, is_decided_by_failures,
                      is_withheld, warnings, conclusion) =
                     (excluded.games, excluded.verdict, excluded.elo, excluded.elo_low, excluded.elo_high, excluded.games_to_settle,
                      excluded.test, excluded.missing_trials, excluded.is_decided_by_failures, excluded.is_withheld, excluded.warnings,
                      excluded.conclusion)"
            ),
            Self::VoidAttempts => {
                "UPDATE tunefarm_data.attempts a SET is_void = true
                 FROM jsonb_populate_recordset(NULL::tunefarm_data.attempts, $1) new
                 WHERE (a.experiment_id, a.attempt) = (new.experiment_id, new.attempt)"
            }
            // A sequential test of release 0.1.0 that ignored missing trials can end a second time.
            Self::Details => {
                "WITH new AS (SELECT * FROM jsonb_populate_recordset(NULL::tunefarm_data.details, $1)),
                      old AS (DELETE FROM tunefarm_data.details WHERE (experiment_id, attempt) IN (SELECT experiment_id, attempt FROM new))
                 INSERT INTO tunefarm_data.details SELECT * FROM new"
            }
            Self::InterimEstimates => insert!("readings"),
            Self::SetAside => insert!("set_aside"),
            Self::Audits => insert!("audits"),
            Self::EndedExclusions => {
                "DELETE FROM tunefarm_data.exclusions WHERE (experiment_id, worker) IN (
                     SELECT experiment_id, worker FROM jsonb_populate_recordset(NULL::tunefarm_data.exclusions, $1))"
            }
            Self::Exclusions => insert!("exclusions", "ON CONFLICT (experiment_id, worker) DO UPDATE SET reason = excluded.reason"),
            Self::EndedDisagreements => {
                "DELETE FROM tunefarm_data.disagreements WHERE experiment_id IN (
                     SELECT experiment_id FROM jsonb_populate_recordset(NULL::tunefarm_data.disagreements, $1))"
            }
            Self::Disagreements => insert!("disagreements"),
            // A user may have voided the attempt that has just ended.
            Self::Progress => insert!(
                "progress",
                "ON CONFLICT (experiment_id) DO UPDATE
                 SET (budget, stage, games, goal, games_left, games_per_second, useful_threads, threads, note) =
                     (excluded.budget,
                      CASE WHEN excluded.stage = 'finished' AND tunefarm_data.is_latest_attempt_void(excluded.experiment_id)
                           THEN 'verifying' ELSE excluded.stage END,
                      excluded.games, excluded.goal, excluded.games_left,
                      excluded.games_per_second, excluded.useful_threads, excluded.threads, excluded.note)"
            ),
            Self::ExperimentFailures => {
                "UPDATE tunefarm_data.experiments e SET control = 'failed', failure = new.failure, needs_worker = new.needs_worker
                 FROM jsonb_populate_recordset(NULL::tunefarm_data.experiments, $1) new WHERE e.id = new.id"
            }
            Self::Quarantine => {
                "UPDATE tunefarm_data.workers w SET quarantine = new.quarantine
                 FROM jsonb_populate_recordset(NULL::tunefarm_data.workers, $1) new WHERE w.id = new.id"
            }
        }
    }
}

pub(super) fn progress_row(status: &JobStatus) -> Value {
    let progress = &status.progress;
    json!({
        "budget": progress.budget,
        "stage": progress.stage,
        "games": progress.games,
        "goal": progress.goal,
        "games_left": progress.games_left,
        "games_per_second": status.games_per_second,
        "useful_threads": progress.useful_threads,
        "threads": status.threads,
        "note": status.note,
    })
}

pub(super) fn effect_row(position: u64, report: &ParameterReport) -> Value {
    let mut row = json!(report.effect);
    row["position"] = json!(position);
    row["curvature"] = json!(report.curvature);
    if let Some(contribution) = report
        .contribution
        .filter(|_| report.effect.finding != Finding::Fixed)
    {
        row["importance"] = json!(contribution.importance);
        row["gain"] = json!(contribution.elo);
        row["gain_low"] = json!(contribution.low);
        row["gain_high"] = json!(contribution.high);
        row["longer_turns"] = json!(contribution.time_trend);
    }
    row
}

pub(super) fn attempt_row(attempt: &Attempt, review: &Review) -> Value {
    let estimate = review.estimate;
    let test = attempt.sequential.as_ref().filter(|_| !review.is_withheld);
    json!({
        "attempt": attempt.number,
        "tune_games": attempt.tune_games,
        "turn_ms": attempt.turn_ms,
        "tuning_end": attempt.tuning_end,
        "conclusion": attempt.conclusion,
        "is_void": false,
        "games": attempt.games(),
        "games_to_settle": attempt.games_to_settle(),
        "test": test.map(|test| test_json(test, attempt.decision())),
        "missing_trials": attempt.main.missing,
        "is_decided_by_failures": review.is_decided_by_failures,
        "is_withheld": review.is_withheld,
        "warnings": review.warnings,
        "error_rate": attempt.error_rate(),
        "verdict": estimate.map(|estimate| estimate.verdict),
        "elo": estimate.map(|estimate| estimate.elo),
        "elo_low": estimate.map(|estimate| estimate.low),
        "elo_high": estimate.map(|estimate| estimate.high),
    })
}

fn test_json(sequential: &Sequential, decision: Option<Decision>) -> Value {
    let [elo0, elo1] = sequential.test.bounds.elos();
    let [llr_low, llr_high] = sequential.limits();
    json!({
        "model": sequential.test.model,
        "elo0": elo0,
        "elo1": elo1,
        "llr": sequential.llr(),
        "llr_low": llr_low,
        "llr_high": llr_high,
        "decision": decision,
    })
}

pub(super) fn detail_row(attempt: u32, detail: &Detail) -> Value {
    let [tuned_score, start_score] = detail.tally.scores();
    json!({
        "attempt": attempt,
        "players": detail.players,
        "opponent": detail.opponent,
        "games": detail.tally.games(),
        "verdict": detail.estimate.verdict,
        "elo": detail.estimate.elo,
        "elo_low": detail.estimate.low,
        "elo_high": detail.estimate.high,
        "tuned_score": tuned_score,
        "start_score": start_score,
    })
}
