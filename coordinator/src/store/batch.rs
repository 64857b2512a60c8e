//! Collects the rows that the dispatcher stores in one transaction.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};
use tunefarm_tuning::trial::Side;

use super::copy::CopyBuffer;
use super::log::LogRow;
use super::tables::{Table, attempt_row, detail_row, effect_row, progress_row};
use crate::model::{Definition, ExperimentId, SeatResult, Trial, TrialKey, WorkerId, format};
use crate::schedule::recovery::StoredTrial;
use crate::schedule::voiding::VoidScope;
use crate::schedule::{
    AcceptedResult, Change, ExperimentFailure, Job, JobStatus, Worker, WorkerPair,
};

/// A row replaces an earlier row of the batch that has the same key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RowKey {
    Worker(WorkerId),
    Name(String),
    /// The rest of the table's primary key, or 0 if an experiment has only one row.
    Number(u64),
    /// The row replaces nothing. The number keeps such rows in order.
    Appended(usize),
}

/// The rows of one experiment, or those that belong to none.
#[derive(Default)]
pub(super) struct Part {
    pub log: CopyBuffer,
    pub trials: CopyBuffer,
    pub results: CopyBuffer,
    pub games: CopyBuffer,
    pub snapshot: Option<(ExperimentId, String)>,
    pub tables: BTreeMap<Table, BTreeMap<RowKey, Value>>,
}

#[derive(Default)]
pub struct Batch {
    /// The rows about workers have the key `None`.
    pub(super) parts: BTreeMap<Option<ExperimentId>, Part>,
    pub(super) quarantined: Vec<(WorkerId, VoidScope)>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.quarantined.is_empty()
    }

    /// Stores a worker, or updates its details and the time when it was last seen.
    pub fn add_worker(&mut self, worker: &Worker) {
        let details = worker.details.as_ref();
        let row = json!({
            "id": worker.id,
            "name": worker.name,
            "threads": worker.threads,
            "host": details.map(|it| &it.host),
            "sandbox": details.map(|it| &it.sandbox),
            "warnings": details.map(|it| &it.warnings),
        });
        self.rows(None, Table::Workers)
            .insert(RowKey::Worker(worker.id), row);
    }

    pub fn resume_experiments_that_need_a_worker(&mut self) {
        self.rows(None, Table::ResumedExperiments);
    }

    pub fn add_quarantine(&mut self, worker: WorkerId, reason: &str, voids: VoidScope) {
        let row = json!({ "id": worker, "quarantine": reason });
        self.rows(None, Table::Quarantine)
            .insert(RowKey::Worker(worker), row);
        self.void_attempts_of(worker, voids);
    }

    pub fn void_attempts_of(&mut self, worker: WorkerId, scope: VoidScope) {
        self.quarantined.push((worker, scope));
    }

    pub fn add_void_attempt(&mut self, id: ExperimentId, attempt: u32) {
        self.append(Table::VoidAttempts, id, json!({ "attempt": attempt }));
    }

    pub fn add_exclusion(&mut self, id: ExperimentId, worker: &str, reason: &str) {
        let row = json!({ "experiment_id": id, "worker": worker, "reason": reason });
        self.rows(Some(id), Table::Exclusions)
            .insert(RowKey::Name(worker.to_owned()), row);
    }

    pub fn end_exclusion(&mut self, id: ExperimentId, worker: &str) {
        self.append(Table::EndedExclusions, id, json!({ "worker": worker }));
    }

    pub fn end_disagreements(&mut self, id: ExperimentId) {
        self.part(id).tables.remove(&Table::Disagreements);
        self.append(Table::EndedDisagreements, id, json!({}));
    }

    pub fn add_disagreement(&mut self, id: ExperimentId, workers: &WorkerPair) {
        self.append(Table::Disagreements, id, json!(workers));
    }

    /// `is_passed` is `None` for a result that opened a dispute.
    pub fn add_audit(&mut self, key: TrialKey, worker: WorkerId, is_passed: Option<bool>) {
        let row = json!({ "trial": key.trial, "worker_id": worker, "is_passed": is_passed });
        self.append(Table::Audits, key.experiment, row);
    }

    pub fn add_set_aside(&mut self, key: TrialKey, reason: &str) {
        let row = json!({ "trial": key.trial, "reason": reason });
        self.append(Table::SetAside, key.experiment, row);
    }

    pub fn add_experiment_failure(&mut self, id: ExperimentId, failure: &ExperimentFailure) {
        let row =
            json!({ "id": id, "failure": failure.reason, "needs_worker": failure.needs_worker });
        self.upsert(Table::ExperimentFailures, id, 0, row);
    }

    pub fn add_status(&mut self, id: ExperimentId, status: &JobStatus) {
        self.upsert(Table::Progress, id, 0, progress_row(status));
    }

    /// Takes the changes of the job's run.
    pub fn add_changes(&mut self, id: ExperimentId, job: &mut Job) -> Result<()> {
        let mut log_row = LogRow::default();
        let mut log_end = 0;
        for change in job.run.take_changes() {
            match change {
                Change::Logged { position, event } => {
                    log_row.events.push(event);
                    log_end = position as i64 + 1;
                }
                Change::Trial(trial) => self.add_trial(id, job.run.definition(), &trial)?,
                Change::Checkpoint { games, vector } => {
                    let row = json!({ "games": games, "vector": vector });
                    self.upsert(Table::Checkpoints, id, games, row);
                }
                Change::Effects(reports) => {
                    for (position, report) in (1..).zip(reports) {
                        self.upsert(Table::Effects, id, position, effect_row(position, &report));
                    }
                }
                Change::Attempt(verification) => {
                    let attempt = verification.number;
                    self.upsert(
                        Table::Attempts,
                        id,
                        attempt.into(),
                        attempt_row(&verification, &job.review(&verification)),
                    );
                    for detail in verification.details() {
                        self.append(Table::Details, id, detail_row(attempt, &detail));
                    }
                }
                Change::InterimEstimate(interim) => {
                    let row = json!({
                        "attempt": interim.attempt,
                        "games": interim.games,
                        "llr": interim.llr,
                        "elo": interim.estimate.elo,
                        "elo_low": interim.estimate.low,
                        "elo_high": interim.estimate.high,
                    });
                    self.append(Table::InterimEstimates, id, row);
                }
                Change::Snapshot(json) => {
                    self.part(id).snapshot = Some((id, json));
                }
            }
        }
        if !log_row.events.is_empty() {
            let json = format::encode(&log_row)?;
            self.part(id).log.add_row(&[&id.0, &log_end, &json])?;
        }
        Ok(())
    }

    fn add_trial(
        &mut self,
        id: ExperimentId,
        definition: &Definition,
        trial: &Trial,
    ) -> Result<()> {
        let [a, b] = [&trial.comparison.a.0, &trial.comparison.b.0];
        let hash = (definition.is_large()).then(|| StoredTrial::new(trial.seed, a, b).vectors_hash);
        self.part(id).trials.add_row(&[
            &id.0,
            &(trial.id.0 as i64),
            &attempt_column(trial),
            &trial.seed.0,
            &hash.is_none().then_some(a),
            &hash.is_none().then_some(b),
            &hash,
            &trial.turn_ms,
        ])
    }

    /// Adds a trial's result and its games.
    pub fn add_result(
        &mut self,
        id: ExperimentId,
        definition: &Definition,
        result: &AcceptedResult,
    ) -> Result<()> {
        let AcceptedResult {
            trial,
            worker,
            outcome,
            report,
        } = result;
        let number = trial.id.0 as i64;
        let counts = [outcome.a, outcome.b]
            .map(|side| [side.wins, side.draws, side.losses].map(|count| count as i32))
            .concat();
        let games = report.games.iter();
        let move_bytes: usize = games.map(|game| trial.budgeted_move_bytes(game)).sum();
        self.part(id).results.add_row(&[
            &id.0,
            &number,
            &attempt_column(trial),
            &(outcome.games as i32),
            &(report.failed_games() as i32),
            &counts,
            &worker.0,
            &report.cpu_seconds,
            &report.wall_seconds,
            &trial.score_margin(&report.games),
            &(move_bytes as i32),
        ])?;
        let side_name = |side: &Side| match *side {
            Side::A => "A",
            Side::B => "B",
            Side::Opponent(index) => {
                let opponent = definition.opponents.all().nth(trial.opponents[index]);
                opponent.map_or("", |bot| &bot.name)
            }
        };
        for ((line_up, sides), game) in (0_i32..).zip(trial.line_ups()).zip(&report.games) {
            let sides: Vec<&str> = sides.iter().map(side_name).collect();
            let scores: Vec<f64> = game.seats.iter().map(|seat| seat.score).collect();
            let ranks: Vec<i32> = game.ranks().into_iter().map(|rank| rank as i32).collect();
            let if_failed = |text: fn(&SeatResult) -> Option<&str>| {
                game.has_failure()
                    .then(|| game.seats.iter().map(text).collect::<Vec<_>>())
            };
            self.part(id).games.add_row(&[
                &id.0,
                &number,
                &line_up,
                &sides,
                &scores,
                &ranks,
                &if_failed(|seat| seat.failure.as_deref()),
                &if_failed(|seat| seat.stderr.as_deref()),
                &game.moves,
            ])?;
        }
        Ok(())
    }

    fn part(&mut self, id: ExperimentId) -> &mut Part {
        self.parts.entry(Some(id)).or_default()
    }

    fn rows(&mut self, id: Option<ExperimentId>, table: Table) -> &mut BTreeMap<RowKey, Value> {
        self.parts
            .entry(id)
            .or_default()
            .tables
            .entry(table)
            .or_default()
    }

    fn upsert(&mut self, table: Table, id: ExperimentId, key: u64, mut row: Value) {
        row["experiment_id"] = json!(id);
        self.rows(Some(id), table).insert(RowKey::Number(key), row);
    }

    fn append(&mut self, table: Table, id: ExperimentId, mut row: Value) {
        row["experiment_id"] = json!(id);
        let rows = self.rows(Some(id), table);
        rows.insert(RowKey::Appended(rows.len()), row);
    }
}

fn attempt_column(trial: &Trial) -> Option<i32> {
    trial.phase.attempt().map(|attempt| attempt as i32)
}
