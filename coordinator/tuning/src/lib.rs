//! Search spaces, optimisers and match statistics. This crate has no I/O, no SQL and no games.
//!
//! All code that affects a vector uses only `libm` and seeded random generators, so that the same
//! log of results gives the same vector on every machine.

pub mod agreement;
pub mod constraints;
pub mod convergence;
pub mod counts;
pub mod effects;
pub mod gain;
pub mod looks;
mod math;
pub mod optimizers;
pub mod ranking;
mod released;
pub mod sequential;
pub mod space;
pub mod stats;
pub mod trend;
pub mod trial;
