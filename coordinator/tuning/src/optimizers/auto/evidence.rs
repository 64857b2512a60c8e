//! Turns each pairing into a noisy observation of Elo(x) - Elo(y). Pairings far from the centre
//! get less weight, because the model is only local.

use nalgebra::{DMatrix, DVector};

use super::gram;
use super::layout::{Layout, offsets};
use super::model::EloModel;
use super::pairing::Pairing;
use super::posterior::NormalEquations;
use super::schedule::TYPICAL_DISPERSION;
use crate::math::{LOGITS_PER_ELO, square};
use crate::optimizers::scores::Blend;

/// A pairing has full weight if the step to it from the centre costs at most this many
/// perturbations.
const FULL_WEIGHT_RADIUS: f64 = 4.0;
/// For that radius, a perturbation costs at least this share of its target. Otherwise, on a very
/// flat bot, the games around the previous centre would be ignored and the centre would oscillate.
const MIN_COST_SHARE: f64 = 0.4;
/// The weight of [`TYPICAL_DISPERSION`] as a prior, in pairings.
const DISPERSION_PRIOR_WEIGHT: f64 = 30.0;
/// Without this limit, the variance would be zero if all games were draws.
const MIN_DISPERSION: f64 = 0.02;
/// Observations are processed in blocks of this size, so that their features stay in the CPU cache.
const BLOCK_SIZE: usize = 128;

pub struct Observation<'a> {
    pub pairing: &'a Pairing,
    /// The pairing's number of games, reduced if the pairing is far from the centre.
    pub weight: f64,
    /// The share of the points that `x` got.
    pub score: f64,
    pub elo: f64,
    /// The precision that `elo` would have with a dispersion of 1.
    information: f64,
}

pub struct Evidence<'a> {
    pub observations: Vec<Observation<'a>>,
    /// The weighted mean of the points that were played at `log_time`.
    pub centroid: Vec<f64>,
    /// The variance of a game's score relative to p(1 - p). Draws and paired seats lower it.
    pub dispersion: f64,
    /// That of the longest turns so far. The model describes the bot at this time.
    pub log_time: f64,
}

impl<'a> Evidence<'a> {
    /// Linearises the logistic likelihood around the results that `model` predicts.
    pub fn new(model: &EloModel, pairings: &'a [Pairing], blend: Blend) -> Self {
        let min_cost = MIN_COST_SHARE * model.total_target_cost();
        let radius = FULL_WEIGHT_RADIUS * model.perturbation_cost().max(min_cost);
        let mut chi_squared = TYPICAL_DISPERSION * DISPERSION_PRIOR_WEIGHT;
        let mut observations = Vec::with_capacity(pairings.len());
        for pairing in pairings {
            let Pairing { x, y, games, .. } = pairing;
            let cost_x = model.cost(&model.centre, x);
            let cost_y = model.cost(&model.centre, y);
            let nearness = radius / radius.max(cost_x).max(cost_y);
            let weight = games * nearness * square(nearness);
            let predicted_elo = model.linear_term(x) - cost_x - model.linear_term(y) + cost_y;
            let logit = (LOGITS_PER_ELO * predicted_elo).clamp(-1.0, 1.0);
            let expected = 1.0 / (1.0 + libm::exp(-logit));
            let score = pairing.score(blend);
            let residual = score - expected;
            let variance = expected * (1.0 - expected);
            chi_squared += games * square(residual) / variance;
            observations.push(Observation {
                pairing,
                weight,
                score,
                elo: (logit + residual / variance) / LOGITS_PER_ELO,
                information: square(LOGITS_PER_ELO) * weight * variance,
            });
        }
        let dispersion = chi_squared / (observations.len() as f64 + DISPERSION_PRIOR_WEIGHT);
        let log_time = (pairings.iter().map(|it| it.log_time)).fold(f64::NEG_INFINITY, f64::max);
        Self {
            centroid: centroid(&observations, log_time, model.centre.len()),
            // Chance cannot make the dispersion larger than 1, so any excess is an error of the
            // model.
            dispersion: dispersion.clamp(MIN_DISPERSION, 1.0),
            log_time,
            observations,
        }
    }

    /// `costs` has the Elo that each width is expected to cost.
    pub fn normal_equations(
        &self,
        layout: Layout,
        start: &[f64],
        widths: &[f64],
        costs: &[f64],
    ) -> NormalEquations {
        let size = layout.couplings().end;
        let mut gram = DMatrix::zeros(size, size);
        let mut moments = DVector::zeros(size);
        let both_offsets =
            |point: &[f64]| [start, &self.centroid].map(|origin| offsets(point, origin, widths));
        for block in self.observations.chunks(BLOCK_SIZE) {
            let mut design: DMatrix<f64> = DMatrix::zeros(block.len(), size);
            for (row, observation) in block.iter().enumerate() {
                let sqrt_precision = (observation.information / self.dispersion).sqrt();
                let [u_x, z_x] = both_offsets(&observation.pairing.x);
                let [u_y, z_y] = both_offsets(&observation.pairing.y);
                let time = observation.pairing.log_time - self.log_time;
                let features_x = layout.features(&u_x, &z_x, costs, time);
                let features_y = layout.features(&u_y, &z_y, costs, time);
                for (k, (x, y)) in features_x.zip(features_y).enumerate() {
                    design[(row, k)] = sqrt_precision * (x - y);
                    moments[k] += square(sqrt_precision) * (x - y) * observation.elo;
                }
            }
            gram::add_lower(&mut gram, &design);
        }
        NormalEquations {
            layout,
            gram,
            moments,
        }
    }
}

fn centroid(observations: &[Observation], log_time: f64, parameters: usize) -> Vec<f64> {
    let latest = observations
        .iter()
        .filter(|it| it.pairing.log_time == log_time);
    let observations: Vec<&Observation> = latest.collect();
    let total_weight: f64 = observations
        .iter()
        .map(|observation| observation.weight)
        .sum();
    let mean = |i: usize| {
        let midpoints = observations.iter().map(|observation| {
            let Pairing { x, y, .. } = observation.pairing;
            observation.weight * (x[i] + y[i]) / 2.0
        });
        midpoints.sum::<f64>() / total_weight
    };
    (0..parameters).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimizers::numeric::Task;
    use crate::optimizers::scores::Margins;
    use crate::space::{Parameter, Space};

    #[test]
    fn distant_games_have_full_weight_only_on_a_flat_bot() {
        let parameters = (0..8).map(|i| Parameter::new(format!("p{i}"), 0.1, 0.0, 1.0));
        let space = Space::try_from(parameters.collect::<Vec<_>>()).unwrap();
        let distant = [Pairing {
            x: vec![0.9; 8],
            y: vec![0.5; 8],
            is_against_centre: false,
            games: 2.0,
            log_time: 0.0,
            margins: Margins::default(),
        }];
        let task = Task::new(space, 1, 0);
        let weight = |curvature| {
            Evidence::new(&EloModel::new(&task, curvature), &distant, Blend::WINS).observations[0]
                .weight
        };
        assert_eq!(weight(10.0), 2.0);
        assert!(weight(3000.0) < 0.01);
    }
}
