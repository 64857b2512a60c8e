//! Plays an optimiser's comparisons between simulated bots.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::optimizers::{Comparison, Entry, Optimizer, refit_now};
use tunefarm_tuning::space::{Parameter, Space};
use tunefarm_tuning::trial::{Measurement, Outcome};

pub fn space(parameters: impl IntoIterator<Item = Parameter>) -> Space {
    Space::try_from(parameters.into_iter().collect::<Vec<_>>()).unwrap()
}

/// The share of its games that a bot wins against one that is `gap` Elo weaker.
pub fn chance(gap: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-gap / 400.0))
}

/// Two games of a bot against one that is `gap` Elo weaker.
pub fn play_pair(gap: f64, rng: &mut Xoshiro256PlusPlus) -> Outcome {
    let wins = (0..2).filter(|_| rng.random_bool(chance(gap))).count() as u32;
    Outcome::head_to_head(2, [wins, 0, 2 - wins])
}

/// Runs a whole tune phase, in trials of two games, with 32 of them in flight.
pub fn tune(
    entry: &Entry,
    space: &Space,
    elo: impl Fn(&[f64]) -> f64,
    seed: u64,
    games: u64,
) -> Box<dyn Optimizer> {
    let mut optimizer = (entry.start)(space.clone(), seed, games);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    run(
        optimizer.as_mut(),
        games / 2,
        |Comparison { a, b, .. }| play_pair(elo(&a.0) - elo(&b.0), &mut rng),
    );
    optimizer
}

pub fn run<M: Into<Measurement>>(
    optimizer: &mut dyn Optimizer,
    trials: u64,
    mut play: impl FnMut(&Comparison) -> M,
) {
    let mut open = VecDeque::new();
    for _ in 0..trials {
        while open.len() < 32 {
            open.push_back(optimizer.propose().unwrap());
        }
        let oldest = open.pop_front().unwrap();
        optimizer.absorb_measurement(&oldest, play(&oldest).into());
        refit_now(optimizer, Optimizer::refit);
    }
    refit_now(optimizer, Optimizer::final_refit);
}
