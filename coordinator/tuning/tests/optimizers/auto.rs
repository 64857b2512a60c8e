//! Behaviour of `auto` that matters for real bots, but that the synthetic benchmark does not
//! measure.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::effects::TimeTrend;
use tunefarm_tuning::optimizers::{Comparison, Optimizer, find, refit_now};
use tunefarm_tuning::space::{Parameter, Space};
use tunefarm_tuning::trial::Measurement;

use crate::simulation::{play_pair, run, space, tune};

fn floats(count: usize) -> Space {
    space(vec![Parameter::new("x", 0.5, 0.0, 1.0); count])
}

fn auto(space: &Space, seed: u64) -> Box<dyn Optimizer> {
    (find("auto").unwrap().start)(space.clone(), seed, 0)
}

fn mean(seeds: u64, of_seed: impl FnMut(u64) -> f64) -> f64 {
    (1..=seeds).map(of_seed).sum::<f64>() / seeds as f64
}

#[test]
fn early_noise_rarely_moves_a_flat_parameter_near_its_bound() {
    let space = space(vec![Parameter::new("x", 0.5, 0.0, 1.0); 10]);
    let elo = |x: &[f64]| x[..4].iter().map(|x| -400.0 * (x - 0.75).powi(2)).sum();
    let near_bounds = (1..=120).flat_map(|seed| {
        let best = tune(find("auto").unwrap(), &space, elo, seed, 1200).recommendation();
        assert!(elo(&best.0) > -100.0, "{best:?}");
        best.0.into_iter().skip(4).filter(|x| (x - 0.5).abs() > 0.3)
    });
    let near_bounds = near_bounds.count();
    // Without the damping of the first steps, it would be about 210.
    assert!(near_bounds <= 90, "{near_bounds} of 720");
}

#[test]
fn a_clear_slope_is_followed_to_a_distant_bound_soon() {
    let space = space(vec![Parameter::new("x", 0.2, 0.0, 1.0); 2]);
    let reached = mean(20, |seed| {
        let optimizer = tune(find("auto").unwrap(), &space, |x| 400.0 * x[0], seed, 1000);
        optimizer.recommendation().0[0]
    });
    assert!(reached > 0.9, "{reached}");
}

#[test]
fn ranges_that_are_far_too_wide_are_found_when_results_arrive_at_once() {
    // Every weak vector is equally weak, so a centre that has left the peak cannot find it again.
    let elo =
        |x: &[f64]| -500.0 * (x.iter().map(|x| 200.0 * (x - 0.51).powi(2)).sum::<f64>()).tanh();
    let is_lost = |&seed: &u64| {
        let mut optimizer = auto(&floats(8), seed);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        for _ in 0..300 {
            let comparison = optimizer.propose().unwrap();
            let gap = elo(&comparison.a.0) - elo(&comparison.b.0);
            optimizer.absorb(&comparison, play_pair(gap, &mut rng));
            refit_now(optimizer.as_mut(), Optimizer::refit);
        }
        elo(&optimizer.recommendation().0) < -200.0
    };
    // About once in a hundred runs, the weak vectors are lucky in the check's games.
    assert!((1..=60).filter(is_lost).count() <= 1);
}

#[test]
fn a_ladder_beats_each_of_its_ends_at_equal_cpu_and_names_what_depends_on_the_time() {
    const SEEDS: u64 = 40;
    // The first parameter's best value is 0.3 at 1 ms, and 0.7 at 16 ms.
    let elo = |x: &[f64], turn_ms: f64| {
        let others: f64 = x[1..].iter().map(|x| -300.0 * (x - 0.7).powi(2)).sum();
        others - 600.0 * (x[0] - 0.3 - 0.1 * turn_ms.log2()).powi(2)
    };
    let space = floats(8);
    let tuned = |rungs: &[(f64, u64)], seed: u64| {
        let mut optimizer = auto(&space, seed);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        for &(turn_ms, games) in rungs {
            run(
                optimizer.as_mut(),
                games / 2,
                |Comparison { a, b, .. }| Measurement {
                    time_ratio: 16.0 / turn_ms,
                    ..play_pair(elo(&a.0, turn_ms) - elo(&b.0, turn_ms), &mut rng).into()
                },
            );
        }
        optimizer
    };
    let loss = |optimizer: &dyn Optimizer| -elo(&optimizer.recommendation().0, 16.0);
    let mut trends = [0; 2];
    // Each of the three costs 11,200 ms of turns.
    let ladder = mean(SEEDS, |seed| {
        let optimizer = tuned(&[(1.0, 1600), (4.0, 800), (16.0, 400)], seed);
        let contributions = optimizer.contributions(&space.start());
        trends[0] += u64::from(contributions[0].time_trend == Some(TimeTrend::Higher));
        trends[1] += contributions[1..]
            .iter()
            .filter(|it| it.time_trend.is_some())
            .count() as u64;
        loss(optimizer.as_ref())
    });
    let long = mean(SEEDS, |seed| loss(tuned(&[(16.0, 700)], seed).as_ref()));
    let short = mean(3, |seed| {
        -elo(&tuned(&[(1.0, 11_200)], seed).recommendation().0, 16.0)
    });
    let report = format!(
        "Elo lost: ladder {ladder:.1}, long {long:.1}, short {short:.1}; trends {trends:?}"
    );
    println!("{report}");
    assert!(ladder < 0.85 * long && short > 50.0, "{report}");
    assert!(
        trends[0] >= SEEDS * 8 / 10 && trends[1] <= 7 * SEEDS / 25,
        "{report}"
    );
}

#[test]
fn known_curvatures_make_a_short_tune_better_and_wrong_ones_are_overruled() {
    const CURVATURES: [f64; 6] = [50.0, 100.0, 200.0, 3000.0, 8000.0, 20_000.0];
    // Each parameter starts 10 Elo below its best.
    let elo = |x: &[f64]| -> f64 {
        let offsets = x
            .iter()
            .zip(CURVATURES)
            .map(|(x, h)| h.sqrt() * (x - 0.5) - 10_f64.sqrt());
        offsets.map(|offset| -offset * offset).sum()
    };
    let loss = |known: [Option<f64>; 6], games: u64| {
        mean(30, |seed| {
            let mut optimizer = auto(&floats(6), seed);
            optimizer.expect_curvatures(&known);
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
            run(
                optimizer.as_mut(),
                games / 2,
                |Comparison { a, b, .. }| play_pair(elo(&a.0) - elo(&b.0), &mut rng),
            );
            -elo(&optimizer.recommendation().0)
        })
    };
    let right = CURVATURES.map(Some);
    let wrong = [400.0, 15.0, 1500.0, 400.0, 50_000.0, 3000.0].map(Some);
    let [informed, fresh] = [right, [None; 6]].map(|known| loss(known, 600));
    let [misinformed, fresh_later] = [wrong, [None; 6]].map(|known| loss(known, 5000));
    let report = format!(
        "{informed:.1} against {fresh:.1}; wrong {misinformed:.1} against {fresh_later:.1}"
    );
    println!("{report}");
    assert!(
        informed < 0.8 * fresh && misinformed < fresh_later + 3.0,
        "{report}"
    );
}

#[test]
fn with_many_parameters_auto_beats_spsa_and_leaves_a_good_start_alone() {
    let space = floats(200);
    let loss = |name: &str, offset: f64| {
        let curvature = |i: usize| [3.0, 10.0, 30.0, 200.0][i % 4];
        let elo = |x: &[f64]| -> f64 {
            x.iter()
                .enumerate()
                .map(|(i, x)| -curvature(i) * (x - 0.5 - offset).powi(2))
                .sum()
        };
        mean(3, |seed| {
            -elo(&tune(find(name).unwrap(), &space, elo, seed, 10_000)
                .recommendation()
                .0)
        })
    };
    let [auto, spsa] = ["auto", "spsa"].map(|name| loss(name, 0.12));
    let harm = loss("auto", 0.0);
    assert!(auto < spsa && harm < 10.0, "{auto} against {spsa}; {harm}");
}
