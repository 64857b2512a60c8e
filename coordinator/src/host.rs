//! A scheduling coordinator, put together: the farm, its port and its local worker.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_proto::MAX_THREADS;
use tunefarm_worker::farm::{self as worker, Cache};
use tunefarm_worker::logging;
use tunefarm_worker::process::note;

use crate::farm::{Farm, Identity};
use crate::schedule::WorkerId;
use crate::server::{self, Door, Listening, Role, invitation, page_address};
use crate::store::{Database, Journal, Location, through_outage};
use crate::terminal::command_line;
use crate::web::{Audience, Site};

/// The flags of every command that may schedule.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Hosting {
    /// Threads that play on this machine; 0 for none [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=MAX_THREADS.into()))]
    local_workers: Option<u32>,
    #[command(flatten)]
    listening: Listening,
}

impl Hosting {
    pub fn threads(&self) -> u32 {
        self.local_workers.unwrap_or_else(worker::all_cores)
    }
}

/// Where programs are built on the coordinator's machine.
pub fn local_cache(location: &Location) -> Result<Cache> {
    Ok(Cache {
        folder: location.data_dir()?.join("cache"),
        megabytes: Cache::DEFAULT_MB,
    })
}

pub struct Host<'a> {
    pub catalog: Arc<Catalog>,
    pub database: &'a Database,
    pub location: &'a Location,
    pub options: &'a Hosting,
    /// The experiment that it runs for, if it does not run all.
    pub only: Option<&'a str>,
    pub audience: Audience,
}

impl Host<'_> {
    /// Schedules until `stop` is cancelled. Returns false at once if another coordinator does.
    pub async fn try_to_run(&self, stop: &CancellationToken) -> Result<bool> {
        let instance = rand::random();
        let Some(journal) = through_outage(|| Journal::lock(self.database, instance)).await? else {
            return Ok(false);
        };
        let door = Door::open(&self.options.listening, &self.location.data_dir()?).await?;
        self.announce(&door);
        let settings = worker::Settings {
            coordinator: door.local_url(),
            pin: door.pin(),
            token: door.tokens.of(Role::Worker).to_owned(),
            id: rand::random(),
            threads: self.options.threads(),
            name: format!("local-{}", worker::host_name()),
            cache: Some(local_cache(self.location)?),
            exit_when_idle: None,
        };
        let (farm, handle) = Farm::new(Identity {
            instance,
            entrance: door.entrance.clone(),
            only: self.only.map(str::to_owned),
            local_worker: WorkerId(settings.id),
        });
        let local_worker = async {
            if settings.threads > 0 {
                worker::work(self.catalog.clone(), settings, stop.clone()).await?;
            }
            stop.cancelled().await;
            Ok(true)
        };
        let site = Site::new(
            self.catalog.clone(),
            self.database.clone(),
            self.audience.clone(),
        );
        // The farm serves on while the local worker reports what it has finished and leaves.
        tokio::select! {
            never = farm.serve(self.database, journal) => match never {},
            Err(error) = server::serve(door, handle, self.database.clone(), site) => Err(error),
            left = local_worker => left,
        }
    }

    /// Tokens are shown to a person at a terminal, and never written to a log.
    fn announce(&self, door: &Door) {
        if io::stderr().is_terminal() && !logging::is_json() && !door.address.ip().is_loopback() {
            note(format_args!(
                "The web page is at {}\nTo add a worker, paste this on its machine:\n  {}",
                page_address(&door.entrance, door.tokens.of(Role::View)),
                invitation(&door.entrance, door.tokens.of(Role::Worker))
            ));
        } else {
            let invite = command_line([vec!["invite".to_owned()], self.location.flags()].concat());
            tracing::info!(
                "listening on {} for workers and browsers; `{invite}` prints the line that adds a worker",
                door.entrance.url
            );
        }
    }
}
