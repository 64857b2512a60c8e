//! The dispatcher's state for as long as one connection to the database lasts.
//!
//! `workers` handles the workers' calls, `experiments` follows what users request, and `storing`
//! turns the scheduler's decisions into rows.

mod experiments;
mod storing;
mod workers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tracing::warn;
use tunefarm_proto::LEASE_LIFETIME;

use super::calls::{Call, LeaseAnswer, Reply};
use super::metrics::Metrics;
use super::moves_budget::MovesBudget;
use super::refits::Refits;
use super::setups::PhaseSetups;
use super::tickets::TicketSigner;
use crate::model::{ExperimentId, WorkerId};
use crate::schedule::voiding::VoidScope;
use crate::schedule::{ExperimentFailure, JobStatus, Scheduler};
use crate::store::{Batch, SchedulerStore};
use storing::warn_of_failed_experiment;

/// How often the scheduler's time moves forward, which ends expired leases.
const TICK: Duration = Duration::from_millis(100);
/// A longer pause counts only this much. A coordinator that was blocked could not receive
/// heartbeats either, so the pause must not expire any lease.
const MAX_TICK: Duration = Duration::from_secs(1);
/// How often progress is stored and the users' requests are read.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// A call for a lease that is waiting for work.
struct WaitingLease {
    worker: WorkerId,
    /// At this time of the scheduler, the call is answered even if there is no work.
    deadline: Duration,
    reply: Reply<LeaseAnswer>,
}

pub struct Session {
    store: SchedulerStore,
    scheduler: Scheduler,
    signer: TicketSigner,
    setups: PhaseSetups,
    refits: Refits,
    metrics: Arc<Metrics>,
    waiting_leases: VecDeque<WaitingLease>,
    /// The status that was last stored for each experiment.
    stored_statuses: BTreeMap<ExperimentId, JobStatus>,
    /// The scheduler's time when each worker's row was last stored.
    worker_stored_at: BTreeMap<WorkerId, Duration>,
    /// The workers that joined since the last poll. They get no trials until it has shown whether
    /// they inherit a quarantine.
    newcomers: BTreeSet<WorkerId>,
    /// The workers that reported a trial without a result since the last tick. They get no trials
    /// until the next, because a worker skips a trial that it gets again before its report is answered.
    awaiting_answer: BTreeSet<WorkerId>,
    /// The revision at which each experiment was loaded.
    revisions: BTreeMap<ExperimentId, i32>,
    max_move_bytes: u64,
    /// Each loaded experiment has one.
    moves_budgets: BTreeMap<ExperimentId, MovesBudget>,
    last_tick: Instant,
    next_poll: Instant,
    /// The rows for the next transaction.
    batch: Batch,
    /// Each of these sends one answer. They run after `batch` is stored.
    answers: Vec<Box<dyn FnOnce() + Send>>,
}

impl Session {
    pub async fn start(
        mut store: SchedulerStore,
        local_worker: WorkerId,
        max_move_bytes: u64,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let mut scheduler = Scheduler::new(Some(local_worker), LEASE_LIFETIME, rand::random());
        scheduler.quarantine = store.quarantined_workers().await?;
        let mut session = Self {
            signer: TicketSigner::new(&store.ticket_key),
            store,
            scheduler,
            setups: PhaseSetups::default(),
            refits: Refits::default(),
            metrics,
            waiting_leases: VecDeque::new(),
            stored_statuses: BTreeMap::new(),
            worker_stored_at: BTreeMap::new(),
            newcomers: BTreeSet::new(),
            awaiting_answer: BTreeSet::new(),
            revisions: BTreeMap::new(),
            max_move_bytes,
            moves_budgets: BTreeMap::new(),
            last_tick: Instant::now(),
            next_poll: Instant::now(),
            batch: Batch::default(),
            answers: Vec::new(),
        };
        session.poll().await?;
        Ok(session)
    }

    /// Starts the refits that are due. Then waits for `calls`, for a refit to finish, or for the next tick.
    pub async fn wait(&mut self, calls: impl Future) {
        for (&experiment, job) in &mut self.scheduler.jobs {
            if let Some(refit) = job.run.take_refit() {
                self.refits.spawn(experiment, refit);
            }
        }
        let finished = tokio::select! {
            biased;
            Some(finished) = self.refits.next() => finished,
            _ = tokio::time::timeout(TICK, calls) => return,
        };
        if let Some(job) = self.scheduler.jobs.get_mut(&finished.experiment) {
            match finished.result {
                Ok(fitted) => job.run.finish_refit(fitted),
                Err(error) => {
                    job.experiment_failure = Some(ExperimentFailure::new(format!(
                        "its optimiser failed: {error}"
                    )))
                }
            }
        }
    }

    /// One round of the dispatcher: decide, store, and then answer.
    pub async fn process(&mut self, calls: impl Iterator<Item = Call>) -> Result<()> {
        if self.last_tick.elapsed() >= TICK {
            self.awaiting_answer.clear();
        }
        for call in calls {
            self.handle_call(call);
        }
        self.tick();
        self.answer_waiting_leases();

        self.add_events_to_batch()?;
        let is_poll_due = Instant::now() >= self.next_poll;
        self.add_jobs_to_batch(is_poll_due)?;
        let rejections = self.store.write(std::mem::take(&mut self.batch)).await?;
        for (id, failure) in rejections {
            warn_of_failed_experiment(self.experiment_name(id), &failure);
            self.unload(id);
            // An answer may lease a trial that was not stored. The workers repeat their calls.
            self.answers.clear();
        }

        for send_answer in self.answers.drain(..) {
            send_answer();
        }
        if is_poll_due {
            self.poll().await?;
        }
        Ok(())
    }

    fn tick(&mut self) {
        let elapsed = self.last_tick.elapsed();
        if elapsed < TICK {
            return;
        }
        self.last_tick = Instant::now();
        for name in self.scheduler.advance_time(elapsed.min(MAX_TICK)) {
            warn!(
                worker = name,
                "the worker stopped responding, and its trials go to other workers"
            );
        }
    }

    async fn poll(&mut self) -> Result<()> {
        self.apply_desired_states().await?;
        // This is read second, so that no attempt replaces a void one while its worker can still play.
        let quarantined = self.store.quarantined_workers().await?;
        for worker in self.scheduler.set_quarantines(quarantined) {
            // It may have played in another attempt since a user put it in quarantine.
            if !self.newcomers.contains(&worker) {
                self.batch.void_attempts_of(worker, VoidScope::Unfinished);
            }
        }
        self.newcomers.clear();
        self.worker_stored_at
            .retain(|&id, _| self.scheduler.worker(id).is_some());
        self.metrics.update_gauges(&self.scheduler);
        self.next_poll = Instant::now() + POLL_INTERVAL;
        Ok(())
    }
}
