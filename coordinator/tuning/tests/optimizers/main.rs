//! Tests every optimiser through its public interface, on simulated bots with a known Elo.

mod auto;
mod cma;
mod constraints;
mod convergence;
mod effects;
mod kinds;
mod restart;
mod scores;
mod simulation;
