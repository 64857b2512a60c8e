//! Turns experiment files and flags into the model.

mod beside;
mod bot_spec;
mod budget;
mod built_in;
mod bundle;
mod check;
mod compare;
mod compare_options;
mod compare_settings;
mod crates;
mod declared;
mod diff;
mod file;
mod load;
mod name;
mod optimizer;
mod overrides;
mod preset;
mod program;
mod rank;
mod referee_flags;
mod request;
mod resume;
mod source;
mod start_from;

pub use beside::turn_time_beside;
pub use bot_spec::BotSpec;
pub use built_in::built_in_names;
pub use bundle::{Bundle, MAX_FILE_BYTES};
pub use check::PLAYERS;
pub use compare_options::{CompareOptions, elo_bounds};
pub use crates::{Crate, is_library_file};
pub use file::codingame::stated_players;
pub use name::check_name;
pub use overrides::{Overrides, PriorityOptions, VerifyOptions};
pub use preset::Preset;
pub use rank::RankRequest;
pub use referee_flags::{Protocol, RefereeFlag};
pub use request::{FileSettings, Request, StoredExperiment};

#[cfg(test)]
pub mod tests;
