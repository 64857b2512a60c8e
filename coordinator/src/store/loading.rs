//! What the scheduling coordinator reads: the experiments that it is asked to run, and their logs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use tunefarm_tuning::trial::{Outcome, Results};

use super::outage::plain;
use super::{Control, Journal};
use crate::experiment::Budget;
use crate::schedule::{Event, ExperimentId, Run, TrialId, WorkerId};

/// What is asked of an experiment that is not finished.
#[derive(Debug, sqlx::FromRow)]
pub struct Wish {
    pub id: ExperimentId,
    pub name: String,
    #[sqlx(json)]
    pub budget: Budget,
    pub priority: i32,
    pub weight: f64,
    pub control: Control,
    /// The last of its attempts that is void.
    pub voided: Option<i32>,
}

impl Journal {
    pub async fn wishes(&mut self) -> Result<Vec<Wish>> {
        let query = sqlx::query_as(
            "SELECT id, name, e.budget, priority, weight, control,
                    (SELECT max(attempt) FROM tunefarm_data.attempts a WHERE a.experiment_id = id AND is_void) AS voided
             FROM tunefarm_data.experiments e JOIN tunefarm_data.progress p ON p.experiment_id = id
             WHERE control IN ('run', 'paused') AND asked_at >= (SELECT since FROM tunefarm_data.scheduler)
               AND (stage <> 'finished' OR p.budget IS DISTINCT FROM e.budget)",
        );
        query.fetch_all(&mut self.connection).await.map_err(plain)
    }

    pub async fn quarantine(&mut self) -> Result<BTreeMap<WorkerId, String>> {
        let query = sqlx::query_as(
            "SELECT id, quarantine FROM tunefarm_data.workers WHERE quarantine IS NOT NULL",
        );
        let rows: Vec<(i64, String)> =
            query.fetch_all(&mut self.connection).await.map_err(plain)?;
        Ok(rows
            .into_iter()
            .map(|(id, why)| (WorkerId(id), why))
            .collect())
    }

    /// Audits are not loaded, so an attempt with a mismatch that nobody has settled is played again.
    /// Returns the last such.
    pub async fn void_disputed(&mut self, id: ExperimentId) -> Result<Option<i32>> {
        let query = sqlx::query_scalar(
            "WITH disputed AS (
                 SELECT trial FROM tunefarm_data.audits JOIN tunefarm_data.workers ON id = worker_id
                 WHERE experiment_id = $1 GROUP BY trial HAVING count(is_passed) + count(quarantine) = 0
             ), voided AS (
                 UPDATE tunefarm_data.attempts SET is_void = true WHERE experiment_id = $1 AND NOT is_void
                 AND attempt IN (SELECT attempt FROM tunefarm_data.results JOIN disputed USING (trial) WHERE experiment_id = $1)
                 RETURNING attempt
             )
             SELECT max(attempt) FROM voided",
        );
        query
            .bind(id)
            .fetch_one(&mut self.connection)
            .await
            .map_err(plain)
    }

    /// The run as its log leaves it, and the stored results that it has not absorbed.
    /// The outer error is the database's, and the inner one the experiment's.
    pub async fn load(
        &mut self,
        id: ExperimentId,
    ) -> Result<Result<(Run, BTreeMap<TrialId, Outcome>)>> {
        let query = sqlx::query_as(
            "SELECT definition, state FROM tunefarm_data.experiments
             LEFT JOIN tunefarm_data.snapshots ON experiment_id = id WHERE id = $1",
        );
        let (definition, snapshot): (String, Option<String>) = query
            .bind(id)
            .fetch_one(&mut self.connection)
            .await
            .map_err(plain)?;
        let restored = || {
            Run::new(
                Arc::new(serde_json::from_str(&definition)?),
                snapshot.as_deref(),
            )
        };
        let mut run = match restored() {
            Ok(run) => run,
            Err(error) => return Ok(Err(error)),
        };
        let query = sqlx::query_as(
            "SELECT up_to, events FROM tunefarm_data.log WHERE experiment_id = $1 AND up_to > $2 ORDER BY up_to",
        );
        let rows = query
            .bind(id)
            .bind(run.position() as i64)
            .fetch_all(&mut self.connection)
            .await
            .map_err(plain)?;
        if let Err(error) = replay(&mut run, rows) {
            return Ok(Err(error));
        }
        let open: Vec<i64> = run.open_trials().map(|trial| trial.id.0 as i64).collect();
        let query = sqlx::query_as(
            "SELECT trial, games, outcome FROM tunefarm_data.results WHERE experiment_id = $1 AND trial = ANY($2)",
        );
        let rows: Vec<(i64, i32, [i32; 6])> = query
            .bind(id)
            .bind(open)
            .fetch_all(&mut self.connection)
            .await
            .map_err(plain)?;
        let stored = rows.into_iter().map(|(trial, games, counts)| {
            let [a, b] = [0, 3].map(|at| Results {
                wins: counts[at] as u32,
                draws: counts[at + 1] as u32,
                losses: counts[at + 2] as u32,
            });
            (
                TrialId(trial as u64),
                Outcome {
                    games: games as u32,
                    a,
                    b,
                },
            )
        });
        Ok(Ok((run, stored.collect())))
    }
}

fn replay(run: &mut Run, rows: Vec<(i64, String)>) -> Result<()> {
    for (up_to, events) in rows {
        let events: Vec<Event> = serde_json::from_str(&events)?;
        // The snapshot may stand in the middle of a row.
        let known = events
            .len()
            .saturating_sub((up_to as u64).saturating_sub(run.position()) as usize);
        events[known..]
            .iter()
            .try_for_each(|&event| run.replay(event))?;
    }
    Ok(())
}
