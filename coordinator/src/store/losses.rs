//! Finds the games that side A lost most clearly.

use anyhow::Result;
use serde::Deserialize;

use super::database::fetch_json;
use super::{Database, Game};

/// The losses of side A in one phase.
#[derive(Default, Deserialize)]
pub struct Losses {
    /// `None` for tuning.
    pub attempt: Option<i32>,
    /// The games in which A played.
    pub games: i64,
    pub lost_games: i64,
    /// The worst one is first.
    pub worst: Vec<Game>,
}

impl Database {
    /// The losses in the latest phase that has games, if there is one.
    ///
    /// A's own failures come first. Then come the games with the most seats ahead of A, then those with
    /// the widest gap in the scores, and then the shortest. `MovesBudget` keeps moves in this order.
    pub async fn worst_losses(&self, experiment: &str, limit: u32) -> Result<Option<Losses>> {
        let query = sqlx::query_scalar(
            "WITH phase AS (
                 SELECT attempt, min(trial) AS first_trial FROM tunefarm_data.results WHERE experiment_id = $1
                 GROUP BY attempt ORDER BY attempt DESC NULLS LAST LIMIT 1
             ), played AS (
                 SELECT game_id, a_lead FROM game_list
                 WHERE experiment_id = $1 AND trial >= (SELECT first_trial FROM phase)
                   AND attempt IS NOT DISTINCT FROM (SELECT attempt FROM phase) AND 'A' = ANY(sides)
             ), lost AS (
                 SELECT game_id, row_number() OVER (ORDER BY has_failed DESC, a_lead, gap DESC, octet_length(g.moves), game_id) AS place
                 FROM played JOIN tunefarm_data.games g ON g.id = game_id, LATERAL (
                     SELECT bool_or(side = 'A' AND failure IS NOT NULL) AS has_failed,
                            (max(score) FILTER (WHERE side <> 'A'))::numeric - (min(score) FILTER (WHERE side = 'A'))::numeric AS gap
                     FROM unnest(g.sides, g.scores, g.failures) seat (side, score, failure)
                 ) seats WHERE a_lead < 0
             )
             SELECT json_build_object('attempt', attempt, 'games', (SELECT count(*) FROM played), 'lost_games', (SELECT count(*) FROM lost),
                        'worst', ARRAY(SELECT (SELECT to_json(l) FROM game_list l WHERE l.game_id = lost.game_id)
                                       FROM lost WHERE place <= $2 ORDER BY place))
             FROM phase",
        );
        let id = self.experiment_id(experiment).await?;
        let query = query.bind(id).bind(i64::from(limit)).persistent(false);
        Ok(fetch_json(query, &self.pool).await?.pop())
    }
}
