//! Searches that know no game.

pub mod alphabeta;
pub mod beam;
pub mod deepening;
mod distinct;
pub mod duct;
pub mod maxn;
pub mod packed_beam;
mod select;
