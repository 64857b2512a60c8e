//! The model's coefficients, and their Gaussian posterior. Distances are measured in widths.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::evidence::Evidence;
use super::priors::Priors;
use super::{gram, square};

/// Readings are taken this many at a time, which keeps their features in the processor's cache.
const BLOCK: usize = 128;
/// Added to the diagonal, as a share of it, so that rounding cannot break the factorisation.
const JITTER: f64 = 1e-6;

/// The order of the coefficients: slopes at the start, curvatures, skews, sharpness, then couplings.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub parameters: usize,
    is_coupled: bool,
}

impl Layout {
    /// Couplings are many, and join only once there are games enough to tell them.
    pub fn new(parameters: usize, games: u64) -> Self {
        Self {
            parameters,
            is_coupled: games >= (parameters as u64).pow(3),
        }
    }

    pub fn slopes(self) -> Range<usize> {
        0..self.parameters
    }

    pub fn curvature(self, i: usize) -> usize {
        self.parameters + i
    }

    pub fn skews(self) -> Range<usize> {
        2 * self.parameters..3 * self.parameters
    }

    /// One for all parameters: 0 on a parabola, about 2 on a pointed peak, below 0 on a flat top.
    pub fn sharpness(self) -> usize {
        self.skews().end
    }

    pub fn couplings(self) -> Range<usize> {
        let first = self.sharpness() + 1;
        first..first + self.pairs().count()
    }

    /// The two parameters of each coupling.
    pub fn pairs(self) -> impl Iterator<Item = (usize, usize)> {
        let coupled = if self.is_coupled { self.parameters } else { 0 };
        (0..coupled).flat_map(|i| (0..i).map(move |j| (i, j)))
    }

    /// What each coefficient is multiplied by, at a point that is `u` from the start and `z` from the pivot.
    fn features(self, u: &[f64], z: &[f64], costs: &[f64]) -> impl Iterator<Item = f64> {
        let curvatures = u.iter().map(|&u| -square(u));
        let skews = z.iter().map(|z| z * z.abs());
        let sizes = z.iter().map(|z| z.abs().min(2.0));
        let sharpness: f64 = sizes
            .zip(costs)
            .map(|(size, cost)| cost * (square(size) / 2.0 - size))
            .sum();
        let couplings = self.pairs().map(|(i, j)| -2.0 * u[i] * u[j]);
        u.iter()
            .copied()
            .chain(curvatures)
            .chain(skews)
            .chain([sharpness])
            .chain(couplings)
    }
}

/// `point - origin`, in widths.
pub fn offsets(point: &[f64], origin: &[f64], widths: &[f64]) -> Vec<f64> {
    (0..point.len())
        .map(|i| (point[i] - origin[i]) / widths[i])
        .collect()
}

/// The normal equations of the readings.
pub struct Equations {
    layout: Layout,
    /// Only its lower triangle is filled.
    gram: DMatrix<f64>,
    moments: DVector<f64>,
}

impl Equations {
    /// `costs` are the Elo that the widths are expected to cost.
    pub fn new(
        layout: Layout,
        evidence: &Evidence,
        start: &[f64],
        widths: &[f64],
        costs: &[f64],
    ) -> Self {
        let size = layout.couplings().end;
        let (mut gram, mut moments) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for readings in evidence.readings.chunks(BLOCK) {
            let mut design: DMatrix<f64> = DMatrix::zeros(readings.len(), size);
            for (row, reading) in readings.iter().enumerate() {
                let root = evidence.precision(reading).sqrt();
                let place = |point: &[f64]| {
                    [start, &evidence.pivot].map(|origin| offsets(point, origin, widths))
                };
                let ([ux, zx], [uy, zy]) = (place(&reading.pairing.x), place(&reading.pairing.y));
                for (k, (x, y)) in layout
                    .features(&ux, &zx, costs)
                    .zip(layout.features(&uy, &zy, costs))
                    .enumerate()
                {
                    design[(row, k)] = root * (x - y);
                    moments[k] += square(root) * (x - y) * reading.elo;
                }
            }
            gram::add_lower(&mut gram, &design);
        }
        Self {
            layout,
            gram,
            moments,
        }
    }
}

/// A normal belief about one coefficient.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub mean: f64,
    pub variance: f64,
}

pub struct Posterior {
    pub layout: Layout,
    pub before: Vec<Belief>,
    pub after: Vec<Belief>,
}

impl Posterior {
    pub fn new(equations: &Equations, priors: &Priors, widths: &[f64]) -> Option<Self> {
        let before = priors.beliefs(equations.layout, widths);
        let (mut precision, mut moments) = (equations.gram.clone(), equations.moments.clone());
        for (k, prior) in before.iter().enumerate() {
            precision[(k, k)] += JITTER * equations.gram[(k, k)] + 1.0 / prior.variance;
            moments[k] += prior.mean / prior.variance;
        }
        let factors = precision.cholesky()?;
        let means = factors.solve(&moments);
        // A variance is the squared length of a column of the factor's inverse, which is triangular.
        let belief = |k: usize| {
            let rest = before.len() - k;
            let unit = DVector::from_fn(rest, |row, _| f64::from(row == 0));
            let column = factors
                .l_dirty()
                .view((k, k), (rest, rest))
                .solve_lower_triangular(&unit)?;
            Some(Belief {
                mean: means[k],
                variance: column.norm_squared(),
            })
        };
        let after = (0..before.len()).map(belief).collect::<Option<_>>()?;
        Some(Self {
            layout: equations.layout,
            before,
            after,
        })
    }

    /// What the games alone say of a coefficient: a precision, and that times a mean.
    pub fn likelihood(&self, k: usize) -> (f64, f64) {
        let (before, after) = (self.before[k], self.after[k]);
        (
            (1.0 / after.variance - 1.0 / before.variance).max(0.0),
            after.mean / after.variance - before.mean / before.variance,
        )
    }
}
