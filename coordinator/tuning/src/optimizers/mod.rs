//! An optimiser proposes comparisons, absorbs their outcomes, and recommends a vector.
//!
//! `Tuner` is the only implementation of [`Optimizer`]. It tunes bools and choices itself, and gives
//! floats and integers to a `NumericOptimizer`: `Auto`, `Separable`, `Spsa` or `Cma`.

mod auto;
mod bandit;
pub mod cma;
mod history;
mod numeric;
mod optimizer;
mod scores;
mod separable;
pub mod spsa;
mod tuner;

use crate::space::Space;
pub use history::{History, PlayedTrial};
pub use optimizer::{Comparison, Fitted, Optimizer, Refit, refit_now};

/// Every optimiser, by name. The first is the default.
pub const OPTIMIZERS: &[Entry] = &[
    Entry {
        name: "auto",
        most_parameters: 100_000,
        start: start_auto,
    },
    Entry {
        name: "spsa",
        most_parameters: usize::MAX,
        start: tuner::start::<spsa::Spsa>,
    },
    Entry {
        name: "cma",
        most_parameters: 100,
        start: tuner::start::<cma::Cma>,
    },
];

/// With more parameters, a fit of `auto`'s full model takes too long, so it fits each one by itself.
pub const MAX_JOINT_PARAMETERS: usize = 50;

fn start_auto(space: Space, seed: u64, budget: u64) -> Box<dyn Optimizer> {
    if space.dimensions() <= MAX_JOINT_PARAMETERS {
        tuner::start::<auto::Auto>(space, seed, budget)
    } else {
        tuner::start::<separable::Separable>(space, seed, budget)
    }
}

/// An entry in the list of optimisers.
pub struct Entry {
    pub name: &'static str,
    /// The maximum number of [`Space::dimensions`]. With more, the optimiser is too slow to keep
    /// many workers busy.
    pub most_parameters: usize,
    /// Creates the optimiser from a space, a seed and a budget of games.
    pub start: fn(Space, u64, u64) -> Box<dyn Optimizer>,
}

/// Finds an optimiser by its name, in upper or lower case.
pub fn find(name: &str) -> Option<&'static Entry> {
    let mut entries = OPTIMIZERS.iter();
    entries.find(|entry| entry.name.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests;
