//! Turns outcomes into samples of an Elo difference, and estimates the variance of those samples.

use serde::{Deserialize, Serialize};

use crate::trial::Outcome;

/// Elo per unit of margin, for two bots of similar strength that play each other.
pub const ELO_PER_MARGIN: f64 = 800.0 / std::f64::consts::LN_10;
/// The variance of a game's margin with 10% draws.
const PRIOR_VARIANCE: f64 = 0.9;
/// The weight of that prior, in trials.
const PRIOR_TRIALS: f64 = 10.0;

/// How much stronger A was than B in one trial.
#[derive(Clone, Copy, Debug)]
pub struct EloSample {
    pub elo: f64,
    /// The number of games.
    pub weight: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Noise {
    trials: f64,
    /// The sum of games times the square of the margin.
    squares: f64,
    /// Becomes true at the first outcome in which B's results do not mirror A's.
    is_against_pool: bool,
}

impl Noise {
    pub fn record(&mut self, outcome: Outcome) -> EloSample {
        let margin = outcome.margin();
        let weight = f64::from(outcome.games);
        self.trials += 1.0;
        self.squares += weight * margin * margin;
        self.is_against_pool |= outcome.a.margin() != -outcome.b.margin();
        EloSample {
            elo: ELO_PER_MARGIN * margin,
            weight,
        }
    }

    /// The variance of a sample of one game. It is an overestimate, because it counts real
    /// differences in strength as noise.
    pub fn variance(&self) -> f64 {
        ELO_PER_MARGIN * ELO_PER_MARGIN * (self.squares + PRIOR_VARIANCE * PRIOR_TRIALS)
            / (self.trials + PRIOR_TRIALS)
    }

    /// Converts from the units of a sample to Elo. Against a pool, each side plays only half of
    /// the games, so a sample shows half of the Elo difference.
    pub fn elo(&self, sample: f64) -> f64 {
        if self.is_against_pool {
            2.0 * sample
        } else {
            sample
        }
    }
}
