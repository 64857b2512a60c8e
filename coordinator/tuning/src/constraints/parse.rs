//! Reads constraints from their text. Experiments store that text, so its meaning must never change.
//!
//! ```text
//! low <= middle < 2 * high - 1
//! width, depth only if search == beam | mcts
//! ```

use std::collections::{BTreeMap, HashMap};

use super::inequality::{Inequality, Term};
use super::{Condition, Constraints};
use crate::space::{Kind, MAX_BOUND, Space, Vector};

const ONLY_IF: &str = " only if ";

/// Why a constraint cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ConstraintError {
    #[error("`{0:.100}` is neither an inequality nor a condition")]
    Malformed(String),
    #[error("`{0:.100}` is not one of the experiment's parameters")]
    UnknownParameter(String),
    #[error("`{0:.100}` is not a finite number of at most 1e15")]
    NotFinite(String),
    #[error("`{0:.100}` multiplies two parameters")]
    NotLinear(String),
    #[error("`{0}` is a bool or a choice, and an inequality takes only floats and ints")]
    NotANumber(String),
    #[error("`{0}` is a float or an int, and a condition needs a bool or a choice")]
    NotAChoice(String),
    #[error("`{parameter}` cannot be `{value:.100}`, but only {}", known.join(", "))]
    UnknownValue {
        parameter: String,
        value: String,
        known: Vec<String>,
    },
    #[error("`{0}` cannot depend on itself")]
    Circular(String),
    #[error("the start values break `{constraint:.200}`: {starts:.200}")]
    BrokenByStart { constraint: String, starts: String },
}

/// Collects the constraints of a space. Names and values match in any letter case.
pub struct Parser<'a> {
    space: &'a Space,
    start: Vector,
    indices: HashMap<String, usize>,
    constraints: Constraints,
}

/// A parameter's index, or `None` for a constant, with its factor.
type Product = (Option<usize>, f64);

impl<'a> Parser<'a> {
    pub fn new(space: &'a Space) -> Self {
        let names = space.parameters().iter();
        let names = names.map(|it| it.name.to_ascii_lowercase());
        Self {
            space,
            start: space.start(),
            indices: names.zip(0..).collect(),
            constraints: Constraints::default(),
        }
    }

    pub fn add(&mut self, text: &str) -> Result<(), ConstraintError> {
        match text.to_ascii_lowercase().find(ONLY_IF) {
            Some(at) => self.add_conditions(text, &text[..at], &text[at + ONLY_IF.len()..]),
            None => self.add_inequalities(text),
        }
    }

    pub fn finish(self) -> Constraints {
        self.constraints
    }

    fn find(&self, name: &str) -> Result<usize, ConstraintError> {
        let index = self.indices.get(&name.trim().to_ascii_lowercase()).copied();
        index.ok_or_else(|| ConstraintError::UnknownParameter(name.trim().to_owned()))
    }

    fn add_conditions(
        &mut self,
        text: &str,
        names: &str,
        test: &str,
    ) -> Result<(), ConstraintError> {
        let (choice, words) =
            (test.split_once("==")).ok_or_else(|| ConstraintError::Malformed(text.to_owned()))?;
        let choice = self.find(choice)?;
        let name = self.space.parameters()[choice].name.clone();
        let known = match self.space.parameters()[choice].kind {
            Kind::Bool => vec!["false".to_owned(), "true".to_owned()],
            Kind::Choice => self.space.parameters()[choice].choices.clone(),
            Kind::Float | Kind::Int => return Err(ConstraintError::NotAChoice(name)),
        };
        let value_of = |word: &str| {
            let exact = known.iter().position(|it| it == word);
            let index = exact.or_else(|| known.iter().position(|it| it.eq_ignore_ascii_case(word)));
            index
                .map(|index| index as f64)
                .ok_or_else(|| ConstraintError::UnknownValue {
                    parameter: name.clone(),
                    value: word.to_owned(),
                    known: known.clone(),
                })
        };
        let values: Vec<f64> =
            (words.split('|').map(str::trim).map(value_of)).collect::<Result<_, _>>()?;
        for parameter in names.split(',') {
            let parameter = self.find(parameter)?;
            if parameter == choice {
                return Err(ConstraintError::Circular(name));
            }
            self.constraints.conditions.push(Condition {
                parameter,
                choice,
                values: values.clone(),
            });
        }
        Ok(())
    }

    /// A chain such as `a < b <= c` has an inequality for each of its signs.
    fn add_inequalities(&mut self, text: &str) -> Result<(), ConstraintError> {
        let malformed = || ConstraintError::Malformed(text.to_owned());
        let signs: Vec<&str> = text.matches(['<', '>']).collect();
        let parts: Vec<&str> = text.split(['<', '>']).collect();
        if signs.is_empty() || parts[0].starts_with('=') {
            return Err(malformed());
        }
        let sum = |part: &str| self.sum(part.strip_prefix('=').unwrap_or(part), text);
        let sums: Vec<Vec<Product>> = parts.iter().copied().map(sum).collect::<Result<_, _>>()?;
        for (at, sign) in signs.into_iter().enumerate() {
            let is_strict = !parts[at + 1].starts_with('=');
            let inequality = match sign {
                "<" => self.inequality(&sums[at], &sums[at + 1], is_strict),
                _ => self.inequality(&sums[at + 1], &sums[at], is_strict),
            };
            if inequality.terms.is_empty() {
                return Err(malformed());
            }
            if !inequality.holds(&self.start) {
                let terms = inequality.terms.iter();
                let parameters = terms.map(|term| &self.space.parameters()[term.index]);
                let starts: Vec<String> =
                    (parameters.map(|it| format!("{} is {}", it.name, it.start))).collect();
                return Err(ConstraintError::BrokenByStart {
                    constraint: text.trim().to_owned(),
                    starts: starts.join(", "),
                });
            }
            self.constraints.inequalities.push(inequality);
        }
        Ok(())
    }

    fn inequality(&self, lower: &[Product], upper: &[Product], is_strict: bool) -> Inequality {
        let mut factors: BTreeMap<Option<usize>, f64> = BTreeMap::new();
        for (side, sign) in [(lower, 1.0), (upper, -1.0)] {
            for &(index, factor) in side {
                *factors.entry(index).or_default() += sign * factor;
            }
        }
        let constant = factors.remove(&None).unwrap_or_default();
        let terms = factors.into_iter().filter(|&(_, factor)| factor != 0.0);
        let mut terms: Vec<Term> = (terms.filter_map(|(index, factor)| {
            Some(Term {
                index: index?,
                factor,
            })
        }))
        .collect();
        terms.sort_by_key(|term| self.space.parameters()[term.index].kind == Kind::Float);
        Inequality {
            terms,
            constant,
            is_strict,
        }
    }

    /// Reads one side of an inequality, which is a part of `text`.
    fn sum(&self, side: &str, text: &str) -> Result<Vec<Product>, ConstraintError> {
        // A name may contain a hyphen, if it stands alone.
        if self.find(side).is_ok() {
            return Ok(vec![(Some(self.find_number(side)?), 1.0)]);
        }
        let mut products = Vec::new();
        let mut begin = 0;
        for (at, _) in side.match_indices(['+', '-']) {
            if is_whole_product(&side[begin..at]) {
                products.push(self.product(&side[begin..at], text)?);
                begin = at;
            }
        }
        products.push(self.product(&side[begin..], text)?);
        Ok(products)
    }

    fn product(&self, product: &str, text: &str) -> Result<Product, ConstraintError> {
        let (mut index, mut factor) = (None, 1.0);
        for signed in product.split('*') {
            let word = without_signs(signed);
            let signs = &signed[..signed.len() - word.len()];
            if signs.matches('-').count() % 2 == 1 {
                factor = -factor;
            }
            let word = word.trim_end();
            if word.is_empty() || word.contains(['=', '(', ')', '/']) && self.find(word).is_err() {
                return Err(ConstraintError::Malformed(text.to_owned()));
            }
            match word.parse::<f64>() {
                Ok(number) if self.find(word).is_err() => factor *= number,
                _ if index.replace(self.find_number(word)?).is_some() => {
                    return Err(ConstraintError::NotLinear(product.trim().to_owned()));
                }
                _ => {}
            }
        }
        if factor.is_nan() || factor.abs() > MAX_BOUND {
            return Err(ConstraintError::NotFinite(product.trim().to_owned()));
        }
        Ok((index, factor))
    }

    fn find_number(&self, name: &str) -> Result<usize, ConstraintError> {
        let index = self.find(name)?;
        let parameter = &self.space.parameters()[index];
        if !parameter.kind.is_number() {
            return Err(ConstraintError::NotANumber(parameter.name.clone()));
        }
        Ok(index)
    }
}

fn without_signs(text: &str) -> &str {
    text.trim_start_matches(|it: char| it.is_whitespace() || it == '+' || it == '-')
}

/// Whether a sign after `text` begins the next product. It does not in `2 * -x` or in `1e-3`.
fn is_whole_product(text: &str) -> bool {
    let last = without_signs(text.rsplit('*').next().unwrap_or_default());
    let mantissa = last.strip_suffix(['e', 'E']);
    !last.is_empty() && mantissa.is_none_or(|it| it.parse::<f64>().is_err())
}
