//! Lists the experiments that have finished or failed, except the matches of rankings.

use anyhow::Result;
use serde::Deserialize;

use super::Database;
use super::database::fetch_json;

/// An experiment that has finished or failed.
#[derive(Deserialize)]
pub struct Ending {
    pub experiment: String,
    /// Tells this ending from all others. It changes if the experiment runs on and ends again, but
    /// not if the experiment is renamed, or is submitted again with nothing left to play.
    pub key: String,
}

impl Database {
    pub async fn endings(&self) -> Result<Vec<Ending>> {
        let query = sqlx::query_scalar(
            "SELECT json_build_object('experiment', e.name, 'key', concat_ws(' ', id, state, CASE state
                 WHEN 'failed' THEN extract(epoch FROM asked_at)
                 ELSE (SELECT max(attempt) FROM tunefarm_data.attempts WHERE experiment_id = e.id) END))
             FROM tunefarm_data.experiments e JOIN tunefarm_data.standings USING (id)
             WHERE state IN ('finished', 'failed') AND e.name NOT IN (SELECT comparison FROM tunefarm_data.matches)",
        );
        fetch_json(query, &self.pool).await
    }
}
