//! Writes a batch, so that a row that the database rejects fails only its own experiment.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{Connection, PgConnection};
use tracing::warn;

use super::batch::Part;
use super::copy::CopyBuffer;
use super::outage::{Rejected, from_sqlx};
use super::tables::Table;
use super::voiding::void_after_quarantine;
use super::{Batch, SchedulerStore};
use crate::model::ExperimentId;
use crate::schedule::ExperimentFailure;

const LOG: &str = "log (experiment_id, up_to, events)";
const TRIALS: &str = "trials (experiment_id, number, attempt, seed, a, b, vectors_hash, turn_ms)";
const RESULTS: &str = "results (experiment_id, trial, attempt, games, failed_games, outcome, worker_id, cpu_seconds, wall_seconds, score_margin, move_bytes)";
const GAMES: &str =
    "games (experiment_id, trial, line_up, sides, scores, ranks, failures, stderrs, moves)";

/// The experiments that have failed because the database rejected their rows, each with the reason.
pub type Rejections = BTreeMap<ExperimentId, String>;

impl SchedulerStore {
    /// Stores the batch in one transaction. Nothing is stored of the experiments that it returns.
    pub async fn write(&mut self, batch: Batch) -> Result<Rejections> {
        if batch.is_empty() {
            return Ok(Rejections::new());
        }
        let mut transaction = self.connection.begin().await.map_err(from_sqlx)?;
        let mut rejections = Rejections::new();
        let parts: Vec<&Part> = batch.parts.values().collect();
        match write_parts(&mut transaction, &parts).await {
            Err(error) if error.is::<Rejected>() => {
                transaction.rollback().await.map_err(from_sqlx)?;
                transaction = self.connection.begin().await.map_err(from_sqlx)?;
                rejections = write_each_part(&mut transaction, &batch).await?;
            }
            result => result?,
        }
        // This comes last, so that it sees the results of this batch too.
        if !batch.quarantined.is_empty() {
            void_after_quarantine(&mut transaction, &batch.quarantined).await?;
        }
        transaction.commit().await.map_err(from_sqlx)?;
        Ok(rejections)
    }
}

async fn write_each_part(transaction: &mut PgConnection, batch: &Batch) -> Result<Rejections> {
    let mut rejections = Rejections::new();
    let mut failures = Batch::default();
    for (&experiment, part) in &batch.parts {
        let mut savepoint = transaction.begin().await.map_err(from_sqlx)?;
        let Err(error) = write_parts(&mut savepoint, &[part]).await else {
            savepoint.commit().await.map_err(from_sqlx)?;
            continue;
        };
        let Rejected(cause) = error.downcast()?;
        savepoint.rollback().await.map_err(from_sqlx)?;
        let Some(id) = experiment else {
            warn!("the database rejected a row about a worker: {cause}");
            continue;
        };
        let failure =
            ExperimentFailure::new(format!("the database rejected one of its rows: {cause}"));
        failures.add_experiment_failure(id, &failure);
        rejections.insert(id, failure.reason);
    }
    write_parts(transaction, &Vec::from_iter(failures.parts.values())).await?;
    Ok(rejections)
}

/// Writes each table once, however many parts there are.
async fn write_parts(connection: &mut PgConnection, parts: &[&Part]) -> Result<()> {
    let buffers = |pick: fn(&Part) -> &CopyBuffer| parts.iter().map(|part| pick(part)).collect();
    CopyBuffer::write(buffers(|part| &part.log), connection, LOG).await?;
    CopyBuffer::write(buffers(|part| &part.trials), connection, TRIALS).await?;
    CopyBuffer::write(buffers(|part| &part.results), connection, RESULTS).await?;
    CopyBuffer::write(buffers(|part| &part.games), connection, GAMES).await?;
    let mut tables: BTreeMap<Table, Vec<&Value>> = BTreeMap::new();
    for part in parts {
        for (&table, rows) in &part.tables {
            tables.entry(table).or_default().extend(rows.values());
        }
        if let Some((id, json)) = &part.snapshot {
            let query = sqlx::query(
                "INSERT INTO tunefarm_data.snapshots VALUES ($1, $2) ON CONFLICT (experiment_id) DO UPDATE SET state = $2",
            );
            let query = query.bind(id.0).bind(json);
            query.execute(&mut *connection).await.map_err(from_sqlx)?;
        }
    }
    for (table, rows) in tables {
        let query = sqlx::query(table.statement()).bind(Json(rows));
        query.execute(&mut *connection).await.map_err(from_sqlx)?;
    }
    Ok(())
}
