//! Arithmetic that the optimisers and the estimates of effects share.

pub const LOGITS_PER_ELO: f64 = std::f64::consts::LN_10 / 400.0;

pub fn square(value: f64) -> f64 {
    value * value
}

/// One point of a probability distribution that is approximated on a grid.
#[derive(Clone, Copy, Debug)]
pub struct GridPoint {
    pub value: f64,
    /// The logarithm of its probability, plus any constant.
    pub log_weight: f64,
}

/// The expected value of `function` under the distribution that `grid` describes.
pub fn expectation(grid: &[GridPoint], function: impl Fn(f64) -> f64) -> f64 {
    let log_weights = grid.iter().map(|point| point.log_weight);
    let max_log_weight = log_weights.fold(f64::NEG_INFINITY, f64::max);
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for point in grid {
        let weight = libm::exp(point.log_weight - max_log_weight);
        sum += weight * function(point.value);
        total_weight += weight;
    }
    sum / total_weight
}
