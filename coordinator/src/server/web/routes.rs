//! The routes of the web page, and their handlers.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Extension, FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tokio::sync::Mutex;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_runner::CacheSettings;

use super::auth::Access;
use super::layout::{Page, Target};
use super::live_updates::{LiveUpdates, UpdateGuard};
use super::query::PageQuery;
use super::response::{error_response, html_response, unknown_experiment};
use super::viewer::{self, RecentReplays, ViewerKey, embedding_policy};
use super::{controls, experiment, games, overview, ranking, replay, workers};
use crate::replay::Replay;
use crate::store::{Database, GameCursor};

/// An open page sends this header to ask for an update after so many milliseconds.
const UPDATE_HEADER: &str = "tunefarm-update-after-ms";
/// The last update before the coordinator exits has this header.
const FINAL_HEADER: &str = "tunefarm-final-update";

/// What all handlers share.
#[derive(Clone)]
pub struct WebState {
    catalog: Arc<Catalog>,
    database: Database,
    live_updates: LiveUpdates,
    /// The cache from which a replay runs its referee.
    cache: CacheSettings,
    recent_replays: RecentReplays,
    /// Replaying a game takes a core from the workers, so only one runs at a time.
    replay_lock: Arc<Mutex<()>>,
}

impl WebState {
    pub fn new(
        catalog: Arc<Catalog>,
        database: Database,
        live_updates: LiveUpdates,
        cache: CacheSettings,
    ) -> Self {
        Self {
            catalog,
            database,
            live_updates,
            cache,
            recent_replays: RecentReplays::default(),
            replay_lock: Arc::default(),
        }
    }

    /// The routes of referees' viewers. Their paths are secret, so they need no access check.
    pub(in crate::server) fn viewer_router(&self) -> Router {
        viewer::router(self.recent_replays.clone())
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
            .route("/replay", get(show_replay))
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

async fn show_replay(
    request: PageRequest,
    State(state): State<WebState>,
    query: PageQuery,
) -> Response {
    // A separate task holds the lock until the game has been played, even if the browser disconnects.
    let loaded = tokio::spawn(load_replay(state, query)).await;
    match loaded.context("the replay failed").flatten() {
        Ok((key, replay)) => {
            let page = replay::page(&replay, Target::Server, key.as_ref());
            let policy = key.map(|key| [(header::CONTENT_SECURITY_POLICY, embedding_policy(&key))]);
            (policy, request.respond(Ok(page))).into_response()
        }
        Err(error) => error_response(error),
    }
}

/// A replay that has a viewer comes with the key under which that is served.
async fn load_replay(
    state: WebState,
    query: PageQuery,
) -> Result<(Option<ViewerKey>, Arc<Replay>)> {
    let _guard = state.replay_lock.lock().await;
    let stored = state.database.stored_experiment(&query.name).await?;
    let experiment = stored
        .ok_or_else(|| unknown_experiment(&query.name))?
        .request;
    if let Some((key, replay)) = state.recent_replays.reopen(&experiment.name, query.game) {
        return Ok((Some(key), replay));
    }
    let cache = || Ok(state.cache);
    let replay = Replay::load(
        state.catalog,
        &state.database,
        cache,
        experiment,
        query.game,
    )
    .await?;
    if replay.viewer.is_none() {
        return Ok((None, Arc::new(replay)));
    }
    let (key, replay) = state.recent_replays.insert(replay);
    Ok((Some(key), replay))
}
