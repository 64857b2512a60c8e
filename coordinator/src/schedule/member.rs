//! A worker that is present.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::job::ExperimentId;
use super::scheduler::Key;
use crate::experiment::{Code, Definition};

/// A lease is about this much work for each thread, beyond the trial that the thread is playing.
const LEASE_SECONDS: f64 = 2.0;
/// After this many, a worker sits the experiment out.
const MOST_ERRORS_IN_A_ROW: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkerId(pub i64);

/// A worker as it describes itself.
#[derive(Clone, Debug)]
pub struct Worker {
    pub id: WorkerId,
    pub name: String,
    pub threads: u32,
    /// Only told when it asks for a lease.
    pub bot_versions: HashMap<String, u32>,
    pub allows_programs: bool,
}

impl Worker {
    /// Why it cannot play for an experiment, if it cannot.
    pub fn unfitness(&self, definition: &Definition) -> Option<String> {
        if !self.allows_programs && definition.programs().next().is_some() {
            return Some(
                "it has programs to run, and this worker was not started with --allow-programs"
                    .to_owned(),
            );
        }
        definition.bots().find_map(|bot| {
            let Code::BuiltIn { version } = bot.code else {
                return None;
            };
            let has = self.bot_versions.get(&bot.name).copied();
            (has != Some(version)).then(|| {
                let has = has.map_or("none".to_owned(), |version| format!("version {version}"));
                format!(
                    "it needs version {version} of {}, and this worker has {has}",
                    bot.name
                )
            })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Hold {
    pub since: Duration,
    pub until: Duration,
    /// The CPU seconds that its experiment's share was charged for it.
    pub charged: f64,
}

pub struct Member {
    pub worker: Worker,
    pub last_seen: Duration,
    pub held: BTreeMap<Key, Hold>,
    /// A moving mean of the real seconds that it takes for a trial.
    pace: BTreeMap<ExperimentId, f64>,
    /// The trials that it has reported.
    pub trials: u64,
    /// Its errors since its last result.
    errors: BTreeMap<ExperimentId, u32>,
}

impl Member {
    pub fn new(worker: Worker, now: Duration) -> Self {
        Self {
            worker,
            last_seen: now,
            held: BTreeMap::new(),
            pace: BTreeMap::new(),
            trials: 0,
            errors: BTreeMap::new(),
        }
    }

    pub fn threads(&self) -> usize {
        self.worker.threads as usize
    }

    pub fn has_played(&mut self, experiment: ExperimentId, wall_seconds: f64) {
        let mean = self.pace.entry(experiment).or_insert(wall_seconds);
        *mean += (wall_seconds - *mean) / 8.0;
        self.trials += 1;
        self.errors.remove(&experiment);
    }

    pub fn is_proven(&self, experiment: ExperimentId) -> bool {
        self.pace.contains_key(&experiment)
    }

    /// Says whether there have been too many in a row.
    pub fn count_error(&mut self, experiment: ExperimentId) -> bool {
        let errors = self.errors.entry(experiment).or_default();
        *errors += 1;
        *errors >= MOST_ERRORS_IN_A_ROW
    }

    pub fn forget(&mut self, experiment: ExperimentId) {
        self.pace.remove(&experiment);
        self.errors.remove(&experiment);
        self.held.retain(|key, _| key.experiment != experiment);
    }

    /// The share of one thread's lease that a trial takes up: all of it, if it is long or unknown.
    pub fn size(&self, experiment: ExperimentId) -> f64 {
        self.pace
            .get(&experiment)
            .map_or(1.0, |seconds| seconds / (seconds + LEASE_SECONDS))
    }

    /// How many threads' leases are not taken up. A long trial that is about to end takes up none,
    /// so that the next is there in time.
    pub fn room(&self, now: Duration) -> f64 {
        let is_ending = |key: &Key, hold: &Hold| {
            let left = |seconds: f64| seconds - (now - hold.since).as_secs_f64();
            self.pace
                .get(&key.experiment)
                .is_some_and(|&seconds| seconds > LEASE_SECONDS && left(seconds) < LEASE_SECONDS)
        };
        let (ending, others): (Vec<_>, Vec<_>) = self
            .held
            .iter()
            .partition(|(key, hold)| is_ending(key, hold));
        let overdue = ending.iter().skip(self.threads());
        self.threads() as f64
            - others
                .iter()
                .chain(overdue)
                .map(|(key, _)| self.size(key.experiment))
                .sum::<f64>()
    }

    pub fn holds_of(&self, experiment: ExperimentId) -> usize {
        self.held
            .keys()
            .filter(|key| key.experiment == experiment)
            .count()
    }
}
