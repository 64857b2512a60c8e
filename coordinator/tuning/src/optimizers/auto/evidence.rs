//! Each pairing as a noisy reading of Elo(x) - Elo(y), weighed by how near the centre it lies.

use super::model::Model;
use super::{K, Pairing, square};

/// Pairings count in full up to this many times the cost of a perturbation from the centre.
const REACH: f64 = 3.0;
/// Where the bot is so flat that perturbations cost less than this share of what they should, a reach
/// that short would drop the last centre's games, and the centre would swing between two places.
const LEAST_COST_SHARE: f64 = 0.2;
/// A game's variance relative to p(1 - p) with 10% draws, and the pairings that this guess is worth.
pub const USUAL_DISPERSION: (f64, f64) = (0.9, 30.0);
/// With draws alone there would be no variance at all.
const LEAST_DISPERSION: f64 = 0.02;

pub struct Reading<'a> {
    pub pairing: &'a Pairing,
    /// Its games, less for being far away.
    pub weight: f64,
    pub elo: f64,
    /// The precision of `elo`, before the dispersion is allowed for.
    information: f64,
}

pub struct Evidence<'a> {
    pub readings: Vec<Reading<'a>>,
    /// The weighted mean of all points played.
    pub pivot: Vec<f64>,
    /// The variance of a game's score relative to p(1 - p). Draws and paired seats lower it.
    pub dispersion: f64,
}

impl<'a> Evidence<'a> {
    /// Linearises the logistic likelihood at what `model` expects.
    pub fn weigh(model: &Model, pairings: &'a [Pairing]) -> Self {
        let least_cost = LEAST_COST_SHARE * model.intended_cost();
        let reach = REACH * model.perturbation_cost().max(least_cost);
        let mut surprise = USUAL_DISPERSION.0 * USUAL_DISPERSION.1;
        let readings: Vec<Reading> = (pairings.iter())
            .map(|pairing| {
                let Pairing {
                    x,
                    y,
                    games,
                    points,
                    ..
                } = pairing;
                let [cost_x, cost_y] = [x, y].map(|point| model.cost(&model.centre, point));
                let nearness = reach / reach.max(cost_x).max(cost_y);
                let weight = games * nearness * square(nearness);
                let logit =
                    (K * (model.rise(x) - cost_x - model.rise(y) + cost_y)).clamp(-1.0, 1.0);
                let expected = 1.0 / (1.0 + libm::exp(-logit));
                let (residual, variance) = (points / games - expected, expected * (1.0 - expected));
                surprise += games * square(residual) / variance;
                Reading {
                    pairing,
                    weight,
                    elo: (logit + residual / variance) / K,
                    information: square(K) * weight * variance,
                }
            })
            .collect();
        let total: f64 = readings.iter().map(|reading| reading.weight).sum();
        let mean = |i: usize| {
            let middles = readings.iter().map(
                |Reading {
                     pairing, weight, ..
                 }| weight * (pairing.x[i] + pairing.y[i]) / 2.0,
            );
            middles.sum::<f64>() / total
        };
        Self {
            pivot: (0..model.centre.len()).map(mean).collect(),
            // Where the model is wrong the surprise is larger than chance can make it.
            dispersion: (surprise / (readings.len() as f64 + USUAL_DISPERSION.1))
                .clamp(LEAST_DISPERSION, 1.0),
            readings,
        }
    }

    pub fn precision(&self, reading: &Reading) -> f64 {
        reading.information / self.dispersion
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::{Parameter, Space};

    #[test]
    fn games_from_afar_count_in_full_on_a_flat_bot_only() {
        let parameters = (0..8).map(|i| Parameter::new(format!("p{i}"), 0.1, 0.0, 1.0));
        let space = Space::try_from(parameters.collect::<Vec<_>>()).unwrap();
        let afar = [Pairing {
            x: vec![0.9; 8],
            y: vec![0.5; 8],
            is_against_centre: false,
            games: 2.0,
            points: 1.0,
        }];
        let weight =
            |curvature| Evidence::weigh(&Model::new(&space, curvature), &afar).readings[0].weight;
        assert_eq!(weight(10.0), 2.0);
        assert!(weight(1000.0) < 0.01);
    }
}
