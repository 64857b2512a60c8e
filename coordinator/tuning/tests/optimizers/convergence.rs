//! When automatic tuning stops.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::convergence::Convergence;
use tunefarm_tuning::optimizers::{Optimizer, find, refit_now};
use tunefarm_tuning::space::Parameter;

use crate::simulation::{play_pair, space};

const SEEDS: u64 = 20;

/// The means of the games that tuning eight parameters takes, and of the result's Elo.
fn tune_until_converged(elo: impl Fn(&[f64]) -> f64) -> (u64, f64) {
    let space = space(vec![Parameter::new("x", 0.5, 0.0, 1.0); 8]);
    let (mut all_games, mut all_elo) = (0, 0.0);
    for seed in 1..=SEEDS {
        let mut optimizer = (find("auto").unwrap().start)(space.clone(), seed, 0);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let mut convergence = Convergence::default();
        let mut games = 0;
        while !convergence.is_reached() {
            let comparison = optimizer.propose().unwrap();
            let gap = elo(&comparison.a.0) - elo(&comparison.b.0);
            optimizer.absorb(&comparison, play_pair(gap, &mut rng));
            refit_now(optimizer.as_mut(), Optimizer::refit);
            games += 2;
            convergence.update(optimizer.as_ref(), &space, games);
        }
        all_games += games;
        all_elo += elo(&optimizer.recommendation().0);
    }
    (all_games / SEEDS, all_elo / SEEDS as f64)
}

#[test]
fn parameters_without_an_effect_do_not_keep_tuning_going() {
    // If their moves counted in full, this would take about 30,000 games.
    let (games, _) = tune_until_converged(|_| 0.0);
    assert!(games < 6000, "{games}");
}

#[test]
fn tuning_stops_near_the_best_when_only_some_parameters_matter() {
    // The start is 75 Elo below the best.
    let elo = |x: &[f64]| x[..4].iter().map(|x| -300.0 * (x - 0.75).powi(2)).sum();
    let (games, elo) = tune_until_converged(elo);
    assert!(games < 6000 && elo > -7.0, "{elo} after {games} games");
}
