//! Single games, for lists and replays.

use anyhow::Result;
use serde::Deserialize;
use sqlx::{FromRow, QueryBuilder};

use super::Database;
use super::outage::plain;

/// Losses have no index, so one list looks through this many trials at most.
const TRIALS_SEARCHED: i64 = 2000;

/// A row of `game_list`.
#[derive(Clone, Debug, FromRow)]
pub struct Game {
    pub game_id: i64,
    pub trial: i64,
    pub line_up: i32,
    pub attempt: Option<i32>,
    pub seed: i64,
    pub sides: Vec<String>,
    pub scores: Vec<f64>,
    /// A's wins less its losses against the seats of other sides.
    pub a_lead: Option<i32>,
    pub failures: Option<Vec<Option<String>>>,
    pub stderrs: Option<Vec<Option<String>>>,
    pub worker: String,
    pub has_moves: bool,
}

impl Game {
    /// Why a seat's bot failed, and its stderr.
    pub fn failure(&self, seat: usize) -> Option<(&str, &str)> {
        let stderr = self
            .stderrs
            .as_ref()
            .and_then(|all| all.get(seat)?.as_deref());
        Some((
            self.failures.as_ref()?.get(seat)?.as_deref()?,
            stderr.unwrap_or_default(),
        ))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    #[default]
    All,
    /// Games of a verification that side A lost.
    Lost,
    Failed,
}

/// What it takes to play a game again.
#[derive(FromRow)]
pub struct Recipe {
    #[sqlx(flatten)]
    pub game: Game,
    pub moves: Option<String>,
    pub a: Vec<f64>,
    pub b: Vec<f64>,
}

/// One way in which games ended, and how many did.
#[derive(FromRow)]
pub struct Finish {
    pub attempt: Option<i32>,
    pub sides: Vec<String>,
    pub ranks: Vec<i32>,
    pub games: i64,
}

/// A page of games, the newest first.
pub struct GameList {
    pub games: Vec<Game>,
    /// The trial and line-up that the next page starts below.
    pub rest: Option<(i64, i32)>,
}

impl Database {
    pub async fn games(
        &self,
        experiment: &str,
        selection: Selection,
        only_kept: bool,
        below: Option<(i64, i32)>,
        most: usize,
    ) -> Result<GameList> {
        let experiment = self.id_of(experiment).await?;
        let mut query = QueryBuilder::new("SELECT * FROM game_list WHERE experiment_id = ");
        query.push_bind(experiment);
        if let Some((trial, line_up)) = below {
            query
                .push(" AND (trial, line_up) < (")
                .push_bind(trial)
                .push(", ")
                .push_bind(line_up)
                .push(")");
        }
        query.push(if only_kept { " AND has_moves" } else { "" });
        let mut floor = 0;
        match selection {
            Selection::All => {}
            Selection::Failed => _ = query.push(" AND failures IS NOT NULL"),
            Selection::Lost => {
                if !only_kept {
                    let last = sqlx::query_scalar(
                        "SELECT coalesce(max(trial), 0) FROM tunefarm_data.results WHERE experiment_id = $1",
                    );
                    let last: i64 = last
                        .bind(experiment)
                        .fetch_one(&self.pool)
                        .await
                        .map_err(plain)?;
                    floor = below
                        .map_or(last, |(trial, _)| trial.min(last))
                        .saturating_sub(TRIALS_SEARCHED);
                }
                query
                    .push(" AND attempt IS NOT NULL AND a_lead < 0 AND trial >= ")
                    .push_bind(floor);
            }
        }
        query.push(format!(
            " ORDER BY trial DESC, line_up DESC LIMIT {}",
            most + 1
        ));
        let mut games: Vec<Game> = query
            .build_query_as()
            .persistent(false)
            .fetch_all(&self.pool)
            .await
            .map_err(plain)?;
        let has_more = games.len() > most;
        games.truncate(most);
        let rest = games
            .last()
            .filter(|_| has_more)
            .map(|last| (last.trial, last.line_up));
        Ok(GameList {
            games,
            rest: rest.or((floor > 0).then_some((floor, 0))),
        })
    }

    /// Of the newest games, as far back as they are of one phase.
    pub async fn latest_ranks(&self, experiment: &str, most: i64) -> Result<Vec<Finish>> {
        let query = sqlx::query_as(
            "SELECT attempt, sides, ranks, count(*) AS games FROM (
                 SELECT attempt, sides, ranks, trial FROM game_list WHERE experiment_id = $1 ORDER BY trial DESC LIMIT $2
             ) latest GROUP BY 1, 2, 3 ORDER BY max(trial) DESC",
        );
        let query = query
            .bind(self.id_of(experiment).await?)
            .bind(most)
            .persistent(false);
        let mut finishes: Vec<Finish> = query.fetch_all(&self.pool).await.map_err(plain)?;
        let attempt = finishes.first().and_then(|newest| newest.attempt);
        finishes.retain(|finish| finish.attempt == attempt);
        Ok(finishes)
    }

    /// Given the id, PostgreSQL reads games in the order of an index. Given the name, it sorts them all.
    async fn id_of(&self, experiment: &str) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT id FROM tunefarm_data.experiments WHERE name = $1");
        query
            .bind(experiment)
            .fetch_one(&self.pool)
            .await
            .map_err(plain)
    }

    pub async fn recipe(&self, experiment: &str, game: i64) -> Result<Option<Recipe>> {
        let query = sqlx::query_as(
            "SELECT l.*, g.moves, t.a, t.b FROM game_list l
             JOIN tunefarm_data.games g ON g.id = l.game_id
             JOIN tunefarm_data.trials t ON (t.experiment_id, t.number) = (l.experiment_id, l.trial)
             WHERE l.experiment = $1 AND l.game_id = $2",
        );
        query
            .bind(experiment)
            .bind(game)
            .fetch_optional(&self.pool)
            .await
            .map_err(plain)
    }
}
