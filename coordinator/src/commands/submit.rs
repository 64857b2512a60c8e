//! `coordinator submit NAME|FILE`, and the steps that every command takes to submit an experiment.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tracing::warn;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::exit::Interrupted;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::signals::stop_signal;
use tunefarm_cli::text::printable_lines;
use tunefarm_runner::CannotBuild;

use super::resolve::Resolver;
use super::revisions::Plan;
use crate::app::local_cache;
use crate::client::{Address, Client};
use crate::config::{Overrides, Request};
use crate::model::ExperimentState;
use crate::output::command_line;
use crate::preflight::{Preflight, unused_parameters, warnings_before_games, with_crates};
use crate::store::retry_on_outage;

#[derive(clap::Args)]
#[group(id = "submit")]
pub struct Options {
    /// An experiment file, or the name of a built-in or a stored experiment
    #[arg(value_name = "NAME|FILE")]
    experiment: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

/// Whether this machine is going to play games of the experiment.
#[derive(Clone, Copy, PartialEq)]
pub enum LocalGames {
    Yes,
    No,
}

pub struct Submitted {
    pub client: Client,
    /// It differs from the request's name if that belongs to another source.
    pub name: String,
}

pub async fn run(catalog: Arc<Catalog>, options: Options, address: &Address) -> Result<()> {
    let stop = stop_signal()?;
    let resolver = Resolver::new(&catalog, address);
    let request = resolver
        .resolve(&options.experiment, &options.overrides, &stop)
        .await?;
    let Submitted { client, name } =
        submit(catalog.clone(), &request, LocalGames::No, address, &stop).await?;
    let state = client.progress(&name).await?.state;
    writeln!(io::stdout(), "{name}: {state}")?;
    if state == ExperimentState::Stopped {
        let serve = command_line([vec!["serve".to_owned()], address.flags()].concat());
        warn!("no coordinator is running: start one with `{serve}`");
    }
    Ok(())
}

/// Stores the request. Its programs are built first, so that a mistake in them costs no games and
/// does not take the experiment's name.
pub async fn submit(
    catalog: Arc<Catalog>,
    request: &Request,
    local_games: LocalGames,
    address: &Address,
    stop: &CancellationToken,
) -> Result<Submitted> {
    let cache = || local_cache(&address.location);
    let request = with_crates(&catalog, request.clone(), cache, stop).await?;
    // The client stays open, so that a private database does not stop and start again.
    let planning = retry_on_outage(|| async {
        let client = address.open_existing().await?;
        Ok((Plan::new(&client, &request).await?, client))
    });
    let (plan, existing) = stop
        .run_until_cancelled(planning)
        .await
        .ok_or(Interrupted(""))??;
    let mut request = plan.request.clone();
    build_programs(catalog, &mut request, local_games, address, stop).await?;
    plan.make_room(&existing).await?;
    let submitting = retry_on_outage(|| async {
        let client = address.open().await?;
        client.submit(&request).await?;
        Ok(Submitted {
            client,
            name: request.name.clone(),
        })
    });
    stop.run_until_cancelled(submitting)
        .await
        .ok_or(Interrupted(""))?
}

/// Warns of what may spoil the games, builds the programs, and notes the referee's habits.
pub async fn build_programs(
    catalog: Arc<Catalog>,
    request: &mut Request,
    local_games: LocalGames,
    address: &Address,
    stop: &CancellationToken,
) -> Result<()> {
    let cache = || local_cache(&address.location);
    let definition = &request.definition;
    for warning in warnings_before_games(request) {
        warn!("{warning}");
    }
    // An experiment that is resumed by its name has its files only in the database.
    let has_all_files = definition
        .files()
        .all(|file| request.bundle.paths.contains_key(&file.digest));
    if has_all_files && definition.programs().next().is_some() {
        warn_about_unused(&unused_parameters(request));
        let preflight = Preflight::new(catalog, &cache()?, request.clone(), stop.clone())?;
        let build_and_probe = move || preflight.build().map(|()| preflight.referee_habits());
        let built = tokio::task::spawn_blocking(build_and_probe).await?;
        if stop.is_cancelled() {
            return Err(Interrupted("").into());
        }
        match built {
            Ok(habits) => request.definition.options.referee = habits,
            Err(error) => {
                let failure = printable_lines(&error.downcast::<CannotBuild>()?.to_string());
                if local_games == LocalGames::Yes {
                    return Err(BadInput::new(failure).into());
                }
                warn!(
                    "this machine cannot build the experiment's programs, but a worker may: {failure}"
                );
            }
        }
    }
    Ok(())
}

fn warn_about_unused(names: &[String]) {
    const MAX_SHOWN: usize = 10;
    for name in names.iter().take(MAX_SHOWN) {
        warn!("nothing in the bot uses `{name}`, so tuning it will do nothing");
    }
    if names.len() > MAX_SHOWN {
        warn!("the same holds for {} more", names.len() - MAX_SHOWN);
    }
}
