//! The one task that connects the scheduler with the store and the workers.
//!
//! It takes the calls that have arrived, lets [`schedule`](crate::schedule) decide, stores all the
//! consequences in one transaction, and only then answers. So a worker never hears of something
//! that a crash could undo. When the database fails, it drops its state and loads it again.

mod calls;
mod metrics;
mod moves_budget;
mod refits;
mod session;
mod setups;
mod tickets;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::mpsc;
use tracing::{info, warn};
use tunefarm_cli::text::describe;

use crate::model::WorkerId;
use crate::store::{Database, Endpoint, SchedulerStore};
pub use calls::{Call, Handle, LeaseAnswer, ReportError, SignedReport};
pub use metrics::Metrics;
use session::Session;
pub use tickets::SignedKey;

const MAX_CALLS_PER_BATCH: usize = 1024;
const RECONNECT_DELAY: Duration = Duration::from_millis(500);
/// The dispatcher reconnects if the database does not answer for this long.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Settings {
    /// The random number with which this coordinator took the scheduling lock.
    pub instance: i64,
    pub endpoint: Endpoint,
    /// If this is set, only this experiment and those that are submitted or resumed later are run.
    pub first_experiment: Option<String>,
    pub local_worker: WorkerId,
    /// Each experiment's budget for the moves of its games.
    pub max_move_bytes: u64,
}

pub struct Dispatcher {
    calls: mpsc::Receiver<Call>,
    metrics: Arc<Metrics>,
    settings: Settings,
    /// The database error that was last logged. It is cleared when games are stored again.
    last_error: Option<String>,
}

impl Dispatcher {
    pub fn new(settings: Settings) -> (Self, Handle) {
        let (sender, calls) = mpsc::channel(MAX_CALLS_PER_BATCH);
        let metrics = Arc::new(Metrics::new());
        let handle = Handle::new(sender, metrics.clone());
        let dispatcher = Self {
            calls,
            metrics,
            settings,
            last_error: None,
        };
        (dispatcher, handle)
    }

    /// Runs for ever, through any failure of the database. `store` already holds the scheduling lock.
    pub async fn run(mut self, database: &Database, store: SchedulerStore) -> Infallible {
        let mut first_store = Some(store);
        loop {
            let Err(error) = self.run_session(database, first_store.take()).await;
            self.metrics.set_paused(true);
            let message = describe(error.as_ref());
            if self.last_error.as_ref() != Some(&message) {
                warn!(
                    "paused until the database works again: {message}. Nothing is lost, and workers keep their results"
                );
                self.last_error = Some(message);
            }
            // Dropping a call without an answer makes its worker try again.
            let drop_calls = async { while self.calls.recv().await.is_some() {} };
            let _ = tokio::time::timeout(RECONNECT_DELAY, drop_calls).await;
        }
    }

    /// Runs until the database fails.
    async fn run_session(
        &mut self,
        database: &Database,
        store: Option<SchedulerStore>,
    ) -> Result<Infallible> {
        let Settings {
            instance,
            ref endpoint,
            ref first_experiment,
            local_worker,
            max_move_bytes,
        } = self.settings;
        let mut store = match store {
            Some(store) => store,
            None => with_timeout(SchedulerStore::try_lock(database, instance))
                .await?
                .context("another coordinator is using the database")?,
        };
        with_timeout(store.announce(instance, endpoint, first_experiment.as_deref())).await?;
        let starting = Session::start(store, local_worker, max_move_bytes, self.metrics.clone());
        let mut session = with_timeout(starting).await?;
        let mut calls: Vec<Call> = Vec::new();
        loop {
            session
                .wait(self.calls.recv_many(&mut calls, MAX_CALLS_PER_BATCH))
                .await;
            let games_before = self.metrics.games.get();
            with_timeout(session.process(calls.drain(..))).await?;
            // A full disk may still accept small writes, so only stored games show that it works.
            if self.metrics.games.get() > games_before && self.last_error.take().is_some() {
                info!("the database is back, and the farm continues");
            }
            self.metrics.set_paused(false);
        }
    }
}

async fn with_timeout<T>(step: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(DATABASE_TIMEOUT, step)
        .await
        .context("the database does not answer")?
}
