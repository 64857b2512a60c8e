//! Reads what the commands show, from the same views that SQL users read.

use anyhow::Result;

use super::Database;
use super::database::fetch_json;
use super::outage::from_sqlx;
use crate::model::{ExperimentProgress, ExperimentStatus, Summary};

impl Database {
    /// All experiments except the matches of rankings, the oldest first.
    pub async fn statuses(&self) -> Result<Vec<ExperimentStatus>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(s) FROM experiment_status s
             WHERE experiment NOT IN (SELECT experiment FROM ranking_matches) ORDER BY created_at",
        );
        fetch_json(query, &self.pool).await
    }

    pub async fn progress(&self, name: &str) -> Result<Option<ExperimentProgress>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(p) FROM experiment_progress p WHERE lower(experiment) = lower($1)",
        );
        Ok(fetch_json(query.bind(name), &self.pool).await?.pop())
    }

    /// All parts are read in one transaction, so they agree even while the experiment runs.
    pub async fn summary(&self, name: &str) -> Result<Option<Summary>> {
        let mut transaction = self
            .pool
            .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ")
            .await
            .map_err(from_sqlx)?;
        let status = sqlx::query_scalar(
            "SELECT to_json(s) FROM experiment_status s WHERE lower(experiment) = lower($1)",
        );
        let mut found: Vec<ExperimentStatus> =
            fetch_json(status.bind(name), &mut *transaction).await?;
        let Some(status) = found.pop() else {
            return Ok(None);
        };
        let parameters = sqlx::query_scalar(
            "SELECT to_json(p) FROM best_parameters p WHERE experiment = $1 ORDER BY position",
        );
        let attempts = sqlx::query_scalar(
            "SELECT to_json(a) FROM (
                 SELECT *, CASE WHEN model IS NOT NULL THEN to_json(v) END AS test
                 FROM verifications v WHERE experiment = $1 AND elo IS NOT NULL
             ) a ORDER BY attempt",
        );
        let details = sqlx::query_scalar(
            "SELECT to_json(d) FROM verification_details d WHERE experiment = $1 ORDER BY attempt, players, opponent",
        );
        let failures = sqlx::query_scalar(
            "SELECT json_build_object('side', f.side, 'games', f.games,
                        'failure', g.failures[f.first[2]], 'stderr', g.stderrs[f.first[2]])
             FROM (
                 SELECT CASE WHEN r.attempt IS NOT NULL OR seat.side NOT IN ('A', 'B') THEN seat.side END AS side,
                        count(DISTINCT g.id) AS games, min(ARRAY[g.id, seat.number]) AS first
                 FROM tunefarm_data.experiments e
                 JOIN tunefarm_data.games g ON g.experiment_id = e.id AND g.failures IS NOT NULL
                 JOIN tunefarm_data.results r ON (r.experiment_id, r.trial) = (g.experiment_id, g.trial)
                 CROSS JOIN LATERAL unnest(g.sides, g.failures) WITH ORDINALITY AS seat (side, failure, number)
                 WHERE e.name = $1 AND seat.failure IS NOT NULL GROUP BY 1
             ) f JOIN tunefarm_data.games g ON g.id = f.first[1] ORDER BY f.side NULLS FIRST",
        );
        let name = &status.experiment;
        let summary = Summary {
            parameters: fetch_json(parameters.bind(name), &mut *transaction).await?,
            attempts: fetch_json(attempts.bind(name), &mut *transaction).await?,
            details: fetch_json(details.bind(name), &mut *transaction).await?,
            failures: fetch_json(failures.bind(name), &mut *transaction).await?,
            status,
        };
        transaction.commit().await.map_err(from_sqlx)?;
        Ok(Some(summary))
    }
}
