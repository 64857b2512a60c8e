//! Takes results and errors, and judges the workers by them.

use rand::RngExt;

use super::{Finding, Key, Played, Scheduler};
use crate::schedule::audits::{self, Hearing};
use crate::schedule::job::ExperimentId;
use crate::schedule::loans::Return;
use crate::schedule::member::WorkerId;
use crate::schedule::record::{Complaint, Games};
use crate::schedule::trial::Report;

impl Scheduler {
    /// Takes a result. One that nobody waits for changes nothing. The error says what is wrong with it.
    pub fn record(&mut self, id: WorkerId, key: Key, report: Report) -> Result<(), String> {
        let (Some(member), Some(job)) = (
            self.members.get_mut(&id),
            self.jobs.get_mut(&key.experiment),
        ) else {
            return Ok(());
        };
        job.catch_up();
        let hold = member.held.remove(&key);
        if let Some(error) = report.error {
            self.take_error(id, key, error, report.is_unfit);
            return Ok(());
        }
        let Some(trial) = job.trial(key.trial).cloned() else {
            return Ok(());
        };
        let Some(outcome) = trial.outcome(&report.games) else {
            job.release(key.trial, id, Return::Harmless, "");
            return Err(format!("trial {} has other games or seats", key.trial.0));
        };
        job.service +=
            (report.cpu_seconds - hold.map_or(0.0, |hold| hold.charged)) / job.claim.weight;
        job.cpu_per_trial +=
            (report.cpu_seconds.max(1e-6) - job.cpu_per_trial) / (job.played + 1).min(16) as f64;
        let (is_trusted, claim) = (self.trusted == Some(id), (id, report.fingerprint()));
        let is_picked = !is_trusted && self.rng.random_bool(audits::rate(member.trials));
        member.has_played(key.experiment, report.wall_seconds);
        if job.run.awaited(key.trial).is_none() {
            let settled = match job.audits.claim(key.trial, claim, is_trusted) {
                Hearing::Settled(settled) => settled,
                hearing => {
                    self.findings.extend(
                        matches!(hearing, Hearing::Disputed).then_some(Finding::Disputed(key, id)),
                    );
                    return Ok(());
                }
            };
            for (worker, is_passed) in settled {
                self.findings.push(Finding::Audited {
                    key,
                    worker,
                    is_passed,
                });
                if !is_passed {
                    let name = self.jobs.get(&key.experiment).map_or("", |job| &job.name);
                    self.put_in_quarantine(
                        worker,
                        format!(
                            "two other plays of trial {} of `{name}` agreed against it",
                            key.trial.0
                        ),
                    );
                }
            }
            return Ok(());
        }
        let copy_holder = job
            .loans
            .remove(key.trial)
            .into_iter()
            .find(|&other| other != id);
        if job.run.definition().is_deterministic() && (is_picked || copy_holder.is_some()) {
            job.audits.open(&trial, claim, copy_holder, !is_picked);
        }
        self.take_first_result(
            key.experiment,
            Played {
                trial,
                worker: id,
                outcome,
                report,
            },
        );
        Ok(())
    }

    fn take_first_result(&mut self, experiment: ExperimentId, played: Played) {
        let Some(job) = self.jobs.get_mut(&experiment) else {
            return;
        };
        let (
            Played {
                trial,
                worker,
                outcome,
                report,
            },
            id,
        ) = (&played, played.worker);
        let failures: Vec<String> = trial.failures(&report.games).collect();
        let games = Games {
            count: outcome.games.into(),
            failed: failures.len() as u64,
            cpu_seconds: report.cpu_seconds,
        };
        job.first_failure = job.first_failure.take().or(failures.into_iter().next());
        (job.played, job.recent.0) = (job.played + 1, job.recent.0 + f64::from(outcome.games));
        let complaint = job
            .records
            .add(*worker, games, job.run.definition().max_failures);
        job.run.record(trial.id, *outcome);
        self.findings
            .push(Finding::Played(experiment, Box::new(played)));
        match complaint {
            Some(Complaint::Bad(why))
                if !job.run.definition().is_deterministic() && self.trusted != Some(id) =>
            {
                let why = format!("in `{}`, {why}", job.name);
                self.put_in_quarantine(id, why);
            }
            Some(Complaint::FailsEarly { failed, games }) => {
                let first = job.first_failure.as_deref().unwrap_or_default();
                let why = format!(
                    "the bot failed in {failed} of the first {games} games. The first failure: {first}"
                );
                self.sit_out(experiment, id, why, true);
            }
            Some(Complaint::Bad(_)) | None => {}
        }
    }

    fn take_error(&mut self, id: WorkerId, key: Key, error: String, is_unfit: bool) {
        let (Some(member), Some(job)) = (self.members.get_mut(&id), self.jobs.get(&key.experiment))
        else {
            return;
        };
        let (cause, is_proven) = (
            format!("on worker {}: {error}", member.worker.name),
            member.is_proven(key.experiment),
        );
        // Failing again at the same trial speaks against the trial, if the worker has played others.
        let is_broken = !(is_proven && job.loans.has_erred(key.trial, id))
            && member.count_error(key.experiment);
        let why = match is_proven {
            _ if is_unfit => Return::Harmless,
            true => Return::Error,
            false => Return::UnprovenError,
        };
        self.release(id, key, why, &cause);
        if is_unfit {
            // A worker that could build it for tuning and cannot now shows that the fault is the experiment's.
            self.sit_out(key.experiment, id, error, is_proven);
        } else if is_broken {
            self.sit_out(
                key.experiment,
                id,
                format!("one trial after another gave an error. The last: {error}"),
                true,
            );
        }
    }

    fn sit_out(&mut self, experiment: ExperimentId, id: WorkerId, why: String, is_fatal: bool) {
        if let Some(job) = self.jobs.get_mut(&experiment)
            && job.excused.insert(id, (why.clone(), is_fatal)).is_none()
        {
            self.findings.push(Finding::SitsOut(experiment, id, why));
        }
    }

    fn put_in_quarantine(&mut self, id: WorkerId, why: String) {
        if self.quarantine.insert(id, why.clone()).is_none() {
            let name = self
                .worker(id)
                .map_or("one that has left", |worker| &worker.name)
                .to_owned();
            self.findings.push(Finding::Quarantined { id, name, why });
            self.dismiss(id);
            self.jobs
                .values_mut()
                .for_each(|job| job.audits.strike_out(id));
        }
    }
}
