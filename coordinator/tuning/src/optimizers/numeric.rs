//! The part that differs between optimisers: the algorithm that tunes floats and integers.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::history::{History, PlayedTrial};
use super::optimizer::{Comparison, Fitted, Refit};
use crate::space::{Space, Vector};
use crate::trial::Measurement;

/// The inputs of a [`NumericOptimizer`]. They are not part of its saved state.
pub struct Task {
    /// Has only floats and integers that are not fixed, and at least one of them.
    pub space: Space,
    pub seed: u64,
    /// The total number of games of the run.
    pub budget: u64,
    /// For each parameter, the curvature that an earlier run found.
    pub known_curvatures: Vec<Option<f64>>,
}

impl Task {
    pub fn new(space: Space, seed: u64, budget: u64) -> Self {
        Self {
            known_curvatures: vec![None; space.parameters().len()],
            space,
            seed,
            budget,
        }
    }

    /// Each numbered draw has its own random generator, so no generator has to be saved.
    pub fn rng(&self, draw: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed.rotate_left(32) ^ draw)
    }
}

/// An algorithm that tunes numbers, with all its state. [`super::tuner`] wraps it in an
/// [`super::Optimizer`]. See that trait for the meaning of the methods with the same names.
pub trait NumericOptimizer: Serialize + DeserializeOwned + Send + 'static {
    /// Raise this when the saved state or the proposals change, here or in the tuner.
    const VERSION: u32;

    fn new(task: &Task) -> Self;
    /// The state from which a run with this history continues.
    fn from_history(task: &Task, history: &History) -> Self;
    fn propose(&mut self, task: &Task) -> Comparison;
    fn absorb(&mut self, task: &Task, comparison: &Comparison, measurement: Measurement);
    fn absorb_foreign(&mut self, task: &Task, trial: &PlayedTrial);
    fn recommendation(&self, task: &Task) -> Vector;

    fn curvatures(&self) -> Vec<f64> {
        Vec::new()
    }
    fn refit(&mut self, _task: &Task, _is_final: bool) -> Option<Refit> {
        None
    }
    fn adopt(&mut self, _fitted: Fitted) {}
}
