//! Chooses the trials that a worker gets, and renews their leases.

use std::cmp::Ordering;

use super::Scheduler;
use crate::model::{ExperimentId, Stage, TrialKey, WorkerId};
use crate::schedule::job::Job;
use crate::schedule::worker::{Lease, WorkerState};

/// An answer to a worker gets no further trial once it has reached one of these. That keeps it below the
/// largest gRPC message.
const MAX_TRIALS_PER_ANSWER: usize = 256;
const MAX_VALUES_PER_ANSWER: usize = 50_000;
/// The most leased trials of one experiment, unless two for each thread are more. This limits
/// memory and the size of a snapshot.
const MAX_LEASED_TRIALS: usize = 3000;
/// A queued tuning trial does not profit from the results that arrive while it waits. So a worker holds
/// two trials for each thread, or one for this many that have been played if that is more.
const PLAYED_TRIALS_PER_QUEUED: u64 = 16;

/// An experiment that the worker can run.
struct Candidate<'a> {
    experiment: ExperimentId,
    job: &'a mut Job,
    /// How many more of its trials the worker may get.
    quota: usize,
}

impl Scheduler {
    pub fn has_work(&self) -> bool {
        self.jobs.values().any(|job| job.has_work(self.now))
    }

    /// Fills a worker's free capacity with trials, and returns them. If some of its threads would
    /// still be idle, they get copies of the oldest trials that other workers are playing.
    pub fn lease(&mut self, worker: WorkerId) -> Vec<TrialKey> {
        let now = self.now;
        let expires = self.lease_expiry();
        let is_local = self.local_worker == Some(worker);
        let Some(state) = self.workers.get_mut(&worker) else {
            return Vec::new();
        };
        let mut candidates: Vec<Candidate> = self
            .jobs
            .iter_mut()
            .filter(|(_, job)| job.has_work(now) && job.exclusion_reason(state).is_none())
            .map(|(&experiment, job)| Candidate {
                experiment,
                quota: quota(experiment, job, state, self.total_threads),
                job,
            })
            .collect();
        let new_lease = |estimated_cpu_seconds| Lease {
            started: now,
            expires,
            estimated_cpu_seconds,
        };
        let mut capacity = state.free_capacity(now);
        let mut leased: Vec<TrialKey> = Vec::new();
        let mut values = 0;
        while leased.len() < MAX_TRIALS_PER_ANSWER && values < MAX_VALUES_PER_ANSWER {
            let with_quota = candidates.iter_mut().filter(|it| it.quota > 0);
            let Some(next) = with_quota.min_by(|a, b| scheduling_order(a.job, b.job)) else {
                break;
            };
            let experiment = next.experiment;
            let load = state.trial_load(experiment);
            // Stop rather than try the next experiment, or short trials would always overtake long ones.
            if capacity + 1e-9 < load && state.leases.len() >= state.threads() {
                break;
            }
            let job = &mut *next.job;
            let Some(trial) = job.next_trial_for(state, experiment, is_local) else {
                next.quota = 0;
                continue;
            };
            job.assign(trial, worker, now);
            self.last_weighted_cpu_seconds =
                self.last_weighted_cpu_seconds.max(job.weighted_cpu_seconds);
            job.weighted_cpu_seconds =
                self.last_weighted_cpu_seconds + job.cpu_seconds_per_trial / job.priority.weight;
            let key = TrialKey { experiment, trial };
            state
                .leases
                .insert(key, new_lease(job.cpu_seconds_per_trial));
            leased.push(key);
            values += parameter_count(job);
            capacity -= load;
            next.quota -= 1;
        }
        for Candidate {
            experiment, job, ..
        } in candidates
        {
            while state.leases.len() < state.threads()
                && values < MAX_VALUES_PER_ANSWER
                && let Some(trial) = job.next_copy(Some(worker), now)
            {
                job.assign(trial, worker, now);
                let key = TrialKey { experiment, trial };
                state.leases.insert(key, new_lease(0.0));
                values += parameter_count(job);
                leased.push(key);
            }
        }
        leased
    }

    /// Renews a lease, which may be from before a restart. Returns whether its result is still needed.
    pub fn renew(&mut self, worker: WorkerId, key: TrialKey) -> bool {
        let expires = self.lease_expiry();
        let Some(state) = self.workers.get_mut(&worker) else {
            return false;
        };
        let Some(job) = self.jobs.get_mut(&key.experiment) else {
            return false;
        };
        if job.excluded.contains_key(&worker) || !job.assign(key.trial, worker, self.now) {
            state.leases.remove(&key);
            return false;
        }
        let lease = state.leases.entry(key).or_insert(Lease {
            started: self.now,
            expires,
            estimated_cpu_seconds: 0.0,
        });
        lease.expires = expires;
        true
    }
}

/// The highest priority goes first. Within a priority, the least weighted CPU time goes first.
fn scheduling_order(a: &Job, b: &Job) -> Ordering {
    let by_priority = b.priority.level.cmp(&a.priority.level);
    by_priority.then(a.weighted_cpu_seconds.total_cmp(&b.weighted_cpu_seconds))
}

/// How many more trials of an experiment a worker may get. The trials that may be in flight are
/// shared among the workers in proportion to their threads.
fn quota(experiment: ExperimentId, job: &Job, state: &WorkerState, total_threads: usize) -> usize {
    // When results are absorbed in order, a played trial stays open until all older ones are played.
    // So only half of the allowed open trials are leased at a time.
    let open_per_leased = if job.run.absorbs_in_order() { 2 } else { 1 };
    // Each useful thread stands for one open trial.
    let progress = job.run.progress();
    let max_open = (progress.useful_threads as usize)
        .min(MAX_LEASED_TRIALS.max(2 * open_per_leased * total_threads));
    let mut share = (max_open * state.threads())
        .div_ceil(open_per_leased * total_threads.max(1))
        .max(state.threads());
    if progress.stage == Stage::Tuning {
        let queued = job.run.played_trials() / PLAYED_TRIALS_PER_QUEUED;
        share = share.min((queued as usize).max(2 * state.threads()));
    }
    share.saturating_sub(state.lease_count(experiment))
}

fn parameter_count(job: &Job) -> usize {
    job.run.definition().parameters.parameters().len()
}
