//! Starts the three parts of a scheduling coordinator: the dispatcher, the server and the local worker.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::logging;
use tunefarm_cli::logging::note;
use tunefarm_cli::machine::{all_cores, host_name};
use tunefarm_proto::MAX_THREADS;
use tunefarm_runner::CacheSettings;
use tunefarm_worker as worker;

use crate::dispatcher::{self, Dispatcher};
use crate::model::WorkerId;
use crate::output::command_line;
use crate::server::web::{LiveUpdates, WebState};
use crate::server::{self, ListenOptions, Listener, Role, web_page_url, worker_command};
use crate::store::{Database, Location, SchedulerStore, retry_on_outage};

const DEFAULT_MOVES_MB: f64 = 250.0;

/// The flags of every command that may schedule.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct AppOptions {
    /// How many threads play games on this machine; 0 for none [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=MAX_THREADS.into()))]
    local_workers: Option<u32>,
    /// The disk space for the moves of each experiment's games. Its last fifth is for the worst losses [default: 250]
    #[arg(long, value_name = "MB", value_parser = parse_megabytes)]
    moves_mb: Option<f64>,
    #[command(flatten)]
    listen: ListenOptions,
}

impl AppOptions {
    pub fn threads(&self) -> u32 {
        self.local_workers.unwrap_or_else(all_cores)
    }
}

fn parse_megabytes(text: &str) -> Result<f64, &'static str> {
    let megabytes = text.parse().ok().filter(|it| (0.0..=1e9).contains(it));
    megabytes.ok_or("expected megabytes, from 0 to 1000000000")
}

/// The cache in which programs are built on the coordinator's machine.
pub fn local_cache(location: &Location) -> Result<CacheSettings> {
    Ok(CacheSettings {
        folder: location.data_dir()?.join("cache"),
        megabytes: CacheSettings::DEFAULT_MB,
    })
}

pub struct App<'a> {
    pub catalog: Arc<Catalog>,
    pub database: &'a Database,
    pub location: &'a Location,
    pub options: &'a AppOptions,
    /// The experiment that the command was started for. It is `None` for `coordinator serve`.
    pub first_experiment: Option<&'a str>,
    pub live_updates: LiveUpdates,
}

impl App<'_> {
    /// Schedules until `stop` is cancelled. Returns false at once if another coordinator is already
    /// scheduling this database.
    pub async fn try_run(&self, stop: &CancellationToken) -> Result<bool> {
        let instance = rand::random();
        let Some(store) =
            retry_on_outage(|| SchedulerStore::try_lock(self.database, instance)).await?
        else {
            return Ok(false);
        };
        let listener = Listener::open(&self.options.listen, &self.location.data_dir()?).await?;
        self.announce(&listener);
        let settings = worker::Settings {
            coordinator: listener.local_url(),
            pin: listener.pin(),
            token: listener.tokens.get(Role::Worker).to_owned(),
            id: rand::random(),
            threads: self.options.threads(),
            name: format!("local-{}", host_name()),
            cache: Some(local_cache(self.location)?),
            exit_when_idle: None,
        };
        let (dispatcher, handle) = Dispatcher::new(dispatcher::Settings {
            instance,
            endpoint: listener.endpoint.clone(),
            first_experiment: self.first_experiment.map(str::to_owned),
            local_worker: WorkerId(settings.id),
            max_move_bytes: (1e6 * self.options.moves_mb.unwrap_or(DEFAULT_MOVES_MB)) as u64,
        });
        let local_worker = async {
            if settings.threads > 0 {
                worker::work(self.catalog.clone(), settings, stop.clone()).await?;
            }
            stop.cancelled().await;
            Ok(true)
        };
        let web = WebState::new(
            self.catalog.clone(),
            self.database.clone(),
            self.live_updates.clone(),
            local_cache(self.location)?,
        );
        // After `stop`, the dispatcher and the server keep running until the local worker has
        // reported its finished trials.
        tokio::select! {
            never = dispatcher.run(self.database, store) => match never {},
            Err(error) = server::serve(listener, handle, self.database.clone(), web) => Err(error),
            result = local_worker => result,
        }
    }

    /// Prints the address. Tokens are shown only on a terminal, and are never written to a log.
    fn announce(&self, listener: &Listener) {
        if io::stderr().is_terminal() && !logging::is_json() && !listener.address.ip().is_loopback()
        {
            note(format_args!(
                "The web page is at {}\nTo add a worker, paste this on its machine:\n  {}",
                web_page_url(&listener.endpoint, listener.tokens.get(Role::View)),
                worker_command(&listener.endpoint, listener.tokens.get(Role::Worker))
            ));
        } else {
            let invite = command_line([vec!["invite".to_owned()], self.location.flags()].concat());
            tracing::info!(
                "listening on {} for workers and browsers; `{invite}` prints the line that adds a worker",
                listener.endpoint.url
            );
        }
    }
}
