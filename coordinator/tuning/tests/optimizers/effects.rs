//! Estimated effects, on simulated bots whose true effects are known.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::effects::{Effect, Finding, Importance};
use tunefarm_tuning::optimizers::{OPTIMIZERS, find};
use tunefarm_tuning::space::{Kind, Parameter, Scale, Space};
use tunefarm_tuning::trial::{Outcome, Results};

use crate::simulation::{chance, run, space, tune};

const SEEDS: u64 = 10;

fn mixed_space() -> Space {
    let names = ["a", "b", "c"].map(String::from).to_vec();
    space([
        Parameter::new("peak", 30.0, 0.0, 100.0),
        Parameter::new("idle", 0.0, -1.0, 1.0),
        Parameter {
            kind: Kind::Int,
            ..Parameter::new("less", 8.0, 0.0, 20.0)
        },
        Parameter {
            scale: Scale::Log,
            ..Parameter::new("more", 10.0, 0.1, 100.0)
        },
        Parameter::new("fixed", 3.0, 3.0, 3.0),
        Parameter::choice("style", 0, names),
        Parameter::boolean("idle_flag", false),
    ])
}

fn elo(x: &[f64]) -> f64 {
    -0.1 * (x[0] - 60.0).powi(2) - 10.0 * x[2]
        + 60.0 * x[3].log10()
        + [0.0, 40.0, -40.0][x[5] as usize]
}

fn assert_well_formed(effect: &Effect, parameter: &Parameter, best: f64) {
    let Effect {
        low, high, curve, ..
    } = effect;
    assert!(
        [parameter.min, *low, best, *high, parameter.max].is_sorted(),
        "{effect:?}"
    );
    assert!(curve.len() <= 21 || parameter.kind == Kind::Choice);
    assert!(curve.is_sorted_by(|a, b| a.value < b.value));
    assert!(
        curve
            .iter()
            .any(|point| point.value == best && point.elo == 0.0)
    );
    for point in curve {
        assert!(
            [-1e5, point.elo_low, point.elo, point.elo_high, 1e5].is_sorted(),
            "{point:?}"
        );
        assert!(parameter.kind == Kind::Float || point.value.fract() == 0.0);
    }
}

#[test]
fn known_effects_are_found_and_most_intervals_contain_the_true_value() {
    use Finding::*;
    let space = mixed_space();
    let truth = [Matters, NoEffect, AtMin, AtMax, Fixed, Matters, NoEffect];
    for entry in OPTIMIZERS {
        let mut right = [0; 7];
        let mut ranges = 0;
        let mut covered = 0;
        let mut points = 0;
        let mut covered_gains = 0;
        for seed in 1..=SEEDS {
            let optimizer = tune(entry, &space, elo, seed, 20_000);
            let best = optimizer.recommendation().0;
            let effects = optimizer.effects();
            ranges += u64::from(
                (35.0..60.0).contains(&effects[0].low) && (60.0..85.0).contains(&effects[0].high),
            );
            let start = space.start();
            for (index, gain) in optimizer.contributions(&start).iter().enumerate() {
                let mut undone = best.clone();
                undone[index] = start.0[index];
                covered_gains +=
                    u64::from((gain.low..=gain.high).contains(&(elo(&best) - elo(&undone))));
            }
            for (index, effect) in effects.iter().enumerate() {
                assert_well_formed(effect, &space.parameters()[index], best[index]);
                right[index] += u64::from(effect.finding == truth[index]);
                for point in &effect.curve {
                    let mut changed = best.clone();
                    changed[index] = point.value;
                    covered += u32::from(
                        (point.elo_low..=point.elo_high).contains(&(elo(&changed) - elo(&best))),
                    );
                    points += 1;
                }
            }
        }
        let report = format!(
            "{}: {right:?}, {ranges} ranges, {covered} of {points}, {covered_gains} gains",
            entry.name
        );
        println!("{report}");
        assert!(
            right
                .iter()
                .chain([&ranges])
                .all(|&count| count >= SEEDS - 2),
            "{report}"
        );
        assert!(covered * 100 >= points * 95, "{report}");
        assert!(
            covered_gains * 100 >= SEEDS * truth.len() as u64 * 95,
            "{report}"
        );
    }
}

#[test]
fn only_many_games_show_that_a_parameter_does_not_matter() {
    let space = space(vec![Parameter::new("x", 0.5, 0.0, 1.0); 2]);
    let negligible = |games| {
        let is_negligible = |&seed: &u64| {
            let elo = |x: &[f64]| -400.0 * (x[0] - 0.8).powi(2);
            let both =
                tune(find("spsa").unwrap(), &space, elo, seed, games).contributions(&space.start());
            assert_ne!(both[0].importance, Importance::Negligible);
            both[1].importance == Importance::Negligible
        };
        (1..=SEEDS).filter(is_negligible).count()
    };
    assert_eq!(negligible(600), 0);
    let shown = negligible(100_000);
    assert!(shown >= 5, "{shown}");
}

#[test]
fn before_any_game_no_effect_is_reported() {
    for entry in OPTIMIZERS {
        let effects = (entry.start)(mixed_space(), 1, 1000).effects();
        for (effect, parameter) in effects.iter().zip(mixed_space().parameters()) {
            assert_well_formed(effect, parameter, parameter.start);
            assert_eq!([effect.low, effect.high], [parameter.min, parameter.max]);
            assert!(matches!(effect.finding, Finding::NoEffect | Finding::Fixed));
        }
    }
}

#[test]
fn against_a_pool_effects_are_not_halved() {
    let space = space([Parameter::new("x", 0.9, 0.0, 1.0)]);
    for entry in OPTIMIZERS {
        let mut optimizer = (entry.start)(space.clone(), 1, 80_000);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        run(optimizer.as_mut(), 20_000, |comparison| {
            let [a, b] = [&comparison.a, &comparison.b].map(|vector| {
                let chance = chance(300.0 * (vector.0[0] - 0.9));
                let wins = (0..2).filter(|_| rng.random_bool(chance)).count() as u32;
                Results {
                    wins,
                    draws: 0,
                    losses: 2 - wins,
                }
            });
            Outcome { games: 4, a, b }
        });
        let best = optimizer.recommendation().0[0];
        let curve = &optimizer.effects()[0].curve;
        let point = curve[curve.len() / 2];
        let slope = point.elo / (point.value - best);
        assert!((220.0..380.0).contains(&slope), "{}: {slope}", entry.name);
    }
}
