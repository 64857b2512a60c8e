//! The results so far of an attempt that has not finished.

use tunefarm_tuning::sequential::Model;

use super::summary::TestResult;

/// A 95% interval is this many standard errors wide.
const INTERVAL_WIDTH: f64 = 3.92;
/// The standard deviation of one game's result in normalised Elo, by its definition.
const NORMALIZED_DEVIATION: f64 = 800.0 / std::f64::consts::LN_10;

/// It is for display only. Stopping because of it would make a verdict too likely.
#[derive(Clone, Debug)]
pub struct InterimResult {
    pub games: i64,
    /// Each seat of A has one result against each seat of another side.
    pub wins: i64,
    pub draws: i64,
    pub losses: i64,
    /// A's gain, with a 95% interval.
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    pub test: Option<TestResult>,
}

impl InterimResult {
    /// About how many more games the sequential test needs, if its ratio drifts as it has so far.
    /// That is the mean time in which a Brownian motion reaches one of two limits.
    pub fn likely_games_left(&self) -> Option<f64> {
        let test = self.test.as_ref()?;
        let games = self.games as f64;
        let deviation = match test.model {
            Model::Logistic => (self.elo_high - self.elo_low) / INTERVAL_WIDTH * games.sqrt(),
            Model::Normalized => NORMALIZED_DEVIATION,
        };
        let variance = ((test.elo1 - test.elo0) / deviation).powi(2);
        let drift = test.llr / games;
        // The distances to the limit that the ratio drifts to, and to the other one.
        let (mut ahead, mut behind) = (test.llr_high - test.llr, test.llr - test.llr_low);
        if drift < 0.0 {
            (ahead, behind) = (behind, ahead);
        }
        let pull = 2.0 * drift.abs() / variance;
        let left = if ahead <= 0.0 {
            0.0
        } else if pull < 1e-6 {
            ahead * behind / variance
        } else {
            let chance = (-pull * behind).exp_m1() / (-pull * (ahead + behind)).exp_m1();
            (chance * ahead - (1.0 - chance) * behind) / drift.abs()
        };
        left.is_finite().then_some(left.max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use tunefarm_tuning::counts::Bounds;
    use tunefarm_tuning::sequential::{Sequential, Test};
    use tunefarm_tuning::stats::Tally;
    use tunefarm_tuning::trial::{Outcome, TrialFormat};

    use super::*;

    const GAMES_SEEN: u64 = 200;

    /// The games that a simulated test needed after the first ones, divided by the forecast. The true
    /// gain is between -35 and +70 Elo.
    fn actual_to_forecast(model: Model, seed: u64) -> Option<f64> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let win_rate = rng.random_range(0.45..0.6);
        let mut sequential = Sequential::new(Test {
            bounds: Bounds::new(0.0, 30.0).unwrap(),
            model,
            alpha: 0.05,
            beta: 0.05,
        });
        let (mut tally, mut forecast) = (Tally::default(), None);
        while sequential.decision().is_none() {
            if tally.games() == GAMES_SEEN {
                let estimate = tally.estimate(TrialFormat::HeadToHead, 0.05);
                let [llr_low, llr_high] = sequential.limits();
                let interim = InterimResult {
                    games: GAMES_SEEN as i64,
                    wins: 0,
                    draws: 0,
                    losses: 0,
                    elo: estimate.elo.0,
                    elo_low: estimate.low.0,
                    elo_high: estimate.high.0,
                    test: Some(TestResult {
                        model,
                        elo0: 0.0,
                        elo1: 30.0,
                        llr: sequential.llr(),
                        llr_low,
                        llr_high,
                        decision: None,
                    }),
                };
                forecast = interim.likely_games_left();
            }
            let wins = (0..2).map(|_| u32::from(rng.random_bool(win_rate))).sum();
            let outcome = Outcome::head_to_head(2, [wins, 0, 2 - wins]);
            sequential.add(outcome);
            tally.add(outcome);
        }
        forecast.map(|forecast| (tally.games() - GAMES_SEEN) as f64 / forecast)
    }

    #[test]
    fn most_forecasts_of_a_test_s_length_are_right_within_a_factor_of_three() {
        for model in [Model::Logistic, Model::Normalized] {
            let ratios = (0..200).filter_map(|seed| actual_to_forecast(model, seed));
            let mut ratios: Vec<f64> = ratios.collect();
            ratios.sort_by(f64::total_cmp);
            let quartiles = [1, 2, 3].map(|quarter| ratios[quarter * ratios.len() / 4]);
            let [low, median, high] = quartiles;
            assert!(
                low > 1.0 / 3.0 && (0.5..2.0).contains(&median) && high < 3.0,
                "{model:?}: {quartiles:?}"
            );
        }
    }
}
