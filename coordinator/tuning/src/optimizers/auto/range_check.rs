//! Detects ranges that are far too wide. In such ranges every perturbed vector loses, so the games
//! show no direction. It is then cheapest to discard them and start again with smaller widths.

use serde::{Deserialize, Serialize};

use super::priors::TYPICAL_CURVATURE;
use crate::trial::{Outcome, Results};

/// Each narrowing multiplies the expected curvature by this factor.
const CURVATURE_FACTOR: f64 = 12.0;
/// An integer's perturbation has a minimum size, so narrowing does not always help.
const MAX_NARROWINGS: u32 = 3;
/// The check applies only while the number of games against the centre is in this range.
const CHECKED_GAMES: std::ops::RangeInclusive<u32> = 24..=128;
/// From each number of games, the ranges are too wide if the perturbed side has less than that
/// share of the points.
const TOO_WIDE: [(u32, f64); 3] = [(24, 0.085), (64, 0.12), (96, 0.16)];
/// The same after a narrowing, when the steps are meant to cost little.
const STILL_TOO_WIDE: [(u32, f64); 3] = [(24, 0.085), (48, 0.16), (64, 0.25)];
/// Below each number of games, less than that share leaves the ranges in doubt.
const IN_DOUBT: [(u32, f64); 3] = [(36, 0.33), (64, 0.25), (96, 0.2)];
/// A run that restarts after this many games has learned too much to go back to its start.
const MAX_GAMES_TO_DISCARD: u64 = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RangeCheck {
    narrowings: u32,
    /// Lower tickets were issued before the last narrowing or restart.
    pub first_ticket: u64,
    /// The number of games against the centre since the last narrowing.
    games: u32,
    points: Points,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Points {
    perturbed: f64,
    centre: f64,
}

impl RangeCheck {
    /// The state for a run that restarts after `games` games, with steps that suit `curvature`.
    pub fn resumed(curvature: f64, games: u64, first_ticket: u64) -> Self {
        let narrowings = libm::log(curvature / TYPICAL_CURVATURE) / libm::log(CURVATURE_FACTOR);
        let is_over = games > MAX_GAMES_TO_DISCARD;
        Self {
            narrowings: (narrowings as u32).min(MAX_NARROWINGS),
            first_ticket,
            games: if is_over { CHECKED_GAMES.end() + 1 } else { 0 },
            ..Self::default()
        }
    }

    /// The curvature to expect before any game.
    pub fn expected_curvature(&self) -> f64 {
        TYPICAL_CURVATURE * libm::pow(CURVATURE_FACTOR, self.narrowings.into())
    }

    /// Whether there are too few games against the centre for the check.
    pub fn needs_games(&self) -> bool {
        let is_in_doubt = |(games, share)| self.games < games && self.share() < share;
        self.games < *CHECKED_GAMES.start() || IN_DOUBT.into_iter().any(is_in_doubt)
    }

    /// Adds a trial of a perturbed vector against the centre.
    pub fn add(&mut self, outcome: Outcome) {
        self.games = self.games.saturating_add(outcome.games);
        let points = |side: Results| f64::from(outcome.games) * (1.0 + side.margin()) / 2.0;
        self.points.perturbed += points(outcome.a);
        self.points.centre += points(outcome.b);
    }

    /// The perturbed side's share of the points.
    fn share(&self) -> f64 {
        let perturbed = self.points.perturbed + 1.0;
        perturbed / (perturbed + self.points.centre + 1.0)
    }

    pub fn is_too_wide(&self) -> bool {
        let limits = if self.narrowings == 0 {
            TOO_WIDE
        } else {
            STILL_TOO_WIDE
        };
        let is_below = |(games, share)| self.games >= games && self.share() < share;
        self.narrowings < MAX_NARROWINGS
            && CHECKED_GAMES.contains(&self.games)
            && limits.into_iter().any(is_below)
    }

    /// The state with which the optimiser starts again.
    pub fn narrowed(&self, first_ticket: u64) -> Self {
        Self {
            narrowings: self.narrowings + 1,
            first_ticket,
            ..Self::default()
        }
    }
}
