//! HTML responses and error pages.

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::html;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::describe;

use super::layout::{Page, Target};

pub fn html_response(status: StatusCode, html: String) -> Response {
    let headers = [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ];
    (status, headers, Html(html)).into_response()
}

pub fn error_page(status: StatusCode, title: &str, text: &str) -> Response {
    let page = Page {
        title: title.to_owned(),
        main: html! { section { h1 { (title) } p.lines { (text) } } },
        is_live: false,
    };
    html_response(status, page.document(Target::Server))
}

/// Bad input gives the status 404, and any other error gives 500.
pub fn error_response(error: anyhow::Error) -> Response {
    match error.downcast::<BadInput>() {
        Ok(bad_input) => error_page(
            StatusCode::NOT_FOUND,
            "Nothing to show",
            &bad_input.to_string(),
        ),
        Err(error) => error_page(
            StatusCode::INTERNAL_SERVER_ERROR,
            "This cannot be shown now",
            &describe(error.as_ref()),
        ),
    }
}

pub fn unknown_experiment(name: &str) -> BadInput {
    BadInput::new(format!("there is no experiment `{name:.100}`"))
}

pub fn unknown_ranking(name: &str) -> BadInput {
    BadInput::new(format!("there is no ranking `{name:.100}`"))
}
