//! The priors of the model's coefficients. They are also estimated from the games (empirical
//! Bayes).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::posterior::{Gaussian, Likelihood, Posterior};
use crate::math::{GridPoint, expectation, square};

/// A curvature is the Elo that a step over the whole range would cost.
pub const TYPICAL_CURVATURE: f64 = 500.0;
/// The standard deviation of the logarithms of one bot's curvatures.
const LOG_CURVATURE_STD_DEV: f64 = 1.15;
/// The same for a curvature around the one that an earlier run found.
const KNOWN_LOG_STD_DEV: f64 = 0.9;
/// The first steps assume a large curvature, to be safe. Later estimates are shrunk towards this
/// share of it.
const SHRINKAGE_TARGET: f64 = 0.23;
/// The possible scales of a trend, each with its prior probability.
const TREND_SCALES: [(f64, f64); 4] = [(0.005, 0.7), (0.2, 0.1), (1.6, 0.1), (12.0, 0.1)];
const INITIAL_TREND_SCALE: f64 = 0.05;
const TYPICAL_SKEW_SCALE: f64 = 0.12;
const TUNED_SLOPE_SHARE: f64 = 0.05;
const SHARPNESS_VARIANCE: f64 = 0.5;

/// The estimate of one parameter's curvature.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Curvature {
    pub mean: f64,
    pub geometric_mean: f64,
    /// The logarithm of what an earlier run found.
    known_log: Option<f64>,
    /// The normal prior that approximates the log-normal prior in the next solve.
    prior_mean: f64,
    prior_variance: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Priors {
    pub curvatures: Vec<Curvature>,
    /// The curvature that was expected before any game.
    expected_curvature: f64,
    typical_log_curvature: f64,
    /// How large slopes, skews and couplings are, relative to the curvatures. The slopes are those
    /// at the start vector, so shrinking them keeps the recommendation near a good start.
    slope_scale: f64,
    expected_slope_scale: f64,
    skew_scale: f64,
    coupling_scale: f64,
    /// The same for each parameter's trend. Few parameters depend on the turn time, so each has its own.
    trend_scales: Vec<f64>,
}

fn typical_slope_scale(parameters: usize) -> f64 {
    80.0 / parameters as f64
}

fn typical_coupling_scale(parameters: usize) -> f64 {
    0.3 / parameters as f64
}

impl Priors {
    pub fn new(known_curvatures: &[Option<f64>], expected_curvature: f64) -> Self {
        let parameters = known_curvatures.len();
        let initial = |known: &Option<f64>| {
            // After the range check has narrowed the steps, the known curvatures are raised too.
            let known = known.map(|known| known * expected_curvature / TYPICAL_CURVATURE);
            let curvature = known.unwrap_or(expected_curvature);
            Curvature {
                mean: curvature,
                geometric_mean: curvature,
                known_log: known.map(libm::log),
                prior_mean: curvature,
                prior_variance: square(2.0 * curvature),
            }
        };
        Self {
            curvatures: known_curvatures.iter().map(initial).collect(),
            trend_scales: vec![INITIAL_TREND_SCALE; parameters],
            expected_curvature,
            typical_log_curvature: libm::log(expected_curvature),
            slope_scale: typical_slope_scale(parameters),
            expected_slope_scale: typical_slope_scale(parameters),
            skew_scale: TYPICAL_SKEW_SCALE,
            coupling_scale: typical_coupling_scale(parameters),
        }
    }

    /// For a start vector that is the result of many games.
    pub fn expect_small_slopes(&mut self) {
        self.expected_slope_scale *= TUNED_SLOPE_SHARE;
        self.slope_scale = self.expected_slope_scale;
    }

    /// The Elo that each parameter's width is expected to cost.
    pub fn costs(&self, widths: &[f64]) -> Vec<f64> {
        self.curvatures
            .iter()
            .zip(widths)
            .map(|(curvature, &width)| curvature.mean * square(width))
            .collect()
    }

    /// The prior of each coefficient.
    pub fn marginals(&self, layout: Layout, widths: &[f64]) -> Vec<Gaussian> {
        let costs = self.costs(widths);
        let around_zero = |variance: f64| Gaussian {
            mean: 0.0,
            variance,
        };
        let slopes = costs
            .iter()
            .map(|cost| around_zero(4.0 * cost * self.slope_scale));
        let curvatures = self
            .curvatures
            .iter()
            .zip(widths)
            .map(|(curvature, &width)| Gaussian {
                mean: curvature.prior_mean * square(width),
                variance: curvature.prior_variance * square(square(width)),
            });
        let skews = costs
            .iter()
            .map(|&cost| around_zero(square(cost) * self.skew_scale));
        let trends =
            (0..layout.trends().len()).map(|i| around_zero(4.0 * costs[i] * self.trend_scales[i]));
        let couplings = layout
            .pairs()
            .map(|(i, j)| around_zero(costs[i] * costs[j] * self.coupling_scale));
        slopes
            .chain(curvatures)
            .chain(skews)
            .chain([around_zero(SHARPNESS_VARIANCE)])
            .chain(trends)
            .chain(couplings)
            .collect()
    }

    pub fn update(&mut self, posterior: &Posterior, widths: &[f64]) {
        let layout = posterior.layout;
        let count = layout.parameters;
        self.curvatures = (0..count)
            .map(|i| self.curvature(posterior, i, widths[i]))
            .collect();
        let logs: f64 = self
            .curvatures
            .iter()
            .map(|curvature| libm::log(curvature.geometric_mean))
            .sum();
        self.typical_log_curvature = (logs
            + 2.0 * libm::log(self.expected_curvature * SHRINKAGE_TARGET))
            / (count as f64 + 2.0);
        let costs = self.costs(widths);
        for (i, k) in layout.trends().enumerate() {
            self.trend_scales[i] = trend_scale(posterior.likelihood(k), costs[i]);
        }

        let slope_guess =
            libm::pow(self.expected_slope_scale, 0.3) * libm::pow(self.slope_scale, 0.7);
        self.slope_scale = updated_scale(
            posterior,
            layout.slopes(),
            self.slope_scale,
            ScaleGuess {
                scale: slope_guess,
                weight: 1.5,
            },
        );
        self.skew_scale = updated_scale(
            posterior,
            layout.skews(),
            self.skew_scale,
            ScaleGuess {
                scale: TYPICAL_SKEW_SCALE,
                weight: 4.0,
            },
        );
        self.coupling_scale = updated_scale(
            posterior,
            layout.couplings(),
            self.coupling_scale,
            ScaleGuess {
                scale: typical_coupling_scale(count),
                weight: 4.0,
            },
        );
    }

    /// The posterior of one curvature under a log-normal prior. A steep slope also counts as
    /// evidence of a large curvature.
    fn curvature(&self, posterior: &Posterior, i: usize, width: f64) -> Curvature {
        let likelihood = posterior.likelihood(posterior.layout.curvature(i));
        let precision = likelihood.precision * square(square(width));
        let weighted_mean = likelihood.weighted_mean * square(width);
        let slope = posterior.likelihood(i);
        let slope_noise = 1.0 / slope.precision.max(1e-9);
        let known_log = self.curvatures[i].known_log;
        let (typical_log, log_std_dev) = match known_log {
            Some(log) => (log, KNOWN_LOG_STD_DEV),
            None => (self.typical_log_curvature, LOG_CURVATURE_STD_DEV),
        };
        let grid: [GridPoint; 80] = std::array::from_fn(|point| {
            let log = 0.2 * point as f64 + libm::log(self.expected_curvature / TYPICAL_CURVATURE);
            let value = libm::exp(log);
            let slope_variance = slope_noise + 4.0 * value * square(width) * self.slope_scale;
            let deviance = square((log - typical_log) / log_std_dev)
                + (precision * value - 2.0 * weighted_mean) * value
                + libm::log(slope_variance)
                + square(slope.weighted_mean * slope_noise) / slope_variance;
            GridPoint {
                value,
                log_weight: -deviance / 2.0,
            }
        });
        let mean = expectation(&grid, |value| value);
        // The last term allows for the spacing of the grid.
        let variance = expectation(&grid, |value| square(value - mean)) + 0.003 * square(mean);
        let prior_precision = (1.0 / variance - precision).max(0.1 / variance);
        Curvature {
            mean,
            geometric_mean: libm::exp(expectation(&grid, libm::log)),
            known_log,
            prior_mean: (mean * (precision + prior_precision) - weighted_mean) / prior_precision,
            prior_variance: 1.0 / prior_precision,
        }
    }
}

/// The scale whose normal prior gives a trend about the mean that it has under [`TREND_SCALES`].
fn trend_scale(likelihood: Likelihood, cost: f64) -> f64 {
    let precision = likelihood.precision.max(1e-9);
    let z_squared = square(likelihood.weighted_mean) / precision;
    let grid = TREND_SCALES.map(|(scale, probability)| {
        let signal = 4.0 * cost * scale * precision;
        GridPoint {
            value: signal / (1.0 + signal),
            log_weight: libm::log(probability)
                - (libm::log1p(signal) + z_squared / (1.0 + signal)) / 2.0,
        }
    });
    let share = expectation(&grid, |share| share);
    share / (1.0 - share) / (4.0 * cost * precision)
}

/// A prior guess of a group's scale.
struct ScaleGuess {
    scale: f64,
    /// The guess counts as much as this many coefficients.
    weight: f64,
}

/// Estimates a group's scale from the guess and from the coefficients that the games have
/// determined.
fn updated_scale(posterior: &Posterior, group: Range<usize>, scale: f64, guess: ScaleGuess) -> f64 {
    let mut sum = guess.scale * guess.weight;
    let mut weight = guess.weight;
    for k in group {
        let prior = posterior.priors[k];
        let marginal = posterior.marginals[k];
        sum += scale * square(marginal.mean) / prior.variance;
        weight += (1.0 - marginal.variance / prior.variance).clamp(0.0, 1.0);
    }
    sum / weight
}
