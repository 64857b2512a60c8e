//! Decides when more tuning games are unlikely to pay.
//!
//! A tuner gains about half as much from each doubling of its games as from the one before. So tuning
//! ends when the last doubling has gained little.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::effects::{Contribution, Importance};
use crate::math::square;
use crate::optimizers::Optimizer;
use crate::space::{Space, Vector};

/// There is a check each time the games have grown by the fourth root of 2.
const CHECKS_PER_DOUBLING: usize = 4;
/// The estimate of one check is noisy, so this many are averaged.
const AVERAGED_CHECKS: usize = 3;
/// A doubling has gained little if it has gained less than this many Elo, or less than this share
/// of the whole gain.
const SMALL_ELO: f64 = 3.0;
const SMALL_SHARE: f64 = 0.03;
const MIN_GAMES_PER_PARAMETER: u64 = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Convergence {
    next_check: u64,
    /// The recommendations at the checks of the last doubling, oldest first.
    recommendations: VecDeque<Vector>,
    /// What the doublings up to the last few checks have gained, in Elo.
    gains: VecDeque<f64>,
    is_reached: bool,
}

impl Convergence {
    /// Tuning of this many parameters does not end before this many games. With fewer, an optimiser
    /// may gain little only because it has not found the way yet.
    fn min_games(parameters: usize) -> u64 {
        MIN_GAMES_PER_PARAMETER * (parameters as u64 + 2)
    }

    pub fn is_reached(&self) -> bool {
        self.is_reached
    }

    /// The number of games at which tuning may end, as far as that is known.
    pub fn expected_games(&self, parameters: usize) -> u64 {
        (self.next_check * 5 / 4).max(Self::min_games(parameters) * 3 / 2)
    }

    /// Call this after each result, with the number of games so far. Returns whether a check was due.
    pub fn update(&mut self, optimizer: &dyn Optimizer, space: &Space, games: u64) -> bool {
        if games < self.next_check {
            return false;
        }
        let parameters = space.dimensions();
        let ratio = libm::exp2(1.0 / CHECKS_PER_DOUBLING as f64);
        let checks_before_decision = (CHECKS_PER_DOUBLING + AVERAGED_CHECKS - 1) as f64;
        let first_check =
            Self::min_games(parameters) as f64 / libm::pow(ratio, checks_before_decision);
        if games < first_check as u64 {
            self.next_check = first_check as u64;
            return false;
        }
        self.next_check = (games as f64 * ratio) as u64;
        // A parameter without an effect follows the noise, so each of its moves looks like a gain.
        // The longer an effect stays undetected, the likelier it is that there is none.
        let undetected_weight = square(Self::min_games(parameters) as f64 / games as f64).min(1.0);
        let weighted = |it: &Contribution| match it.importance {
            Importance::Matters => it.elo,
            Importance::Negligible | Importance::Unknown => undetected_weight * it.elo,
        };
        let gain =
            |from: &Vector| -> f64 { optimizer.contributions(from).iter().map(weighted).sum() };
        self.recommendations.push_back(optimizer.recommendation());
        if self.recommendations.len() > CHECKS_PER_DOUBLING {
            let earlier = self.recommendations.pop_front();
            self.gains.extend(earlier.as_ref().map(gain));
        }
        if self.gains.len() >= AVERAGED_CHECKS {
            let mean = self.gains.iter().sum::<f64>() / AVERAGED_CHECKS as f64;
            self.is_reached = mean < SMALL_ELO.max(SMALL_SHARE * gain(&space.start()));
            self.gains.pop_front();
        }
        true
    }
}
