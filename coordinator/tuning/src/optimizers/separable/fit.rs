//! Fits each parameter's parabola, under a prior that is estimated from all of them.
//!
//! A parameter with the curvature h, whose best value is o away from the anchor, has the slope
//! 2·h·(o − x) at the offset x. The prior is a mixture: each component has one h, and a normal o.

use serde::{Deserialize, Serialize};

use crate::effects::ELO_PER_MARGIN;
use crate::math::square;
use crate::optimizers::numeric::Task;
use crate::optimizers::scores::Blend;
use crate::stats::Elo;

/// The Elo that perturbing all parameters should cost.
const TARGET_COST: f64 = 300.0;
/// The sum of all curvatures that is assumed until the cost has been measured.
const INITIAL_TOTAL_CURVATURE: f64 = 30_000.0;
const MAX_WIDTH: f64 = 0.2;
/// The components' curvatures are the mean curvature times these.
const CURVATURE_RATIOS: [f64; 9] = [0.01, 0.04, 0.12, 0.35, 1.0, 3.0, 9.0, 27.0, 100.0];
/// The components' standard deviations of o are those at which the anchor would lose this many Elo.
const ANCHOR_LOSSES: [f64; 3] = [10.0, 100.0, 500.0];
const MAX_OFFSET: f64 = 0.3;
const COMPONENTS: usize = CURVATURE_RATIOS.len() * ANCHOR_LOSSES.len();
/// The standard deviation of the logarithms of the curvatures, before any game.
const LOG_STD_DEV: f64 = 1.4;
/// The first guess of the mixture counts as much as this many parameters.
const GUESS_WEIGHT: f64 = 20.0;
/// How often a fit estimates the mixture again.
const PASSES: usize = 3;
/// The weight of a game grows as this power of its position in the run.
const AGE_EXPONENT: f64 = 0.2;
/// Games at a shorter turn time keep this share of their weight when the time grows.
const SHORTER_TURN_WEIGHT: f64 = 0.5;

/// One parameter's sums. A trial measures the slope at the midpoint of its two values.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    /// Entry `n` is the sum of weight × midpointⁿ.
    weights: [f64; 3],
    /// Entry `n` is the sum of weight × slope × midpointⁿ.
    slopes: [f64; 2],
}

/// Sums over the games against the centre.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct CostSums {
    games: f64,
    margins: f64,
    squared_distances: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    parameters: Vec<Sums>,
    cost: CostSums,
    /// The number of mirrored trials, and the sum of their games times their squared Elo.
    trials: f64,
    squares: f64,
    log_time: Option<f64>,
}

impl Evidence {
    pub fn new(parameters: usize) -> Self {
        Self {
            parameters: vec![Sums::default(); parameters],
            cost: CostSums::default(),
            trials: 1.0,
            squares: square(ELO_PER_MARGIN),
            log_time: None,
        }
    }

    pub fn add_slopes(&mut self, anchor: &[f64], [a, b]: [&[f64]; 2], elo: f64, games: f64) {
        self.trials += 1.0;
        self.squares += games * square(elo);
        for (i, sums) in self.parameters.iter_mut().enumerate() {
            let step = a[i] - b[i];
            let midpoint = (a[i] + b[i]) / 2.0 - anchor[i];
            let powers = [1.0, midpoint, square(midpoint)];
            for (sum, power) in sums.weights.iter_mut().zip(powers) {
                *sum += games * square(step) * power;
            }
            for (sum, power) in sums.slopes.iter_mut().zip(powers) {
                *sum += games * step * elo * power;
            }
        }
    }

    pub fn add_cost(&mut self, squared_distance: f64, margin: f64, games: f64) {
        self.cost.games += games;
        self.cost.margins += games * margin;
        self.cost.squared_distances += games * squared_distance;
    }

    pub fn change_time(&mut self, log_time: f64) {
        if self.log_time.is_some_and(|earlier| earlier < log_time) {
            self.scale_slopes(SHORTER_TURN_WEIGHT);
        }
        self.log_time = Some(self.log_time.unwrap_or(log_time).max(log_time));
    }

    /// Lowers the weight of the games so far. `old_share` of them were there at the fit before. A
    /// cost that was measured with other widths is forgotten soonest.
    pub fn age(&mut self, old_share: f64) {
        self.scale_slopes(libm::pow(old_share.max(0.5), AGE_EXPONENT));
        let kept = square(old_share);
        self.cost.games *= kept;
        self.cost.margins *= kept;
        self.cost.squared_distances *= kept;
    }

    fn scale_slopes(&mut self, factor: f64) {
        for Sums { weights, slopes } in &mut self.parameters {
            for sum in weights.iter_mut().chain(slopes) {
                *sum *= factor;
            }
        }
    }

    /// The mean curvature that explains what the perturbations have cost.
    fn mean_curvature(&self) -> Option<f64> {
        let CostSums {
            games,
            margins,
            squared_distances,
        } = self.cost;
        // Two more games with about the target cost keep the estimate finite.
        let score = 0.5 + (margins - 1.4) / (games + 2.0) / 2.0;
        let cost = (-Elo::from_score(score).0).max(TARGET_COST / 16.0);
        (squared_distances > 0.0).then(|| cost * games / squared_distances)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    /// The number of games that had been absorbed at the last fit.
    pub games: u64,
    /// The point near which the prior expects the best one.
    pub anchor: Vec<f64>,
    pub centre: Vec<f64>,
    pub widths: Vec<f64>,
    pub curvatures: Vec<f64>,
    pub blend: Blend,
    mean_curvature: f64,
    /// The probability of each component.
    mixture: Vec<f64>,
}

/// What one component says of a parameter.
struct Explanation {
    likelihood: f64,
    curvature: f64,
    /// The expected offset of the best value.
    offset: f64,
}

fn component(index: usize) -> (f64, f64) {
    (
        CURVATURE_RATIOS[index / ANCHOR_LOSSES.len()],
        ANCHOR_LOSSES[index % ANCHOR_LOSSES.len()],
    )
}

/// A log-normal distribution of the curvatures, whose mean is about 1.
fn guessed_mixture() -> [f64; COMPONENTS] {
    let weights: [f64; COMPONENTS] = std::array::from_fn(|index| {
        let log = libm::log(component(index).0) + square(LOG_STD_DEV) / 2.0;
        libm::exp(-square(log / LOG_STD_DEV) / 2.0)
    });
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

impl Model {
    pub fn new(task: &Task, anchor: Vec<f64>) -> Self {
        let count = anchor.len() as f64;
        let guess = INITIAL_TOTAL_CURVATURE / count;
        let known = task.known_curvatures.iter();
        let curvatures: Vec<f64> = known.map(|known| known.unwrap_or(guess)).collect();
        let mut model = Self {
            games: 0,
            centre: anchor.clone(),
            anchor,
            widths: Vec::new(),
            mean_curvature: curvatures.iter().sum::<f64>() / count,
            curvatures,
            blend: Blend::WINS,
            mixture: guessed_mixture().to_vec(),
        };
        model.resize();
        model
    }

    /// Gives each parameter an equal share of the target cost. The measured mean curvature sets the
    /// size of the widths, and the fitted curvatures only their ratios.
    fn resize(&mut self) {
        let count = self.curvatures.len() as f64;
        let fitted_mean = count / self.curvatures.iter().map(|it| 1.0 / it).sum::<f64>();
        let cost = TARGET_COST / count * fitted_mean / self.mean_curvature;
        let width = |curvature: &f64| (cost / curvature).sqrt().min(MAX_WIDTH);
        self.widths = self.curvatures.iter().map(width).collect();
    }

    fn explanations(
        &self,
        sums: &Sums,
        variance: f64,
        known: Option<f64>,
    ) -> [Explanation; COMPONENTS] {
        let [weight, first_moment, second_moment] = sums.weights.map(|sum| sum / variance);
        let [slopes, slope_moment] = sums.slopes.map(|sum| sum / variance);
        let mut all = std::array::from_fn(|index| {
            let (ratio, loss) = component(index);
            let total_curvature = self.mean_curvature * self.anchor.len() as f64;
            let offset_std_dev = (loss / total_curvature).sqrt().min(MAX_OFFSET);
            let curvature = ratio * self.mean_curvature;
            let precision = 4.0 * square(curvature) * weight + 1.0 / square(offset_std_dev);
            let pull = 2.0 * curvature * (slopes + 2.0 * curvature * first_moment);
            let from_known = known.map_or(0.0, |known| libm::log(curvature / known) / LOG_STD_DEV);
            let deviance = 4.0 * curvature * (slope_moment + curvature * second_moment)
                - square(pull) / precision
                + libm::log(precision * square(offset_std_dev))
                + square(from_known);
            Explanation {
                likelihood: -deviance / 2.0,
                curvature,
                offset: pull / precision,
            }
        });
        let logs = all.iter().map(|it: &Explanation| it.likelihood);
        let max_log = logs.fold(f64::NEG_INFINITY, f64::max);
        for explanation in &mut all {
            explanation.likelihood = libm::exp(explanation.likelihood - max_log);
        }
        all
    }

    fn posterior(&self, explanations: &[Explanation; COMPONENTS]) -> [f64; COMPONENTS] {
        let weights: [f64; COMPONENTS] =
            std::array::from_fn(|index| self.mixture[index] * explanations[index].likelihood);
        let total: f64 = weights.iter().sum();
        weights.map(|weight| weight / total)
    }

    pub fn fit(&mut self, evidence: &Evidence, known_curvatures: &[Option<f64>]) {
        if let Some(curvature) = evidence.mean_curvature() {
            self.mean_curvature =
                curvature.clamp(self.mean_curvature / 2.0, self.mean_curvature * 4.0);
        }
        let variance = evidence.squares / evidence.trials;
        let explained: Vec<[Explanation; COMPONENTS]> =
            (evidence.parameters.iter().zip(known_curvatures))
                .map(|(sums, &known)| self.explanations(sums, variance, known))
                .collect();
        for _ in 0..PASSES {
            let mut counts = guessed_mixture().map(|share| GUESS_WEIGHT * share);
            for explanations in &explained {
                for (count, share) in counts.iter_mut().zip(self.posterior(explanations)) {
                    *count += share;
                }
            }
            let total: f64 = counts.iter().sum();
            self.mixture = counts.iter().map(|count| count / total).collect();
        }
        for (i, explanations) in explained.iter().enumerate() {
            let posterior = self.posterior(explanations);
            let mean = |term: fn(&Explanation) -> f64| -> f64 {
                let terms = posterior.iter().zip(explanations);
                terms.map(|(share, it)| share * term(it)).sum()
            };
            // This offset has the highest expected Elo.
            self.curvatures[i] = mean(|it| it.curvature);
            let offset = mean(|it| it.curvature * it.offset) / self.curvatures[i];
            self.centre[i] = (self.anchor[i] + offset).clamp(0.0, 1.0);
        }
        self.resize();
    }
}
