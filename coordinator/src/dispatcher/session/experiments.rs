//! Loads, updates and unloads experiments, to match what users have requested in the database.

use anyhow::Result;
use tunefarm_cli::text::describe;

use super::Session;
use super::storing::warn_of_failed_experiment;
use crate::dispatcher::moves_budget::MovesBudget;
use crate::model::{Control, ExperimentId, Stage};
use crate::schedule::{ExperimentFailure, Job, Priority};
use crate::store::{DesiredState, LoadedRun};

impl Session {
    pub(super) async fn apply_desired_states(&mut self) -> Result<()> {
        let desired_states = self.store.desired_states().await?;
        let loaded: Vec<ExperimentId> = self.scheduler.jobs.keys().copied().collect();
        for id in loaded {
            let is_current = |desired: &DesiredState| {
                desired.id == id && self.revisions.get(&id) == Some(&desired.revision)
            };
            if !desired_states.iter().any(is_current) {
                self.unload(id);
            }
        }
        for desired in desired_states {
            let is_paused = desired.control == Control::Paused;
            if !is_paused && !self.scheduler.jobs.contains_key(&desired.id) {
                self.load(&desired).await?;
            }
            let Some(job) = self.scheduler.jobs.get_mut(&desired.id) else {
                continue;
            };
            job.name.clone_from(&desired.name);
            job.is_paused = is_paused;
            job.priority = priority(&desired);
            job.run.change_budget(desired.budget);
            if let Some(attempt) = desired.last_void_attempt {
                job.run.void(attempt);
            }
        }
        // The database says that no loaded experiment is finished, so a remembered status that
        // says otherwise is out of date, and must be stored again.
        self.stored_statuses
            .retain(|_, status| status.progress.stage != Stage::Finished);
        Ok(())
    }

    async fn load(&mut self, desired: &DesiredState) -> Result<()> {
        let LoadedRun {
            mut run,
            results,
            attempt_results,
            disagreements,
        } = match self.store.load(desired.id).await? {
            Ok(loaded) => loaded,
            Err(error) => {
                let failure = format!("it cannot be resumed: {}", describe(error.as_ref()));
                warn_of_failed_experiment(&desired.name, &failure);
                self.batch
                    .add_experiment_failure(desired.id, &ExperimentFailure::new(failure));
                return Ok(());
            }
        };
        let first_new_trial = run.next_trial();
        run.resume(desired.budget, results);
        if let Some(attempt) = self.store.void_disputed_attempts(desired.id).await? {
            run.void(attempt);
        }
        let mut job = Job::new(
            desired.name.clone(),
            run,
            priority(desired),
            first_new_trial,
            self.scheduler.lease_expiry(),
        );
        job.disagreements = disagreements;
        for (result, trials) in attempt_results {
            for _ in 0..trials {
                job.add_stored_result(&result);
            }
        }
        let used_bytes = self.store.used_move_bytes(desired.id).await?;
        let moves_budget = MovesBudget::new(self.max_move_bytes, used_bytes);
        self.moves_budgets.insert(desired.id, moves_budget);
        self.revisions.insert(desired.id, desired.revision);
        self.scheduler.jobs.insert(desired.id, job);
        Ok(())
    }

    pub(super) fn unload(&mut self, id: ExperimentId) {
        self.scheduler.remove_job(id);
        self.setups.forget(id);
        self.refits.forget(id);
        self.stored_statuses.remove(&id);
        self.revisions.remove(&id);
        self.moves_budgets.remove(&id);
    }
}

fn priority(desired: &DesiredState) -> Priority {
    Priority {
        level: desired.priority,
        weight: desired.weight,
    }
}
