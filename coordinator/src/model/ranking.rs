//! What a ranking is, and what the commands and the web page show about one.
//!
//! The fields of the rows are named after the columns of the SQL views, and are also the keys of
//! `rank --json`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tunefarm_runner::ClockKind;

use super::bot::Bot;
use super::definition::{CompareSpec, Definition};
use super::format::Stored;
use super::status::{ExperimentState, name_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct RankingId(pub i64);

/// One bot of a ranking. Its name is what the user wrote, and is unique in the ranking.
#[derive(Clone, Debug)]
pub struct RankedBot {
    pub name: String,
    pub bot: Bot,
}

impl Stored for Bot {
    /// No bot was stored by itself in version 1.
    fn upgrade(json: Value, _version: u32) -> Value {
        json
    }
}

impl Definition {
    /// This definition for a comparison of `a` and `b` that plays all its games.
    pub fn for_match(&self, a: &Bot, b: &Bot) -> Self {
        Self {
            bot: a.clone(),
            compare: Some(CompareSpec {
                rival: b.clone(),
                test: None,
            }),
            ..self.clone()
        }
    }

    /// The games of one trial of each player count.
    pub fn games_per_rotation(&self) -> u64 {
        let games = |&players: &usize| self.trial_format().line_ups(players).len() as u64;
        self.players.iter().map(games).sum()
    }
}

pub struct StoredRanking {
    pub id: RankingId,
    pub name: String,
    /// What all its matches share. Each replaces the two bots and the seed.
    pub definition: Definition,
    /// In the order in which they were added.
    pub bots: Vec<RankedBot>,
    /// The names of the bots that have had no match.
    pub newcomers: Vec<String>,
    /// The games that it may play since bots were last added.
    pub games: u64,
    /// Those of them that no match has yet.
    pub games_left: u64,
    /// The number that its next match gets.
    pub next_match: i32,
}

impl StoredRanking {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.bots.iter().position(|bot| bot.name == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RankingState {
    Running,
    Finished,
    Failed,
    /// It has games left, but no `coordinator rank` is choosing its matches.
    Stopped,
}

impl fmt::Display for RankingState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&name_of(self))
    }
}

/// A row of `ranking_status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankingStatus {
    pub ranking: String,
    pub state: RankingState,
    pub games: i64,
    pub budget: i64,
    pub leader: Option<String>,
    pub chance_best: Option<f64>,
    pub game: String,
    pub clock: ClockKind,
    pub turn_ms: Option<f64>,
    pub note: Option<String>,
    pub warnings: Vec<String>,
}

/// A row of `ranking_bots`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BotRating {
    pub place: Option<i64>,
    pub bot: String,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub chance_best: Option<f64>,
    pub games: i64,
    pub failed_games: i64,
}

/// A row of `ranking_pairs`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairResult {
    pub bot: String,
    pub opponent: String,
    pub games: i64,
    pub wins: i64,
    pub draws: i64,
    pub losses: i64,
    pub score: f64,
}

/// A row of `ranking_matches`.
#[derive(Clone, Debug, Deserialize)]
pub struct MatchStatus {
    #[serde(rename = "match")]
    pub number: i32,
    pub experiment: String,
    pub a: String,
    pub b: String,
    pub budget: u64,
    pub games: u64,
    /// `None` until its experiment is submitted.
    pub state: Option<ExperimentState>,
    pub note: Option<String>,
}

/// All that is shown about one ranking, read at one moment.
#[derive(Clone, Debug, Serialize)]
pub struct RankingSummary {
    #[serde(flatten)]
    pub status: RankingStatus,
    /// The strongest first.
    pub bots: Vec<BotRating>,
    /// Each pair once, with its stronger bot first, in the order of `bots`.
    pub pairs: Vec<PairResult>,
}
