//! Verification that stops when enough is known: a group-sequential test with Pocock's bounds.
//!
//! The results are looked at only after numbers of games that are fixed beforehand. Every look uses
//! the same stricter error rate, chosen so that the intervals of all looks together miss the truth
//! no more often than one ordinary interval. So the last interval holds, whichever look ends the test.

use std::f64::consts::{SQRT_2, TAU};

use serde::{Deserialize, Serialize};

use crate::math::square;
use crate::stats::{Estimate, MIN_TRIALS, Tally, Verdict};
use crate::trial::TrialFormat;

/// About as many games as a clear gain of 30 Elo takes. It serves for estimates of time.
pub const TYPICAL_GAMES: u64 = 1400;
const FIRST_GAMES: u64 = 180;
/// Each look has √2 times the games of the one before, so the last has 64 times those of the first.
const MAX_LOOKS: i32 = 13;
/// A look that is nearer than this to the last one is left out.
const MIN_RATIO: f64 = 1.2;
/// A proven gain is known well enough within this many Elo, or within this share of itself.
const GAIN_HALF_WIDTH: f64 = 20.0;
const GAIN_SHARE: f64 = 0.4;
/// A smaller gain than this is not worth proving.
pub const USEFUL_ELO: f64 = 10.0;
/// A useful gain is unlikely if it is outside the ordinary interval with this error rate.
const FUTILITY_RATE: f64 = 0.1;
const GRID_POINTS: usize = 80;

/// Why a verification needs no more games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// The verdict is clear, and a gain is known well enough.
    Clear,
    NoUsefulGain,
    /// The last look was reached.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Looks {
    /// The number of games at each look.
    games: Vec<u64>,
    /// The error rate of each look's interval.
    error_rate: f64,
}

impl Looks {
    pub fn new(games_per_trial: u64, max_games: u64, error_rate: f64) -> Self {
        let last = max_games.min(Self::max_games(games_per_trial));
        let mut games: Vec<u64> = (0..MAX_LOOKS)
            .map(|look| games_at(look, games_per_trial))
            .take_while(|&games| MIN_RATIO * (games as f64) < last as f64)
            .collect();
        games.push(last);
        let (mut low, mut high) = (0.0, 10.0);
        for _ in 0..20 {
            let bound = (low + high) / 2.0;
            if crossing_chance(&games, bound) > error_rate {
                low = bound;
            } else {
                high = bound;
            }
        }
        Self {
            games,
            error_rate: 2.0 * upper_tail(high),
        }
    }

    /// The length of the longest verification.
    pub fn max_games(games_per_trial: u64) -> u64 {
        games_at(MAX_LOOKS - 1, games_per_trial)
    }

    pub fn error_rate(&self) -> f64 {
        self.error_rate
    }

    /// The games at the first look that has more than `games`.
    pub fn after(&self, games: u64) -> Option<u64> {
        self.games.iter().copied().find(|&look| look > games)
    }

    /// What a look concludes from its trials, of which `missing` more could not be played. `None` if
    /// the next look is needed.
    pub fn conclusion(
        &self,
        tally: Tally,
        missing: u64,
        trial_format: TrialFormat,
    ) -> Option<Conclusion> {
        let Estimate { elo, low, high, .. } = tally.estimate(trial_format, self.error_rate);
        let half_width = (high.0 - low.0) / 2.0;
        let [_, best] = tally.extremes(missing);
        let conclusion = match tally
            .estimate_with_missing(missing, trial_format, self.error_rate)
            .verdict
        {
            Verdict::Worse => Some(Conclusion::Clear),
            Verdict::Better => {
                (half_width <= GAIN_HALF_WIDTH.max(GAIN_SHARE * elo.0)).then_some(Conclusion::Clear)
            }
            Verdict::Inconclusive => (best.estimate(trial_format, FUTILITY_RATE).high.0
                < USEFUL_ELO)
                .then_some(Conclusion::NoUsefulGain),
        };
        let is_last = self.after(tally.games()).is_none();
        conclusion.or(is_last.then_some(Conclusion::Limit))
    }
}

fn games_at(look: i32, games_per_trial: u64) -> u64 {
    let first = FIRST_GAMES.max(MIN_TRIALS * games_per_trial);
    (first as f64 * libm::exp2(f64::from(look) / 2.0)).round() as u64
}

fn upper_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// The chance that the standardised mean is beyond ±`bound` at some look, if the true mean is zero.
fn crossing_chance(games: &[u64], bound: f64) -> f64 {
    let spacing = 2.0 * bound / GRID_POINTS as f64;
    let grid: [f64; GRID_POINTS] = std::array::from_fn(|k| spacing * (k as f64 + 0.5) - bound);
    let density = |z: f64| libm::exp(-square(z) / 2.0) / TAU.sqrt();
    // The chance of each value of the statistic, among the paths that have not crossed.
    let mut chances = grid.map(|z| spacing * density(z));
    let mut crossed = 2.0 * upper_tail(bound);
    for pair in games.windows(2) {
        let kept_share = pair[0] as f64 / pair[1] as f64;
        let std_dev = (1.0 - kept_share).sqrt();
        let means = grid.map(|z| z * kept_share.sqrt());
        let total = |term: &dyn Fn(f64) -> f64| -> f64 {
            let terms = means.iter().zip(&chances);
            terms.map(|(&mean, chance)| chance * term(mean)).sum()
        };
        crossed += 2.0 * total(&|mean| upper_tail((bound - mean) / std_dev));
        chances = grid.map(|z| total(&|mean| spacing * density((z - mean) / std_dev) / std_dev));
    }
    crossed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equally_spaced_looks_have_the_published_bounds() {
        // Pocock's constants for an error rate of 5%, with one, two and five looks.
        for (looks, bound) in [(1, 1.960), (2, 2.178), (5, 2.413)] {
            let games: Vec<u64> = (1..=looks).collect();
            assert!((crossing_chance(&games, bound) - 0.05).abs() < 2e-4);
        }
    }

    #[test]
    fn a_limit_becomes_the_last_look_and_fewer_looks_are_less_strict() {
        let [all, limited, single] = [u64::MAX, 400, 20].map(|max| Looks::new(6, max, 0.05));
        assert_eq!((all.after(0), all.after(11_519)), (Some(180), Some(11_520)));
        assert_eq!(limited.games, [180, 255, 400]);
        assert_eq!(single.games, [20]);
        assert!(all.error_rate < limited.error_rate && limited.error_rate < single.error_rate);
        assert!((single.error_rate - 0.05).abs() < 1e-5);
    }
}
