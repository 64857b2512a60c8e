//! One generation's tournament. Each trial is between two candidates that play only once.

use serde::{Deserialize, Serialize};

use crate::math::square;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pair {
    offsets: [Vec<f64>; 2],
    /// The margin of the first candidate, once the trial has been absorbed.
    margin: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Generation {
    /// The mean that the offsets were drawn around.
    centre: Vec<f64>,
    pairs: Vec<Pair>,
    first_ticket: u64,
    /// The number of its trials that have been absorbed.
    pub absorbed: u64,
}

impl Generation {
    pub fn new(centre: Vec<f64>, offsets: Vec<[Vec<f64>; 2]>, first_ticket: u64) -> Self {
        let pair = |offsets| Pair {
            offsets,
            margin: None,
        };
        Self {
            centre,
            pairs: offsets.into_iter().map(pair).collect(),
            first_ticket,
            absorbed: 0,
        }
    }

    pub fn trials(&self) -> u64 {
        self.pairs.len() as u64
    }

    pub fn contains(&self, ticket: u64) -> bool {
        (self.first_ticket..self.first_ticket + self.trials()).contains(&ticket)
    }

    /// The two points that play in the trial with this ticket.
    pub fn points(&self, ticket: u64) -> [Vec<f64>; 2] {
        let pair = &self.pairs[(ticket - self.first_ticket) as usize];
        pair.offsets.each_ref().map(|offset| {
            let offsets = self.centre.iter().zip(offset);
            offsets.map(|(centre, offset)| centre + offset).collect()
        })
    }

    pub fn record(&mut self, ticket: u64, margin: f64) {
        self.pairs[(ticket - self.first_ticket) as usize].margin = Some(margin);
        self.absorbed += 1;
    }

    /// How clearly the results show a direction: the mean square of the parameters' standardised
    /// slopes. It is about 1 if they are all noise.
    pub fn signal_strength(&self) -> f64 {
        let squared_z = |i: usize| {
            let terms = || {
                let pairs = self.pairs.iter();
                pairs.map(
                    |Pair {
                         offsets: [a, b],
                         margin,
                     }| margin.unwrap_or(0.0) * (a[i] - b[i]),
                )
            };
            square(terms().sum()) / terms().map(square).sum::<f64>().max(f64::MIN_POSITIVE)
        };
        (0..self.centre.len()).map(squared_z).sum::<f64>() / self.centre.len() as f64
    }

    /// The offsets of the candidates that have played, best first.
    pub fn ranking(&self) -> Vec<&[f64]> {
        let mut ranked: Vec<(f64, &[f64])> = Vec::new();
        for Pair { offsets, margin } in &self.pairs {
            if let Some(margin) = margin {
                ranked.extend([(*margin, &offsets[0][..]), (0.0 - margin, &offsets[1][..])]);
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, offset)| offset).collect()
    }
}
