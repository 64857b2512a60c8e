//! What the commands show, read from the same views that SQL users read.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use super::Database;
use super::outage::plain;

/// A row of `experiment_status`.
#[derive(Clone, Debug, FromRow, Serialize, Deserialize)]
pub struct Standing {
    pub experiment: String,
    pub state: String,
    pub tune_games: i64,
    pub tune_budget: Option<i64>,
    pub tune_budget_seconds: Option<f64>,
    pub verify_games: i64,
    pub verify_budget: Option<i64>,
    pub verify_budget_seconds: Option<f64>,
    pub useful_threads: i64,
    pub verdict: String,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub rival: Option<String>,
    pub optimizer: Option<String>,
    pub clock: String,
    pub turn_ms: Option<f64>,
    pub priority: i32,
    pub weight: f64,
    pub failed_games: i64,
    pub set_aside_trials: i64,
    pub cpu_seconds: f64,
    pub note: Option<String>,
    pub game: String,
    pub bot: String,
}

/// A row of `experiment_progress`.
#[derive(Clone, Debug, FromRow, Serialize, Deserialize)]
pub struct Progress {
    pub state: String,
    pub phase_games: i64,
    pub phase_goal: i64,
    pub games_per_second: Option<f64>,
    pub seconds_left: Option<f64>,
    pub threads: i64,
    pub note: Option<String>,
}

/// A row of `best_parameters`.
#[derive(Clone, Debug, FromRow, Serialize, Deserialize)]
pub struct ParameterValues {
    pub parameter: String,
    pub start_value: f64,
    pub tuned_value: f64,
    pub value: f64,
    pub min_value: Option<f64>,
    pub max_value: Option<f64>,
    #[sqlx(rename = "type")]
    pub kind: String,
    pub scale: String,
    pub choices: Option<Vec<String>>,
    pub effect: Option<String>,
    pub rough_low: Option<f64>,
    pub rough_high: Option<f64>,
}

/// A finished row of `verifications`.
#[derive(Clone, Debug, FromRow, Serialize, Deserialize)]
pub struct Attempt {
    pub attempt: i32,
    pub tune_games: i64,
    pub games: i64,
    pub confidence: f64,
    pub verdict: String,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub games_to_settle: Option<i64>,
    #[sqlx(json(nullable))]
    pub test: Option<TestResult>,
}

/// How a sequential test ended.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TestResult {
    pub model: String,
    pub elo0: f64,
    pub elo1: f64,
    pub llr: f64,
    pub llr_low: f64,
    pub llr_high: f64,
    pub decision: Option<String>,
}

/// A row of `verification_details`.
#[derive(Clone, Debug, FromRow, Serialize, Deserialize)]
pub struct AttemptDetail {
    pub attempt: i32,
    pub players: Option<i32>,
    pub opponent: Option<String>,
    pub games: i64,
    pub verdict: String,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub tuned_score: f64,
    pub start_score: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub standing: Standing,
    pub parameters: Vec<ParameterValues>,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    pub details: Vec<AttemptDetail>,
}

impl Database {
    pub async fn standings(&self) -> Result<Vec<Standing>> {
        let query = sqlx::query_as("SELECT * FROM experiment_status ORDER BY created_at");
        query.fetch_all(&self.pool).await.map_err(plain)
    }

    pub async fn progress(&self, name: &str) -> Result<Option<Progress>> {
        let query =
            sqlx::query_as("SELECT * FROM experiment_progress WHERE lower(experiment) = lower($1)");
        query
            .bind(name)
            .fetch_optional(&self.pool)
            .await
            .map_err(plain)
    }

    /// One moment's picture of the experiment, also while it runs.
    pub async fn summary(&self, name: &str) -> Result<Option<Summary>> {
        let mut moment = self
            .pool
            .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ")
            .await
            .map_err(plain)?;
        let standing =
            sqlx::query_as("SELECT * FROM experiment_status WHERE lower(experiment) = lower($1)");
        let Some(standing): Option<Standing> = standing
            .bind(name)
            .fetch_optional(&mut *moment)
            .await
            .map_err(plain)?
        else {
            return Ok(None);
        };
        let parameters =
            sqlx::query_as("SELECT * FROM best_parameters WHERE experiment = $1 ORDER BY position");
        let attempts = sqlx::query_as(
            "SELECT *, CASE WHEN model IS NOT NULL THEN to_jsonb(v) END AS test
             FROM verifications v WHERE experiment = $1 AND elo IS NOT NULL ORDER BY attempt",
        );
        let details = sqlx::query_as(
            "SELECT * FROM verification_details WHERE experiment = $1 ORDER BY attempt, players, opponent",
        );
        let summary = Summary {
            details: details
                .bind(&standing.experiment)
                .fetch_all(&mut *moment)
                .await
                .map_err(plain)?,
            parameters: parameters
                .bind(&standing.experiment)
                .fetch_all(&mut *moment)
                .await
                .map_err(plain)?,
            attempts: attempts
                .bind(&standing.experiment)
                .fetch_all(&mut *moment)
                .await
                .map_err(plain)?,
            standing,
        };
        moment.commit().await.map_err(plain)?;
        Ok(Some(summary))
    }
}
