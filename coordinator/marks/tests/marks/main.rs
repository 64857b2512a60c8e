//! Marked sources are read, rewritten, and then built and run by real compilers.

mod constants;
mod languages;
mod names;
mod program;
mod properties;
mod suggestions;
mod time_limits;
