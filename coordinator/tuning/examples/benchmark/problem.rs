//! A synthetic bot: its true Elo at each point of the unit cube.

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

#[derive(Deserialize)]
pub struct Problem {
    pub name: String,
    /// The largest possible loss, in Elo.
    #[serde(rename = "floor")]
    max_loss: f64,
    /// For each parameter, the number of steps between its values; 0 for a float.
    steps: Vec<u32>,
    start: Vec<f64>,
    optimum: Vec<f64>,
    terms: Vec<Term>,
}

/// A loss that grows with a sum of offsets from the optimum and of their squares.
#[derive(Deserialize)]
struct Term {
    #[serde(rename = "lin")]
    linear: Vec<Factor>,
    #[serde(rename = "sq")]
    squared: Vec<Factor>,
    /// The loss when the sum is positive.
    #[serde(rename = "pos")]
    positive: Loss,
    #[serde(rename = "neg")]
    negative: Loss,
}

/// The weight of one parameter in a sum. The file gives it as an array.
#[derive(Deserialize)]
struct Factor {
    index: usize,
    weight: f64,
}

/// The loss is `weight` · |sum|^`power`, smoothly limited to `cap`.
#[derive(Deserialize)]
struct Loss {
    #[serde(rename = "w")]
    weight: f64,
    #[serde(rename = "p")]
    power: f64,
    cap: f64,
}

impl Problem {
    /// Problems of many parameters, whose starts lose about 150 Elo.
    pub fn generated(count: usize) -> Vec<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(count as u64);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let mixed: Vec<f64> = (0..count).map(|_| (1.8 * normal()).exp()).collect();
        let sparse = (0..count).map(|index| f64::from(index % 50 == 0)).collect();
        // Each has its relative curvatures, the typical distance to its optimum, and its coupling.
        let shapes = [
            ("even", vec![1.0; count], 0.14, 0.0),
            ("sparse", sparse, 0.14, 0.0),
            ("coupled", mixed, 0.14, 0.6),
            ("steep", vec![1.0; count], 0.025, 0.0),
        ];
        let problem = |(name, curvatures, distance, coupling): (&str, Vec<f64>, f64, f64)| {
            let scale = 150.0 / (curvatures.iter().sum::<f64>() * distance * distance);
            let optimum = (0..count)
                .map(|_| (0.5 + distance * normal()).clamp(0.0, 1.0))
                .collect();
            let term = |(index, curvature): (usize, f64)| {
                let [positive, negative] = [1.2, 0.8].map(|skew| Loss {
                    weight: skew * scale * curvature,
                    power: 2.0,
                    cap: 300.0,
                });
                let neighbour = Factor {
                    index: (index + 1) % count,
                    weight: coupling * normal(),
                };
                Term {
                    linear: vec![Factor { index, weight: 1.0 }, neighbour],
                    squared: Vec::new(),
                    positive,
                    negative,
                }
            };
            Self {
                name: name.to_owned(),
                max_loss: 1000.0,
                steps: vec![0; count],
                start: vec![0.5; count],
                optimum,
                terms: curvatures.into_iter().enumerate().map(term).collect(),
            }
        };
        shapes.into_iter().map(problem).collect()
    }

    /// The space is all that the optimiser knows about the problem.
    pub fn space(&self) -> Result<Space> {
        let count = self.steps.len();
        let mut used = self
            .terms
            .iter()
            .flat_map(|term| term.linear.iter().chain(&term.squared));
        let lengths_match = count > 0 && [self.start.len(), self.optimum.len()] == [count; 2];
        ensure!(
            lengths_match && used.all(|factor| factor.index < count),
            "{}: the lengths of its lists do not match",
            self.name
        );
        let parameters =
            self.steps
                .iter()
                .zip(&self.start)
                .enumerate()
                .map(|(index, (&steps, &start))| {
                    let (start, max, kind) = match f64::from(steps) {
                        0.0 => (start, 1.0, Kind::Float),
                        steps => ((steps * start).round(), steps, Kind::Int),
                    };
                    Parameter {
                        kind,
                        ..Parameter::new(format!("x{index}"), start, 0.0, max)
                    }
                });
        Ok(Space::try_from(parameters.collect::<Vec<_>>())?)
    }

    pub fn elo(&self, vector: &Vector) -> f64 {
        let offset = |index: usize| {
            vector.0[index] / f64::from(self.steps[index].max(1)) - self.optimum[index]
        };
        let losses = self.terms.iter().map(|term| {
            let linear: f64 = term
                .linear
                .iter()
                .map(|factor| factor.weight * offset(factor.index))
                .sum();
            let sum = linear
                + term
                    .squared
                    .iter()
                    .map(|factor| factor.weight * offset(factor.index).powi(2))
                    .sum::<f64>();
            let Loss { weight, power, cap } = if sum >= 0.0 {
                &term.positive
            } else {
                &term.negative
            };
            cap * (weight * sum.abs().powf(*power) / cap).tanh()
        });
        -self.max_loss * (losses.sum::<f64>() / self.max_loss).tanh()
    }
}
