//! Tunes one bool or choice as a duelling bandit, with Thompson sampling. Each value has its own
//! strength in Elo, so the order of the values does not matter.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::effects::{Contribution, Effect, EloSample, Finding, Importance, Noise, Point};
use crate::space::Parameter;

/// The standard deviation of the values' strengths before any game, in Elo.
const PRIOR_STD_DEV: f64 = 60.0;
/// The maximum number of draws from the posterior to find a value other than the leader.
const MAX_CHALLENGER_DRAWS: usize = 8;
/// In this share of trials the challenger is random, because a value that lost earlier may work
/// better with the current numbers.
const EXPLORATION_RATE: f64 = 0.03;
/// A value replaces the preferred one only if it leads by this many standard deviations.
const MIN_LEAD: f64 = 0.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bandit {
    /// The value to recommend while no other has a clear lead. At first it is the start value.
    #[serde(rename = "start")]
    preferred: usize,
    /// The matrix of the normal equations of the strengths, in games.
    #[serde(rename = "meetings")]
    gram: Vec<f64>,
    /// The right-hand side of those equations, in games times Elo.
    #[serde(rename = "gains")]
    moments: Vec<f64>,
    games: f64,
}

/// The Gaussian posterior of the values' strengths.
struct Strengths {
    means: DVector<f64>,
    /// The covariance is `root`ᵀ · `root`.
    root: DMatrix<f64>,
}

impl Strengths {
    fn draw_winner(&self, rng: &mut impl Rng) -> usize {
        let normal = DVector::from_fn(self.means.len(), |_, _| rng.sample(StandardNormal));
        (&self.means + self.root.tr_mul(&normal)).imax()
    }

    fn lead(&self, of: usize, over: usize) -> Lead {
        Lead {
            mean: self.means[of] - self.means[over],
            std_dev: (self.root.column(of) - self.root.column(over)).norm(),
        }
    }
}

/// How much stronger one value is than another, in Elo.
struct Lead {
    mean: f64,
    std_dev: f64,
}

impl Bandit {
    pub fn new(parameter: &Parameter) -> Self {
        let count = parameter.max as usize + 1;
        Self {
            preferred: parameter.start as usize,
            gram: vec![0.0; count * count],
            moments: vec![0.0; count],
            games: 0.0,
        }
    }

    /// Recommends the value with this index until another value has a clear lead over it.
    pub fn prefer(&mut self, index: usize) {
        self.preferred = index;
    }

    /// Adds a trial between the values with the indices `a` and `b`.
    pub fn add(&mut self, [a, b]: [usize; 2], EloSample { elo, weight }: EloSample) {
        // Early games were played with other numbers, so they get less weight. The weight of a
        // game is proportional to the square root of its position in the run.
        let decay = (self.games / (self.games + weight)).sqrt();
        self.games += weight;
        for sum in self.gram.iter_mut().chain(&mut self.moments) {
            *sum *= decay;
        }
        let count = self.moments.len();
        if a != b {
            for (own, other, gain) in [(a, b, elo), (b, a, -elo)] {
                self.gram[own * count + own] += weight;
                self.gram[own * count + other] -= weight;
                self.moments[own] += weight * gain;
            }
        }
    }

    fn strengths(&self, noise: &Noise) -> Strengths {
        let count = self.moments.len();
        let variance = noise.variance();
        let identity = DMatrix::identity(count, count);
        let precision = DMatrix::from_column_slice(count, count, &self.gram) / variance
            + &identity / (PRIOR_STD_DEV * PRIOR_STD_DEV);
        let root = (precision.cholesky())
            .and_then(|cholesky| cholesky.l_dirty().solve_lower_triangular(&identity))
            .unwrap_or(identity * PRIOR_STD_DEV);
        let means = root.tr_mul(&(&root * DVector::from_column_slice(&self.moments))) / variance;
        Strengths { means, root }
    }

    /// Two values that may each be the best, in random order. When one value is clearly the best,
    /// both are usually that value.
    pub fn draw_pair(&self, noise: &Noise, rng: &mut impl Rng) -> [usize; 2] {
        let strengths = self.strengths(noise);
        let leader = strengths.draw_winner(rng);
        let challenger = if rng.random_bool(EXPLORATION_RATE) {
            rng.random_range(0..self.moments.len() as u32) as usize
        } else {
            let mut winners = (0..MAX_CHALLENGER_DRAWS).map(|_| strengths.draw_winner(rng));
            winners.find(|&winner| winner != leader).unwrap_or(leader)
        };
        if rng.random() {
            [leader, challenger]
        } else {
            [challenger, leader]
        }
    }

    pub fn best(&self, noise: &Noise) -> usize {
        let strengths = self.strengths(noise);
        let leader = strengths.means.imax();
        let lead = strengths.lead(leader, self.preferred);
        if lead.mean > MIN_LEAD * lead.std_dev {
            leader
        } else {
            self.preferred
        }
    }

    /// What the change from the value with the index `from` to the best one has brought.
    pub fn contribution(&self, from: usize, noise: &Noise) -> Contribution {
        let Effect { finding, curve, .. } = self.effect(noise);
        Contribution::of_leaving(
            curve[from],
            Importance::of(finding != Finding::NoEffect, &curve),
        )
    }

    pub fn effect(&self, noise: &Noise) -> Effect {
        let strengths = self.strengths(noise);
        let best = self.best(noise);
        let count = self.moments.len();
        let leads = || (0..count).map(|index| strengths.lead(index, best));
        // With more values, chance alone produces larger differences.
        let threshold = 2.6 + 0.6 * libm::log(count as f64 - 1.0);
        let curve = (leads().enumerate())
            .map(|(index, lead)| Point::new(index as f64, lead.mean, lead.std_dev, noise))
            .collect();
        if leads().any(|lead| lead.mean < -threshold * lead.std_dev) {
            Effect {
                finding: Finding::Matters,
                low: best as f64,
                high: best as f64,
                curve,
            }
        } else {
            Effect {
                finding: Finding::NoEffect,
                low: 0.0,
                high: (count - 1) as f64,
                curve,
            }
        }
    }
}
