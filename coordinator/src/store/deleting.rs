//! Deletes an experiment, with its rows and its files.

use std::time::Duration;

use anyhow::Result;
use sqlx::{AssertSqlSafe, PgConnection};

use super::Database;
use super::outage::from_sqlx;

/// The scheduling coordinator polls more than twice in this time, and then has stopped writing.
const UNLOAD_TIME: Duration = Duration::from_secs(1);
/// The tables whose rows cannot exist without their experiment. They are in the order in which a
/// batch writes them, which avoids a deadlock.
const DEPENDENT_TABLES: [&str; 3] = ["snapshots", "progress", "parameters"];
/// All other tables that have rows of an experiment. `details` depends on `attempts`.
const OTHER_TABLES: [&str; 13] = [
    "log",
    "trials",
    "results",
    "games",
    "set_aside",
    "audits",
    "effects",
    "details",
    "attempts",
    "readings",
    "exclusions",
    "disagreements",
    "checkpoints",
];

impl Database {
    /// An unknown name changes nothing.
    pub async fn delete(&self, name: &str) -> Result<()> {
        self.delete_all(&[name.to_owned()]).await
    }

    /// The experiments disappear in a first, short transaction, so that the scheduling coordinator
    /// never waits for the long second one. The next deletion finishes one that was interrupted.
    pub(super) async fn delete_all(&self, names: &[String]) -> Result<()> {
        let mut transaction = self.pool.begin().await.map_err(from_sqlx)?;
        let query = sqlx::query_scalar(
            "SELECT id FROM tunefarm_data.experiments WHERE lower(name) IN (SELECT lower(unnest($1::text[]))) FOR UPDATE",
        );
        let ids: Vec<i64> = query
            .bind(names)
            .fetch_all(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        delete_rows(&mut transaction, &DEPENDENT_TABLES, &ids).await?;
        // A definition names each of its files by its hash, in hexadecimal.
        let query = sqlx::query(
            "WITH deleted AS (DELETE FROM tunefarm_data.experiments WHERE id = ANY($1) RETURNING definition)
             DELETE FROM tunefarm_data.files WHERE sha256 IN (
                 SELECT decode(hash[1], 'hex') FROM deleted, regexp_matches(definition, '\"digest\":\"([0-9a-f]{64})\"', 'g') hash
                 EXCEPT
                 SELECT decode(hash[1], 'hex') FROM tunefarm_data.experiments, regexp_matches(definition, '\"digest\":\"([0-9a-f]{64})\"', 'g') hash
                 WHERE id <> ALL($1)
                 EXCEPT
                 SELECT sha256 FROM tunefarm_data.ranking_files)",
        );
        query
            .bind(&ids)
            .execute(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        transaction.commit().await.map_err(from_sqlx)?;

        if self.endpoint().await?.is_some() {
            tokio::time::sleep(UNLOAD_TIME).await;
        }
        let mut transaction = self.pool.begin().await.map_err(from_sqlx)?;
        // Every experiment has a checkpoint from its start.
        let query = sqlx::query_scalar(
            "SELECT experiment_id FROM tunefarm_data.checkpoints EXCEPT SELECT id FROM tunefarm_data.experiments",
        );
        let ids: Vec<i64> = query
            .fetch_all(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        delete_rows(&mut transaction, &OTHER_TABLES, &ids).await?;
        transaction.commit().await.map_err(from_sqlx)
    }
}

async fn delete_rows(
    connection: &mut PgConnection,
    tables: &[&str],
    experiments: &[i64],
) -> Result<()> {
    for table in tables {
        let sql = format!("DELETE FROM tunefarm_data.{table} WHERE experiment_id = ANY($1)");
        let query = sqlx::query(AssertSqlSafe(sql)).bind(experiments);
        query.execute(&mut *connection).await.map_err(from_sqlx)?;
    }
    Ok(())
}
