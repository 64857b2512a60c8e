//! Keeps the [`PhaseSetup`] of each phase, so that sources are rewritten only once.

use std::collections::BTreeMap;
use std::sync::Arc;

use tunefarm_runner::Digest;

use crate::model::{ExperimentId, PhaseSetup, Trial};
use crate::schedule::Job;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhaseKey {
    experiment: ExperimentId,
    /// `None` for tuning.
    attempt: Option<u32>,
    /// The bits of the trial's own turn time.
    turn: Option<u64>,
}

impl PhaseKey {
    pub fn of(experiment: ExperimentId, trial: &Trial) -> Self {
        Self {
            experiment,
            attempt: trial.phase.attempt(),
            turn: trial.turn_ms.map(f64::to_bits),
        }
    }
}

#[derive(Default)]
pub struct PhaseSetups(BTreeMap<PhaseKey, Arc<PhaseSetup>>);

impl PhaseSetups {
    /// The setup of the phase that `trial` belongs to.
    pub fn get(&mut self, experiment: ExperimentId, job: &Job, trial: &Trial) -> &Arc<PhaseSetup> {
        let key = PhaseKey::of(experiment, trial);
        self.0.entry(key).or_insert_with(|| {
            let definition = &Arc::new(job.run.definition().with_turn(trial.turn_ms));
            Arc::new(match key.attempt {
                None => PhaseSetup::tuning(&job.name, definition),
                Some(_) => PhaseSetup::verifying(&job.name, definition, &trial.comparison.a),
            })
        })
    }

    pub fn forget(&mut self, experiment: ExperimentId) {
        self.0.retain(|key, _| key.experiment != experiment);
    }

    /// A rewritten source, by its hash.
    pub fn source(
        &mut self,
        digest: Digest,
        jobs: &BTreeMap<ExperimentId, Job>,
    ) -> Option<Arc<[u8]>> {
        // The worker may have its lease from before a restart, so the setup may not exist yet.
        for (&experiment, job) in jobs {
            for trial in job.run.open_trials() {
                self.get(experiment, job, trial);
            }
        }
        let mut setups = self.0.values();
        setups.find_map(|setup| setup.sources.get(&digest).cloned())
    }
}
