//! Adds what the scheduler has decided to the next batch, and prints warnings for the user.

use std::time::Instant;

use anyhow::Result;
use tracing::warn;
use tunefarm_cli::text::printable_lines;

use super::Session;
use crate::model::ExperimentId;
use crate::schedule::SchedulerEvent;

impl Session {
    pub(super) fn add_events_to_batch(&mut self) -> Result<()> {
        for event in std::mem::take(&mut self.scheduler.events) {
            match event {
                SchedulerEvent::Played(experiment, mut result) => {
                    if let Some(budget) = self.moves_budgets.get_mut(&experiment) {
                        budget.apply(&result.trial, &mut result.report.games);
                    }
                    self.metrics.count_result(&result);
                    let definition = self.scheduler.jobs[&experiment].run.definition();
                    self.batch.add_result(experiment, definition, &result)?;
                }
                SchedulerEvent::Audited {
                    key,
                    worker,
                    is_passed,
                } => {
                    if !is_passed {
                        self.metrics.failed_audits.inc();
                    }
                    self.batch.add_audit(key, worker, Some(is_passed));
                }
                SchedulerEvent::Disputed { key, worker } => self.batch.add_audit(key, worker, None),
                SchedulerEvent::NoResult { key, name, error } => {
                    self.metrics.trial_errors.inc();
                    warn!(
                        experiment = self.experiment_name(key.experiment),
                        trial = key.trial.0,
                        worker = name,
                        "no result: {}",
                        printable_lines(&error)
                    );
                }
                SchedulerEvent::SetAside { key, reason } => {
                    warn!(
                        experiment = self.experiment_name(key.experiment),
                        trial = key.trial.0,
                        "set aside: {}",
                        printable_lines(&reason)
                    );
                    self.batch.add_set_aside(key, &reason);
                }
                SchedulerEvent::Quarantined {
                    worker,
                    name,
                    reason,
                    voids,
                } => {
                    warn!(worker = name, "put in quarantine: {reason}");
                    self.batch.add_quarantine(worker, &reason, voids);
                    // Storing the quarantine voids attempts. Poll at once, so that their runs learn of it.
                    self.next_poll = Instant::now();
                }
                SchedulerEvent::Excluded {
                    experiment,
                    name,
                    reason,
                } => {
                    warn!(
                        experiment = self.experiment_name(experiment),
                        worker = name,
                        "the worker cannot run the experiment: {}",
                        printable_lines(&reason)
                    );
                    self.batch.add_exclusion(experiment, &name, &reason);
                }
                SchedulerEvent::FirstResult { experiment, name } => {
                    self.batch.end_exclusion(experiment, &name)
                }
                SchedulerEvent::DisagreementsEnded(experiment) => {
                    self.batch.end_disagreements(experiment)
                }
                SchedulerEvent::Disagreed {
                    experiment,
                    workers,
                } => {
                    warn!(
                        experiment = self.experiment_name(experiment),
                        "workers {} and {} disagree, so their mixed games will give no verdict; `coordinator quarantine NAME` keeps one of them out",
                        workers.first,
                        workers.second
                    );
                    self.batch.add_disagreement(experiment, &workers);
                }
                SchedulerEvent::Voided {
                    experiment,
                    attempt,
                } => {
                    warn!(
                        experiment = self.experiment_name(experiment),
                        "attempt {attempt} has games that cannot be trusted, so the verification starts again"
                    );
                    self.batch.add_void_attempt(experiment, attempt);
                }
            }
        }
        Ok(())
    }

    /// Adds the changes of each run. A status is stored at each poll, and whenever its stage changes.
    pub(super) fn add_jobs_to_batch(&mut self, is_poll_due: bool) -> Result<()> {
        for (&id, job) in &mut self.scheduler.jobs {
            self.batch.add_changes(id, job)?;
        }
        let mut failed: Vec<ExperimentId> = Vec::new();
        for (&id, job) in &self.scheduler.jobs {
            let stored = self.stored_statuses.get(&id);
            let stored_stage = stored.map(|status| status.progress.stage);
            if is_poll_due || stored_stage != Some(job.run.stage_and_attempt().stage) {
                let status = self.scheduler.status(job);
                if stored != Some(&status) {
                    self.batch.add_status(id, &status);
                    self.stored_statuses.insert(id, status);
                }
            }
            if let Some(failure) = &job.experiment_failure {
                warn_of_failed_experiment(&job.name, &failure.reason);
                self.batch.add_experiment_failure(id, failure);
                failed.push(id);
            }
        }
        for id in failed {
            self.unload(id);
        }
        Ok(())
    }

    pub(super) fn experiment_name(&self, id: ExperimentId) -> &str {
        self.scheduler.jobs.get(&id).map_or("", |job| &job.name)
    }
}

pub(super) fn warn_of_failed_experiment(experiment: &str, failure: &str) {
    let first_line = failure.lines().next().unwrap_or_default();
    warn!(experiment, "failed: {}", printable_lines(first_line));
}
