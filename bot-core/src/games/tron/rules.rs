//! The rules of Tron.

use std::time::Duration;

use super::{Cell, Direction, Rider, View};
use crate::game::{Game, GameInfo, Rng, Seat, Seed, pick};
use crate::picture::{Picture, Symbol};

pub struct Tron {
    /// The position, from the view of the player to move.
    state: View,
    /// The eliminated players, in the order of their elimination.
    eliminated: Vec<usize>,
    /// The player who was eliminated in the last turn, as it was before that turn.
    crashed: Option<(usize, Rider)>,
}

impl Tron {
    /// `starts` holds a different cell for each player.
    pub fn from_starts(starts: &[Cell]) -> Self {
        let riders = std::array::from_fn(|player| starts.get(player).copied().map(Rider::new));
        Self {
            state: View {
                players: starts.len(),
                me: 0,
                riders,
            },
            eliminated: Vec::new(),
            crashed: None,
        }
    }
}

impl Game for Tron {
    const INFO: GameInfo = GameInfo {
        name: "tron",
        players: 2..=4,
        first_turn: Duration::from_millis(1000),
        turn: Duration::from_millis(100),
        opening_moves: 0,
    };
    const LEGEND: &'static [Symbol] = super::picture::LEGEND;

    type View = View;
    type Action = Direction;

    fn new(seed: Seed, players: usize) -> Self {
        let mut rng = seed.referee_stream();
        let mut starts: Vec<Cell> = Vec::new();
        for _ in 0..players {
            if let Some(start) = pick(Cell::all().filter(|cell| !starts.contains(cell)), &mut rng) {
                starts.push(start);
            }
        }
        Self::from_starts(&starts)
    }

    fn is_asked(&self, seat: Seat) -> bool {
        seat.0 == self.state.me && self.eliminated.len() + 1 < self.state.players
    }

    fn view(&self, seat: Seat) -> View {
        View {
            me: seat.0,
            ..self.state
        }
    }

    fn play_turn(&mut self, actions: &[Option<Direction>]) {
        let View { players, me, .. } = self.state;
        let target = actions[me].and_then(|direction| self.state.target(direction));
        self.crashed = None;
        match (target, &mut self.state.riders[me]) {
            (Some(cell), Some(rider)) => {
                rider.head = cell;
                rider.trail.insert(cell);
            }
            (_, rider) => {
                self.crashed = rider.take().map(|rider| (me, rider));
                self.eliminated.push(me);
            }
        }
        let mut later = (1..=players).map(|ahead| (me + ahead) % players);
        self.state.me = later
            .find(|&player| self.state.riders[player].is_some())
            .unwrap_or(me);
    }

    /// The number of players that the seat has outlived.
    fn score(&self, seat: Seat) -> i64 {
        self.eliminated
            .iter()
            .take_while(|&&player| player != seat.0)
            .count() as i64
    }

    fn picture(&self) -> Picture {
        super::picture::picture(&self.state, self.crashed)
    }

    /// A crash is legal only for a player who has no other move.
    fn is_legal(view: &View, direction: Direction) -> bool {
        view.target(direction).is_some()
            || Direction::ALL
                .iter()
                .all(|&other| view.target(other).is_none())
    }

    fn random_action(view: &View, rng: &mut Rng) -> Direction {
        let safe = Direction::ALL
            .into_iter()
            .filter(|&direction| view.target(direction).is_some());
        pick(safe, rng).unwrap_or(Direction::Up)
    }
}
