//! What a run has asked for and played so far: all of its state but the optimiser's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::trial::{Trial, TrialId};
use super::verification::{Count, Verification};
use crate::experiment::Budget;

/// What a time is taken to be worth, in games, before any has been played.
const FIRST_HORIZON: u64 = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The number of events applied.
    pub position: u64,
    pub budget: Budget,
    pub next_trial: TrialId,
    /// Proposed and not yet absorbed.
    pub open: BTreeMap<TrialId, Trial>,
    pub tuning: Count,
    pub tuning_seconds: f64,
    /// The latest attempt.
    pub verification: Option<Verification>,
}

impl Ledger {
    /// The games that tuning may still be given out up to.
    pub fn tuning_limit(&self) -> u64 {
        let is_late = self
            .budget
            .tune
            .seconds
            .is_some_and(|seconds| self.tuning_seconds >= seconds);
        if is_late {
            self.tuning.proposed
        } else {
            self.budget.tune.most_games()
        }
    }

    pub fn is_tuned(&self) -> bool {
        self.tuning.has_reached(self.tuning_limit())
    }

    /// The games of tuning that `seconds` are worth, at the speed so far.
    pub fn games_in(&self, seconds: f64) -> Option<u64> {
        (self.tuning.absorbed > 0 && self.tuning_seconds > 0.0)
            .then(|| (self.tuning.absorbed as f64 * seconds / self.tuning_seconds) as u64)
    }

    /// The games that tuning will come to.
    pub fn horizon(&self) -> u64 {
        let in_time = self.budget.tune.seconds.map(|seconds| {
            self.games_in(seconds)
                .unwrap_or(FIRST_HORIZON)
                .max(self.tuning.proposed)
        });
        in_time.map_or(self.tuning_limit(), |games| games.min(self.tuning_limit()))
    }
}
