//! A trial: two vectors compared on one seed, in a balanced set of line-ups.

use std::cmp::Reverse;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use tunefarm_bot_core::game::Seed;
use tunefarm_tuning::optimizers::Comparison;
use tunefarm_tuning::trial::{Outcome, Side, TrialFormat, score_margin};

use super::definition::Definition;
use super::ids::TrialId;
use super::report::{GameResult, SeatResult};
use super::seeds::{group_seed, trial_seed};

pub const MAX_PLAYERS: usize = 4;
/// This many trials at the start of each phase keep their moves, whatever the budget for moves is.
const TRIALS_WITH_MOVES: u64 = 20;

/// What a trial is played for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Tune,
    Verify {
        attempt: u32,
        /// The index of the held-out opponent that the trial is played against, if any.
        holdout: Option<usize>,
    },
}

impl Phase {
    /// `None` while tuning.
    pub fn attempt(self) -> Option<u32> {
        match self {
            Self::Tune => None,
            Self::Verify { attempt, .. } => Some(attempt),
        }
    }

    pub fn holdout(self) -> Option<usize> {
        match self {
            Self::Tune => None,
            Self::Verify { holdout, .. } => holdout,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub id: TrialId,
    pub phase: Phase,
    pub seed: Seed,
    pub players: usize,
    /// For each other seat, an index into all the experiment's opponents. It is empty if A and B
    /// play each other.
    pub opponents: Vec<usize>,
    /// The two vectors, A and B.
    pub comparison: Comparison,
    /// Whether the trial [always keeps](Self::always_keeps_moves) the moves of all its games.
    pub keep_moves: bool,
    /// Replaces the turn time of the phase's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_ms: Option<f64>,
}

/// What a run takes from the games of a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialResult {
    pub outcome: Outcome,
    /// Only for a tuning trial in which no bot failed.
    pub score_margin: Option<f64>,
}

impl Trial {
    /// Chooses the seed, the player count and the opponents. The last two rotate from trial to
    /// trial. `index_in_phase` is the number of earlier trials in the same phase.
    pub fn new(
        definition: &Definition,
        id: TrialId,
        phase: Phase,
        index_in_phase: u64,
        comparison: Comparison,
    ) -> Self {
        // The trials of one seed group differ only in their vectors.
        let seed = match comparison.seed_group {
            Some(group) => group_seed(definition.seed, group),
            None => trial_seed(definition.seed, id),
        };
        let rotation = comparison.seed_group.unwrap_or(index_in_phase) as usize;
        let players = definition.players[rotation % definition.players.len()];
        let round = rotation / definition.players.len();
        let pool_size = definition.opponents.train.len();
        let opponents = match phase.holdout() {
            Some(holdout) => vec![pool_size + holdout; players - 1],
            None if pool_size == 0 => Vec::new(),
            None => (1..players)
                .map(|seat| (round + seat) % pool_size)
                .collect(),
        };
        Self {
            id,
            phase,
            seed,
            players,
            opponents,
            comparison,
            keep_moves: index_in_phase < TRIALS_WITH_MOVES,
            turn_ms: None,
        }
    }

    /// For each game, the side that plays in each seat.
    pub fn line_ups(&self) -> &'static [Vec<Side>] {
        /// Every trial needs its line-ups several times, so they are computed only once.
        static LINE_UPS: [[OnceLock<Vec<Vec<Side>>>; MAX_PLAYERS + 1]; 2] =
            [const { [const { OnceLock::new() }; MAX_PLAYERS + 1] }; 2];
        let format = TrialFormat::for_opponents(&self.opponents);
        LINE_UPS[format as usize][self.players].get_or_init(|| format.line_ups(self.players))
    }

    pub fn games(&self) -> u64 {
        self.line_ups().len() as u64
    }

    /// Whether every coordinator asks for this game's moves and stores them. Only such moves are compared
    /// in an audit, because a worker may have its lease from a coordinator that asked for no others.
    pub fn always_keeps_moves(&self, game: &GameResult) -> bool {
        self.keep_moves || game.has_failure()
    }

    /// How much of the experiment's budget for moves this game uses.
    pub fn budgeted_move_bytes(&self, game: &GameResult) -> usize {
        match &game.moves {
            Some(moves) if !self.always_keeps_moves(game) => moves.len(),
            _ => 0,
        }
    }

    /// One message for each game in which A or B failed.
    pub fn describe_failures(&self, games: &[GameResult]) -> Vec<String> {
        let describe = |(sides, game): (&Vec<Side>, &GameResult)| {
            let (side, seat) = sides
                .iter()
                .zip(&game.seats)
                .find(|(side, seat)| matches!(side, Side::A | Side::B) && seat.failure.is_some())?;
            Some(self.describe_failure(*side, seat))
        };
        let line_ups = self.line_ups().iter();
        line_ups.zip(games).filter_map(describe).collect()
    }

    /// Says who failed, on which seed and how, and adds its stderr.
    pub fn describe_failure(&self, side: Side, seat: &SeatResult) -> String {
        let who = match side {
            Side::A => "side A",
            Side::B => "side B",
            Side::Opponent(_) => "an opponent",
        };
        let failure = seat.failure.as_deref().unwrap_or_default();
        let stderr = seat.stderr.as_deref().unwrap_or_default();
        let message = format!("{who} on seed {}, {failure}\n{stderr}", self.seed.0);
        message.trim_end().to_owned()
    }

    /// The wins, draws and losses in `games`. `None` if the number of games or seats is wrong.
    pub fn outcome(&self, games: &[GameResult]) -> Option<Outcome> {
        let line_ups = self.line_ups();
        let has_all_seats = games.iter().all(|game| game.seats.len() == self.players);
        if !has_all_seats || games.len() != line_ups.len() {
            return None;
        }
        let mut outcome = Outcome::default();
        for (line_up, game) in line_ups.iter().zip(games) {
            // `add_game` takes scores, in which higher is better.
            let scores: Vec<Reverse<usize>> = game.ranks().into_iter().map(Reverse).collect();
            outcome.add_game(line_up, &scores);
        }
        Some(outcome)
    }

    /// The score of a bot that failed says nothing about its play, so such a trial has no margin.
    pub fn score_margin(&self, games: &[GameResult]) -> Option<f64> {
        let scores = |game: &GameResult| game.seats.iter().map(|seat| seat.score).collect();
        let line_ups = self.line_ups().iter().map(Vec::as_slice);
        (self.phase == Phase::Tune && !games.iter().any(GameResult::has_failure))
            .then(|| score_margin(line_ups.zip(games.iter().map(scores))))
    }
}
