//! The trait that every built-in game implements, and the types that all games share.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::picture::{Picture, Symbol};

/// The random number generator of all bots. It gives the same numbers on every platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The maximum number of players in any game.
pub const MAX_SEATS: usize = 4;

/// The index of a player in a game, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat(pub usize);

/// Determines every random event in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub i64);

/// The independent random streams that each seat has.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    Opening,
    Bot,
}

impl Seed {
    /// The random stream for a game that has no official generator to copy. It differs from the
    /// stream of every seat.
    pub fn referee_stream(self) -> Rng {
        Rng::seed_from_u64((self.0 as u64).rotate_left(8) ^ 0xFF)
    }

    /// A random stream that depends on the seed and the seat, but not on the bot in that seat.
    pub fn stream(self, seat: Seat, stream: Stream) -> Rng {
        let stream_id = (seat.0 as u64) << 1 | stream as u64;
        Rng::seed_from_u64((self.0 as u64).rotate_left(8) ^ stream_id)
    }
}

/// Picks one of `items` at random, with the same result on every platform.
pub fn pick<T>(mut items: impl Iterator<Item = T> + Clone, rng: &mut Rng) -> Option<T> {
    let count = items.clone().count() as u32;
    items.nth(rng.random_range(0..count.max(1)) as usize)
}

/// The fixed properties of a game.
#[derive(Clone, Debug)]
pub struct GameInfo {
    pub name: &'static str,
    pub players: RangeInclusive<usize>,
    /// The contest's time limit for a player's first answer.
    pub first_turn: Duration,
    /// The contest's time limit for each later answer.
    pub turn: Duration,
    /// The default number of random moves that each seat starts with. They make copies of one bot
    /// play differently.
    pub opening_moves: u32,
}

/// The rules of a game, as a state machine. Seats that move simultaneously act in the same turn.
pub trait Game: Sized + 'static {
    const INFO: GameInfo;
    /// What the shapes of [`Self::picture`] mean.
    const LEGEND: &'static [Symbol] = &[];

    /// Everything that one seat knows when it has to act.
    type View;
    type Action: Copy + PartialEq + fmt::Display;

    /// Starts a game. `players` must be in [`GameInfo::players`].
    fn new(seed: Seed, players: usize) -> Self;

    /// Whether `seat` acts in this turn. The game is over when no seat does.
    fn is_asked(&self, seat: Seat) -> bool;

    fn view(&self, seat: Seat) -> Self::View;

    /// Plays one turn. `actions` has one entry for each seat. A seat that had to act and has `None`
    /// forfeits, and is out of the game.
    fn play_turn(&mut self, actions: &[Option<Self::Action>]);

    /// A seat's score. A higher score is better, and equal scores are a draw.
    fn score(&self, seat: Seat) -> i64;

    /// Whether the rules allow `action`. Debug builds check that built-in bots play only legal
    /// actions.
    fn is_legal(view: &Self::View, action: Self::Action) -> bool;

    /// A random action that does not lose the game at once. It is used for openings.
    fn random_action(view: &Self::View, rng: &mut Rng) -> Self::Action;

    /// Draws the position for a replay. With the default, a replay shows only the moves and scores.
    fn picture(&self) -> Picture {
        Picture::default()
    }
}

/// The way in which a bot failed. A bot that fails loses the game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The answer did not arrive within this real time.
    #[error("timeout: no answer within {0:?}")]
    Timeout(Duration),
    /// The bot used more CPU time than it was allowed.
    #[error("timeout: {used:.1?} of CPU, with a limit of {limit:?}")]
    OverTime { used: Duration, limit: Duration },
    #[error("crash: {0}")]
    Crash(String),
    #[error("bad output: {0}")]
    BadOutput(String),
}
