//! The data of the web page's charts.

use anyhow::Result;
use serde::Deserialize;
use tunefarm_tuning::effects::Point;

use super::Database;
use super::database::fetch_json;
use crate::model::Verdict;

/// One parameter's rows of `parameter_history` and `parameter_effects`.
#[derive(Debug, Deserialize)]
pub struct Curves {
    pub parameter: String,
    /// The recommended value was `path[i]` after `games[i]` games.
    pub games: Vec<f64>,
    pub path: Vec<f64>,
    /// The value `tried[i]` is worth about `elo[i]`, compared with the recommended value.
    pub tried: Vec<f64>,
    pub elo: Vec<f64>,
    pub elo_low: Vec<f64>,
    pub elo_high: Vec<f64>,
}

impl Curves {
    /// The effect of each value tried, in increasing order.
    pub fn effect(&self) -> Vec<Point> {
        let point = |index: usize| Point {
            value: self.tried[index],
            elo: self.elo[index],
            elo_low: self.elo_low[index],
            elo_high: self.elo_high[index],
        };
        (0..self.tried.len()).map(point).collect()
    }
}

/// A row of `verification_history`, with the limits and the verdict of its attempt.
#[derive(Debug, Deserialize)]
pub struct VerificationPoint {
    pub games: i64,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub llr: Option<f64>,
    pub llr_low: Option<f64>,
    pub llr_high: Option<f64>,
    pub verdict: Verdict,
}

impl Database {
    pub async fn curves(&self, experiment: &str, parameters: &[&str]) -> Result<Vec<Curves>> {
        let query = sqlx::query_scalar(
            "SELECT json_build_object('parameter', parameter, 'games', games, 'path', path,
                        'tried', coalesce(tried, '{}'), 'elo', coalesce(elo, '{}'),
                        'elo_low', coalesce(elo_low, '{}'), 'elo_high', coalesce(elo_high, '{}'))
             FROM (
                 SELECT parameter, array_agg(games ORDER BY games) AS games, array_agg(value ORDER BY games) AS path
                 FROM parameter_history WHERE experiment = $1 AND parameter = ANY($2) GROUP BY parameter
             ) paths LEFT JOIN (
                 SELECT parameter, array_agg(value ORDER BY value) AS tried, array_agg(rough_elo ORDER BY value) AS elo,
                        array_agg(rough_elo_low ORDER BY value) AS elo_low, array_agg(rough_elo_high ORDER BY value) AS elo_high
                 FROM parameter_effects WHERE experiment = $1 AND parameter = ANY($2) GROUP BY parameter
             ) effects USING (parameter)",
        );
        fetch_json(query.bind(experiment).bind(parameters), &self.pool).await
    }

    /// The interim estimates of the latest attempt, the oldest first.
    pub async fn verification_history(&self, experiment: &str) -> Result<Vec<VerificationPoint>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(point) FROM (
                 SELECT h.*, v.llr_low, v.llr_high, v.verdict FROM verification_history h
                 JOIN (SELECT * FROM verifications WHERE experiment = $1 ORDER BY attempt DESC LIMIT 1) v USING (experiment, attempt)
             ) point ORDER BY games",
        );
        fetch_json(query.bind(experiment), &self.pool).await
    }
}
