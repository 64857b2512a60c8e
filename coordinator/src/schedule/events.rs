//! The events of an experiment's log, and the other changes that a run asks the store to save.

use serde::{Deserialize, Serialize};
use tunefarm_tuning::effects::{Contribution, Effect};
use tunefarm_tuning::space::Vector;
use tunefarm_tuning::trial::Outcome;

use super::attempt::{Attempt, InterimEstimate};
use crate::model::{Budget, Trial, TrialId};

/// One entry of the log. The serde names are stored, so they cannot change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The user has set or changed the budget.
    Budgeted(Budget),
    /// Workers have played tuning games for this many more seconds.
    Elapsed(f64),
    /// The trial was opened. Its seed and its vectors are stored with it, in the same transaction.
    Proposed(TrialId),
    /// The optimiser or the verification has taken the trial's result into account. The last
    /// field is its score margin.
    Absorbed(
        TrialId,
        Outcome,
        #[serde(default, skip_serializing_if = "Option::is_none")] Option<f64>,
    ),
    /// Under an automatic budget, more tuning games have become unlikely to pay.
    Converged,
    /// The trial could not be played. A new trial replaces it, and an attempt counts it as missing.
    SetAside(TrialId),
    /// The optimiser began to fit its model. The final refit comes just before verification.
    RefitBegan {
        is_final: bool,
    },
    RefitAdopted,
    /// An attempt began. The vector that it verifies is stored as a checkpoint.
    VerificationBegan,
    /// The latest attempt contains games that cannot be trusted, so it does not count.
    Voided,
}

/// What tuning has shown about one parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterReport {
    pub effect: Effect,
    /// Of the change from its start value.
    pub contribution: Option<Contribution>,
    pub curvature: Option<f64>,
}

/// Something that must be stored before any worker or user hears of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// `position` counts the earlier events of the log.
    Logged {
        position: u64,
        event: Event,
    },
    Trial(Trial),
    /// The recommended vector after this many tuning games.
    Checkpoint {
        games: u64,
        vector: Vector,
    },
    Effects(Vec<ParameterReport>),
    /// An attempt began or finished.
    Attempt(Box<Attempt>),
    InterimEstimate(InterimEstimate),
    /// The state of the run as JSON, which saves replaying the log up to here.
    Snapshot(String),
}
