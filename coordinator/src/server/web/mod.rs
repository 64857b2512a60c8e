//! The web page. It works on the database, as the commands do. Each page is one document that
//! contains its style and its script.

mod auth;
mod badge;
mod chart;
mod controls;
mod experiment;
mod export;
mod games;
mod layout;
mod live_updates;
mod overview;
mod permission;
mod query;
mod ranking;
mod replay;
mod replay_route;
mod response;
mod routes;
mod sides;
mod stderr;
mod text;
mod viewer;
mod workers;

pub use auth::{WebAuth, require_view_access};
pub use export::{replay_file, report_file};
pub use games::replay_url;
pub use live_updates::LiveUpdates;
pub use response::error_page;
pub use routes::WebState;
