//! Replays a game under a CodinGame referee, and collects what the referee's own viewer needs.

mod files;
mod referee;
mod turns;

use std::time::Duration;

pub use files::ViewerFiles;
pub use referee::replay;

/// The referee's own viewer, with the data of one game.
pub struct Viewer {
    /// One for each frame of the replay, except for a last turn that the referee did not finish.
    pub views: Vec<View>,
    /// The error says why the jars have no viewer that can be served.
    pub files: anyhow::Result<ViewerFiles>,
}

/// What the engine wrote for the viewer after one turn.
pub struct View {
    /// A line `KEY_FRAME N`, and a line of JSON.
    pub text: String,
    /// How long the turn's animation takes.
    pub duration: Duration,
}

/// What the viewer and the referee's messages call a seat. Several seats may have the same `name`.
pub fn player_name(seat: usize, name: &str) -> String {
    format!("{name} #{seat}")
}
