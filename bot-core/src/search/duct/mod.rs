//! Decoupled UCT, for two players who move at once: at each node each picks its own action by
//! UCB1, as if the other were part of the game. Values run from 0 to 1, as player 0 sees them.

mod opening;
mod pool;

use crate::clock::TurnClock;
use crate::game::{Rng, pick};
use pool::{Arm, Pool, ROOT};

/// Past this many nodes the tree stops growing, which bounds its memory at any turn time.
const MOST_NODES: usize = 1 << 18;

pub trait Problem {
    type State: Clone + PartialEq;
    type Action: Copy;

    /// The result, if the game has ended.
    fn outcome(&self, state: &Self::State) -> Option<f32>;
    /// Offers a player's actions: at least one.
    fn actions(&self, state: &Self::State, player: usize, offer: impl FnMut(Self::Action));
    fn play(&self, state: &mut Self::State, actions: [Self::Action; 2]);
    /// The value of a state that has not ended, by a playout or an evaluation. Charges the clock.
    fn estimate(&self, state: &Self::State, rng: &mut Rng, clock: &mut TurnClock) -> f32;
}

/// How a node's first child is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opening {
    /// Like any other: every action is tried once, in random order.
    Untried,
    /// All joint actions are estimated, and each player takes its best action. That is judged by
    /// `response_share` on its worth against the action that the other would take by the means,
    /// and by the rest on its own mean.
    Estimated { response_share: f32 },
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub exploration: f32,
    pub opening: Opening,
    /// Only one player explores in each iteration. If both do, their blunders meet and look good.
    pub explore_in_turn: bool,
    /// The work charged for passing through a node.
    pub node_work: u64,
}

/// A search tree. It keeps its pools, so that it allocates only while it is larger than ever.
pub struct Duct<S, A> {
    pool: Pool<S, A>,
    spare: Pool<S, A>,
    /// The node and the two arms of each step of the present iteration.
    path: Vec<(usize, [usize; 2])>,
    estimates: Vec<f32>,
}

impl<S, A> Default for Duct<S, A> {
    fn default() -> Self {
        Self {
            pool: Pool::default(),
            spare: Pool::default(),
            path: Vec::new(),
            estimates: Vec::new(),
        }
    }
}

impl<S: Clone + PartialEq, A: Copy> Duct<S, A> {
    pub fn restart(&mut self, root: S) {
        self.pool.clear();
        self.pool.push(root);
    }

    /// Makes `root` the root, and keeps what is known about it if it is a child of the old one, or
    /// lies below states that `is_passed` accepts. Returns the number of nodes kept.
    pub fn move_to(&mut self, root: S, is_passed: impl Fn(&S) -> bool) -> usize {
        let Some(found) = self.pool.find(&root, &is_passed) else {
            self.restart(root);
            return 0;
        };
        self.spare.clear();
        self.spare.copy_from(&self.pool, found);
        std::mem::swap(&mut self.pool, &mut self.spare);
        self.pool.nodes.len()
    }

    /// The iterations that have passed through the root.
    pub fn iterations(&self) -> u32 {
        self.pool.nodes.first().map_or(0, |root| root.visits)
    }

    /// Searches until the time is up, and returns player 0's most visited action.
    /// There is none if the game has ended at the root.
    #[inline(always)]
    pub fn search(
        &mut self,
        problem: &impl Problem<State = S, Action = A>,
        settings: &Settings,
        rng: &mut Rng,
        clock: &mut TurnClock,
    ) -> Option<A> {
        for iteration in 0_usize.. {
            let rests = |player| settings.explore_in_turn && iteration % 2 == player;
            let exploration = [0, 1].map(|player| {
                if rests(player) {
                    0.0
                } else {
                    settings.exploration
                }
            });
            let value = self.descend(problem, settings, exploration, rng, clock);
            clock.charge(settings.node_work * (1 + self.path.len() as u64));
            for (node, arms) in self.path.drain(..) {
                self.pool.nodes[node].visits += 1;
                self.pool.arms[arms[0]].add(value);
                self.pool.arms[arms[1]].add(1.0 - value);
            }
            if self.pool.arms_of(ROOT, 0).len() < 2 || clock.remaining() == 0 {
                break;
            }
        }
        // The first of equals is taken, so the order of a problem's actions is its preference.
        let arms = self.pool.arms[self.pool.arms_of(ROOT, 0)].iter().rev();
        let best = arms.max_by(|a, b| a.visits.cmp(&b.visits).then(a.total.total_cmp(&b.total)));
        best.map(|arm| arm.action)
    }

    /// Walks down to one new node, or to the game's end, and returns its value.
    #[inline(always)]
    fn descend(
        &mut self,
        problem: &impl Problem<State = S, Action = A>,
        settings: &Settings,
        exploration: [f32; 2],
        rng: &mut Rng,
        clock: &mut TurnClock,
    ) -> f32 {
        let mut node = ROOT;
        loop {
            if let Some(outcome) = problem.outcome(&self.pool.nodes[node].state) {
                return outcome;
            }
            if self.pool.arms_of(node, 0).is_empty() {
                self.pool.add_arms(node, problem);
                self.rate_arms(node, problem, settings.opening, rng, clock);
            }
            let visits = self.pool.nodes[node].visits;
            let spread = libm::logf(visits as f32 + 1.0).sqrt();
            let arms = [0, 1].map(|player| {
                let range = self.pool.arms_of(node, player);
                range.start
                    + select(
                        &self.pool.arms[range],
                        visits,
                        exploration[player] * spread,
                        rng,
                    )
            });
            self.path.push((node, arms));
            match self.pool.child(arms) {
                Some(child) => node = child,
                None => {
                    let actions = arms.map(|arm| self.pool.arms[arm].action);
                    let mut state = self.pool.nodes[node].state.clone();
                    problem.play(&mut state, actions);
                    let value = value_of(problem, &state, rng, clock);
                    if self.pool.nodes.len() < MOST_NODES {
                        self.pool.add_child(arms, state);
                    }
                    return value;
                }
            }
        }
    }

    /// Gives each new arm one visit at the worth that `opening` finds for it. With no exploration
    /// term at a node's first visit, each player's best arm is then the one that is opened.
    #[inline(always)]
    fn rate_arms(
        &mut self,
        node: usize,
        problem: &impl Problem<State = S, Action = A>,
        opening: Opening,
        rng: &mut Rng,
        clock: &mut TurnClock,
    ) {
        let Opening::Estimated { response_share } = opening else {
            return;
        };
        let [rows, columns] = [0, 1].map(|player| self.pool.arms_of(node, player));
        let state = &self.pool.nodes[node].state;
        self.estimates.clear();
        for row in &self.pool.arms[rows.clone()] {
            for column in &self.pool.arms[columns.clone()] {
                let mut child = state.clone();
                problem.play(&mut child, [row.action, column.action]);
                self.estimates.push(value_of(problem, &child, rng, clock));
            }
        }
        let table = opening::Table::new(&self.estimates, columns.len());
        for (player, arms) in [rows, columns].into_iter().enumerate() {
            let worths = table.worths(player, response_share);
            self.pool.arms[arms]
                .iter_mut()
                .zip(worths)
                .for_each(|(arm, worth)| arm.add(worth));
        }
    }
}

#[inline(always)]
fn value_of<P: Problem>(
    problem: &P,
    state: &P::State,
    rng: &mut Rng,
    clock: &mut TurnClock,
) -> f32 {
    problem
        .outcome(state)
        .unwrap_or_else(|| problem.estimate(state, rng, clock))
}

/// An untried arm at random, or else the one with the best upper confidence bound.
fn select<A>(arms: &[Arm<A>], visits: u32, exploration: f32, rng: &mut Rng) -> usize {
    if arms.len() == 1 {
        return 0;
    }
    // Each visit takes an untried arm while there is one.
    let untried = (0..arms.len()).filter(|&at| arms[at].visits == 0);
    if (visits as usize) < arms.len()
        && let Some(at) = pick(untried, rng)
    {
        return at;
    }
    opening::first_best(arms.iter().map(|arm| {
        let share = 1.0 / arm.visits as f32;
        arm.total as f32 * share + exploration * share.sqrt()
    }))
}

#[cfg(test)]
mod tests;
