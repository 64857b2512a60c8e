//! What to play next, and on which worker: plain functions of state and a given time.

mod audits;
mod events;
mod fitting;
mod job;
mod ledger;
mod loans;
mod member;
mod record;
mod run;
mod scheduler;
mod trial;
mod verification;

pub use events::{Change, Event};
pub use job::{Claim, ExperimentId, Job, Standing};
pub use member::{Worker, WorkerId};
pub use run::{Run, Stage};
pub use scheduler::{Finding, Key, Played, Scheduler};
pub use trial::{GameResult, Report, SeatResult, Trial, TrialId};
pub use verification::{Detail, Verification};

#[cfg(test)]
mod tests;
