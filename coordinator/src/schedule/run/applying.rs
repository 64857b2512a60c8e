//! What each event does to a run.

use tunefarm_tuning::optimizers::Comparison;
use tunefarm_tuning::trial::Outcome;

use super::Run;
use crate::experiment::Budget;
use crate::schedule::events::{Change, Event};
use crate::schedule::fitting::Fitting;
use crate::schedule::ledger::Ledger;
use crate::schedule::trial::{Phase, Trial, TrialId};
use crate::schedule::verification::Verification;

/// Checkpoints over a whole budget.
const CHECKPOINTS: u64 = 200;

impl Run {
    /// Whether the event was possible.
    pub(super) fn apply(&mut self, event: Event) -> bool {
        let applied = match event {
            Event::Budgeted(budget) => self.set_budget(budget),
            Event::Elapsed(seconds) => {
                self.ledger.tuning_seconds += seconds;
                self.set_budget(self.ledger.budget)
            }
            Event::Proposed(id) => self.open_trial(id),
            Event::SetAside(id) => self.give_up(id),
            Event::Voided => self.void_verification(),
            Event::Absorbed(id, outcome) => self.absorb(id, outcome),
            Event::RefitBegan { is_final } => self.begin_refit(is_final),
            Event::RefitAdopted => self.adopt_refit(),
            Event::VerificationBegan => self.begin_verification(),
        };
        if applied.is_some() {
            let position = self.ledger.position;
            self.changes.push(Change::Logged { position, event });
            self.ledger.position += 1;
        }
        applied.is_some()
    }

    fn set_budget(&mut self, budget: Budget) -> Option<()> {
        self.ledger.budget = budget;
        self.optimizer.set_budget(self.ledger.horizon());
        Some(())
    }

    fn begin_refit(&mut self, is_final: bool) -> Option<()> {
        let refit = if is_final {
            self.optimizer.final_refit()
        } else {
            self.optimizer.refit()
        };
        self.fitting = Some(Fitting::new(refit?));
        Some(())
    }

    fn adopt_refit(&mut self) -> Option<()> {
        self.optimizer.adopt(self.fitting.take()?.into_result()?);
        Some(())
    }

    fn checkpoint(&mut self) {
        let (games, vector) = (self.ledger.tuning.absorbed, self.optimizer.recommendation());
        self.changes.extend([
            Change::Checkpoint { games, vector },
            Change::Effects(self.optimizer.effects()),
        ]);
    }

    fn give_up(&mut self, id: TrialId) -> Option<()> {
        let trial = self.ledger.open.remove(&id)?;
        match trial.phase {
            Phase::Tune => self.ledger.tuning.proposed -= trial.games(),
            Phase::Verify { .. } => self.ledger.verification.as_mut()?.set_aside(&trial),
        }
        Some(())
    }

    fn void_verification(&mut self) -> Option<()> {
        self.ledger.verification.as_mut()?.is_void = true;
        self.ledger
            .open
            .retain(|_, trial| trial.phase == Phase::Tune);
        self.waiting
            .retain(|id, _| self.ledger.open.contains_key(id));
        Some(())
    }

    fn open_trial(&mut self, id: TrialId) -> Option<()> {
        let limit = self.ledger.tuning_limit();
        let Ledger {
            next_trial,
            tuning,
            verification,
            ..
        } = &mut self.ledger;
        let (phase, comparison, games) =
            match verification.as_mut().filter(|last| !last.is_finished()) {
                _ if id != *next_trial => return None,
                Some(attempt) => {
                    let (a, b) = (attempt.vector.clone(), self.definition.parameters.start());
                    let (phase, games) = attempt.next()?;
                    (
                        phase,
                        Comparison {
                            a,
                            b,
                            ticket: 0,
                            seed_group: None,
                        },
                        games,
                    )
                }
                None if tuning.proposed < limit => (Phase::Tune, self.optimizer.propose()?, tuning),
                _ => return None,
            };
        let trial = Trial::deal(&self.definition, id, phase, games.trials, comparison);
        games.trials += 1;
        games.proposed += trial.games();
        next_trial.0 += 1;
        self.changes.push(Change::Trial(trial.clone()));
        self.ledger.open.insert(id, trial);
        Some(())
    }

    fn absorb(&mut self, id: TrialId, outcome: Outcome) -> Option<()> {
        let trial = self.ledger.open.remove(&id)?;
        if trial.phase == Phase::Tune {
            self.optimizer.absorb(&trial.comparison, outcome);
            if let Some(fitting) = &mut self.fitting {
                fitting.age += 1;
            }
            let spacing = self.ledger.horizon().div_ceil(CHECKPOINTS).max(1);
            let tuning = &mut self.ledger.tuning;
            let passed = tuning.absorbed / spacing;
            tuning.absorbed += trial.games();
            if tuning.absorbed / spacing > passed {
                self.checkpoint();
            }
        } else {
            let attempt = self.ledger.verification.as_mut()?;
            self.changes
                .extend(attempt.absorb(&trial, outcome).map(Change::Reading));
            if attempt.is_finished() {
                self.changes
                    .push(Change::Verification(Box::new(attempt.clone())));
                // A sequential test leaves trials that it no longer needs.
                self.ledger.open.clear();
                self.waiting.clear();
            }
        }
        Some(())
    }

    fn begin_verification(&mut self) -> Option<()> {
        self.checkpoint();
        let (vector, size) = (
            self.optimizer.recommendation(),
            (self.ledger.budget.verify, self.verification_games()),
        );
        let attempt = Verification::new(
            &self.definition,
            self.verification(),
            vector,
            self.ledger.tuning.absorbed,
            size,
        );
        self.changes
            .push(Change::Verification(Box::new(attempt.clone())));
        self.ledger.verification = Some(attempt);
        Some(())
    }
}
