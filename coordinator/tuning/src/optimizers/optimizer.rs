//! The interface through which the coordinator drives an optimiser.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::history::{History, PlayedTrial};
use crate::constraints::Constraints;
use crate::effects::{Contribution, Effect};
use crate::space::Vector;
use crate::trial::{Measurement, Outcome};

/// Two vectors to play against each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub a: Vector,
    pub b: Vector,
    /// An id by which the optimiser recognises the comparison when it absorbs the outcome.
    /// It is not related to the ticket of a lease.
    pub ticket: u64,
    /// Comparisons of one group are played with the same seed, player count and opponents. Groups
    /// are numbered from 0, and consecutive groups rotate through the player counts and opponents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_group: Option<u64>,
}

/// A slow computation that updates an optimiser's model. It owns its data, so it can run on any
/// thread.
pub type Refit = Box<dyn FnOnce() -> Fitted + Send>;

/// The result of a [`Refit`]. Only the optimiser that created the refit can read it.
#[derive(Debug)]
pub struct Fitted(pub(super) Box<dyn Any + Send>);

/// An optimiser's state depends only on the calls made to it and on their order.
pub trait Optimizer: Send {
    /// The next comparison to play, or `None` until more outcomes have been absorbed. The
    /// built-in optimisers never return `None`.
    fn propose(&mut self) -> Option<Comparison>;
    /// Takes the outcome of a comparison that this version of the optimiser proposed. Outcomes may
    /// arrive in any order, and some may never arrive.
    fn absorb(&mut self, comparison: &Comparison, outcome: Outcome);
    /// Like [`Self::absorb`], and to be called in its place, with what else is known of the trial.
    fn absorb_measurement(&mut self, comparison: &Comparison, measurement: Measurement) {
        self.absorb(comparison, measurement.outcome);
    }
    /// The vector that the optimiser currently estimates to be the best.
    fn recommendation(&self) -> Vector;
    /// A rough estimate of each parameter's effect near the recommendation.
    fn effects(&self) -> Vec<Effect>;
    /// For each parameter, what the change from its value in `from` to the recommended one has
    /// brought. It is empty if the optimiser does not estimate that.
    fn contributions(&self, _from: &Vector) -> Vec<Contribution> {
        Vec::new()
    }
    /// For each parameter, the Elo that a step over its whole range would cost, if the optimiser
    /// estimates that.
    fn curvatures(&self) -> Vec<Option<f64>> {
        Vec::new()
    }
    /// Takes the [`Self::curvatures`] of an earlier run as a prior. Call this before any proposal.
    fn expect_curvatures(&mut self, _curvatures: &[Option<f64>]) {}
    /// Makes every proposal and recommendation keep `constraints`. Call this before any proposal.
    /// Every entry of [`super::OPTIMIZERS`] does so. The default is for older implementations, and ignores them.
    fn constrain(&mut self, _constraints: Constraints) {}
    /// Sets the total number of games of the run, including those already played.
    fn set_budget(&mut self, games: u64);

    /// Returns a refit if one is due. Call this after each `absorb` and `adopt`. Proposing and
    /// absorbing may continue while the refit runs. Until its result is adopted, this returns `None`.
    fn refit(&mut self) -> Option<Refit> {
        None
    }
    /// Returns a refit that makes the recommendation use every outcome, if one is needed. Call
    /// this only when no refit is running.
    fn final_refit(&mut self) -> Option<Refit> {
        None
    }
    /// Takes the result of a refit.
    fn adopt(&mut self, fitted: Fitted);

    /// Returns a snapshot of the state. Call this only when no refit is running.
    fn save(&self) -> serde_json::Result<serde_json::Value>;
    /// Loads a snapshot of an optimiser with the same version, space and seed.
    fn restore(&mut self, saved: serde_json::Value) -> serde_json::Result<()>;

    /// The version is raised whenever the saved state or the proposals change. A snapshot or a
    /// log from another version must not be used: call [`Self::restart`] instead.
    fn version(&self) -> u32 {
        1
    }

    /// Continues a run from its stored trials, after an upgrade has changed the optimiser. An
    /// ordinary restart of the coordinator uses [`Self::restore`] instead. Call this once, on a new optimiser with the run's
    /// space and seed, after [`Self::set_budget`]. Then call [`Self::refit`] as usual.
    ///
    /// Later tickets and seed groups are at least [`History::proposed_trials`].
    fn restart(&mut self, history: &History) {
        for trial in &history.trials {
            self.absorb_foreign(trial);
        }
    }

    /// Absorbs a trial that this optimiser did not propose. An earlier version proposed it, and it
    /// was still open when [`Self::restart`] was called. By default the result is ignored.
    fn absorb_foreign(&mut self, _trial: &PlayedTrial) {}
}

/// Runs a refit on this thread and adopts its result. `ask` is [`Optimizer::refit`] or
/// [`Optimizer::final_refit`].
pub fn refit_now<O: Optimizer + ?Sized>(optimizer: &mut O, ask: fn(&mut O) -> Option<Refit>) {
    if let Some(job) = ask(optimizer) {
        optimizer.adopt(job());
    }
}
