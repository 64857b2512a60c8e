//! The one task that owns the running experiments.
//!
//! It takes whatever calls have arrived, lets [`schedule`](crate::schedule) decide, stores all the
//! consequences in one transaction, and only then answers. So no worker ever hears of something
//! that a crash could undo. When the database fails it forgets all, and starts again from there.

mod leases;
mod metrics;
mod shift;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::{mpsc, oneshot};
use tracing::{info, warn};
use tunefarm_proto::v1::{LeaseResponse, TrialKey};
use tunefarm_worker::process::describe;
use tunefarm_worker::programs::Digest;

use crate::schedule::{Report, Worker, WorkerId};
use crate::store::{Database, Entrance, Journal};
pub use metrics::Metrics;
use shift::Shift;

const MOST_CALLS_PER_BATCH: usize = 1024;
const RETRY: Duration = Duration::from_millis(500);
/// A database that has gone silent is given up after this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

type Reply<T> = oneshot::Sender<T>;

pub enum Call {
    Lease(Worker, Reply<LeaseResponse>),
    Report(Worker, Vec<(TrialKey, Report)>, Reply<Result<(), Refusal>>),
    /// The answer is the trials that are no longer wanted.
    Heartbeat(Worker, Vec<TrialKey>, Reply<Vec<TrialKey>>),
    Leave(Worker, Reply<()>),
    /// Asks for a copy of a source, which is not among the stored files.
    Fetch(Digest, Reply<Option<Arc<[u8]>>>),
}

#[derive(Debug)]
pub enum Refusal {
    NotLent(u64),
    Malformed(String),
}

#[derive(Clone)]
pub struct Handle {
    calls: mpsc::Sender<Call>,
    pub metrics: Arc<Metrics>,
}

impl Handle {
    /// `None` while the farm is paused, or once it has stopped.
    pub async fn call<T>(&self, call: impl FnOnce(Reply<T>) -> Call) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.calls.send(call(reply)).await.ok()?;
        answer.await.ok()
    }
}

/// Who this coordinator is to its database.
pub struct Identity {
    pub instance: i64,
    pub entrance: Entrance,
    /// With a name, it runs that experiment and those asked for later; without, all.
    pub only: Option<String>,
    pub local_worker: WorkerId,
}

pub struct Farm {
    calls: mpsc::Receiver<Call>,
    metrics: Arc<Metrics>,
    identity: Identity,
}

impl Farm {
    pub fn new(identity: Identity) -> (Self, Handle) {
        let ((sender, calls), metrics) = (
            mpsc::channel(MOST_CALLS_PER_BATCH),
            Arc::new(Metrics::new()),
        );
        (
            Self {
                calls,
                metrics: metrics.clone(),
                identity,
            },
            Handle {
                calls: sender,
                metrics,
            },
        )
    }

    /// Serves for ever, through any failure of the database. `journal` has the lock at first.
    pub async fn serve(mut self, database: &Database, journal: Journal) -> Infallible {
        let (mut first, mut last_cause) = (Some(journal), None::<String>);
        loop {
            let Err(error) = self
                .serve_once(database, first.take(), &mut last_cause)
                .await;
            self.metrics.set_paused(true);
            let cause = describe(error.as_ref());
            if last_cause.replace(cause.clone()).as_ref() != Some(&cause) {
                warn!(
                    "paused, and trying on: {cause}. Nothing is lost, and workers keep their results"
                );
            }
            // A call that is dropped tells its worker to try again.
            let _ =
                tokio::time::timeout(RETRY, async { while self.calls.recv().await.is_some() {} })
                    .await;
        }
    }

    async fn serve_once(
        &mut self,
        database: &Database,
        journal: Option<Journal>,
        last_cause: &mut Option<String>,
    ) -> Result<Infallible> {
        let Identity {
            instance,
            entrance,
            only,
            local_worker,
        } = &self.identity;
        let mut journal = match journal {
            Some(journal) => journal,
            None => in_time(Journal::lock(database, *instance))
                .await?
                .context("another coordinator has the database")?,
        };
        in_time(journal.announce(*instance, entrance, only.as_deref())).await?;
        let mut shift = in_time(Shift::begin(journal, *local_worker, self.metrics.clone())).await?;
        let mut calls: Vec<Call> = Vec::new();
        loop {
            shift
                .wait(self.calls.recv_many(&mut calls, MOST_CALLS_PER_BATCH))
                .await;
            // A full disk may still let small writes through, so it takes results to end a pause.
            if in_time(shift.turn(calls.drain(..))).await? && last_cause.take().is_some() {
                info!("the database is back, and the farm carries on");
            }
            self.metrics.set_paused(false);
        }
    }
}

async fn in_time<T>(step: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(LONGEST_SILENCE, step)
        .await
        .context("the database does not answer")?
}
