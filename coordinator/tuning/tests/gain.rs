//! The estimated gain of a run's checkpoints does not flatter it, on simulated bots with a known Elo.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::gain::{ParameterPath, gains};
use tunefarm_tuning::optimizers::{self, Optimizer, refit_now};
use tunefarm_tuning::space::{Parameter, Scale, Space, Vector};
use tunefarm_tuning::trial::Outcome;

const RUNS: u64 = 20;
const PARAMETERS: usize = 6;
const GAMES: u64 = 4000;
const CHECKPOINTS: u64 = 8;

/// A bot's true Elo for a vector.
type Bot = fn(&[f64]) -> f64;

/// The estimated and the true gain at each checkpoint of one run.
fn tune(optimizer: &str, elo: Bot, seed: u64) -> Vec<(f64, f64)> {
    let parameter = |index| Parameter::new(format!("x{index}"), 0.3, 0.0, 1.0);
    let space = Space::try_from((0..PARAMETERS).map(parameter).collect::<Vec<_>>()).unwrap();
    let mut optimizer = (optimizers::find(optimizer).unwrap().start)(space.clone(), seed, GAMES);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut checkpoints: Vec<Vector> = vec![space.start()];
    for _ in 0..CHECKPOINTS {
        for _ in 0..GAMES / 2 / CHECKPOINTS {
            let trial = optimizer.propose().unwrap();
            let chance = 1.0 / (1.0 + 10_f64.powf((elo(&trial.b.0) - elo(&trial.a.0)) / 400.0));
            let wins = (0..2).filter(|_| rng.random_bool(chance)).count() as u32;
            optimizer.absorb(&trial, Outcome::head_to_head(2, [wins, 0, 2 - wins]));
            refit_now(optimizer.as_mut(), Optimizer::refit);
        }
        checkpoints.push(optimizer.recommendation());
    }
    let values: Vec<Vec<f64>> = (0..PARAMETERS)
        .map(|index| checkpoints.iter().map(|vector| vector.0[index]).collect())
        .collect();
    let effects = optimizer.effects();
    let paths = effects
        .iter()
        .zip(&values)
        .map(|(effect, values)| ParameterPath {
            finding: effect.finding,
            scale: Scale::Linear,
            curve: &effect.curve,
            values,
        });
    let estimates = gains(checkpoints.len(), &paths.collect::<Vec<_>>());
    let truths = checkpoints
        .iter()
        .map(|it| elo(&it.0) - elo(&space.start().0));
    estimates.into_iter().zip(truths).collect()
}

fn flat(_: &[f64]) -> f64 {
    0.0
}

fn small_gain(x: &[f64]) -> f64 {
    x.iter().map(|x| -300.0 * (x - 0.4).powi(2)).sum()
}

fn large_gain(x: &[f64]) -> f64 {
    x[..3].iter().map(|x| -400.0 * (x - 0.6).powi(2)).sum()
}

/// Mostly the differences between the parameters matter, as with weights that can all be scaled.
fn coupled(x: &[f64]) -> f64 {
    let differences = x
        .windows(2)
        .map(|pair| -500.0 * (pair[0] - pair[1]).powi(2));
    differences.sum::<f64>() - 500.0 * (x.iter().sum::<f64>() / x.len() as f64 - 0.7).powi(2)
}

#[test]
fn the_estimated_gain_is_not_above_the_true_one_on_average_and_shows_a_large_gain() {
    let bots: [(&str, Bot, f64); 4] = [
        ("flat", flat, 0.0),
        ("small", small_gain, 0.0),
        ("large", large_gain, 0.4),
        ("coupled", coupled, 0.0),
    ];
    for optimizer in ["auto", "spsa", "cma"] {
        for (name, elo, min_share) in bots {
            let runs: Vec<_> = (0..RUNS).map(|seed| tune(optimizer, elo, seed)).collect();
            for checkpoint in [2, CHECKPOINTS as usize] {
                let points = || runs.iter().map(|run| run[checkpoint]);
                let estimate = points().map(|it| it.0).sum::<f64>() / RUNS as f64;
                let truth = points().map(|it| it.1).sum::<f64>() / RUNS as f64;
                let flattered = points().filter(|it| it.0 > it.1 + 10.0).count();
                println!(
                    "{optimizer}, {name}, checkpoint {checkpoint}: {estimate:.1} estimated, \
                     {truth:.1} true, over 10 too high in {flattered} of {RUNS}"
                );
                assert!(estimate <= truth.max(0.0) + 2.0);
                let is_last = checkpoint == CHECKPOINTS as usize;
                assert!(!is_last || min_share == 0.0 || estimate >= min_share * truth);
            }
        }
    }
}
