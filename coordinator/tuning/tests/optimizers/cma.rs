//! Compares CMA-ES with PyPI's `cma` on functions without noise, and tests it with late results.

use std::collections::{BTreeSet, VecDeque};

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::optimizers::cma::Strategy;
use tunefarm_tuning::optimizers::{Comparison, Optimizer, find};
use tunefarm_tuning::space::{Parameter, Space};
use tunefarm_tuning::trial::Outcome;

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn ellipsoid(x: &[f64]) -> f64 {
    let weight = |i: usize| 1e6_f64.powf(i as f64 / (x.len() - 1) as f64);
    x.iter().enumerate().map(|(i, x)| weight(i) * x * x).sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    let link = |x: &[f64]| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2);
    x.windows(2).map(link).sum()
}

/// Counts the evaluations until the function is at most 1e-8. Every coordinate starts at -1, with
/// a sigma of 1. The unit cube is mapped to the range from -10 to 10.
fn evaluations(function: fn(&[f64]) -> f64, dimensions: usize, seed: u64) -> usize {
    let mut strategy = Strategy::new(vec![0.45; dimensions], 0.05);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let population = strategy.default_population();
    for spent in (population..60_000).step_by(population) {
        let mut scored: Vec<(f64, Vec<f64>)> = (0..population)
            .map(|_| {
                let offset = strategy.draw(&mut rng);
                let point = strategy
                    .mean
                    .iter()
                    .zip(&offset)
                    .map(|(m, o)| 20.0 * (m + o) - 10.0);
                (function(&point.collect::<Vec<_>>()), offset)
            })
            .collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        if scored[0].0 <= 1e-8 {
            return spent;
        }
        strategy.learn(
            &scored
                .iter()
                .map(|(_, offset)| &offset[..])
                .collect::<Vec<_>>(),
            1.0,
        );
    }
    usize::MAX
}

#[test]
fn without_noise_cma_needs_at_most_50_percent_more_evaluations_than_pycma() {
    // The medians of 11 runs of cma 4.6.0 at its defaults, with 5, 10 and 20 dimensions.
    let peers = [
        ("sphere", sphere as fn(&[f64]) -> f64, [640, 1380, 2544]),
        ("ellipsoid", ellipsoid, [1448, 3960, 12_900]),
        ("Rosenbrock", rosenbrock, [1768, 5260, 16_704]),
    ];
    for (name, function, medians) in peers {
        for (dimensions, peer) in [5, 10, 20].into_iter().zip(medians) {
            let mut runs: Vec<_> = (1..=11)
                .map(|seed| evaluations(function, dimensions, seed))
                .collect();
            runs.sort_unstable();
            println!("{name} {dimensions}: {} against {peer}", runs[5]);
            assert!(runs[5] <= peer * 3 / 2, "{name} {dimensions}: {runs:?}");
        }
    }
}

fn cma() -> Box<dyn Optimizer> {
    let parameters = ["x", "y"].map(|name| Parameter::new(name, 0.2, 0.0, 1.0));
    (find("cma").unwrap().start)(Space::try_from(parameters.to_vec()).unwrap(), 1, 100_000)
}

/// The side nearer to 0.6, 0.6 always wins.
fn without_noise(Comparison { a, b, .. }: &Comparison) -> Outcome {
    let [a, b] = [a, b].map(|side| (side.0[0] - 0.6).hypot(side.0[1] - 0.6));
    Outcome::head_to_head(2, if a < b { [2, 0, 0] } else { [0, 0, 2] })
}

#[test]
fn cma_proposes_new_candidates_without_waiting_for_a_result() {
    let mut cma = cma();
    let comparisons = (0..5000).map(|_| format!("{:?}", cma.propose().unwrap().a));
    // Only the few candidates beyond a corner of the space are equal.
    assert!(BTreeSet::from_iter(comparisons).len() > 4900);
}

#[test]
fn results_that_never_arrive_do_not_block_cma() {
    let mut cma = cma();
    let mut open: VecDeque<_> = (0..8).map(|_| cma.propose().unwrap()).collect();
    for number in 0..6000 {
        open.push_back(cma.propose().unwrap());
        let oldest = open.pop_front().unwrap();
        if number % 500 != 3 {
            cma.absorb(&oldest, without_noise(&oldest));
        }
    }
    let best = cma.recommendation();
    assert!(best.0.iter().all(|x| (x - 0.6).abs() < 0.01), "{best:?}");
}
