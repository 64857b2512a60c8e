//! The protocol `codingame`: an official CodinGame referee, unchanged, in a JVM that plays many games.
//!
//! The host, a small Java program in this crate's folder `host`, calls the referee's engine once for
//! each game. This module takes the place of the engine's runner: it starts the bots, passes their
//! lines and times them. docs/codingame.md describes it for users.

mod bots;
mod channel;
mod engine;
mod error;
mod jars;
mod jvm;
mod league;
mod mode;
mod moves;
mod printed_exceptions;
mod project;
mod referee;
mod session;
mod settings;

pub use engine::Frame as ViewerFrame;
pub use jars::{find_referee_jars, is_jar_name};
pub use moves::{Exchange, ReplayStep};
pub use referee::{CodinGame, CodinGameFindings, CodinGameReferee, CodinGameReplay};
pub use settings::CodinGameSettings;
