//! One linear inequality, and the shortest step that makes a vector keep it.

use crate::math::square;
use crate::space::{Kind, Space, Vector};

/// Floats end this far inside the boundary, relative to the size of the terms. So the inequality
/// still holds when they are written with six digits.
const CLEARANCE: f64 = 1e-5;
/// A sum within this share of its terms from zero is zero: 0.1 + 0.2 is not above 0.3.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub index: usize,
    pub factor: f64,
}

/// The sum of the terms and the constant is at most zero, or below zero if it is strict.
#[derive(Clone, Debug)]
pub struct Inequality {
    /// Integers come first, so that floats can make up for their rounding.
    pub terms: Vec<Term>,
    pub constant: f64,
    pub is_strict: bool,
}

impl Inequality {
    /// The sum, and the sum of the magnitudes of its parts.
    fn sums(&self, Vector(values): &Vector) -> (f64, f64) {
        let parts = self.terms.iter().map(|it| it.factor * values[it.index]);
        parts.fold((self.constant, self.constant.abs()), |(sum, size), part| {
            (sum + part, size + part.abs())
        })
    }

    pub fn holds(&self, vector: &Vector) -> bool {
        let (sum, size) = self.sums(vector);
        if self.is_strict {
            sum < -ROUNDING * size
        } else {
            sum <= ROUNDING * size
        }
    }

    /// Lowers the sum to zero, or `overshoot` times as far, if the ranges allow that. Steps are
    /// measured in shares of each range.
    pub fn mend(&self, space: &Space, vector: &mut Vector, is_held: &[bool], overshoot: f64) {
        let parameter = |term: &Term| &space.parameters()[term.index];
        let reach = |term: &Term| term.factor.abs() * (parameter(term).max - parameter(term).min);
        let can_move = |term: &&Term| {
            let bound = if term.factor > 0.0 {
                parameter(term).min
            } else {
                parameter(term).max
            };
            is_held.get(term.index) != Some(&true) && vector.0[term.index] != bound
        };
        let movable: Vec<&Term> = self.terms.iter().filter(can_move).collect();
        let (sum, size) = self.sums(vector);
        let has_float = movable.iter().any(|it| parameter(it).kind == Kind::Float);
        let mut excess = overshoot * sum;
        if has_float || self.is_strict {
            excess += CLEARANCE * size.max(CLEARANCE);
        }
        let mut weight_left: f64 = movable.iter().map(|term| square(reach(term))).sum();
        for (position, term) in movable.iter().enumerate() {
            let is_last = position + 1 == movable.len();
            let weight = square(reach(term));
            let share = if is_last {
                1.0
            } else {
                weight / weight_left.max(weight)
            };
            // This is NaN if the weights are too small for a float, and `max` then gives 0.
            let mut step = (share * excess / term.factor.abs()).max(0.0);
            if parameter(term).kind == Kind::Int {
                step = if is_last { step.ceil() } else { step.round() };
            }
            let old = vector.0[term.index];
            let new =
                (old - step * term.factor.signum()).clamp(parameter(term).min, parameter(term).max);
            vector.0[term.index] = new;
            excess -= term.factor * (old - new);
            weight_left -= weight;
        }
    }
}
