//! Reads and rewrites the marked constants in a bot's source, such as
//! `const int BEAM = 200; // tune 50..800 log`.
//!
//! A source is handled as bytes, so everything except the marked literals is kept exactly.

mod binding;
mod cells;
mod commands;
mod coverage;
mod crates;
mod directive;
mod edit;
mod error;
mod file;
mod kind;
mod language;
mod literal;
mod mark;
mod naming;
mod number_type;
mod range;
mod reader;
mod site;
mod source;
mod suggest;
mod syntax;
mod time_limit;
mod tree;
mod tunable;

pub use commands::Commands;
pub use crates::uses_crate;
pub use error::{FileError, MarkError};
pub use kind::Kind;
pub use language::Language;
pub use mark::Mark;
pub use source::Marked;
pub use suggest::{Suggestion, suggest};
pub use syntax::Syntax;
pub use time_limit::TimeUnit;
