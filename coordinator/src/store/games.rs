//! Reads single games, for lists and replays.

use std::cmp::Ordering;

use anyhow::Result;
use serde::Deserialize;
use sqlx::QueryBuilder;

use super::database::fetch_json;
use super::outage::from_sqlx;
use super::{Database, SchedulerStore};
use crate::model::ExperimentId;

/// Lost games have no index, so one page searches at most this many trials for them.
const TRIALS_SEARCHED: i64 = 2000;

/// A row of `game_list`. Each list has one entry for each seat.
#[derive(Clone, Debug, Deserialize)]
pub struct Game {
    pub game_id: i64,
    pub trial: i64,
    pub line_up: i32,
    /// `None` for a tuning game.
    pub attempt: Option<i32>,
    pub seed: i64,
    /// `A`, `B` or the name of an opponent.
    pub sides: Vec<String>,
    pub scores: Vec<f64>,
    /// A's wins minus its losses, against the seats of the other sides.
    pub a_lead: Option<i32>,
    pub failures: Option<Vec<Option<String>>>,
    pub stderrs: Option<Vec<Option<String>>>,
    pub worker: String,
    pub has_moves: bool,
}

pub struct SeatFailure<'a> {
    pub reason: &'a str,
    pub stderr: &'a str,
}

impl Game {
    /// `None` if the bot in this seat did not fail.
    pub fn failure(&self, seat: usize) -> Option<SeatFailure<'_>> {
        let stderrs = self.stderrs.as_ref();
        let stderr = stderrs.and_then(|all| all.get(seat)?.as_deref());
        Some(SeatFailure {
            reason: self.failures.as_ref()?.get(seat)?.as_deref()?,
            stderr: stderr.unwrap_or_default(),
        })
    }

    /// The seat that did better is greater.
    pub fn compare_seats(&self, a: usize, b: usize) -> Ordering {
        let [is_a_in, is_b_in] = [a, b].map(|seat| self.failure(seat).is_none());
        let by_score = self.scores[a].total_cmp(&self.scores[b]);
        is_a_in.cmp(&is_b_in).then(by_score)
    }

    /// The seat in which side A did worst. In a game without A, it is B's seat.
    pub fn own_seat(&self) -> usize {
        let worst_of = |side: &str| {
            let seats = (0..self.sides.len()).filter(|&seat| self.sides[seat] == side);
            seats.min_by(|&a, &b| self.compare_seats(a, b))
        };
        worst_of("A").or(worst_of("B")).unwrap_or_default()
    }

    /// The scores by seat, as in `12 : 40`.
    pub fn scores_in_words(&self) -> String {
        let scores: Vec<String> = self.scores.iter().map(f64::to_string).collect();
        scores.join(" : ")
    }
}

/// Which games to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    #[default]
    All,
    /// Attempt games that side A lost.
    Lost,
    /// Games in which a bot failed.
    Failed,
}

/// A game with all that a replay needs: its moves if they were stored, and both vectors.
#[derive(Deserialize)]
pub struct GameRecord {
    pub game: Game,
    pub moves: Option<String>,
    /// The vectors are empty in a tuning game of a large space.
    pub a: Vec<f64>,
    pub b: Vec<f64>,
    /// Set if it is not the turn time of the phase's clock.
    pub turn_ms: Option<f64>,
}

/// How many games had one line-up and ended with one ranking.
#[derive(Deserialize)]
pub struct RankCount {
    pub attempt: Option<i32>,
    pub sides: Vec<String>,
    pub ranks: Vec<i32>,
    pub games: i64,
}

/// A position in the list of games. A page holds the games that are older than its cursor.
#[derive(Clone, Copy)]
pub struct GameCursor {
    pub trial: i64,
    pub line_up: i32,
}

/// A page of games, the newest first.
pub struct GameList {
    pub games: Vec<Game>,
    pub next_page: Option<GameCursor>,
}

impl Database {
    pub async fn games(
        &self,
        experiment: &str,
        selection: Selection,
        only_with_moves: bool,
        cursor: Option<GameCursor>,
        limit: usize,
    ) -> Result<GameList> {
        let id = self.experiment_id(experiment).await?;
        let mut query = QueryBuilder::new("SELECT to_json(g) FROM (SELECT * FROM game_list");
        query.push(" WHERE experiment_id = ").push_bind(id);
        if let Some(cursor) = cursor {
            query.push(" AND (trial, line_up) < (");
            query.push_bind(cursor.trial).push(", ");
            query.push_bind(cursor.line_up).push(")");
        }
        if only_with_moves {
            query.push(" AND has_moves");
        }
        let mut oldest_trial = 0;
        match selection {
            Selection::All => {}
            Selection::Failed => {
                query.push(" AND failures IS NOT NULL");
            }
            Selection::Lost => {
                let last = self.last_played_trial(id).await?;
                let newest = cursor.map_or(last, |cursor| cursor.trial.min(last));
                oldest_trial = newest.saturating_sub(TRIALS_SEARCHED);
                query.push(" AND attempt IS NOT NULL AND a_lead < 0 AND trial >= ");
                query.push_bind(oldest_trial);
            }
        }
        // One more game than the limit shows whether there is another page.
        let order = "ORDER BY trial DESC, line_up DESC";
        query.push(format!(" {order} LIMIT {}) g {order}", limit + 1));
        let query = query.build_query_scalar().persistent(false);
        let mut games: Vec<Game> = fetch_json(query, &self.pool).await?;
        let has_more = games.len() > limit;
        games.truncate(limit);
        let next_page = match games.last() {
            Some(last) if has_more => Some(GameCursor {
                trial: last.trial,
                line_up: last.line_up,
            }),
            _ => (oldest_trial > 0).then_some(GameCursor {
                trial: oldest_trial,
                line_up: 0,
            }),
        };
        Ok(GameList { games, next_page })
    }

    /// Counts the rankings in the newest `limit` games, but only those of the latest phase.
    /// Games against the opponents `held_out` are left out.
    pub async fn latest_ranks(
        &self,
        experiment: &str,
        held_out: &[&str],
        limit: i64,
    ) -> Result<Vec<RankCount>> {
        let query = sqlx::query_scalar(
            "SELECT json_build_object('attempt', attempt, 'sides', sides, 'ranks', ranks, 'games', count(*)) FROM (
                 SELECT attempt, sides, ranks, trial FROM game_list WHERE experiment_id = $1 AND NOT sides && $3 ORDER BY trial DESC LIMIT $2
             ) latest GROUP BY attempt, sides, ranks ORDER BY max(trial) DESC",
        );
        let id = self.experiment_id(experiment).await?;
        let query = query.bind(id).bind(limit).bind(held_out).persistent(false);
        let mut counts: Vec<RankCount> = fetch_json(query, &self.pool).await?;
        let attempt = counts.first().and_then(|newest| newest.attempt);
        counts.retain(|count| count.attempt == attempt);
        Ok(counts)
    }

    pub async fn game_record(&self, experiment: &str, game: i64) -> Result<Option<GameRecord>> {
        let query = sqlx::query_scalar(
            "SELECT json_build_object('game', l, 'moves', tunefarm_data.unpacked_moves(g.moves),
                        'a', coalesce(t.a, '{}'), 'b', coalesce(t.b, '{}'), 'turn_ms', t.turn_ms)
             FROM game_list l
             JOIN tunefarm_data.games g ON g.id = l.game_id
             JOIN tunefarm_data.trial_vectors t ON (t.experiment_id, t.number) = (l.experiment_id, l.trial)
             WHERE l.experiment = $1 AND l.game_id = $2",
        );
        let query = query.bind(experiment).bind(game);
        Ok(fetch_json(query, &self.pool).await?.pop())
    }

    /// Given an id, PostgreSQL reads games in index order. Given a name, it would sort all of them.
    pub(super) async fn experiment_id(&self, name: &str) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT id FROM tunefarm_data.experiments WHERE name = $1");
        let query = query.bind(name);
        query.fetch_one(&self.pool).await.map_err(from_sqlx)
    }

    async fn last_played_trial(&self, experiment_id: i64) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(max(trial), 0) FROM tunefarm_data.results WHERE experiment_id = $1",
        );
        let query = query.bind(experiment_id);
        query.fetch_one(&self.pool).await.map_err(from_sqlx)
    }
}

impl SchedulerStore {
    /// How much of its budget for moves an experiment has used.
    pub async fn used_move_bytes(&mut self, id: ExperimentId) -> Result<u64> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(sum(move_bytes), 0) FROM tunefarm_data.results WHERE experiment_id = $1",
        );
        let query = query.bind(id.0).fetch_one(&mut self.connection);
        let bytes: i64 = query.await.map_err(from_sqlx)?;
        Ok(bytes as u64)
    }
}
