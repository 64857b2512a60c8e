//! Stores rankings, their bots and their matches, and reads them for the commands and the web page.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgConnection;
use sqlx::types::Json;
use tunefarm_tuning::ranking::{Match, PairTally, Ranking};

use super::Database;
use super::database::fetch_json;
use super::outage::from_sqlx;
use crate::config::RankRequest;
use crate::model::{
    MatchStatus, RankedBot, RankingId, RankingStatus, RankingSummary, StoredRanking, format,
    name_of,
};

impl Database {
    /// Stores a new ranking, or changes a stored one. The files of its bots must be stored.
    pub async fn submit_ranking(&self, request: &RankRequest) -> Result<()> {
        let definition = &request.definition;
        let mut transaction = self.pool.begin().await.map_err(from_sqlx)?;
        let query = sqlx::query_scalar(
            "INSERT INTO tunefarm_data.rankings (id, name, definition, game, clock, turn_ms) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (lower(name)) DO UPDATE SET definition = excluded.definition, is_finished = false RETURNING id",
        );
        let id: i64 = query
            .bind(rand::random::<i64>())
            .bind(&request.name)
            .bind(format::encode(definition)?)
            .bind(definition.referee.name())
            .bind(name_of(definition.verify_clock.kind))
            .bind(definition.verify_clock.turn_ms)
            .fetch_one(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        let comparisons = remove_bots(&mut transaction, id, &request.removed).await?;
        for RankedBot { name, bot } in &request.bots {
            let query = sqlx::query(
                "INSERT INTO tunefarm_data.ranked_bots (ranking_id, number, name, definition)
                 SELECT $1, coalesce(max(number), 0) + 1, $2, $3 FROM tunefarm_data.ranked_bots WHERE ranking_id = $1",
            );
            let query = query.bind(id).bind(name).bind(format::encode(bot)?);
            query.execute(&mut *transaction).await.map_err(from_sqlx)?;
        }
        let query = sqlx::query(
            "UPDATE tunefarm_data.rankings SET games = coalesce($2, games), games_before = CASE WHEN $3 THEN (
                 SELECT coalesce(sum(m.games), 0) FROM tunefarm_data.matches m WHERE ranking_id = $1) ELSE games_before END
             WHERE id = $1",
        );
        let query = query.bind(id).bind(request.games.map(|games| games as i64));
        let query = query.bind(!request.bots.is_empty());
        query.execute(&mut *transaction).await.map_err(from_sqlx)?;
        transaction.commit().await.map_err(from_sqlx)?;
        self.delete_matches(&comparisons).await
    }

    /// Deletes a ranking with its matches and its files. An unknown name changes nothing.
    pub async fn delete_ranking(&self, name: &str) -> Result<()> {
        // The other parts of this statement still see the rows that it deletes. The files that a
        // match names are deleted with that match.
        let query = sqlx::query_scalar(
            "WITH deleted AS (DELETE FROM tunefarm_data.rankings WHERE lower(name) = lower($1) RETURNING id),
             files AS (
                 DELETE FROM tunefarm_data.files f WHERE sha256 IN (
                     SELECT sha256 FROM tunefarm_data.ranking_files GROUP BY sha256
                     HAVING every(ranking_id IN (SELECT id FROM deleted)))
                 AND NOT EXISTS (SELECT FROM tunefarm_data.experiments WHERE strpos(definition, encode(f.sha256, 'hex')) > 0))
             SELECT comparison FROM tunefarm_data.matches WHERE ranking_id IN (SELECT id FROM deleted)",
        );
        let comparisons = query.bind(name).fetch_all(&self.pool).await;
        self.delete_matches(&comparisons.map_err(from_sqlx)?).await
    }

    async fn delete_matches(&self, comparisons: &[String]) -> Result<()> {
        if comparisons.is_empty() {
            return Ok(());
        }
        self.delete_all(comparisons).await
    }

    pub async fn stored_ranking(&self, name: &str) -> Result<Option<StoredRanking>> {
        #[derive(Deserialize)]
        struct Row {
            id: RankingId,
            name: String,
            definition: String,
            games: u64,
            games_left: u64,
            next_match: i32,
            /// The name and the definition of each bot, and whether it has had a match.
            bots: Vec<(String, String, bool)>,
        }
        let query = sqlx::query_scalar(
            "SELECT to_json(k) FROM (
                 SELECT *, ARRAY(
                            SELECT json_build_array(bot.name, bot.definition, EXISTS (
                                SELECT FROM tunefarm_data.matches WHERE ranking_id = id AND bot.number IN (a, b)))
                            FROM tunefarm_data.ranked_bots bot WHERE ranking_id = id ORDER BY number) AS bots,
                        greatest(0, games_before + games - (
                            SELECT coalesce(sum(m.games), 0) FROM tunefarm_data.matches m WHERE ranking_id = id)) AS games_left
                 FROM tunefarm_data.rankings WHERE lower(name) = lower($1)
             ) k",
        );
        let Some(row): Option<Row> = fetch_json(query.bind(name), &self.pool).await?.pop() else {
            return Ok(None);
        };
        let cannot_read = || format!("cannot read the ranking `{name}`");
        let (mut bots, mut newcomers) = (Vec::new(), Vec::new());
        for (name, definition, has_match) in row.bots {
            if !has_match {
                newcomers.push(name.clone());
            }
            let bot = format::decode(&definition).with_context(cannot_read)?;
            bots.push(RankedBot { name, bot });
        }
        Ok(Some(StoredRanking {
            id: row.id,
            name: row.name,
            definition: format::decode(&row.definition).with_context(cannot_read)?,
            bots,
            newcomers,
            games: row.games,
            games_left: row.games_left,
            next_match: row.next_match,
        }))
    }

    /// The trials that count, for each pair. A bot is its position in `ranking.bots`.
    pub async fn pair_tallies(&self, ranking: &StoredRanking) -> Result<Vec<PairTally>> {
        // The margins are added in a fixed order, so that the same games give the same bits.
        let query = sqlx::query_scalar(
            "WITH bots AS (
                 SELECT number, array_position($2::text[], name) - 1 AS position
                 FROM tunefarm_data.ranked_bots WHERE ranking_id = $1 AND name = ANY($2))
             SELECT json_build_object('a', a.position, 'b', b.position, 'trials', count(*), 'games', sum(games),
                        'margins', sum(margin ORDER BY margin), 'squared_margins', sum(margin * margin ORDER BY margin))
             FROM tunefarm_data.match_trials t JOIN bots a ON a.number = t.a JOIN bots b ON b.number = t.b
             WHERE ranking_id = $1 GROUP BY a.position, b.position ORDER BY a.position, b.position",
        );
        let names: Vec<&str> = ranking.bots.iter().map(|it| it.name.as_str()).collect();
        fetch_json(query.bind(ranking.id.0).bind(names), &self.pool).await
    }

    /// `misfit` says which pair contradicts the ratings.
    pub async fn store_ratings(
        &self,
        ranking: &StoredRanking,
        fit: &Ranking,
        misfit: Option<String>,
    ) -> Result<()> {
        let name = |bot: usize| &ranking.bots[bot].name;
        let chances = fit.chances_of_being_best();
        let ratings = fit.ratings().into_iter().enumerate().map(|(bot, rating)| {
            let Some(rating) = rating else {
                return json!({ "name": name(bot) });
            };
            json!({
                "name": name(bot),
                "elo": rating.elo,
                "elo_low": rating.low,
                "elo_high": rating.high,
                "chance_best": chances[bot],
            })
        });
        let query = sqlx::query(
            "WITH ranking AS (UPDATE tunefarm_data.rankings SET misfit = $2 WHERE id = $1 RETURNING id)
             UPDATE tunefarm_data.ranked_bots bot SET (elo, elo_low, elo_high, chance_best) = (new.elo, new.elo_low, new.elo_high, new.chance_best)
             FROM ranking, jsonb_populate_recordset(NULL::tunefarm_data.ranked_bots, $3) new
             WHERE (bot.ranking_id, bot.name) = (ranking.id, new.name)",
        );
        let query = query.bind(ranking.id.0).bind(misfit);
        let query = query.bind(Json(ratings.collect::<Value>()));
        query.execute(&self.pool).await.map_err(from_sqlx)?;
        Ok(())
    }

    /// Without matches, the ranking is finished. Nothing changes if another command has stored a
    /// round since `ranking` was read.
    pub async fn store_round(&self, ranking: &StoredRanking, matches: &[Match]) -> Result<()> {
        let name = |bot: usize| &ranking.bots[bot].name;
        let planned = (ranking.next_match..).zip(matches).map(|(number, it)| {
            let hash = ranking.id.0 as u32;
            let comparison = format!("{:.60}, match {number} #{hash:08x}", ranking.name);
            json!({ "number": number, "a": name(it.a), "b": name(it.b), "games": it.games, "comparison": comparison })
        });
        let query = sqlx::query(
            "WITH ranking AS (
                 UPDATE tunefarm_data.rankings SET next_match = next_match + $3, is_finished = $3 = 0
                 WHERE id = $1 AND next_match = $2 RETURNING id
             )
             INSERT INTO tunefarm_data.matches (ranking_id, number, a, b, games, comparison)
             SELECT ranking.id, new.number, a.number, b.number, new.games, new.comparison
             FROM ranking CROSS JOIN jsonb_to_recordset($4) AS new (number int, a text, b text, games bigint, comparison text)
             JOIN tunefarm_data.ranked_bots a ON (a.ranking_id, a.name) = (ranking.id, new.a)
             JOIN tunefarm_data.ranked_bots b ON (b.ranking_id, b.name) = (ranking.id, new.b)",
        );
        query
            .bind(ranking.id.0)
            .bind(ranking.next_match)
            .bind(matches.len() as i32)
            .bind(Json(planned.collect::<Value>()))
            .execute(&self.pool)
            .await
            .map_err(from_sqlx)?;
        Ok(())
    }

    /// Notes that a command is choosing the ranking's matches. Returns its budget, or `None` if
    /// it has been deleted.
    pub async fn attend_ranking(&self, name: &str) -> Result<Option<u64>> {
        let query = sqlx::query_scalar(
            "UPDATE tunefarm_data.rankings SET seen_at = now() WHERE name = $1 RETURNING games_before + games",
        );
        let budget: Option<i64> = query
            .bind(name)
            .fetch_optional(&self.pool)
            .await
            .map_err(from_sqlx)?;
        Ok(budget.map(|games| games as u64))
    }

    /// Notes that no command attends the ranking any more, and pauses its unfinished matches.
    pub async fn leave_ranking(&self, name: &str) -> Result<()> {
        let query = sqlx::query(
            "WITH ranking AS (UPDATE tunefarm_data.rankings SET seen_at = NULL WHERE name = $1)
             UPDATE tunefarm_data.experiments SET control = 'paused' WHERE control = 'run' AND name IN (
                 SELECT experiment FROM ranking_matches WHERE ranking = $1 AND state <> 'finished')",
        );
        let query = query.bind(name);
        query.execute(&self.pool).await.map_err(from_sqlx)?;
        Ok(())
    }

    /// The oldest first.
    pub async fn ranking_matches(&self, name: &str) -> Result<Vec<MatchStatus>> {
        let query = sqlx::query_scalar(
            "SELECT to_json(m) FROM ranking_matches m WHERE ranking = $1 ORDER BY match",
        );
        fetch_json(query.bind(name), &self.pool).await
    }

    /// The ranking that this experiment is a match of.
    pub async fn ranking_of(&self, experiment: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT ranking FROM ranking_matches WHERE experiment = $1");
        let query = query.bind(experiment);
        query.fetch_optional(&self.pool).await.map_err(from_sqlx)
    }

    /// All rankings, the oldest first.
    pub async fn ranking_statuses(&self) -> Result<Vec<RankingStatus>> {
        let query =
            sqlx::query_scalar("SELECT to_json(s) FROM ranking_status s ORDER BY created_at");
        fetch_json(query, &self.pool).await
    }

    pub async fn ranking_summary(&self, name: &str) -> Result<Option<RankingSummary>> {
        let query = sqlx::query_as(
            "WITH status AS (SELECT * FROM ranking_status WHERE lower(ranking) = lower($1)),
                  bots AS (SELECT *, row_number() OVER (ORDER BY place, bot) AS position FROM ranking_bots WHERE lower(ranking) = lower($1))
             SELECT to_json(status), to_json(ARRAY(SELECT to_json(bots) FROM bots ORDER BY position)), to_json(ARRAY(
                 SELECT to_json(p) FROM ranking_pairs p JOIN bots own ON own.bot = p.bot JOIN bots other ON other.bot = p.opponent
                 WHERE lower(p.ranking) = lower($1) AND own.position < other.position ORDER BY own.position, other.position))
             FROM status",
        );
        let row = query.bind(name).fetch_optional(&self.pool).await;
        let summary = |(Json(status), Json(bots), Json(pairs))| RankingSummary {
            status,
            bots,
            pairs,
        };
        Ok(row.map_err(from_sqlx)?.map(summary))
    }
}

/// Returns the comparisons of the bots' matches.
async fn remove_bots(
    connection: &mut PgConnection,
    id: i64,
    names: &[String],
) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "WITH removed AS (DELETE FROM tunefarm_data.ranked_bots WHERE ranking_id = $1 AND name = ANY($2) RETURNING number)
         SELECT DISTINCT comparison FROM tunefarm_data.matches, removed WHERE ranking_id = $1 AND removed.number IN (a, b)",
    );
    let query = query.bind(id).bind(names);
    query.fetch_all(connection).await.map_err(from_sqlx)
}
