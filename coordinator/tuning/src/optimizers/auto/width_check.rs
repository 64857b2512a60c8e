//! Measures what the perturbations really cost, as a check on the model.
//!
//! If both sides of a mirrored pairing are very weak, they score about the same. The model then
//! sees no curvature, and the widths would keep growing. Pairings against the centre show the loss.

use super::evidence::Evidence;
use super::model::EloModel;
use crate::math::{GridPoint, LOGITS_PER_ELO, expectation, square};

/// Losses are smoothly limited to this many Elo.
const MAX_LOSS: f64 = 400.0;

/// The real cost of the perturbations divided by the cost that `model` predicts. It is at least 1.
pub fn cost_ratio(model: &EloModel, evidence: &Evidence) -> f64 {
    let mut grid: [GridPoint; 24] = std::array::from_fn(|index| {
        let log_ratio = 0.3 * (index as f64 - 5.0);
        GridPoint {
            value: libm::exp(log_ratio),
            log_weight: -square(log_ratio) / 2.0,
        }
    });
    for observation in &evidence.observations {
        let pairing = observation.pairing;
        if !pairing.is_against_centre {
            continue;
        }
        let cost = model.cost(&pairing.y, &pairing.x);
        let score = observation.score;
        for ratio in &mut grid {
            let loss = ratio.value * cost;
            let logit = -LOGITS_PER_ELO * loss / (1.0 + square(loss / MAX_LOSS)).sqrt();
            ratio.log_weight += observation.weight / evidence.dispersion
                * (score * logit - libm::log1p(libm::exp(logit)));
        }
    }
    expectation(&grid, |ratio| ratio).max(1.0)
}
