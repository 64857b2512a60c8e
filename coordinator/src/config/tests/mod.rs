//! Tests that load real experiment files.

mod arbitrary_input;
mod budgets;
mod comparing;
mod file;
mod lists;
mod loading;
mod options;
mod parameters;
mod presets;
mod resuming;

pub use loading::{HEAD, request};
