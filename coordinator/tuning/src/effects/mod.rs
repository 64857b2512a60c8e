//! Estimates the effect of each parameter from the games of the tune phase. The estimates are
//! rough, because those games were chosen to find the best vector and not to measure effects.

mod contribution;
mod effect;
mod noise;
mod profile;

pub use contribution::{Contribution, Importance, TimeTrend};
pub use effect::{Effect, Finding, Point};
pub(crate) use noise::{ELO_PER_MARGIN, EloSample, Noise};
pub(crate) use profile::Profile;
