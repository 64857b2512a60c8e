//! From the posterior to a concave surface, and up that surface.

use nalgebra::DMatrix;

use super::posterior::{Posterior, offsets};
use super::priors::{Curvature, Priors};
use super::{square, youth};
use crate::space::Space;

/// The furthest that a step goes from the pivot, in widths.
const LONGEST_STEP: f64 = 1.7;
/// Added to each curvature in the first steps, in Elo for the square of a range. Without it, noise
/// carries a parameter that seems flat to its bound, where a real bot may fall off a cliff.
const FIRST_DAMPING: f64 = 120.0;
const SWEEPS: usize = 15;
const ROUNDING_SWEEPS: usize = 3;

pub struct Surface<'a> {
    pivot: &'a [f64],
    widths: &'a [f64],
    curvatures: &'a [Curvature],
    /// At the pivot, for a step of one width.
    gradient: Vec<f64>,
    /// Relative to the cost of a width.
    skews: Vec<f64>,
    /// Positive definite, with about 1 on its diagonal.
    couplings: DMatrix<f64>,
    damping: f64,
}

impl<'a> Surface<'a> {
    pub fn new(
        posterior: &Posterior,
        priors: &'a Priors,
        pivot: &'a [f64],
        start: &[f64],
        widths: &'a [f64],
        games: u64,
    ) -> Option<Self> {
        let Posterior { layout, after, .. } = posterior;
        let (costs, moved) = (priors.costs(widths), offsets(pivot, start, widths));
        let slope = |i: usize| after[i].mean - 2.0 * after[layout.curvature(i)].mean * moved[i];
        let mut gradient: Vec<f64> = layout.slopes().map(slope).collect();
        for ((i, j), coupling) in layout.pairs().zip(&after[layout.couplings()]) {
            gradient[i] -= 2.0 * coupling.mean * moved[j];
            gradient[j] -= 2.0 * coupling.mean * moved[i];
        }
        Some(Self {
            pivot,
            widths,
            curvatures: &priors.curvatures,
            gradient,
            skews: after[layout.skews()]
                .iter()
                .zip(&costs)
                .map(|(skew, cost)| skew.mean / cost)
                .collect(),
            couplings: concave_couplings(posterior, &costs, games)?,
            damping: FIRST_DAMPING * youth(games),
        })
    }

    /// Where to play next. Geometric means are the smaller curvatures, so this step is the bolder.
    pub fn next_centre(&self) -> Vec<f64> {
        let mut point = self.pivot.to_vec();
        self.climb(
            &mut point,
            SWEEPS,
            |curvature| curvature.geometric_mean,
            |_, at| at.clamp(0.0, 1.0),
        );
        point
    }

    pub fn recommendation(&self, space: &Space) -> Vec<f64> {
        let mut point = self.pivot.to_vec();
        self.climb(
            &mut point,
            SWEEPS,
            |curvature| curvature.mean,
            |_, at| at.clamp(0.0, 1.0),
        );
        self.climb(
            &mut point,
            ROUNDING_SWEEPS,
            |curvature| curvature.mean,
            |i, at| space.parameters()[i].snapped(at),
        );
        point
    }

    /// Coordinate ascent. A step towards the steeper side of a skewed parameter is braked.
    fn climb(
        &self,
        point: &mut [f64],
        sweeps: usize,
        size: fn(&Curvature) -> f64,
        allowed: impl Fn(usize, f64) -> f64,
    ) {
        let count = point.len();
        let roots: Vec<f64> = (0..count)
            .map(|i| size(&self.curvatures[i]).sqrt() * self.widths[i])
            .collect();
        let stiffness = |i: usize, j: usize| self.couplings[(i, j)] * roots[i] * roots[j];
        for i in (0..count).cycle().take(sweeps * count) {
            let others = (0..count).filter(|&j| j != i);
            let held: f64 = others
                .map(|j| stiffness(i, j) * (point[j] - self.pivot[j]) / self.widths[j])
                .sum();
            let pull = self.gradient[i] / 2.0 - held;
            let brake = (1.0 - pull.signum() * self.skews[i] / 2.0).clamp(1.0, 2.0);
            let resistance = stiffness(i, i) * brake + self.damping * square(self.widths[i]);
            let step = (pull / resistance).clamp(-LONGEST_STEP, LONGEST_STEP);
            point[i] = allowed(i, self.pivot[i] + self.widths[i] * step);
        }
    }

    fn hessian_at(&self, i: usize, j: usize) -> f64 {
        self.couplings[(i, j)]
            * (self.curvatures[i].geometric_mean * self.curvatures[j].geometric_mean).sqrt()
    }

    pub fn hessian(&self) -> Vec<Vec<f64>> {
        let all = || 0..self.pivot.len();
        all()
            .map(|i| all().map(|j| self.hessian_at(i, j)).collect())
            .collect()
    }

    pub fn slopes_at(&self, point: &[f64]) -> Vec<f64> {
        let bend = |i: usize| {
            (0..point.len())
                .map(|j| self.hessian_at(i, j) * (point[j] - self.pivot[j]))
                .sum::<f64>()
        };
        (0..point.len())
            .map(|i| self.gradient[i] / self.widths[i] - 2.0 * bend(i))
            .collect()
    }
}

/// The couplings relative to the curvatures. Each eigenvalue is raised above zero, by more the less
/// sure it is, so that the surface has a top and an unsure valley is not followed far.
fn concave_couplings(posterior: &Posterior, costs: &[f64], games: u64) -> Option<DMatrix<f64>> {
    // Couplings that have only just joined the model are doubted most.
    let wariness = (8.0 * costs.len().pow(3) as f64 / games as f64).clamp(2.0, 8.0);
    let Posterior { layout, after, .. } = posterior;
    let couplings = || layout.pairs().zip(&after[layout.couplings()]);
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
        let doubts = couplings().map(|((i, j), coupling)| {
            4.0 * square(vector[i] * vector[j]) * coupling.variance / (costs[i] * costs[j])
        });
        *value = (*value + (square(*value) + wariness * doubts.sum::<f64>()).sqrt()) / 2.0;
    }
    Some(eigen.recompose())
}
