//! The routes of the web page, and their handlers.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::{Extension, FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_runner::CacheSettings;

use super::auth::Access;
use super::layout::{Page, Target};
use super::live_updates::{LiveUpdates, UpdateGuard};
use super::query::PageQuery;
use super::replay_route::{ReplayState, show_replay};
use super::response::{error_response, html_response};
use super::{controls, experiment, games, overview, ranking, viewer, workers};
use crate::store::{Database, GameCursor};

/// An open page sends this header to ask for an update after so many milliseconds.
const UPDATE_HEADER: &str = "tunefarm-update-after-ms";
/// The last update before the coordinator exits has this header.
const FINAL_HEADER: &str = "tunefarm-final-update";

/// What all handlers share.
#[derive(Clone)]
pub struct WebState {
    database: Database,
    live_updates: LiveUpdates,
    replays: ReplayState,
}

impl WebState {
    pub fn new(
        catalog: Arc<Catalog>,
        database: Database,
        live_updates: LiveUpdates,
        cache: CacheSettings,
    ) -> Self {
        Self {
            replays: ReplayState::new(catalog, database.clone(), cache),
            database,
            live_updates,
        }
    }

    /// The routes of referees' viewers. Their paths are secret, so they need no access check.
    pub(in crate::server) fn viewer_router(&self) -> Router {
        viewer::router(self.replays.recent.clone())
    }

    /// The caller must add the access check, `require_view_access`.
    pub(in crate::server) fn into_router(self) -> Router {
        let control = post(controls::handle).with_state(self.database.clone());
        Router::new()
            .route("/control", control)
            .route("/ranking", get(show_ranking))
            .route("/", get(show_experiments))
            .route("/workers", get(show_workers))
            .route("/experiment", get(show_experiment))
            .route("/games", get(show_games))
            .route("/replay", get(show_replay).with_state(self.replays.clone()))
            .with_state(self)
    }
}

/// What the browser asks for. For an update, extracting this waits until the update is due.
enum PageRequest {
    Document,
    /// Only the contents of `<main>`, for a page that is already open.
    Update(UpdateGuard),
}

impl FromRequestParts<WebState> for PageRequest {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &WebState) -> Result<Self, Infallible> {
        let header = parts.headers.get(UPDATE_HEADER);
        let Some(delay_ms) = header.and_then(|value| value.to_str().ok()?.parse().ok()) else {
            return Ok(Self::Document);
        };
        let delay = Duration::from_millis(delay_ms);
        Ok(Self::Update(state.live_updates.wait_until_due(delay).await))
    }
}

impl PageRequest {
    fn respond(self, page: Result<Page>) -> Response {
        match (page, &self) {
            (Ok(page), Self::Document) => {
                html_response(StatusCode::OK, page.document(Target::Server))
            }
            (Ok(page), Self::Update(guard)) => {
                let header = guard.is_final.then_some([(FINAL_HEADER, "true")]);
                (
                    header,
                    html_response(StatusCode::OK, page.main.into_string()),
                )
                    .into_response()
            }
            (Err(error), _) => error_response(error),
        }
    }
}

async fn show_experiments(request: PageRequest, State(state): State<WebState>) -> Response {
    request.respond(overview::page(&state.database).await)
}

async fn show_workers(
    request: PageRequest,
    State(state): State<WebState>,
    Extension(access): Extension<Access>,
) -> Response {
    request.respond(workers::page(&state.database, access).await)
}

async fn show_ranking(
    request: PageRequest,
    State(state): State<WebState>,
    Extension(access): Extension<Access>,
    query: PageQuery,
) -> Response {
    request.respond(ranking::page(&state.database, &query.name, access).await)
}

async fn show_experiment(
    request: PageRequest,
    State(state): State<WebState>,
    Extension(access): Extension<Access>,
    PageQuery { name, from, .. }: PageQuery,
) -> Response {
    request.respond(experiment::page(&state.database, &name, Target::Server, access, from).await)
}

async fn show_games(
    request: PageRequest,
    State(state): State<WebState>,
    query: PageQuery,
) -> Response {
    let line_up = query.line_up;
    let cursor = query.trial.map(|trial| GameCursor { trial, line_up });
    request.respond(games::page(&state.database, &query.name, query.show, cursor).await)
}
