//! The coefficients of the model and their features. Distances are measured in widths.

use std::ops::Range;

use crate::math::square;

/// The order of the coefficients: slopes at the start, curvatures, skews, sharpness, trends, then
/// couplings. A trend is how a slope changes with the logarithm of the turn time. A coupling is the
/// interaction term of two parameters.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub parameters: usize,
    is_coupled: bool,
    has_trends: bool,
}

impl Layout {
    /// There are many couplings, so they are included only when there are enough games to estimate
    /// them.
    pub fn new(parameters: usize, games: u64, has_trends: bool) -> Self {
        Self {
            parameters,
            is_coupled: 2 * games >= (parameters as u64).pow(3),
            has_trends,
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

    /// All parameters share this coefficient. It is 0 for a parabola, about 2 for a pointed peak,
    /// and negative for a flat top.
    pub fn sharpness(self) -> usize {
        self.skews().end
    }

    pub fn trends(self) -> Range<usize> {
        let first = self.sharpness() + 1;
        first..first + usize::from(self.has_trends) * self.parameters
    }

    pub fn couplings(self) -> Range<usize> {
        let first = self.trends().end;
        first..first + self.pairs().count()
    }

    /// The two parameters of each coupling.
    pub fn pairs(self) -> impl Iterator<Item = (usize, usize)> {
        let coupled = if self.is_coupled { self.parameters } else { 0 };
        (0..coupled).flat_map(|i| (0..i).map(move |j| (i, j)))
    }

    /// The factor of each coefficient, for a point with the offset `u` from the start and the
    /// offset `z` from the centroid.
    pub fn features(
        self,
        u: &[f64],
        z: &[f64],
        costs: &[f64],
        log_time: f64,
    ) -> impl Iterator<Item = f64> {
        let curvatures = u.iter().map(|&u| -square(u));
        let skews = z.iter().map(|z| z * z.abs());
        let sizes = z.iter().map(|z| z.abs().min(2.0));
        let sharpness: f64 = sizes
            .zip(costs)
            .map(|(size, cost)| cost * (square(size) / 2.0 - size))
            .sum();
        let trends = u[..self.trends().len()].iter().map(move |u| u * log_time);
        let couplings = self.pairs().map(|(i, j)| -2.0 * u[i] * u[j]);
        u.iter()
            .copied()
            .chain(curvatures)
            .chain(skews)
            .chain([sharpness])
            .chain(trends)
            .chain(couplings)
    }
}

/// `point - origin`, in widths.
pub fn offsets(point: &[f64], origin: &[f64], widths: &[f64]) -> Vec<f64> {
    (0..point.len())
        .map(|i| (point[i] - origin[i]) / widths[i])
        .collect()
}
