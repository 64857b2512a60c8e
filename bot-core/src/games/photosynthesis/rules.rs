//! The rules of Photosynthesis, as in the official referee.

use std::time::Duration;

use super::hex::{self, CELLS};
use super::java_random::JavaRandom;
use super::position::DAYS;
use super::{Action, Position, Tree};
use crate::game::{Game, GameInfo, Rng, Seat, Seed, pick};
use crate::picture::{Picture, Symbol};

/// The order in which the referee's hash map lists the cells. The referee draws the holes from this
/// list.
const HOLE_ORDER: [usize; CELLS] = [
    1, 6, 8, 16, 21, 32, 19, 34, 35, 36, 11, 12, 13, 24, 29, 0, 2, 5, 9, 15, 22, 31, 7, 17, 18, 20,
    33, 25, 26, 27, 28, 3, 4, 10, 14, 23, 30,
];
const OUTER_RING: std::ops::Range<usize> = 19..CELLS;

pub struct Photosynthesis {
    pub(super) rng: JavaRandom,
    pub(super) position: Position,
    /// Whether a turn has been played. The protocol sends the board only before the first turn.
    pub(super) has_begun: bool,
    disqualified: [bool; 2],
}

fn draw_richness(rng: &mut JavaRandom) -> [u8; CELLS] {
    let mut richness: [u8; CELLS] = std::array::from_fn(hex::richness);
    let wanted = rng.below(11);
    while richness.iter().filter(|&&soil| soil == 0).count() + 1 < wanted {
        let cell = HOLE_ORDER[rng.below(CELLS)];
        richness[cell] = 0;
        richness[hex::opposite(cell)] = 0;
    }
    richness
}

/// Draws the cells of the two starting trees of player 0.
fn draw_starts(richness: &[u8; CELLS], rng: &mut JavaRandom) -> [usize; 2] {
    let edge: Vec<usize> = OUTER_RING.filter(|&cell| richness[cell] > 0).collect();
    loop {
        let first = edge[rng.below(edge.len())];
        let is_far = |cell: &usize| {
            [first, hex::opposite(first)]
                .iter()
                .all(|&tree| hex::distance(tree, *cell) >= 3)
        };
        let far: Vec<usize> = edge.iter().copied().filter(is_far).collect();
        if !far.is_empty() {
            return [first, far[rng.below(far.len())]];
        }
    }
}

impl Position {
    /// The size of the largest tree whose shadow falls on each cell.
    pub(super) fn shade(&self, day: u8) -> [u8; CELLS] {
        let mut shade = [0; CELLS];
        let direction = usize::from(day % 6);
        for (cell, tree) in self.trees.iter().enumerate() {
            let size = tree.map_or(0, |tree| tree.size);
            let line = std::iter::successors(Some(cell), |&cell| hex::neighbour(cell, direction));
            for shaded in line.skip(1).take(size.into()) {
                shade[shaded] = size.max(shade[shaded]);
            }
        }
        shade
    }

    fn morning(&mut self) {
        let shade = self.shade(self.day);
        self.asleep = [false; 2];
        for (tree, shade) in self.trees.iter_mut().zip(shade) {
            let Some(tree) = tree else { continue };
            tree.dormant = false;
            if tree.size > shade {
                self.sun[usize::from(tree.owner)] += u16::from(tree.size);
            }
        }
    }

    /// Plays both actions. Each is checked against the position before the turn, and an illegal one
    /// counts as WAIT.
    fn play(&mut self, actions: [Action; 2]) {
        let before = *self;
        let judged = [0, 1].map(|player| match before.cost(player, actions[player]) {
            Some(cost) => (actions[player], cost),
            None => (Action::Wait, 0),
        });
        let collide =
            matches!(judged, [(Action::Seed(_, a), _), (Action::Seed(_, b), _)] if a == b);
        for (player, (action, cost)) in judged.into_iter().enumerate() {
            let dormant = |size: u8| {
                Some(Tree {
                    owner: player as u8,
                    size,
                    dormant: true,
                })
            };
            let size_on = |cell: usize| before.trees[cell].map_or(0, |tree| tree.size);
            self.sun[player] -= if collide { 0 } else { cost };
            match action {
                Action::Wait => self.asleep[player] = true,
                Action::Grow(cell) => self.trees[cell] = dormant(size_on(cell) + 1),
                Action::Seed(from, to) => {
                    self.trees[from] = dormant(size_on(from));
                    self.trees[to] = dormant(0).filter(|_| !collide);
                }
                Action::Complete(cell) => {
                    self.trees[cell] = None;
                    self.score[player] += before.nutrients + 2 * u16::from(self.richness[cell] - 1);
                    self.nutrients = self.nutrients.saturating_sub(1);
                }
            }
        }
    }
}

impl Game for Photosynthesis {
    const INFO: GameInfo = GameInfo {
        name: "photosynthesis",
        players: 2..=2,
        first_turn: Duration::from_millis(1000),
        turn: Duration::from_millis(100),
        // The shadows differ on the two sides, so copies of a bot play differently without a random
        // opening.
        opening_moves: 0,
    };
    const LEGEND: &'static [Symbol] = super::picture::LEGEND;

    type View = Position;
    type Action = Action;

    fn new(seed: Seed, _players: usize) -> Self {
        let mut rng = JavaRandom::new(seed);
        let richness = draw_richness(&mut rng);
        let mut trees = [None; CELLS];
        for start in draw_starts(&richness, &mut rng) {
            for (owner, cell) in [(0, start), (1, hex::opposite(start))] {
                trees[cell] = Some(Tree {
                    owner,
                    size: 1,
                    dormant: false,
                });
            }
        }
        let mut position = Position {
            richness,
            trees,
            day: 0,
            nutrients: 20,
            sun: [0; 2],
            score: [0; 2],
            asleep: [false; 2],
        };
        position.morning();
        Self {
            rng,
            position,
            has_begun: false,
            disqualified: [false; 2],
        }
    }

    fn is_asked(&self, seat: Seat) -> bool {
        !self.position.asleep[seat.0] && self.disqualified == [false; 2]
    }

    fn view(&self, seat: Seat) -> Position {
        if seat.0 == 0 {
            self.position
        } else {
            self.position.exchanged()
        }
    }

    fn play_turn(&mut self, actions: &[Option<Action>]) {
        let position = &mut self.position;
        self.has_begun = true;
        self.disqualified =
            [0, 1].map(|player| !position.asleep[player] && actions[player].is_none());
        position.play([0, 1].map(|player| {
            actions[player]
                .filter(|_| !position.asleep[player])
                .unwrap_or(Action::Wait)
        }));
        if position.asleep == [true; 2] && self.disqualified == [false; 2] {
            position.day += 1;
            if position.day < DAYS {
                position.morning();
            }
        }
    }

    fn score(&self, Seat(player): Seat) -> i64 {
        let Position { score, sun, .. } = self.position;
        let totals = [0, 1].map(|player| i64::from(score[player] + sun[player] / 3));
        if self.disqualified[player] {
            -1
        } else if totals[0] == totals[1] || self.disqualified[1 - player] {
            totals[player] + self.position.trees_of(player).count() as i64
        } else {
            totals[player]
        }
    }

    fn picture(&self) -> Picture {
        super::picture::picture(&self.position)
    }

    fn is_legal(view: &Position, action: Action) -> bool {
        view.cost(0, action).is_some()
    }

    fn random_action(view: &Position, rng: &mut Rng) -> Action {
        let legal = view.legal_actions(0);
        pick(legal.iter().flatten().chain([&Action::Wait]), rng)
            .copied()
            .unwrap_or(Action::Wait)
    }
}
