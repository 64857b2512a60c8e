//! What the web page draws and lists beside an experiment's summary.

use anyhow::Result;
use sqlx::FromRow;

use super::Database;
use super::outage::plain;

/// One parameter's rows of `parameter_history` and `parameter_effects`.
#[derive(Debug, FromRow)]
pub struct Curves {
    pub parameter: String,
    pub games: Vec<f64>,
    pub path: Vec<f64>,
    pub tried: Vec<f64>,
    pub elo: Vec<f64>,
    pub elo_low: Vec<f64>,
    pub elo_high: Vec<f64>,
}

/// A row of `verification_history`, with its attempt's plan.
#[derive(Debug, FromRow)]
pub struct Reading {
    pub games: i64,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub llr: Option<f64>,
    pub llr_low: Option<f64>,
    pub llr_high: Option<f64>,
    pub verdict: String,
}

/// A row of `worker_status`.
#[derive(Debug, FromRow)]
pub struct WorkerRow {
    pub worker: String,
    pub threads: i32,
    pub games: i64,
    pub failed_games: i64,
    pub games_per_second: Option<f64>,
    pub audits_passed: i64,
    pub audits_failed: i64,
    pub quarantine: Option<String>,
    pub seconds_ago: f64,
}

impl Database {
    pub async fn curves(&self, experiment: &str, parameters: &[&str]) -> Result<Vec<Curves>> {
        let query = sqlx::query_as(
            "SELECT parameter, games, path, coalesce(tried, '{}') AS tried, coalesce(elo, '{}') AS elo,
                    coalesce(elo_low, '{}') AS elo_low, coalesce(elo_high, '{}') AS elo_high
             FROM (
                 SELECT parameter, array_agg(games::float8 ORDER BY games) AS games, array_agg(value ORDER BY games) AS path
                 FROM parameter_history WHERE experiment = $1 AND parameter = ANY($2) GROUP BY parameter
             ) paths LEFT JOIN (
                 SELECT parameter, array_agg(value ORDER BY value) AS tried, array_agg(rough_elo ORDER BY value) AS elo,
                        array_agg(rough_elo_low ORDER BY value) AS elo_low, array_agg(rough_elo_high ORDER BY value) AS elo_high
                 FROM parameter_effects WHERE experiment = $1 AND parameter = ANY($2) GROUP BY parameter
             ) effects USING (parameter)",
        );
        query
            .bind(experiment)
            .bind(parameters)
            .fetch_all(&self.pool)
            .await
            .map_err(plain)
    }

    /// Those of the latest attempt, the oldest first.
    pub async fn readings(&self, experiment: &str) -> Result<Vec<Reading>> {
        let query = sqlx::query_as(
            "SELECT h.*, v.llr_low, v.llr_high, v.verdict FROM verification_history h
             JOIN (SELECT * FROM verifications WHERE experiment = $1 ORDER BY attempt DESC LIMIT 1) v USING (experiment, attempt)
             ORDER BY h.games",
        );
        query
            .bind(experiment)
            .fetch_all(&self.pool)
            .await
            .map_err(plain)
    }

    /// Those that are present by name, and then the others by when they left.
    pub async fn workers(&self, most: i64) -> Result<Vec<WorkerRow>> {
        let query = sqlx::query_as(
            "SELECT *, extract(epoch FROM now() - last_seen)::float8 AS seconds_ago FROM worker_status
             ORDER BY least(last_seen, now() - interval '1 minute') DESC, worker LIMIT $1",
        );
        query.bind(most).fetch_all(&self.pool).await.map_err(plain)
    }
}
