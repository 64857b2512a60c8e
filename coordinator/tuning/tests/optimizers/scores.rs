//! Scores make tuning faster where they predict wins, and do not mislead it where they do not.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::optimizers::{Comparison, find};
use tunefarm_tuning::space::Parameter;
use tunefarm_tuning::trial::{Measurement, Outcome};

use crate::simulation::{run, space};

const SEEDS: u64 = 24;
/// A lead of one standard deviation in a game is worth about this many Elo.
const ELO_PER_DEVIATION: f64 = 277.0;

/// The start is 96 Elo below the best vector.
fn elo(x: &[f64]) -> f64 {
    x.iter().map(|x| -400.0 * (x - 0.3).powi(2)).sum()
}

/// The mean Elo that is lost. `score` gives a game's score margin from the winner's real lead.
fn loss(optimizer: &str, games: u64, score: impl Fn(&Comparison, f64) -> Option<f64>) -> f64 {
    let space = space(vec![Parameter::new("x", 0.5, 0.0, 1.0); 6]);
    let losses = (1..=SEEDS).map(|seed| {
        let mut optimizer = (find(optimizer).unwrap().start)(space.clone(), seed, games);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        run(optimizer.as_mut(), games / 2, |comparison| {
            let gap = (elo(&comparison.a.0) - elo(&comparison.b.0)) / ELO_PER_DEVIATION;
            let leads = [(); 2].map(|()| gap + rng.sample::<f64, _>(StandardNormal));
            let wins = leads.iter().filter(|&&lead| lead > 0.0).count() as u32;
            let scores = leads.iter().map(|&lead| score(comparison, lead));
            Measurement {
                score_margin: scores.sum::<Option<f64>>().map(|sum| sum / 20.0),
                ..Outcome::head_to_head(2, [wins, 0, 2 - wins]).into()
            }
        });
        -elo(&optimizer.recommendation().0)
    });
    losses.sum::<f64>() / SEEDS as f64
}

#[test]
fn scores_that_decide_the_games_make_them_tell_more() {
    for optimizer in ["auto", "cma"] {
        let with_scores = loss(optimizer, 3000, |_, lead| Some(lead));
        let without = loss(optimizer, 3000, |_, _| None);
        assert!(
            with_scores < 0.9 * without,
            "{optimizer}: {with_scores} against {without}"
        );
    }
}

#[test]
fn a_bot_that_can_raise_its_margin_without_winning_more_is_not_led_astray() {
    // The higher the first parameter is, the larger are the bot's wins and the smaller its losses.
    let inflated = |Comparison { a, b, .. }: &Comparison, lead: f64| {
        Some(lead * (4.0 * lead.signum() * (a.0[0] - b.0[0])).exp())
    };
    for optimizer in ["auto", "cma"] {
        let misled = loss(optimizer, 3000, inflated);
        let without = loss(optimizer, 3000, |_, _| None);
        assert!(
            misled < without + 1.5,
            "{optimizer}: {misled} against {without}"
        );
    }
}
