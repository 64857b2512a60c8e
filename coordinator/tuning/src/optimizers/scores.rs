//! Learns from a run how far the games' scores can be trusted beside their wins.
//!
//! A trial's win margin is the part that its score margin predicts, plus a remainder. If the
//! parameters change the wins only through the scores, the remainder is noise, and leaving it out
//! makes every trial more precise. So the remainder gets only as much weight as the parameters are
//! seen to affect it. If a bot can raise its score without winning more, the weight approaches 1,
//! which leaves the wins alone.

use serde::{Deserialize, Serialize};

use crate::math::{GridPoint, expectation, square};
use crate::trial::Measurement;

/// With fewer trials, the relation of scores to wins is not known.
const MIN_TRIALS: f64 = 12.0;
/// Normally distributed scores explain 64% of the variance of the wins. Scores that explain less
/// than this share are trusted less from the start.
const MIN_EXPLAINED_SHARE: f64 = 0.5;
/// A score margin is limited to this many times the root mean square of the earlier ones.
const MAX_DEVIATIONS: f64 = 3.0;
/// The prior odds of no effect on the remainder, against each size of an effect.
const ODDS_OF_NO_EFFECT: f64 = 8.0;

/// A trial's two margins, each from -1 to 1, or sums of them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Margins {
    /// Of the trials that have no scores.
    unscored_wins: f64,
    wins: f64,
    scores: f64,
}

impl Margins {
    pub fn add(&mut self, other: Self, weight: f64) {
        self.unscored_wins += weight * other.unscored_wins;
        self.wins += weight * other.wins;
        self.scores += weight * other.scores;
    }

    /// An estimate of the expected win margin.
    pub fn blended(self, blend: Blend) -> f64 {
        self.unscored_wins + blend.wins * self.wins + blend.scores * self.scores
    }

    pub fn of_wins(margin: f64) -> Self {
        Self {
            unscored_wins: margin,
            ..Self::default()
        }
    }
}

/// The weights of the two margins.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blend {
    wins: f64,
    scores: f64,
}

impl Blend {
    pub const WINS: Self = Self {
        wins: 1.0,
        scores: 0.0,
    };

    /// The blend to rank by. A ranking lets even a tiny weight of the scores decide all ties, so
    /// scores that are in doubt get none.
    pub fn for_ranking(self) -> Self {
        if self.wins < 0.5 { self } else { Self::WINS }
    }
}

/// One parameter's sums over the trials. A step is A's value minus B's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Slope {
    squared_steps: f64,
    /// The margins times the steps.
    margins: Margins,
}

/// All sums weigh a trial by its games.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScoreTrust {
    trials: f64,
    squared_wins: f64,
    squared_scores: f64,
    products: f64,
    slopes: Vec<Slope>,
}

impl ScoreTrust {
    /// Takes a trial between the points `a` and `b`, and returns its margins.
    pub fn add(&mut self, a: &[f64], b: &[f64], measurement: Measurement) -> Margins {
        let wins = measurement.outcome.margin();
        let Some(mut scores) = measurement.score_margin else {
            return Margins::of_wins(wins);
        };
        let games = f64::from(measurement.outcome.games);
        if self.trials >= MIN_TRIALS && self.squared_scores > 0.0 {
            let limit = MAX_DEVIATIONS * (self.squared_scores / self.trials / games).sqrt();
            scores = scores.clamp(-limit, limit);
        }
        self.trials += 1.0;
        self.squared_wins += games * square(wins);
        self.squared_scores += games * square(scores);
        self.products += games * wins * scores;
        let margins = Margins {
            unscored_wins: 0.0,
            wins,
            scores,
        };
        self.slopes.resize(a.len(), Slope::default());
        for (slope, (a, b)) in self.slopes.iter_mut().zip(a.iter().zip(b)) {
            slope.squared_steps += games * square(a - b);
            slope.margins.add(margins, games * (a - b));
        }
        margins
    }

    pub fn blend(&self) -> Blend {
        if self.trials < MIN_TRIALS || self.products <= 0.0 {
            return Blend::WINS;
        }
        let wins_per_score = self.products / self.squared_scores;
        let explained = wins_per_score * self.products / self.squared_wins;
        if explained > 1.0 - 1e-6 {
            return Blend::WINS;
        }
        let variance = (1.0 - explained) * self.squared_wins / self.trials;
        let remainder = Blend {
            wins: 1.0,
            scores: -wins_per_score,
        };
        let varied = || self.slopes.iter().filter(|it| it.squared_steps > 0.0);
        let chi_squared: f64 = varied()
            .map(|it| square(it.margins.blended(remainder)) / (it.squared_steps * variance))
            .sum();
        let weight = signal_share(chi_squared, varied().count() as f64)
            .max(1.0 - explained / MIN_EXPLAINED_SHARE);
        Blend {
            wins: weight,
            scores: (1.0 - weight) * wins_per_score,
        }
    }
}

/// The expected share of the variance of `count` standardised slopes that is not noise.
fn signal_share(chi_squared: f64, count: f64) -> f64 {
    let grid: [GridPoint; 12] = std::array::from_fn(|index| {
        let (signal, log_prior) = match index {
            0 => (0.0, libm::log(ODDS_OF_NO_EFFECT)),
            _ => (libm::pow(3.0, index as f64 - 3.0), 0.0),
        };
        GridPoint {
            value: signal / (1.0 + signal),
            log_weight: log_prior
                - (count * libm::log1p(signal) + chi_squared / (1.0 + signal)) / 2.0,
        }
    });
    expectation(&grid, |share| share)
}
