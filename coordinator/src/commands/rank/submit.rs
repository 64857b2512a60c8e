//! Reads the bots of `coordinator rank`, builds the new ones, and stores the ranking.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;
use tracing::info;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::exit::Interrupted;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::printable;
use tunefarm_runner::Digest;

use super::Options;
use crate::app::local_cache;
use crate::client::{Address, Client};
use crate::commands::compare::parse_side;
use crate::commands::submit::{LocalGames, build_programs};
use crate::config::{Bundle, RankRequest, Request, turn_time_beside};
use crate::model::StoredRanking;
use crate::preflight::with_crates;
use crate::store::{Database, retry_on_outage};

pub async fn submit(
    catalog: &Arc<Catalog>,
    options: &Options,
    address: &Address,
    stop: &CancellationToken,
) -> Result<(Database, RankRequest)> {
    let client = retry_on_outage(|| address.open_existing()).await?;
    let mut request = read_request(catalog, options, &client, address, stop).await?;
    if let Some(all_bots) = request.with_all_bots() {
        let cache = || local_cache(&address.location);
        let mut all_bots = with_crates(catalog, all_bots, cache, stop).await?;
        let own_files = all_bots.bundle.clone();
        let folder = tempfile::tempdir()?;
        if let Client::Local(database) = &client {
            add_stored_files(database, &mut all_bots, folder.path()).await?;
        }
        let local_games = match options.app.threads() {
            0 => LocalGames::No,
            _ => LocalGames::Yes,
        };
        build_programs(catalog.clone(), &mut all_bots, local_games, address, stop).await?;
        all_bots.bundle = own_files;
        request.update_from(all_bots);
    }
    let opening = stop.run_until_cancelled(retry_on_outage(|| address.location.open()));
    let database = opening.await.ok_or(Interrupted(""))??;
    let paths = &request.bundle.paths;
    let files: Vec<Digest> = paths.keys().copied().collect();
    for digest in database.missing_files(&files).await? {
        let path = &paths[&digest];
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        database.store_file(digest, file).await?;
    }
    database.submit_ranking(&request).await?;
    Ok((database, request))
}

async fn read_request(
    catalog: &Catalog,
    options: &Options,
    client: &Client,
    address: &Address,
    stop: &CancellationToken,
) -> Result<RankRequest> {
    let mut flags = options.compare.clone();
    let named = match &flags.name {
        Some(name) => stored_ranking(client, name.trim()).await?,
        None => None,
    };
    if named.is_none() && options.bots.is_empty() {
        let rankings = client.ranking_statuses().await?;
        let names = rankings.iter().map(|it| it.ranking.as_str());
        return Err(BadInput::unknown("ranking", &flags.name.unwrap_or_default(), names).into());
    }
    let removed: Vec<String> = options.remove.iter().map(|it| it.trim().into()).collect();
    let names = || {
        named
            .iter()
            .flat_map(|it| &it.bots)
            .map(|it| it.name.as_str())
    };
    // `--remove` may be added to the command that names the bot, and that command may be repeated.
    let texts = || options.bots.iter().map(|text| text.trim());
    if let Some(unknown) = removed
        .iter()
        .find(|&it| !names().chain(texts()).any(|name| name == it))
    {
        return Err(BadInput::unknown("bot", unknown, names()).into());
    }

    let mut bundle = Bundle::default();
    let mut sides = Vec::new();
    for text in texts().filter(|&text| !removed.iter().any(|it| it == text)) {
        sides.push(parse_side(catalog, text, client, address, stop, &mut bundle).await?);
    }
    if named.is_none()
        && let Some((file, turn_ms)) = turn_time_beside(catalog, &sides, &flags)
    {
        let file = file.display();
        info!("turns are {turn_ms} ms long, as in {file}; --turn-ms changes that");
        flags.turn_ms = Some(turn_ms);
    }
    let mut request = RankRequest::new(catalog, named.as_ref(), sides, bundle, &flags)?;
    request.removed = removed;
    let stored = stored_ranking(client, &request.name).await?;
    request.merge_with(stored.as_ref())?;
    for bot in request.bots.iter().filter(|_| stored.is_some()) {
        info!("`{}` is added to `{}`", printable(&bot.name), request.name);
    }
    Ok(request)
}

async fn stored_ranking(client: &Client, name: &str) -> Result<Option<StoredRanking>> {
    match client {
        Client::Local(database) => database.stored_ranking(name).await,
        Client::Empty | Client::Remote(_) => Ok(None),
    }
}

/// A later call need not name the referee again. Its files are then copied into `folder`, so that
/// the new bots can be built as they will be for their games.
async fn add_stored_files(database: &Database, request: &mut Request, folder: &Path) -> Result<()> {
    for digest in request.definition.files().map(|file| file.digest) {
        if request.bundle.paths.contains_key(&digest) {
            continue;
        }
        let path = folder.join(digest.to_string());
        let mut copy = File::create(&path)?;
        for index in 0.. {
            match database.file_chunk(digest, index).await? {
                Some(chunk) => copy.write_all(&chunk)?,
                None => break,
            }
        }
        request.bundle.paths.insert(digest, path);
    }
    Ok(())
}
