//! The web page. It only reads the database. Each page is one document that contains its style and
//! its script.

mod auth;
mod badge;
mod chart;
mod experiment;
mod export;
mod games;
mod layout;
mod live_updates;
mod overview;
mod permission;
mod replay;
mod replay_route;
mod response;
mod routes;
mod text;
mod viewer;

pub use auth::{WebAuth, require_view_access};
pub use export::{replay_file, report_file};
pub use games::replay_url;
pub use live_updates::LiveUpdates;
pub use response::error_page;
pub use routes::WebState;
