//! Reads a page's query string, and explains a mistake in it.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use serde::Deserialize;
use url::form_urlencoded;

use super::response::error_page;
use crate::replay::Rerun;
use crate::store::Selection;

/// The query string of any page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PageQuery {
    /// The name of the experiment or the ranking. It may contain any text, so it is not a part of the path.
    pub name: String,
    /// The index of the first parameter that gets charts.
    pub from: usize,
    pub show: Selection,
    /// `trial` and `line_up` are the position in the list of games.
    pub trial: Option<i64>,
    pub line_up: i32,
    /// The id of the game to replay.
    pub game: i64,
    /// How to run the bot in `seat` again, to show its stderr.
    pub run: Option<Rerun>,
    pub seat: Option<usize>,
    /// Confirms a request that runs a program.
    pub key: String,
}

impl PageQuery {
    fn parse(query: &str) -> Option<Self> {
        let uri: Uri = format!("/?{query}").parse().ok()?;
        let Query(query): Query<Self> = Query::try_from_uri(&uri).ok()?;
        // PostgreSQL takes no text with a NUL.
        (!query.name.contains('\0')).then_some(query)
    }
}

impl<S: Sync> FromRequestParts<S> for PageQuery {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        let query = parts.uri.query().unwrap_or_default();
        Self::parse(query).ok_or_else(|| {
            let text = format!(
                "{} Use the links above to find the page.",
                describe_mistake(query)
            );
            error_page(StatusCode::BAD_REQUEST, "This address has a mistake", &text)
        })
    }
}

fn describe_mistake(query: &str) -> String {
    let wrong = query
        .split('&')
        .find(|part| PageQuery::parse(part).is_none());
    let Some((key, value)) = wrong.and_then(|it| form_urlencoded::parse(it.as_bytes()).next())
    else {
        return "It gives a value twice.".to_owned();
    };
    let expected = match &*key {
        "name" => "a name without control characters",
        "show" => "all, lost or failed",
        "run" => "input or seed",
        "from" | "seat" => "a whole number from 0",
        _ => "a whole number",
    };
    format!("`{key}` is `{value:.100}`, but it must be {expected}.")
}
