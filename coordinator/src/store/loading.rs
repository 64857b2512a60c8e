//! What the scheduling coordinator reads: the experiments that it should run, and their stored state.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use serde::Deserialize;
use sqlx::PgConnection;
use tracing::info;
use tunefarm_bot_core::game::Seed;
use tunefarm_tuning::optimizers::PlayedTrial;
use tunefarm_tuning::space::Vector;
use tunefarm_tuning::trial::{Outcome, Results};

use super::database::fetch_json;
use super::log::LogRow;
use super::outage::from_sqlx;
use super::voiding::void_after_restart;
use super::{Database, SchedulerStore};
use crate::model::{
    Budget, Control, Definition, ExperimentId, TrialId, TrialResult, WorkerId, format,
};
use crate::schedule::recovery::{Recovered, Recovery, StoredLog, StoredTrial, Vectors};
use crate::schedule::{Event, Run, VerificationResult, WorkerPair};

/// What the user has requested for an experiment that is not finished.
#[derive(Debug, Deserialize)]
pub struct DesiredState {
    pub id: ExperimentId,
    pub name: String,
    pub budget: Budget,
    pub priority: i32,
    pub weight: f64,
    pub control: Control,
    pub last_void_attempt: Option<u32>,
    /// It changes when the experiment must be loaded again.
    pub revision: i32,
}

pub struct LoadedRun {
    pub run: Run,
    /// The stored results that the run has not absorbed yet.
    pub results: BTreeMap<TrialId, TrialResult>,
    /// Each different result of the latest attempt, with the number of trials that had it.
    pub attempt_results: Vec<(VerificationResult, i64)>,
    pub disagreements: Vec<WorkerPair>,
}

impl SchedulerStore {
    pub async fn desired_states(&mut self) -> Result<Vec<DesiredState>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(desired) FROM (
                 SELECT id, name, e.budget, priority, weight, control, revision,
                        (SELECT max(attempt) FROM tunefarm_data.attempts a WHERE a.experiment_id = id AND is_void) AS last_void_attempt
                 FROM tunefarm_data.experiments e JOIN tunefarm_data.progress p ON p.experiment_id = id
                 WHERE control IN ('run', 'paused') AND asked_at >= (SELECT since FROM tunefarm_data.scheduler)
                   AND (stage <> 'finished' OR p.budget IS DISTINCT FROM e.budget OR tunefarm_data.is_latest_attempt_void(id))
             ) desired",
        );
        fetch_json(query, &mut self.connection).await
    }

    /// The workers in quarantine, each with the reason.
    pub async fn quarantined_workers(&mut self) -> Result<BTreeMap<WorkerId, String>> {
        let query = sqlx::query_as(
            "SELECT id, quarantine FROM tunefarm_data.workers WHERE quarantine IS NOT NULL",
        );
        let rows: Vec<(i64, String)> = query
            .fetch_all(&mut self.connection)
            .await
            .map_err(from_sqlx)?;
        let workers = rows.into_iter().map(|(id, reason)| (WorkerId(id), reason));
        Ok(workers.collect())
    }

    /// Voids the attempts that have an open dispute, and returns the latest of them.
    pub async fn void_disputed_attempts(&mut self, id: ExperimentId) -> Result<Option<u32>> {
        void_after_restart(&mut self.connection, id).await
    }

    /// The outer error means that the database failed. The inner one means that this experiment's
    /// stored state cannot be used, which does not affect other experiments.
    pub async fn load(&mut self, id: ExperimentId) -> Result<Result<LoadedRun>> {
        let mut reader = Reader {
            connection: &mut self.connection,
            id,
        };
        match reader.load().await {
            Ok(loaded) => Ok(Ok(loaded)),
            Err(LoadError::Database(
                error @ (sqlx::Error::ColumnDecode { .. } | sqlx::Error::RowNotFound),
            )) => Ok(Err(error.into())),
            Err(LoadError::Database(error)) => Err(from_sqlx(error)),
            Err(LoadError::Experiment(error)) => Ok(Err(error)),
        }
    }
}

impl Database {
    /// The vectors of a tuning trial that was stored without them. They come from replaying the log from
    /// its start, which fails if the optimiser has changed since.
    pub async fn proposed_vectors(
        &self,
        experiment: &str,
        definition: Arc<Definition>,
        trial: TrialId,
    ) -> Result<Option<Vectors>> {
        let mut reader = Reader {
            id: ExperimentId(self.experiment_id(experiment).await?),
            connection: &mut *self.pool.acquire().await.map_err(from_sqlx)?,
        };
        let recovery = Recovery::new(definition, None)?;
        let log = reader.log_after(&recovery).await?;
        Ok(tokio::task::spawn_blocking(move || recovery.vectors_of(trial, &log)).await?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum LoadError {
    Database(#[from] sqlx::Error),
    Experiment(#[from] anyhow::Error),
}

/// Reads the rows of one experiment.
struct Reader<'a> {
    connection: &'a mut PgConnection,
    id: ExperimentId,
}

impl Reader<'_> {
    async fn load(&mut self) -> Result<LoadedRun, LoadError> {
        let query = sqlx::query_as(
            "SELECT name, definition, state FROM tunefarm_data.experiments
             LEFT JOIN tunefarm_data.snapshots ON experiment_id = id WHERE id = $1",
        );
        let query = query.bind(self.id.0);
        let (name, definition, snapshot): (String, String, Option<String>) =
            query.fetch_one(&mut *self.connection).await?;
        let definition = format::decode(&definition).context("cannot read its definition")?;
        let recovery = Recovery::new(Arc::new(definition), snapshot.as_deref())?;
        let log = self.log_after(&recovery).await?;
        let run = match recovery.replay(&log)? {
            Recovered::Exact(run) => run,
            Recovered::NeedsRestart(restart) => {
                let open: Vec<i64> = restart.open_trials().map(|id| id.0 as i64).collect();
                let limit = restart.max_history_trials();
                let trials = self.absorbed_tuning_trials(&open, limit).await?;
                info!(
                    experiment = name,
                    "the optimiser has changed since this run stopped, so it starts again from {} stored trials",
                    trials.len()
                );
                restart.finish(self.vectors_of(&open).await?, trials)?
            }
        };
        Ok(LoadedRun {
            results: self.open_results(&run).await?,
            attempt_results: self.attempt_results(&run).await?,
            disagreements: self.disagreements().await?,
            run,
        })
    }

    async fn log_after(&mut self, recovery: &Recovery) -> Result<StoredLog, LoadError> {
        Ok(StoredLog {
            events: self.events_from(recovery.position()).await?,
            trials: self.trials_from(recovery.next_trial()).await?,
            checkpoints: self.checkpoints().await?,
        })
    }

    async fn attempt_results(&mut self, run: &Run) -> sqlx::Result<Vec<(VerificationResult, i64)>> {
        let Some(attempt) = run.latest_attempt() else {
            return Ok(Vec::new());
        };
        // A trial's first line-up has its opponents in their order.
        let query = sqlx::query_as(
            "SELECT w.id, w.name, sides, r.games, outcome, failed_games > 0, count(*) FROM tunefarm_data.results r
             JOIN tunefarm_data.games g ON (g.experiment_id, g.trial, line_up) = (r.experiment_id, r.trial, 0)
             JOIN tunefarm_data.workers w ON w.id = worker_id
             WHERE r.experiment_id = $1 AND attempt = $2 GROUP BY 1, 2, 3, 4, 5, 6",
        );
        let query = query.bind(self.id.0).bind(attempt as i32);
        type Row = (i64, String, Vec<String>, i32, OutcomeColumn, bool, i64);
        let rows: Vec<Row> = query.fetch_all(&mut *self.connection).await?;
        let opponents = &run.definition().opponents;
        let results =
            rows.into_iter()
                .map(|(id, name, sides, games, counts, has_failure, trials)| {
                    let index = |side: &String| opponents.all().position(|bot| bot.name == *side);
                    let result = VerificationResult {
                        attempt,
                        worker: WorkerId(id),
                        name,
                        players: sides.len(),
                        opponents: sides.iter().filter_map(index).collect(),
                        outcome: outcome(games, counts),
                        has_failure,
                    };
                    (result, trials)
                });
        Ok(results.collect())
    }

    async fn disagreements(&mut self) -> sqlx::Result<Vec<WorkerPair>> {
        let query = sqlx::query_as(
            "SELECT first, second FROM tunefarm_data.disagreements WHERE experiment_id = $1",
        );
        let rows: Vec<(String, String)> = query
            .bind(self.id.0)
            .fetch_all(&mut *self.connection)
            .await?;
        Ok(rows
            .into_iter()
            .map(|(first, second)| WorkerPair { first, second })
            .collect())
    }

    async fn events_from(&mut self, position: u64) -> Result<Vec<Event>, LoadError> {
        let query = sqlx::query_as(
            "SELECT up_to, events FROM tunefarm_data.log WHERE experiment_id = $1 AND up_to > $2 ORDER BY up_to",
        );
        let query = query.bind(self.id.0).bind(position as i64);
        let rows: Vec<(i64, String)> = query.fetch_all(&mut *self.connection).await?;
        let mut events: Vec<Event> = Vec::new();
        for (up_to, json) in rows {
            let row: LogRow = format::decode(&json).context("cannot read its log")?;
            // The snapshot may have been taken in the middle of a row.
            let after_snapshot = (up_to as u64 - position) as usize;
            let skipped = row.events.len().saturating_sub(after_snapshot);
            events.extend(&row.events[skipped..]);
        }
        Ok(events)
    }

    /// The rows are streamed, because their vectors together may not fit in memory.
    async fn trials_from(
        &mut self,
        first: TrialId,
    ) -> sqlx::Result<BTreeMap<TrialId, StoredTrial>> {
        let query = sqlx::query_as::<_, (i64, i64, Vec<f64>, Vec<f64>, Option<i64>)>(
            "SELECT number, seed, coalesce(a, '{}'), coalesce(b, '{}'), vectors_hash
             FROM tunefarm_data.trials WHERE experiment_id = $1 AND number >= $2",
        );
        let query = query.bind(self.id.0).bind(first.0 as i64);
        query
            .fetch(&mut *self.connection)
            .map_ok(|(number, seed, a, b, hash)| {
                let mut trial = StoredTrial::new(Seed(seed), &a, &b);
                trial.vectors_hash = hash.unwrap_or(trial.vectors_hash);
                (TrialId(number as u64), trial)
            })
            .try_collect()
            .await
    }

    async fn vectors_of(&mut self, trials: &[i64]) -> sqlx::Result<BTreeMap<TrialId, Vectors>> {
        let query = sqlx::query_as(
            "SELECT number, a, b FROM tunefarm_data.trials WHERE experiment_id = $1 AND number = ANY($2) AND a IS NOT NULL",
        );
        let query = query.bind(self.id.0).bind(trials);
        let rows: Vec<(i64, Vec<f64>, Vec<f64>)> = query.fetch_all(&mut *self.connection).await?;
        let vectors = rows.into_iter().map(|(number, a, b)| {
            let vectors = Vectors {
                a: Vector(a),
                b: Vector(b),
            };
            (TrialId(number as u64), vectors)
        });
        Ok(vectors.collect())
    }

    async fn checkpoints(&mut self) -> sqlx::Result<BTreeMap<u64, Vector>> {
        let query = sqlx::query_as(
            "SELECT games, vector FROM tunefarm_data.checkpoints WHERE experiment_id = $1 AND games IN (
                 SELECT tune_games FROM tunefarm_data.attempts WHERE experiment_id = $1
                 UNION SELECT max(games) FROM tunefarm_data.checkpoints WHERE experiment_id = $1)",
        );
        let query = query.bind(self.id.0);
        let rows: Vec<(i64, Vec<f64>)> = query.fetch_all(&mut *self.connection).await?;
        let checkpoints = rows
            .into_iter()
            .map(|(games, vector)| (games as u64, Vector(vector)));
        Ok(checkpoints.collect())
    }

    /// The newest ones, in the order in which they were proposed.
    async fn absorbed_tuning_trials(
        &mut self,
        open: &[i64],
        limit: usize,
    ) -> sqlx::Result<Vec<PlayedTrial>> {
        let query = sqlx::query_as(
            "SELECT a, b, games, outcome FROM tunefarm_data.results r
             JOIN tunefarm_data.trials t ON (t.experiment_id, t.number) = (r.experiment_id, r.trial)
             WHERE r.experiment_id = $1 AND r.attempt IS NULL AND r.trial <> ALL($2) AND a IS NOT NULL
             ORDER BY r.trial DESC LIMIT $3",
        );
        let rows: Vec<(Vec<f64>, Vec<f64>, i32, OutcomeColumn)> = query
            .bind(self.id.0)
            .bind(open)
            .bind(limit as i64)
            .fetch_all(&mut *self.connection)
            .await?;
        let trials = rows.into_iter().rev();
        let trials = trials.map(|(a, b, games, counts)| PlayedTrial {
            a: Vector(a),
            b: Vector(b),
            outcome: outcome(games, counts),
        });
        Ok(trials.collect())
    }

    async fn open_results(&mut self, run: &Run) -> sqlx::Result<BTreeMap<TrialId, TrialResult>> {
        let query = sqlx::query_as(
            "SELECT trial, games, outcome, score_margin FROM tunefarm_data.results WHERE experiment_id = $1 AND trial = ANY($2)",
        );
        let open: Vec<i64> = run.open_trials().map(|trial| trial.id.0 as i64).collect();
        let query = query.bind(self.id.0).bind(open);
        let rows: Vec<(i64, i32, OutcomeColumn, Option<f64>)> =
            query.fetch_all(&mut *self.connection).await?;
        let results = rows
            .into_iter()
            .map(|(trial, games, counts, score_margin)| {
                let outcome = outcome(games, counts);
                (
                    TrialId(trial as u64),
                    TrialResult {
                        outcome,
                        score_margin,
                    },
                )
            });
        Ok(results.collect())
    }
}

/// A's wins, draws and losses, and then B's.
type OutcomeColumn = [i32; 6];

fn outcome(games: i32, counts: OutcomeColumn) -> Outcome {
    let results = |counts: &[i32]| Results {
        wins: counts[0] as u32,
        draws: counts[1] as u32,
        losses: counts[2] as u32,
    };
    Outcome {
        games: games as u32,
        a: results(&counts[..3]),
        b: results(&counts[3..]),
    }
}
