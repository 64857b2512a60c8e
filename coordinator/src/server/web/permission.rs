//! Keeps other web sites from making the coordinator run a bot or a referee.
//!
//! A browser sends the cookie with a link from another site, and on loopback no token is needed at
//! all. So a request that would run a program must show that it comes from the user.

use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use maud::html;
use subtle::ConstantTimeEq;

use super::layout::{Page, Target};
use super::response::html_response;

/// Only the page that asks for confirmation has it, and no other site can read or frame that page.
static KEY: LazyLock<String> = LazyLock::new(|| format!("{:032x}", rand::random::<u128>()));

/// Whether the user typed the address, followed a link on these pages, or has confirmed the request
/// with `key`. A browser says which site a request comes from only on loopback and over TLS.
pub fn may_run_programs(headers: &HeaderMap, key: &str) -> bool {
    let site = headers.get("sec-fetch-site");
    site.is_some_and(|site| site == "same-origin" || site == "none")
        || key.as_bytes().ct_eq(KEY.as_bytes()).into()
}

/// The error of a request that would run a program, and may not.
#[derive(Debug, thiserror::Error)]
#[error("the request must be confirmed")]
pub struct NeedsConfirmation {
    /// The relative URL of the request. It has a query string.
    pub url: String,
}

impl NeedsConfirmation {
    pub fn response(&self) -> Response {
        let main = html! {
            section {
                h1 { "Run the programs of this game?" }
                p { "This replay runs the experiment's referee or its bots on the coordinator's machine, and the request may have come from another site." }
                p { a #confirm href={ (self.url) "&key=" (*KEY) } { "Run them, and show the replay" } }
            }
        };
        let page = Page {
            title: "Run the programs of this game?".to_owned(),
            main,
            is_live: false,
        };
        html_response(StatusCode::FORBIDDEN, page.document(Target::Server))
    }
}
