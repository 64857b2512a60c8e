//! Fits a parabola to the results of one float or integer, using only a few running sums.
//!
//! On a parabola, the slope between two values equals the slope at their midpoint. So each trial
//! measures one slope, and a straight line through those slopes is the parabola's derivative. The
//! other parameters are perturbed independently, so they count as noise. With several turn times,
//! the line has a third coefficient: how the slope changes with the logarithm of the time.

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};

use super::contribution::{Contribution, Importance, TimeTrend};
use super::effect::{Effect, Finding, Point, Z_95};
use super::noise::{EloSample, Noise};
use crate::math::square;
use crate::space::Parameter;

const CURVE_POINTS: usize = 15;
/// The search for good values takes this many steps from the recommendation to each end of the
/// values tried.
const RANGE_STEPS: usize = 100;
/// A value is good unless it is shown to cost more Elo than this.
const TOLERANCE_ELO: f64 = 1.0;
/// The chi-squared of slope and curvature above which there is an effect (p = 0.01).
const MIN_CHI_SQUARED: f64 = 9.2;
/// The prior standard deviation of the Elo change over the values tried, from slope or curvature.
const PRIOR_ELO_STD_DEV: f64 = 400.0;
/// A recommendation counts as near a bound within this share of the range.
const NEAR_BOUND: f64 = 0.1;
/// A parameter is shown not to matter within this share of its range from the recommendation.
const NEGLIGIBLE_REACH: f64 = 0.15;
/// The prior standard deviation of a trend, relative to that of the slope.
const TREND_SHARE: f64 = 0.2;
/// A trend is shown from this many standard deviations (p = 0.01).
const MIN_TREND_Z: f64 = 2.58;
/// The optimiser chose the values from the same games, so their errors are this much larger than
/// those of a planned experiment.
const ADAPTIVITY_FACTOR: f64 = 1.05;
/// A real effect is no parabola. Its distance from one counts as a further error, whose standard
/// deviation is this share of the parabola's parts.
const SHAPE_ERROR: f64 = 0.3;
/// The other parameters had other values in the trials than they have in the end, which changes this
/// one's slope. The variance of that change is this many Elo times the curvature.
const COUPLING_ELO: f64 = 4.0;

/// Values are in the unit cube.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// Midpoints are measured from here, which avoids cancellation in the sums.
    origin: f64,
    tried: Interval,
    /// Entry `n` is the sum of weight × midpointⁿ over the measured slopes.
    weights: [f64; 3],
    /// Entry `n` is the sum of weight × slope × midpointⁿ.
    slopes: [f64; 2],
    /// It is left out while all trials have had the full turn time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    times: Option<TimeSums>,
}

/// Sums of weight × the logarithm of the turn time × another factor.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct TimeSums {
    plain: f64,
    by_midpoint: f64,
    by_time: f64,
    by_slope: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "[f64; 2]")]
struct Interval {
    min: f64,
    max: f64,
}

/// Snapshots store it as an array.
impl From<Interval> for [f64; 2] {
    fn from(interval: Interval) -> Self {
        [interval.min, interval.max]
    }
}

/// The parabola's derivative, at the full turn time.
struct Derivative {
    /// The weighted mean of the midpoints.
    midpoint: f64,
    /// The slope at `midpoint`, its change over the range, and its change with the time.
    means: Vector3<f64>,
    covariance: Matrix3<f64>,
}

impl Derivative {
    const SLOPE: usize = 0;
    const CURVATURE: usize = 1;
    const TREND: usize = 2;

    fn z_score(&self, coefficient: usize) -> f64 {
        self.means[coefficient] / self.covariance[(coefficient, coefficient)].sqrt()
    }

    /// The part of the curvature that is beyond its standard error.
    fn shown_curvature(&self) -> f64 {
        let std_dev = self.covariance[(Self::CURVATURE, Self::CURVATURE)].sqrt();
        (self.means[Self::CURVATURE].abs() - std_dev).max(0.0)
    }

    fn factors(&self, unit: f64) -> Vector3<f64> {
        Vector3::new(1.0, unit - self.midpoint, 0.0)
    }

    /// The mean and the variance of the parabola's rise between two positions.
    fn rise(&self, from: f64, to: f64) -> (f64, f64) {
        let factors = (to - from) * self.factors((from + to) / 2.0);
        (
            self.means.dot(&factors),
            factors.dot(&(self.covariance * factors)),
        )
    }

    /// The parabola's own effect of changing the parameter from `best` to `value`.
    fn plain_point(&self, parameter: &Parameter, best: f64, value: f64, noise: &Noise) -> Point {
        let (mean, variance) = self.rise(parameter.to_unit(best), parameter.to_unit(value));
        Point::new(value, mean, variance.sqrt(), noise)
    }

    /// The same, with an interval that also allows for the errors of a parabola.
    fn point(&self, parameter: &Parameter, best: f64, value: f64, noise: &Noise) -> Point {
        let [from, to] = [best, value].map(|value| parameter.to_unit(value));
        let (mean, variance) = self.rise(from, to);
        let reach = (from - self.midpoint).abs().max((to - self.midpoint).abs());
        let bend = self.means[Self::CURVATURE] * reach * (to - from) / 2.0;
        let variance = square(ADAPTIVITY_FACTOR) * variance
            + square(SHAPE_ERROR) * (square(mean) + square(bend))
            + square(to - from) * COUPLING_ELO * self.shown_curvature();
        Point::new(value, mean, variance.sqrt(), noise)
    }

    fn finding(&self, parameter: &Parameter, best: f64, noise: &Noise) -> Finding {
        let is_gain_shown = self.point(parameter, best, parameter.start, noise).elo_high < 0.0;
        let best = parameter.to_unit(best);
        let is_limited_by = |bound: f64, outwards: f64| {
            (best - bound).abs() <= NEAR_BOUND
                && outwards * self.z_score(Self::SLOPE) > Z_95
                && outwards * self.means.dot(&self.factors(bound)) > 0.0
        };
        let chi_squared = square(self.z_score(Self::SLOPE)) + square(self.z_score(Self::CURVATURE));
        if chi_squared < MIN_CHI_SQUARED && !is_gain_shown {
            Finding::NoEffect
        } else if is_limited_by(0.0, -1.0) {
            Finding::AtMin
        } else if is_limited_by(1.0, 1.0) {
            Finding::AtMax
        } else {
            Finding::Matters
        }
    }

    fn time_trend(&self) -> Option<TimeTrend> {
        match self.z_score(Self::TREND) {
            z if z > MIN_TREND_Z => Some(TimeTrend::Higher),
            z if z < -MIN_TREND_Z => Some(TimeTrend::Lower),
            _ => None,
        }
    }
}

impl Profile {
    pub fn around(origin: f64) -> Self {
        Self {
            origin,
            tried: Interval {
                min: origin,
                max: origin,
            },
            weights: [0.0; 3],
            slopes: [0.0; 2],
            times: None,
        }
    }

    /// Adds a trial in which the parameter had the values `a` and `b`.
    pub fn add(&mut self, [a, b]: [f64; 2], EloSample { elo, weight }: EloSample, log_time: f64) {
        let step = a - b;
        let midpoint = (a + b) / 2.0 - self.origin;
        let powers = [1.0, midpoint, midpoint * midpoint];
        for (sum, power) in self.weights.iter_mut().zip(powers) {
            *sum += weight * step * step * power;
        }
        for (sum, power) in self.slopes.iter_mut().zip(powers) {
            *sum += weight * step * elo * power;
        }
        if log_time != 0.0 {
            let times = self.times.get_or_insert_default();
            let weighted_time = weight * step * step * log_time;
            times.plain += weighted_time;
            times.by_midpoint += weighted_time * midpoint;
            times.by_time += weighted_time * log_time;
            times.by_slope += weight * step * elo * log_time;
        }
        self.tried.min = self.tried.min.min(a).min(b);
        self.tried.max = self.tried.max.max(a).max(b);
    }

    /// The values that were tried, and `centre`. Before any trial it is the whole range.
    fn span(&self, centre: f64) -> [f64; 2] {
        if self.weights[0] > 0.0 {
            [self.tried.min.min(centre), self.tried.max.max(centre)]
        } else {
            [0.0, 1.0]
        }
    }

    fn derivative(&self, centre: f64, noise: &Noise) -> Derivative {
        let [weight, first_moment, second_moment] = self.weights;
        let [slopes, slope_moment] = self.slopes;
        let times = self.times.unwrap_or_default();
        let midpoint = if weight > 0.0 {
            first_moment / weight
        } else {
            0.0
        };
        let spread = (second_moment - midpoint * first_moment).max(0.0);
        let drift = times.by_midpoint - midpoint * times.plain;
        let gram = Matrix3::from([
            [weight, 0.0, times.plain],
            [0.0, spread, drift],
            [times.plain, drift, times.by_time],
        ]);
        let moments = Vector3::new(slopes, slope_moment - midpoint * slopes, times.by_slope);
        let [from, to] = self.span(centre);
        let prior_std_devs =
            Vector3::new(1.0, 8.0 / (to - from), TREND_SHARE) * PRIOR_ELO_STD_DEV / (to - from);
        // In units of the priors, the matrix is well conditioned however small the span is.
        let scales = Matrix3::from_diagonal(&prior_std_devs);
        let precision = scales * gram * scales / noise.variance() + Matrix3::identity();
        let inverse = precision
            .cholesky()
            .map_or(Matrix3::identity(), |it| it.inverse());
        let covariance = scales * inverse * scales;
        Derivative {
            midpoint: self.origin + midpoint,
            means: covariance * moments / noise.variance(),
            covariance,
        }
    }

    /// What the change from `value` to the recommendation `best` has brought.
    pub fn contribution(
        &self,
        parameter: &Parameter,
        value: f64,
        best: f64,
        noise: &Noise,
    ) -> Contribution {
        let derivative = self.derivative(parameter.to_unit(best), noise);
        let point = |value: f64| derivative.plain_point(parameter, best, value, noise);
        let centre = parameter.to_unit(best);
        let reach = NEGLIGIBLE_REACH.max(2.0 * parameter.min_step(centre));
        let others = [
            parameter.start,
            parameter.nearest(centre - reach),
            parameter.nearest(centre + reach),
        ];
        let has_effect = derivative.finding(parameter, best, noise) != Finding::NoEffect;
        Contribution {
            time_trend: derivative.time_trend(),
            ..Contribution::of_leaving(
                derivative.point(parameter, best, value, noise),
                Importance::of(has_effect, &others.map(point)),
            )
        }
    }

    /// `best` is the recommendation, in the parameter's units.
    pub fn effect(&self, parameter: &Parameter, best: f64, noise: &Noise) -> Effect {
        let centre = parameter.to_unit(best);
        let [from, to] = self.span(centre);
        let derivative = self.derivative(centre, noise);
        let point = |value: f64| derivative.point(parameter, best, value, noise);
        let values = |from: f64, to: f64, steps: usize| {
            (0..=steps)
                .map(move |step| parameter.nearest(from + (to - from) * step as f64 / steps as f64))
        };
        let last_good = |end: f64| {
            let outwards = values(centre, end, RANGE_STEPS);
            outwards
                .take_while(|&value| {
                    derivative
                        .plain_point(parameter, best, value, noise)
                        .elo_high
                        >= -TOLERANCE_ELO
                })
                .last()
                .unwrap_or(best)
        };
        let mut shown: Vec<f64> = values(from, to, CURVE_POINTS - 1).chain([best]).collect();
        shown.sort_by(f64::total_cmp);
        shown.dedup();
        Effect {
            finding: derivative.finding(parameter, best, noise),
            low: last_good(from).min(best),
            high: last_good(to).max(best),
            curve: shown.into_iter().map(point).collect(),
        }
    }
}
