//! The Olymbits bots, and the tables that solve each event alone.

mod archery_table;
mod beam;
mod event_weights;
mod greedy;
mod hurdle_table;
mod skating_table;

pub use beam::BeamBot;
pub(crate) use beam::bench::KERNEL;
pub use greedy::Greedy;

crate::games::random_bot::random_bot!(super::Olymbits, "olymbits-random");

/// The unit of work is one child state of the beam search.
const WORK_PER_MS: u64 = 240_000;

/// Scales weights to sum to one. A weight below zero counts as zero.
fn shares<const N: usize>(weights: [f32; N]) -> [f32; N] {
    let weights = weights.map(|weight| weight.max(0.0));
    match weights.iter().sum::<f32>() {
        0.0 => [1.0 / N as f32; N],
        total => weights.map(|weight| weight / total),
    }
}
