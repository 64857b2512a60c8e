//! Rules that every vector must keep: linear inequalities, and parameters that matter only under
//! some values of a choice.
//!
//! An optimiser proposes vectors as if there were no rules. [`Constraints::enforce`] then moves each
//! one to a vector nearby that keeps them. So the optimiser tunes the bot together with that step.

mod inequality;
mod parse;

use crate::space::{Space, Vector};
use inequality::Inequality;
pub use parse::{ConstraintError, Parser};

/// Mending one inequality may break another, so all are mended up to this many times.
const MAX_SWEEPS: usize = 200;
/// After this many sweeps, each step goes beyond its boundary. Steps that end on the boundaries would
/// only approach a corner, and never reach it.
const EXACT_SWEEPS: usize = 2;
const OVERSHOOT: f64 = 1.8;

/// The constraints of one space, whose start vector keeps them all.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    inequalities: Vec<Inequality>,
    conditions: Vec<Condition>,
}

/// A parameter matters only while a bool or a choice has one of `values`. Both are given by their index.
#[derive(Clone, Debug)]
struct Condition {
    parameter: usize,
    choice: usize,
    values: Vec<f64>,
}

impl Condition {
    fn holds(&self, Vector(vector): &Vector) -> bool {
        self.values.contains(&vector[self.choice])
    }
}

impl Constraints {
    pub fn parse(space: &Space, texts: &[String]) -> Result<Self, ConstraintError> {
        let mut parser = Parser::new(space);
        texts.iter().try_for_each(|text| parser.add(text))?;
        Ok(parser.finish())
    }

    pub fn is_empty(&self) -> bool {
        self.inequalities.is_empty() && self.conditions.is_empty()
    }

    /// The indices of the parameters that do not matter in `vector`.
    pub fn inactive(&self, vector: &Vector) -> impl Iterator<Item = usize> {
        let unmet = self.conditions.iter().filter(|it| !it.holds(vector));
        unmet.map(|condition| condition.parameter)
    }

    /// Sets the choices under which the parameter at `index` matters.
    pub fn activate(&self, space: &Space, index: usize, vector: &mut Vector) {
        let mut pending = vec![index];
        let mut conditions: Vec<&Condition> = self.conditions.iter().collect();
        while let Some(index) = pending.pop() {
            for condition in conditions.extract_if(.., |it| it.parameter == index) {
                if !condition.holds(vector) && !space.parameters()[condition.choice].is_fixed() {
                    vector.0[condition.choice] = condition.values[0];
                }
                pending.push(condition.choice);
            }
        }
    }

    /// Gives each parameter that does not matter its start value, and moves the others until every
    /// inequality holds. A vector that keeps the constraints stays as it is.
    pub fn enforce(&self, space: &Space, vector: &mut Vector) {
        let parameters = space.parameters();
        let mut is_held = vec![false; parameters.len()];
        // A choice that goes back to its start may make further parameters inactive.
        loop {
            let inactive = self.inactive(vector).filter(|&index| !is_held[index]);
            let inactive: Vec<usize> = inactive.collect();
            if inactive.is_empty() {
                break;
            }
            for index in inactive {
                vector.0[index] = parameters[index].start;
                is_held[index] = true;
            }
        }
        self.enforce_inequalities(space, vector, &is_held);
    }

    /// Moves the values until every inequality holds. Those with `true` at their index in `is_held` must
    /// be start values, and stay as they are.
    pub fn enforce_inequalities(&self, space: &Space, vector: &mut Vector, is_held: &[bool]) {
        for sweep in 0..MAX_SWEEPS {
            let overshoot = if sweep < EXACT_SWEEPS { 1.0 } else { OVERSHOOT };
            let mut was_broken = false;
            for inequality in &self.inequalities {
                if !inequality.holds(vector) {
                    inequality.mend(space, vector, is_held, overshoot);
                    was_broken = true;
                }
            }
            if !was_broken {
                return;
            }
        }
        // The inequalities leave hardly any room. The start values are known to keep them.
        for term in self.inequalities.iter().flat_map(|it| &it.terms) {
            vector.0[term.index] = space.parameters()[term.index].start;
        }
    }
}
