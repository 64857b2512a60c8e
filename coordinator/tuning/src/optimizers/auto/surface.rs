//! Makes a concave surface from the posterior, and maximises it.

use nalgebra::DMatrix;

use super::layout::offsets;
use super::posterior::Posterior;
use super::priors::{Curvature, Priors};
use super::schedule::prior_weight;
use crate::math::square;
use crate::space::Space;

/// The largest step from the centroid, in widths, if the slope is in doubt and if it is very clear.
/// The centroid moves slowly, so the first limit alone would delay the way to a distant best value.
const MAX_STEP: [f64; 2] = [1.4, 2.8];
/// Between those two, the limit is this many widths for each standard error in the slope.
const STEP_PER_ERROR: f64 = 0.45;
/// This is added to each curvature in the first steps. Without it, noise can move a parameter that
/// seems flat to its bound, where a real bot may suddenly be much weaker.
const INITIAL_DAMPING: f64 = 90.0;
/// The number of passes of coordinate ascent over all parameters.
const SWEEPS: usize = 15;
/// Further passes, in which integers are rounded.
const ROUNDING_SWEEPS: usize = 3;

pub struct Surface<'a> {
    centroid: &'a [f64],
    widths: &'a [f64],
    curvatures: &'a [Curvature],
    /// The gradient at the centroid, in Elo per width.
    gradient: Vec<f64>,
    /// How far each parameter may be from the centroid, in widths.
    max_steps: Vec<f64>,
    /// Each parameter's skew, relative to the cost of its width.
    skews: Vec<f64>,
    /// A positive definite matrix with about 1 on its diagonal.
    couplings: DMatrix<f64>,
    damping: f64,
}

impl<'a> Surface<'a> {
    pub fn new(
        posterior: &Posterior,
        priors: &'a Priors,
        centroid: &'a [f64],
        start: &[f64],
        widths: &'a [f64],
        games: u64,
    ) -> Option<Self> {
        let Posterior {
            layout, marginals, ..
        } = posterior;
        let costs = priors.costs(widths);
        let moved = offsets(centroid, start, widths);
        let slope =
            |i: usize| marginals[i].mean - 2.0 * marginals[layout.curvature(i)].mean * moved[i];
        let mut gradient: Vec<f64> = layout.slopes().map(slope).collect();
        for ((i, j), coupling) in layout.pairs().zip(&marginals[layout.couplings()]) {
            gradient[i] -= 2.0 * coupling.mean * moved[j];
            gradient[j] -= 2.0 * coupling.mean * moved[i];
        }
        let max_step = |(slope, precision): (&f64, &f64)| {
            (STEP_PER_ERROR * slope.abs() * precision.sqrt()).clamp(MAX_STEP[0], MAX_STEP[1])
        };
        let slopes = gradient.iter().zip(&posterior.slope_precisions);
        Some(Self {
            max_steps: slopes.map(max_step).collect(),
            centroid,
            widths,
            curvatures: &priors.curvatures,
            gradient,
            skews: marginals[layout.skews()]
                .iter()
                .zip(&costs)
                .map(|(skew, cost)| skew.mean / cost)
                .collect(),
            couplings: concave_couplings(posterior, &costs, games)?,
            damping: INITIAL_DAMPING * prior_weight(games),
        })
    }

    /// The point to play around next. It uses the geometric means of the curvatures. Those are
    /// smaller than the means, so this step is longer than the step to the recommendation.
    pub fn next_centre(&self) -> Vec<f64> {
        let mut point = self.centroid.to_vec();
        self.maximize(
            &mut point,
            SWEEPS,
            |curvature| curvature.geometric_mean,
            |_, unit| unit.clamp(0.0, 1.0),
        );
        point
    }

    pub fn recommendation(&self, space: &Space) -> Vec<f64> {
        let mut point = self.centroid.to_vec();
        self.maximize(
            &mut point,
            SWEEPS,
            |curvature| curvature.mean,
            |_, unit| unit.clamp(0.0, 1.0),
        );
        self.maximize(
            &mut point,
            ROUNDING_SWEEPS,
            |curvature| curvature.mean,
            |i, unit| space.parameters()[i].snapped(unit),
        );
        point
    }

    /// Coordinate ascent. A step towards the steeper side of a skewed parameter is shortened.
    /// `project` returns the nearest allowed value of a parameter.
    fn maximize(
        &self,
        point: &mut [f64],
        sweeps: usize,
        estimate: fn(&Curvature) -> f64,
        project: impl Fn(usize, f64) -> f64,
    ) {
        let count = point.len();
        let sqrt_costs: Vec<f64> = (0..count)
            .map(|i| estimate(&self.curvatures[i]).sqrt() * self.widths[i])
            .collect();
        let curvature = |i: usize, j: usize| self.couplings[(i, j)] * sqrt_costs[i] * sqrt_costs[j];
        for i in (0..count).cycle().take(sweeps * count) {
            let others = (0..count).filter(|&j| j != i);
            let cross_terms: f64 = others
                .map(|j| curvature(i, j) * (point[j] - self.centroid[j]) / self.widths[j])
                .sum();
            let half_slope = self.gradient[i] / 2.0 - cross_terms;
            let skew_factor = (1.0 - half_slope.signum() * self.skews[i] / 2.0).clamp(1.0, 2.0);
            let denominator = curvature(i, i) * skew_factor + self.damping * square(self.widths[i]);
            let step = (half_slope / denominator).clamp(-self.max_steps[i], self.max_steps[i]);
            point[i] = project(i, self.centroid[i] + self.widths[i] * step);
        }
    }

    fn hessian_at(&self, i: usize, j: usize) -> f64 {
        self.couplings[(i, j)]
            * (self.curvatures[i].geometric_mean * self.curvatures[j].geometric_mean).sqrt()
    }

    pub fn hessian(&self) -> Vec<Vec<f64>> {
        let all = || 0..self.centroid.len();
        all()
            .map(|i| all().map(|j| self.hessian_at(i, j)).collect())
            .collect()
    }

    pub fn slopes_at(&self, point: &[f64]) -> Vec<f64> {
        let hessian_product = |i: usize| {
            (0..point.len())
                .map(|j| self.hessian_at(i, j) * (point[j] - self.centroid[j]))
                .sum::<f64>()
        };
        (0..point.len())
            .map(|i| self.gradient[i] / self.widths[i] - 2.0 * hessian_product(i))
            .collect()
    }
}

/// The couplings relative to the curvatures. Each eigenvalue is raised above zero, so that the
/// surface has a maximum. An uncertain one is raised more, so that steps along it are short.
fn concave_couplings(posterior: &Posterior, costs: &[f64], games: u64) -> Option<DMatrix<f64>> {
    // Couplings that were only recently added to the model are trusted least.
    let uncertainty_factor = (8.0 * costs.len().pow(3) as f64 / games as f64).clamp(2.0, 8.0);
    let Posterior {
        layout, marginals, ..
    } = posterior;
    let couplings = || layout.pairs().zip(&marginals[layout.couplings()]);
    let mut matrix = DMatrix::identity(costs.len(), costs.len());
    for ((i, j), coupling) in couplings() {
        matrix[(i, j)] = coupling.mean / (costs[i] * costs[j]).sqrt();
        matrix[(j, i)] = matrix[(i, j)];
    }
    let mut eigen = matrix.try_symmetric_eigen(f64::EPSILON, 10_000)?;
    for (value, vector) in eigen
        .eigenvalues
        .iter_mut()
        .zip(eigen.eigenvectors.column_iter())
    {
        let variances = couplings().map(|((i, j), coupling)| {
            4.0 * square(vector[i] * vector[j]) * coupling.variance / (costs[i] * costs[j])
        });
        *value =
            (*value + (square(*value) + uncertainty_factor * variances.sum::<f64>()).sqrt()) / 2.0;
    }
    Some(eigen.recompose())
}
