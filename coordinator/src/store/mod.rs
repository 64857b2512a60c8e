//! Reads and writes PostgreSQL. All SQL is in this module.
//!
//! [`Database`] serves the commands and the web page. [`SchedulerStore`] serves the one coordinator
//! that schedules. Most queries return each row as one JSON object, which serde turns into a typed value.
//!
//! A released migration cannot be edited, so a few names in the schema differ from those in the code:
//!
//! | In SQL | Meaning |
//! |---|---|
//! | `readings` | The interim estimates of an attempt. The view `verification_history` shows them |
//! | `effects` | The latest estimate of each parameter's effect |
//! | `scheduler.door` | The [`Endpoint`] |
//! | `experiments.in_file` | The `FileSettings`: what the file said about the keys that flags can override |
//! | `asked_at` | When the experiment was last submitted, paused or resumed |
//! | `standings` | A view with each experiment's state, verdict and vectors |
//! | `standings.vector` | The latest recommendation. The verdict, which the view calls `judged`, is about this vector |
//! | `standings.used` | The values to use: the vector of the last finished attempt that is not void (`verified`) if its Elo is above 0, and otherwise the start vector |

mod batch;
mod charts;
mod copy;
mod database;
mod deleting;
mod endings;
mod experiments;
mod files;
mod games;
mod interim;
mod loading;
mod location;
mod log;
mod losses;
mod migrations;
mod outage;
mod query;
mod rankings;
mod scheduler;
mod summary;
mod tables;
mod voiding;
mod workers;
mod writing;

pub use batch::Batch;
pub use charts::{Curves, VerificationPoint};
pub use database::Database;
pub use files::CHUNK_BYTES;
pub use games::{Game, GameCursor, GameList, GameRecord, RankCount, SeatFailure, Selection};
pub use loading::{DesiredState, LoadedRun};
pub use location::Location;
pub use losses::Losses;
pub use outage::retry_on_outage;
pub use query::{Cell, Rows};
pub use scheduler::{Endpoint, SchedulerStore};
pub use workers::ExperimentWorker;
