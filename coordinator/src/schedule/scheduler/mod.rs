//! Shares the workers out among the experiments.

mod results;

use std::collections::BTreeMap;
use std::time::Duration;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_proto::LEASE_LIFETIME;
use tunefarm_tuning::trial::Outcome;

use super::job::{ExperimentId, Job, Standing};
use super::loans::Return;
use super::member::{Hold, Member, Worker, WorkerId};
use super::trial::{Report, Trial, TrialId};

/// With the values of its vectors, a lease must stay well below the limit on a message.
const MOST_VALUES_PER_LEASE: usize = 50_000;
const MOST_TRIALS_PER_LEASE: usize = 256;
/// Of one experiment, or two for each thread if that is more. It bounds memory and snapshots.
const MOST_TRIALS_LENT: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub experiment: ExperimentId,
    pub trial: TrialId,
}

/// The first result of a trial.
#[derive(Debug)]
pub struct Played {
    pub trial: Trial,
    pub worker: WorkerId,
    pub outcome: Outcome,
    pub report: Report,
}

/// What is to be stored and logged, beside the changes of each run.
#[derive(Debug)]
pub enum Finding {
    Played(ExperimentId, Box<Played>),
    Audited {
        key: Key,
        worker: WorkerId,
        is_passed: bool,
    },
    /// This worker's result differs from an earlier one.
    Disputed(Key, WorkerId),
    SetAside(Key, String),
    Quarantined {
        id: WorkerId,
        name: String,
        why: String,
    },
    SitsOut(ExperimentId, WorkerId, String),
}

pub struct Scheduler {
    pub jobs: BTreeMap<ExperimentId, Job>,
    pub findings: Vec<Finding>,
    /// The workers whose results are not trusted, with why.
    pub quarantine: BTreeMap<WorkerId, String>,
    members: BTreeMap<WorkerId, Member>,
    /// Of all members. Each lease needs it, and there may be thousands.
    threads: usize,
    /// The coordinator's own worker, which needs no audit.
    trusted: Option<WorkerId>,
    /// The time for which the coordinator has been listening.
    now: Duration,
    /// The service of the experiment that was served last. One that has been idle goes on from here.
    round: f64,
    rng: Xoshiro256PlusPlus,
}

impl Scheduler {
    /// Workers must not be able to guess `seed`, which picks the trials to audit.
    pub fn new(trusted: Option<WorkerId>, seed: u64) -> Self {
        Self {
            jobs: BTreeMap::new(),
            findings: Vec::new(),
            quarantine: BTreeMap::new(),
            members: BTreeMap::new(),
            threads: 0,
            trusted,
            now: Duration::ZERO,
            round: 0.0,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    pub fn workers(&self) -> impl Iterator<Item = &Worker> {
        self.members.values().map(|member| &member.worker)
    }

    pub fn worker(&self, id: WorkerId) -> Option<&Worker> {
        Some(&self.members.get(&id)?.worker)
    }

    pub fn standing(&self, job: &Job) -> Standing {
        job.standing(self.members.values(), self.trusted)
    }

    /// The trials that are lent, and those that wait to be.
    pub fn queue(&self) -> [usize; 2] {
        let lent = self.members.values().map(|member| member.held.len()).sum();
        [
            lent,
            self.jobs
                .values()
                .map(|job| job.loans.count())
                .sum::<usize>()
                .saturating_sub(lent),
        ]
    }

    pub fn remove(&mut self, experiment: ExperimentId) -> Option<Job> {
        self.members
            .values_mut()
            .for_each(|member| member.forget(experiment));
        self.jobs.remove(&experiment)
    }

    /// Notes that a worker is there, and says whether it is new. One in quarantine is not let in.
    pub fn see(&mut self, worker: Worker) -> bool {
        if let Some(member) = self.members.get_mut(&worker.id) {
            member.last_seen = self.now;
            if !worker.bot_versions.is_empty() {
                member.worker.bot_versions = worker.bot_versions;
            }
            return false;
        }
        let is_welcome = !self.quarantine.contains_key(&worker.id);
        if is_welcome {
            self.threads += worker.threads as usize;
            self.members
                .insert(worker.id, Member::new(worker, self.now));
        }
        is_welcome
    }

    /// Why a worker gets no work, if that is because it is unfit for all there is.
    pub fn notice(&self, id: WorkerId) -> Option<String> {
        if let Some(why) = self.quarantine.get(&id) {
            return Some(format!("this worker is in quarantine: {why}"));
        }
        let member = self.members.get(&id)?;
        let mut active = self.jobs.values().filter(|job| job.is_active());
        active.find_map(|job| {
            Some(format!(
                "sitting out `{}`: {}",
                job.name,
                job.excuse(member)?
            ))
        })
    }

    pub fn has_work(&self) -> bool {
        self.jobs.values().any(|job| job.has_work(self.now))
    }

    /// Each trial goes to the experiment of the highest priority that has had the least for its
    /// weight. Threads that would still be idle get copies of the oldest trials that others hold.
    pub fn lend(&mut self, id: WorkerId) -> Vec<Key> {
        let Some(member) = self.members.get_mut(&id) else {
            return Vec::new();
        };
        let fit = self
            .jobs
            .iter_mut()
            .filter(|(_, job)| job.has_work(self.now) && job.excuse(member).is_none());
        let mut offers: Vec<(ExperimentId, usize, &mut Job)> = fit
            .map(|(&experiment, job)| {
                (
                    experiment,
                    quota(
                        job,
                        member.holds_of(experiment),
                        member.threads(),
                        self.threads,
                    ),
                    job,
                )
            })
            .collect();
        let (mut room, mut lent) = (member.room(self.now), Vec::new());
        let hold = |charged| Hold {
            since: self.now,
            until: self.now + LEASE_LIFETIME,
            charged,
        };
        while lent.len() < MOST_TRIALS_PER_LEASE {
            let open = offers.iter_mut().filter(|(_, quota, _)| *quota > 0);
            let best = open.min_by(|(.., a), (.., b)| {
                b.claim
                    .priority
                    .cmp(&a.claim.priority)
                    .then(a.service.total_cmp(&b.service))
            });
            let Some((experiment, quota, job)) = best else {
                break;
            };
            // A long trial that is due waits for room, or short ones would always take its turn.
            if room + 1e-9 < member.size(*experiment) && member.held.len() >= member.threads() {
                break;
            }
            let Some(trial) = job.next_for(member, *experiment, self.trusted == Some(id)) else {
                *quota = 0;
                continue;
            };
            let key = Key {
                experiment: *experiment,
                trial,
            };
            job.hold(trial, id, self.now);
            self.round = self.round.max(job.service);
            job.service = self.round + job.cpu_per_trial / job.claim.weight;
            member.held.insert(key, hold(job.cpu_per_trial));
            (room, *quota) = (room - member.size(*experiment), *quota - 1);
            lent.push(key);
        }
        for (experiment, _, job) in offers {
            while member.held.len() < member.threads()
                && let Some(trial) = job.next_copy(Some(id), self.now)
            {
                job.hold(trial, id, self.now);
                member.held.insert(Key { experiment, trial }, hold(0.0));
                lent.push(Key { experiment, trial });
            }
        }
        lent
    }

    /// Renews a lease, and says whether its result is still wanted.
    pub fn renew(&mut self, id: WorkerId, key: Key) -> bool {
        let (Some(member), Some(job)) = (
            self.members.get_mut(&id),
            self.jobs.get_mut(&key.experiment),
        ) else {
            return false;
        };
        let is_wanted = job.hold(key.trial, id, self.now);
        if is_wanted {
            let new = Hold {
                since: self.now,
                until: self.now,
                charged: 0.0,
            };
            member.held.entry(key).or_insert(new).until = self.now + LEASE_LIFETIME;
        } else {
            member.held.remove(&key);
        }
        is_wanted
    }

    fn release(&mut self, id: WorkerId, key: Key, why: Return, cause: &str) {
        if self
            .jobs
            .get_mut(&key.experiment)
            .is_some_and(|job| job.release(key.trial, id, why, cause))
        {
            self.findings.push(Finding::SetAside(key, cause.to_owned()));
        }
    }

    /// Takes back all that a worker holds, and forgets it.
    pub fn dismiss(&mut self, id: WorkerId) {
        self.part_with(id, Return::Harmless);
    }

    fn part_with(&mut self, id: WorkerId, why: Return) {
        let Some(member) = self.members.remove(&id) else {
            return;
        };
        self.threads -= member.threads();
        for key in member.held.into_keys() {
            self.release(id, key, why, "each worker that held it has vanished");
        }
        for job in self.jobs.values_mut() {
            job.records.forget(id);
            job.excused.remove(&id);
        }
    }

    /// Lets `time` pass: takes back expired leases, and forgets silent workers, whose names it returns.
    pub fn advance(&mut self, time: Duration) -> Vec<String> {
        self.now += time;
        let now = self.now;
        let silent = self
            .members
            .values()
            .filter(|member| now >= member.last_seen + LEASE_LIFETIME);
        let (ids, names): (Vec<WorkerId>, Vec<String>) = silent
            .map(|member| (member.worker.id, member.worker.name.clone()))
            .unzip();
        ids.into_iter()
            .for_each(|id| self.part_with(id, Return::Death));
        let mut lapsed: Vec<(WorkerId, Key)> = Vec::new();
        for (&id, member) in &mut self.members {
            lapsed.extend(
                member
                    .held
                    .extract_if(.., |_, hold| now >= hold.until)
                    .map(|(key, _)| (id, key)),
            );
        }
        lapsed
            .into_iter()
            .for_each(|(id, key)| self.release(id, key, Return::Harmless, ""));
        for job in self.jobs.values_mut() {
            job.catch_up();
            job.pass_time(time.as_secs_f64(), now);
            // What fails on every worker would only burn the budget, or wait for ever.
            if let Some((why, _)) = job.excused.values().find(|(_, is_fatal)| *is_fatal)
                && self
                    .members
                    .values()
                    .all(|member| job.excuse(member).is_some())
            {
                job.failure.get_or_insert_with(|| why.clone());
            }
        }
        names
    }
}

/// How many more trials of `job` a worker may be lent: up to its share of the width.
fn quota(job: &Job, held: usize, threads: usize, all_threads: usize) -> usize {
    // Taken in order, results wait for the oldest, so half the width is left for those.
    let parts = if job.run.is_ordered() { 2 } else { 1 };
    let width = (job.run.progress().useful_threads as usize)
        .min(MOST_TRIALS_LENT.max(2 * parts * all_threads));
    let fitting = MOST_VALUES_PER_LEASE / job.run.definition().parameters.parameters().len().max(1);
    let share = (width * threads)
        .div_ceil(parts * all_threads.max(1))
        .max(threads);
    share.saturating_sub(held).min(fitting)
}
