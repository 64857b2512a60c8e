//! A pairing is two points and the summed results of all trials between them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::optimizers::history::PlayedTrial;
use crate::optimizers::scores::{Blend, Margins};
use crate::space::{Space, Vector};
use crate::trial::Outcome;

/// Only this many pairings are kept, the newest ones.
pub const MAX_PAIRINGS: usize = 6000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// Whether `y` is known to be the centre. Otherwise it is usually the mirror image of `x`.
    pub is_against_centre: bool,
    pub games: f64,
    /// See [`crate::trial::Measurement::log_time`].
    pub log_time: f64,
    /// The sums over the games of the margins of `x`.
    pub margins: Margins,
}

impl Pairing {
    pub fn new(space: &Space, a: &Vector, b: &Vector, is_against_centre: bool) -> Self {
        Self {
            x: space.locate(a),
            y: space.locate(b),
            is_against_centre,
            games: 0.0,
            log_time: 0.0,
            margins: Margins::default(),
        }
    }

    pub fn add(&mut self, outcome: Outcome, margins: Margins) {
        self.games += f64::from(outcome.games);
        self.margins.add(margins, outcome.games.into());
    }

    /// An estimate of the share of the points that `x` gets.
    pub fn score(&self, blend: Blend) -> f64 {
        0.5 + self.margins.blended(blend) / self.games / 2.0
    }
}

/// Merges the trials that have the same two vectors. Returns the newest pairings, oldest first.
pub fn newest_pairings(space: &Space, trials: &[PlayedTrial]) -> Vec<Pairing> {
    let mut pairings = Vec::new();
    let mut indices: HashMap<Vec<u64>, usize> = HashMap::new();
    for PlayedTrial { a, b, outcome } in trials.iter().rev() {
        let bits = a.0.iter().chain(&b.0).map(|value| value.to_bits());
        let index = *indices.entry(bits.collect()).or_insert(pairings.len());
        if index == MAX_PAIRINGS {
            break;
        }
        if index == pairings.len() {
            pairings.push(Pairing::new(space, a, b, false));
        }
        pairings[index].add(*outcome, Margins::of_wins(outcome.margin()));
    }
    pairings.reverse();
    pairings
}
