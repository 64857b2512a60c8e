//! The route `/replay`, which plays a stored game again.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::Mutex;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_runner::CacheSettings;

use super::games::replay_url;
use super::layout::Target;
use super::permission::{NeedsConfirmation, may_run_programs};
use super::query::PageQuery;
use super::replay::{self, rerun_url};
use super::response::{error_response, html_response, unknown_experiment};
use super::viewer::{RecentReplays, ViewerKey, embedding_policy};
use crate::replay::{Replay, StoredGame};
use crate::store::Database;

#[derive(Clone)]
pub struct ReplayState {
    catalog: Arc<Catalog>,
    database: Database,
    /// The cache from which a replay runs its programs.
    cache: CacheSettings,
    pub recent: RecentReplays,
    /// Replaying a game takes a core from the workers, so only one runs at a time.
    lock: Arc<Mutex<()>>,
}

impl ReplayState {
    pub fn new(catalog: Arc<Catalog>, database: Database, cache: CacheSettings) -> Self {
        Self {
            catalog,
            database,
            cache,
            recent: RecentReplays::default(),
            lock: Arc::default(),
        }
    }
}

pub async fn show_replay(
    State(state): State<ReplayState>,
    headers: HeaderMap,
    query: PageQuery,
) -> Response {
    let may_run = may_run_programs(&headers, &query.key);
    // A separate task holds the lock until the game has been played, even if the browser disconnects.
    let loaded = tokio::spawn(load_replay(state, query, may_run)).await;
    match loaded.context("the replay failed").flatten() {
        Ok((key, replay)) => {
            let page = replay::page(&replay, Target::Server, key.as_ref());
            let policy = key.map(|key| [(header::CONTENT_SECURITY_POLICY, embedding_policy(&key))]);
            let response = html_response(StatusCode::OK, page.document(Target::Server));
            (policy, response).into_response()
        }
        Err(error) => match error.downcast_ref::<NeedsConfirmation>() {
            Some(refusal) => refusal.response(),
            None => error_response(error),
        },
    }
}

/// A replay that has a viewer comes with the key under which that is served.
async fn load_replay(
    state: ReplayState,
    query: PageQuery,
    may_run: bool,
) -> Result<(Option<ViewerKey>, Arc<Replay>)> {
    let _guard = state.lock.lock().await;
    let stored = state.database.stored_experiment(&query.name).await?;
    let request = stored
        .ok_or_else(|| unknown_experiment(&query.name))?
        .request;
    let name = request.name.clone();
    if query.run.is_none()
        && let Some((key, replay)) = state.recent.reopen(&name, query.game)
    {
        return Ok((Some(key), replay));
    }
    let cache = move || Ok(state.cache.clone());
    let runs_a_bot = query.run.is_some() && may_run;
    let game = StoredGame::load(
        state.catalog,
        &state.database,
        cache,
        request,
        query.game,
        runs_a_bot,
    )
    .await?;
    let seat = game.seat(query.seat)?;
    let replay = match query.run {
        Some(how) => {
            let url = rerun_url(&name, query.game, how, seat);
            ensure!(may_run, NeedsConfirmation { url });
            game.rerun(how, seat).await?
        }
        None => {
            let url = replay_url(&name, query.game);
            let runs_referee = game.definition.referee.program().is_some();
            ensure!(may_run || !runs_referee, NeedsConfirmation { url });
            game.replay().await?
        }
    };
    if replay.viewer.is_none() {
        return Ok((None, Arc::new(replay)));
    }
    let (key, replay) = state.recent.insert(replay);
    Ok((Some(key), replay))
}
