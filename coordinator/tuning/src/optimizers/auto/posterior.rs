//! The Gaussian posterior of the model's coefficients.

use nalgebra::{DMatrix, DVector};

use super::layout::Layout;

/// Each diagonal entry is increased by this share, so that rounding cannot break the factorisation.
const JITTER: f64 = 1e-6;

/// The normal equations of the weighted least-squares problem, without the priors.
pub struct NormalEquations {
    pub layout: Layout,
    /// Only the lower triangle is filled.
    pub gram: DMatrix<f64>,
    pub moments: DVector<f64>,
}

/// The normal distribution of one coefficient.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian {
    pub mean: f64,
    pub variance: f64,
}

/// A Gaussian likelihood in information form.
pub struct Likelihood {
    pub precision: f64,
    /// The mean times the precision.
    pub weighted_mean: f64,
}

pub struct Posterior {
    pub layout: Layout,
    /// The prior of each coefficient.
    pub priors: Vec<Gaussian>,
    /// The posterior of each coefficient.
    pub marginals: Vec<Gaussian>,
    /// The precision with which the games measure each slope, where they were played.
    pub slope_precisions: Vec<f64>,
}

impl Posterior {
    /// Returns `None` if the equations cannot be solved.
    pub fn new(equations: &NormalEquations, priors: Vec<Gaussian>) -> Option<Self> {
        let mut precision = equations.gram.clone();
        let mut moments = equations.moments.clone();
        for (k, prior) in priors.iter().enumerate() {
            precision[(k, k)] += JITTER * equations.gram[(k, k)] + 1.0 / prior.variance;
            moments[k] += prior.mean / prior.variance;
        }
        let cholesky = precision.cholesky()?;
        let means = cholesky.solve(&moments);
        // A variance is the squared length of a column of the inverse Cholesky factor. That
        // inverse is triangular, so only the rows from `k` on are needed.
        let marginal = |k: usize| {
            let rows = priors.len() - k;
            let unit = DVector::from_fn(rows, |row, _| f64::from(row == 0));
            let column = cholesky
                .l_dirty()
                .view((k, k), (rows, rows))
                .solve_lower_triangular(&unit)?;
            Some(Gaussian {
                mean: means[k],
                variance: column.norm_squared(),
            })
        };
        let marginals = (0..priors.len()).map(marginal).collect::<Option<_>>()?;
        let slopes = equations.layout.slopes();
        Some(Self {
            layout: equations.layout,
            slope_precisions: slopes.map(|k| equations.gram[(k, k)]).collect(),
            priors,
            marginals,
        })
    }

    /// What the games show about coefficient `k`: its posterior divided by its prior.
    pub fn likelihood(&self, k: usize) -> Likelihood {
        let prior = self.priors[k];
        let marginal = self.marginals[k];
        Likelihood {
            precision: (1.0 / marginal.variance - 1.0 / prior.variance).max(0.0),
            weighted_mean: marginal.mean / marginal.variance - prior.mean / prior.variance,
        }
    }
}
