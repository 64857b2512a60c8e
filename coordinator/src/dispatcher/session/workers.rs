//! Handles the calls of workers.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tracing::info;
use tunefarm_cli::text::threads_in_words;

use super::{Session, WaitingLease};
use crate::dispatcher::calls::{
    Assignment, Call, LeaseAnswer, LeasedTrial, Reply, ReportError, SignedReport,
};
use crate::dispatcher::setups::PhaseKey;
use crate::model::{TrialKey, WorkerId};
use crate::schedule::{SchedulerEvent, Worker};

/// How long a call for a lease waits for work.
const LEASE_WAIT: Duration = Duration::from_secs(3);
/// How often a worker's `last_seen` is stored.
const LAST_SEEN_INTERVAL: Duration = Duration::from_secs(5);

impl Session {
    pub(super) fn handle_call(&mut self, call: Call) {
        match call {
            Call::Lease(worker, reply) => {
                let worker = self.register_worker(worker);
                self.waiting_leases.push_back(WaitingLease {
                    worker,
                    deadline: self.scheduler.now() + LEASE_WAIT,
                    reply,
                });
            }
            Call::Report(worker, reports, reply) => {
                let worker = self.register_worker(worker);
                // Every report is recorded. The answer is the first error, if there is one.
                let mut answer = Ok(());
                let earlier_events = self.scheduler.events.len();
                for report in reports {
                    answer = answer.and(self.record(worker, report));
                }
                let mut events = self.scheduler.events[earlier_events..].iter();
                if events.any(|event| matches!(event, SchedulerEvent::NoResult { .. })) {
                    self.awaiting_answer.insert(worker);
                }
                self.answer_after_commit(reply, answer);
            }
            // A worker joins with a call for a lease, which describes it in full.
            Call::Heartbeat(worker, keys, reply)
                if keys.is_empty() && self.scheduler.worker(worker.id).is_none() =>
            {
                self.answer_after_commit(reply, keys);
            }
            Call::Heartbeat(worker, mut keys, reply) => {
                let worker = self.register_worker(worker);
                keys.retain(|&signed| {
                    let is_renewed = self.signer.is_valid(worker, signed)
                        && self.scheduler.renew(worker, signed.key);
                    !is_renewed
                });
                self.answer_after_commit(reply, keys);
            }
            Call::Leave(worker, reply) => {
                info!(worker = worker.name, "a worker left");
                self.batch.add_worker(&worker);
                self.scheduler.remove_worker(worker.id);
                self.answer_after_commit(reply, ());
            }
            Call::FetchSource(digest, reply) => {
                let _ = reply.send(self.setups.source(digest, &self.scheduler.jobs));
            }
        }
    }

    /// Leases trials to the waiting workers. The one that has waited longest goes first.
    pub(super) fn answer_waiting_leases(&mut self) {
        let mut has_work = self.scheduler.has_work();
        for waiting in std::mem::take(&mut self.waiting_leases) {
            if waiting.reply.is_closed() {
                continue;
            }
            let must_wait = self.newcomers.contains(&waiting.worker)
                || self.awaiting_answer.contains(&waiting.worker);
            let keys = if has_work && !must_wait {
                self.scheduler.lease(waiting.worker)
            } else {
                Vec::new()
            };
            if keys.is_empty() && self.scheduler.now() < waiting.deadline {
                self.waiting_leases.push_back(waiting);
                continue;
            }
            has_work = has_work && self.scheduler.has_work();
            let answer = LeaseAnswer {
                assignments: self.assignments(waiting.worker, &keys),
                notice: self.scheduler.notice_for(waiting.worker),
            };
            self.answer_after_commit(waiting.reply, answer);
        }
    }

    /// Groups leased trials by their phase, and gives each a ticket.
    fn assignments(&mut self, worker: WorkerId, keys: &[TrialKey]) -> Vec<Assignment> {
        let mut assignments: BTreeMap<PhaseKey, Assignment> = BTreeMap::new();
        for &key in keys {
            let Some(job) = self.scheduler.jobs.get(&key.experiment) else {
                continue;
            };
            let Some(trial) = job.trial(key.trial) else {
                continue;
            };
            let assignment = assignments
                .entry(PhaseKey::of(key.experiment, trial))
                .or_insert_with(|| Assignment {
                    phase_setup: self.setups.get(key.experiment, job, trial).clone(),
                    trials: Vec::new(),
                });
            let mut spec = assignment.phase_setup.trial_spec(trial);
            spec.keep_moves |= self.max_move_bytes > 0;
            assignment.trials.push(LeasedTrial {
                signed: self.signer.issue(worker, key),
                spec,
            });
        }
        assignments.into_values().collect()
    }

    fn record(&mut self, id: WorkerId, signed_report: SignedReport) -> Result<(), ReportError> {
        let SignedReport { signed, report } = signed_report;
        // The experiment may have finished, or belong to a database that the worker served earlier.
        // A worker in quarantine is not registered, and its reports are ignored.
        if !self.scheduler.jobs.contains_key(&signed.key.experiment)
            || self.scheduler.worker(id).is_none()
        {
            return Ok(());
        }
        if !self.signer.is_valid(id, signed) {
            return Err(ReportError::NotLeased(signed.key.trial));
        }
        self.scheduler
            .record(id, signed.key, report)
            .map_err(ReportError::Malformed)
    }

    fn register_worker(&mut self, worker: Worker) -> WorkerId {
        let id = worker.id;
        let known = self.scheduler.worker(id).map(|known| &known.details);
        let has_new_details = worker.details.is_some() && known != Some(&worker.details);
        let is_new = self.scheduler.register_worker(worker);
        let Some(worker) = self.scheduler.worker(id) else {
            return id;
        };
        if is_new {
            let threads = threads_in_words(worker.threads as usize);
            info!(worker = worker.name, "a worker joined with {threads}");
            self.newcomers.insert(id);
            self.next_poll = Instant::now();
            self.batch.resume_experiments_that_need_a_worker();
        }
        let now = self.scheduler.now();
        let stored_at = self.worker_stored_at.get(&id);
        if has_new_details || stored_at.is_none_or(|&time| now >= time + LAST_SEEN_INTERVAL) {
            self.worker_stored_at.insert(id, now);
            self.batch.add_worker(worker);
        }
        id
    }

    fn answer_after_commit<T: Send + 'static>(&mut self, reply: Reply<T>, answer: T) {
        self.answers.push(Box::new(move || {
            // This fails only if the worker has disconnected. It will then repeat its call.
            let _ = reply.send(answer);
        }));
    }
}
