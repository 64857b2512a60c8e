//! PostgreSQL. SQL and its rows stop at this module.

mod copy;
mod curves;
mod database;
mod experiments;
mod files;
mod games;
mod journal;
mod loading;
mod outage;
mod query;
mod rows;
mod summary;

pub use curves::{Curves, Reading, WorkerRow};
pub use database::{Database, Location};
pub use experiments::Control;
pub use files::PIECE_BYTES;
pub use games::{Finish, Game, GameList, Recipe, Selection};
pub use journal::{Entrance, Journal};
pub use loading::Wish;
pub use outage::through_outage;
pub use query::{Cell, Rows};
pub use rows::Batch;
pub use summary::{
    Attempt, AttemptDetail, ParameterValues, Progress, Standing, Summary, TestResult,
};
