//! The coordinator's one port. It serves gRPC for workers and admins, health checks, reflection,
//! metrics and the web page.

mod auth;
mod certificate;
mod connections;
mod grpc;
mod invitation;
mod listener;
mod routes;
pub mod web;

pub use auth::{Role, control_token};
pub use grpc::admin::MAX_ADMIN_MESSAGE_BYTES;
pub use grpc::convert::Convert;
pub use invitation::{web_page_url, worker_command};
pub use listener::{ListenOptions, Listener};
pub use routes::serve;
