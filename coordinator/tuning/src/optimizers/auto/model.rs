//! The fitted model, which the optimiser uses until the next fit.

use nalgebra::DVectorView;
use serde::{Deserialize, Serialize};

use super::priors::{Priors, TYPICAL_CURVATURE};
use super::schedule::{initial_width, max_width, target_cost, width_for};
use crate::math::square;
use crate::optimizers::history::History;
use crate::optimizers::numeric::Task;
use crate::space::Space;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EloModel {
    /// The number of games that had been absorbed at the last fit.
    pub games: u64,
    /// The point around which pairings are drawn.
    pub centre: Vec<f64>,
    /// How far each parameter is perturbed.
    pub widths: Vec<f64>,
    pub recommendation: Vec<f64>,
    /// The gradient at the centre.
    pub slopes: Vec<f64>,
    /// The matrix of the quadratic form in [`Self::cost`], by rows.
    pub hessian: Vec<Vec<f64>>,
    pub priors: Priors,
    /// The point that the priors pull the recommendation towards, if it is not the start vector.
    pub anchor: Option<Vec<f64>>,
}

/// The widths of the newest trials. The two sides of a mirrored pairing are two widths apart.
fn recent_widths(space: &Space, history: &History) -> Vec<f64> {
    let prior = 2.0 * initial_width(space.parameters().len(), TYPICAL_CURVATURE);
    let distances = history.recent_distances(space, prior);
    distances.iter().map(|distance| distance / 2.0).collect()
}

impl EloModel {
    pub fn new(task: &Task, expected_curvature: f64) -> Self {
        let start = task.space.unit_start();
        let count = start.len();
        let priors = Priors::new(&task.known_curvatures, expected_curvature);
        let curvature = |i: usize| priors.curvatures[i].geometric_mean;
        let width = |i: usize| {
            let width = match task.known_curvatures[i] {
                Some(_) => width_for(curvature(i), target_cost(count, 0), max_width(0)),
                None => initial_width(count, expected_curvature),
            };
            width.max(task.space.parameters()[i].min_step(start[i]))
        };
        let row = |i: usize| {
            (0..count)
                .map(|j| if i == j { curvature(i) } else { 0.0 })
                .collect()
        };
        let widths = (0..count).map(width);
        Self {
            games: 0,
            widths: widths.collect(),
            slopes: vec![0.0; count],
            hessian: (0..count).map(row).collect(),
            centre: start.clone(),
            recommendation: start,
            priors,
            anchor: None,
        }
    }

    /// The typical curvature for which the newest trials of `history` have the right widths.
    pub fn implied_curvature(space: &Space, history: &History) -> f64 {
        let widths = recent_widths(space, history);
        let log_sum: f64 = widths.iter().copied().map(libm::log).sum();
        let typical_width = libm::exp(log_sum / widths.len() as f64);
        target_cost(widths.len(), history.absorbed_games) / square(typical_width)
    }

    /// A model around the stored recommendation, with the widths of the newest trials. Until
    /// its first fit, it assumes that each width costs the target.
    pub fn from_history(task: &Task, history: &History, expected_curvature: f64) -> Self {
        let space = &task.space;
        let centre = space.locate(&history.recommendation);
        let mut model = Self {
            games: history.absorbed_games,
            recommendation: centre.clone(),
            centre,
            ..Self::new(task, expected_curvature)
        };
        let cost = target_cost(model.centre.len(), model.games);
        for (i, width) in recent_widths(space, history).into_iter().enumerate() {
            let min_width = space.parameters()[i].min_step(model.centre[i]);
            model.widths[i] = width.min(max_width(model.games)).max(min_width);
            model.hessian[i][i] = cost / square(model.widths[i]);
        }
        model
    }

    /// Makes all later fits treat the present centre as the start vector.
    pub fn anchor_at_centre(&mut self) {
        self.anchor = Some(self.centre.clone());
        self.priors.expect_small_slopes();
    }

    /// The Elo that is lost through curvature on the step between two points.
    pub fn cost(&self, from: &[f64], to: &[f64]) -> f64 {
        let step: Vec<f64> = to.iter().zip(from).map(|(to, from)| to - from).collect();
        self.hessian
            .iter()
            .zip(&step)
            .map(|(row, component)| component * dot(row, &step))
            .sum()
    }

    /// The linear part of the model's Elo at a point.
    pub fn linear_term(&self, point: &[f64]) -> f64 {
        dot(&self.slopes, point)
    }

    /// The Elo that perturbing all parameters should cost.
    pub fn total_target_cost(&self) -> f64 {
        let parameters = self.centre.len();
        parameters as f64 * target_cost(parameters, self.games)
    }

    /// The Elo that perturbing all parameters by their widths costs, according to the model.
    pub fn perturbation_cost(&self) -> f64 {
        self.widths
            .iter()
            .enumerate()
            .map(|(i, &width)| self.hessian[i][i] * square(width))
            .sum()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    DVectorView::from(a).dot(&DVectorView::from(b))
}
