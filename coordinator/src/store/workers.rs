//! Lists the workers, and stores the quarantines that users begin and end.

use anyhow::Result;
use serde::Deserialize;
use tunefarm_cli::input::BadInput;

use super::Database;
use super::database::fetch_json;
use super::outage::from_sqlx;
use super::voiding::void_after_quarantine;
use crate::model::{WorkerId, WorkerStatus};
use crate::schedule::voiding::VoidScope;

/// What one worker played of one experiment.
#[derive(Deserialize)]
pub struct ExperimentWorker {
    pub worker: String,
    pub games: i64,
    pub failed_games: i64,
    pub sandbox: Option<String>,
    pub is_quarantined: bool,
    /// The workers whose results in this experiment differ from its own.
    pub disagrees_with: Vec<String>,
}

impl Database {
    /// Those that cannot be trusted come first, and then those that played most.
    pub async fn workers_of(&self, experiment: &str, limit: i64) -> Result<Vec<ExperimentWorker>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(played) FROM (
                 SELECT w.name AS worker, w.sandbox, sum(r.games) AS games, sum(r.failed_games) AS failed_games,
                        bool_or(w.quarantine IS NOT NULL) AS is_quarantined, ARRAY(
                            SELECT CASE w.name WHEN first THEN second ELSE first END FROM tunefarm_data.current_disagreements
                            WHERE experiment_id = e.id AND w.name IN (first, second) ORDER BY 1) AS disagrees_with
                 FROM tunefarm_data.experiments e
                 CROSS JOIN LATERAL (
                     SELECT worker_id, sum(games) AS games, sum(failed_games) AS failed_games
                     FROM tunefarm_data.results WHERE experiment_id = e.id GROUP BY worker_id) r
                 JOIN tunefarm_data.numbered_workers w ON w.id = r.worker_id
                 WHERE e.name = $1 GROUP BY e.id, w.name, w.number, w.sandbox
             ) played ORDER BY is_quarantined OR disagrees_with <> '{}' DESC, games DESC, worker LIMIT $2",
        );
        fetch_json(query.bind(experiment).bind(limit), &self.pool).await
    }

    /// The connected workers by name, and then the others, those that left last first.
    pub async fn workers(&self, limit: i64) -> Result<Vec<WorkerStatus>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(w) FROM (
                 SELECT *, extract(epoch FROM now() - last_seen)::float8 AS seconds_ago FROM worker_list
             ) w ORDER BY least(last_seen, now() - interval '1 minute') DESC, worker, number LIMIT $1",
        );
        fetch_json(query.bind(limit), &self.pool).await
    }

    /// Voids the worker's attempts that have no verdict, and the others too if `voids_verdicts` is
    /// set. Returns the experiments that keep a verdict which the worker played for.
    pub async fn quarantine(&self, name: &str, voids_verdicts: bool) -> Result<Vec<String>> {
        let ids = self.worker_ids(name).await?;
        let mut transaction = self.pool.begin().await.map_err(from_sqlx)?;
        let scope = if voids_verdicts {
            VoidScope::All
        } else {
            VoidScope::Unfinished
        };
        let quarantined: Vec<(WorkerId, VoidScope)> =
            ids.iter().map(|&id| (WorkerId(id), scope)).collect();
        void_after_quarantine(&mut transaction, &quarantined).await?;
        // This comes last, because the scheduling coordinator waits for the locks on these rows.
        let query = sqlx::query(
            "UPDATE tunefarm_data.workers SET quarantine = coalesce(quarantine, 'a user asked for it') WHERE id = ANY($1)",
        );
        query
            .bind(&ids)
            .execute(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        transaction.commit().await.map_err(from_sqlx)?;
        let query = sqlx::query_scalar(
            "SELECT DISTINCT e.name FROM tunefarm_data.results r JOIN tunefarm_data.verdicts USING (experiment_id, attempt)
             JOIN tunefarm_data.experiments e ON e.id = experiment_id WHERE worker_id = ANY($1) ORDER BY 1",
        );
        query
            .bind(&ids)
            .fetch_all(&self.pool)
            .await
            .map_err(from_sqlx)
    }

    /// This includes the other default names of the worker's host, because they pass a quarantine on.
    /// The worker's disagreements end too, so that it is compared with the others afresh.
    pub async fn unquarantine(&self, name: &str) -> Result<()> {
        let query = sqlx::query(
            "WITH freed AS (
                 UPDATE tunefarm_data.workers SET quarantine = NULL
                 WHERE id = ANY($1) OR host IN (SELECT host FROM tunefarm_data.workers WHERE id = ANY($1)) RETURNING name
             ), ended AS (
                 DELETE FROM tunefarm_data.disagreements USING freed WHERE name IN (first, second) RETURNING experiment_id
             )
             UPDATE tunefarm_data.experiments SET revision = revision + 1 WHERE id IN (SELECT experiment_id FROM ended)",
        );
        let query = query.bind(self.worker_ids(name).await?);
        query.execute(&self.pool).await.map_err(from_sqlx)?;
        Ok(())
    }

    /// A worker has a new id each time it starts. The name matches in any letter case, unless one
    /// matches exactly. An unknown name is an error.
    async fn worker_ids(&self, name: &str) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM tunefarm_data.workers WHERE lower(name) = lower($1)
             ORDER BY name = $1 DESC FETCH FIRST 1 ROW WITH TIES",
        );
        let ids: Vec<i64> = query
            .bind(name)
            .fetch_all(&self.pool)
            .await
            .map_err(from_sqlx)?;
        if ids.is_empty() {
            let query = sqlx::query_scalar("SELECT DISTINCT name FROM tunefarm_data.workers");
            let names: Vec<String> = query.fetch_all(&self.pool).await.map_err(from_sqlx)?;
            return Err(BadInput::unknown("worker", name, names.iter().map(String::as_str)).into());
        }
        Ok(ids)
    }
}
