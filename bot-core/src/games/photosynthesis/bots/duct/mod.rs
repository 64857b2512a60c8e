//! `photosynthesis-duct`: decoupled UCT with random playouts to the end, under move limits.

pub(crate) mod bench;
mod plain;
mod playout;

use std::cmp::Ordering;

use super::forest::{Forest, Move};
use super::move_limits::Limits;
use crate::bot::Bot;
use crate::clock::TurnClock;
use crate::game::Rng;
use crate::games::photosynthesis::{Action, Photosynthesis, Position};
use crate::search::duct::{Duct, Opening, Problem, Settings};
use crate::vector::vectorised;
use playout::{Dice, Ending, Playout};

/// The work of passing through a node.
const NODE_WORK: u64 = 6;

crate::parameters! {
    /// The write-up gives the tree limits, the spacing, the even playouts and the rewards.
    pub struct Params {
        /// UCB1's constant, for a win worth 1.
        exploration: f32 = 0.5, [0.05, 2.0], log;
        /// Reward for a draw, where a win earns 2 and a loss 0.
        draw_reward: f32 = 1.0, [0.0, 2.0];
        /// The most seeds that a player keeps.
        most_seeds: u8 = 1, [1, 4];
        /// The most trees of size 1.
        most_small: u8 = 2, [1, 6];
        /// The most trees of size 2.
        most_middle: u8 = 4, [1, 8];
        /// The most trees of size 3.
        most_large: u8 = 7, [2, 10];
        /// Cells in a line that a seed keeps from own trees, unless there is nowhere else.
        seed_spacing: usize = 2, [0, 3];
        /// Size-3 trees that COMPLETE needs for each day left.
        complete_per_day: f32 = 0.4, [0.0, 1.5];
        /// The last days, which do not count towards that.
        complete_free_days: u8 = 1, [0, 10];
        /// Whether a tree is seeded or grown only while there are days enough to harvest it.
        only_in_time: bool = 1, [0, 1];
        /// How likely a playout is to WAIT, against 1 for each other move.
        wait_weight: f32 = 1.0, [0.01, 3.0], log;
        /// Whether to keep the tree from turn to turn, also across a WAIT.
        reuse_tree: bool = 1, [0, 1];
    }
}

/// A way to play a game out.
trait Finish {
    fn new(limits: &Limits) -> Self;
    fn finish(&self, forest: &Forest, dice: Dice) -> Ending;
}

impl Finish for Playout {
    fn new(limits: &Limits) -> Self {
        Self::new(limits)
    }

    fn finish(&self, forest: &Forest, dice: Dice) -> Ending {
        vectorised!(|path| self.run(path, forest, dice))
    }
}

struct Playouts<F> {
    params: Params,
    limits: Limits,
    playout: F,
}

impl<F: Finish> Playouts<F> {
    fn new(params: Params) -> Self {
        let limits = Limits {
            trees: [
                params.most_seeds,
                params.most_small,
                params.most_middle,
                params.most_large,
            ],
            spacing: params.seed_spacing,
            to_complete: Limits::easing(params.complete_per_day, params.complete_free_days),
            only_in_time: params.only_in_time,
        };
        Self {
            params,
            limits,
            playout: F::new(&limits),
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            exploration: self.params.exploration,
            opening: Opening::Untried,
            explore_in_turn: false,
            node_work: NODE_WORK,
        }
    }

    fn reward(&self, [mine, theirs]: [(u16, u8); 2]) -> f32 {
        match mine.cmp(&theirs) {
            Ordering::Greater => 1.0,
            Ordering::Equal => self.params.draw_reward / 2.0,
            Ordering::Less => 0.0,
        }
    }
}

impl<F: Finish> Problem for Playouts<F> {
    type State = Forest;
    type Action = Move;

    fn outcome(&self, forest: &Forest) -> Option<f32> {
        forest.is_over().then(|| self.reward(forest.standings()))
    }

    fn actions(&self, forest: &Forest, player: usize, offer: impl FnMut(Move)) {
        self.limits
            .options(forest, player)
            .moves(forest, player)
            .for_each(offer);
    }

    fn play(&self, forest: &mut Forest, moves: [Move; 2]) {
        forest.play(moves);
    }

    fn estimate(&self, forest: &Forest, rng: &mut Rng, clock: &mut TurnClock) -> f32 {
        let ending = self
            .playout
            .finish(forest, Dice::new(rng, self.params.wait_weight));
        clock.charge(ending.moves);
        self.reward(ending.standings)
    }
}

pub struct DuctBot {
    playouts: Playouts<Playout>,
    tree: Duct<Forest, Move>,
    rng: Rng,
}

impl Bot for DuctBot {
    type Game = Photosynthesis;
    type Params = Params;

    const NAME: &'static str = "photosynthesis-duct";
    const VERSION: u32 = 2;
    /// The unit is one player's move in a playout.
    const WORK_PER_MS: u64 = 53_000;

    fn new(params: Params, rng: Rng) -> Self {
        Self {
            playouts: Playouts::new(params),
            tree: Duct::default(),
            rng,
        }
    }

    fn act(&mut self, view: &Position, clock: &mut TurnClock) -> Action {
        if self.playouts.params.reuse_tree {
            // While the bot sleeps the rival may make any number of moves, which it is not shown.
            let kept = self
                .tree
                .move_to(view.into(), |forest| forest.groves[0].asleep);
            clock.charge(2 * kept as u64);
        } else {
            self.tree.restart(view.into());
        }
        let best = self.tree.search(
            &self.playouts,
            &self.playouts.settings(),
            &mut self.rng,
            clock,
        );
        best.map_or(Action::Wait, Action::from)
    }
}
