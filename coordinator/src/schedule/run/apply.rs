//! What each event of the log does to a run.

use tunefarm_tuning::effects::Finding;
use tunefarm_tuning::optimizers::PlayedTrial;
use tunefarm_tuning::space::Vector;
use tunefarm_tuning::trial::{Measurement, Outcome};

use super::Run;
use super::state::Absorbed;
use crate::model::{Phase, Trial, TrialId};
use crate::schedule::events::{Change, Event, ParameterReport};
use crate::schedule::refit::PendingRefit;

/// The number of checkpoints that are stored over a whole tuning budget.
const CHECKPOINTS: u64 = 200;
const CHECKPOINTS_OF_LARGE_SPACE: u64 = 20;
/// The effects are stored each time the games have grown by this factor. They are large, so with more
/// than [`MANY_PARAMETERS`] they are stored only when the games have doubled, and once there are
/// more games than parameters.
const EFFECTS_RATIO: f64 = 1.05;
const MANY_PARAMETERS: usize = 50;

impl Run {
    /// Applies the event and appends it to the log. Returns false, and logs nothing, if the event
    /// is not possible in the present state.
    pub(super) fn apply(&mut self, event: Event) -> bool {
        let applied = match event {
            Event::Budgeted(budget) => {
                self.state.budget = budget;
                self.update_optimizer_budget()
            }
            Event::Elapsed(seconds) => {
                self.state.tuning_seconds += seconds;
                self.update_optimizer_budget()
            }
            Event::Proposed(id) => self.open_trial(id),
            Event::SetAside(id) => self.state.set_aside(id),
            Event::Absorbed(id, outcome, score_margin) => self.absorb(id, outcome, score_margin),
            Event::Converged => {
                self.state.converge(&self.definition);
                self.update_optimizer_budget()
            }
            Event::RefitBegan { is_final } => self.begin_refit(is_final),
            Event::RefitAdopted => self.adopt_refit(),
            Event::VerificationBegan => self.begin_verification(),
            Event::Voided => self.void_verification(),
        };
        if applied.is_some() {
            let position = self.state.position;
            self.changes.push(Change::Logged { position, event });
            self.state.position += 1;
        }
        applied.is_some()
    }

    /// A time budget is converted to games at the latest speed, so this changes as time passes.
    fn update_optimizer_budget(&mut self) -> Option<()> {
        self.optimizer
            .set_budget(self.state.expected_tuning_games(&self.definition));
        Some(())
    }

    fn open_trial(&mut self, id: TrialId) -> Option<()> {
        let trial = self
            .state
            .open_trial(&self.definition, id, || self.optimizer.propose())?;
        self.changes.push(Change::Trial(trial.clone()));
        Some(())
    }

    fn absorb(&mut self, id: TrialId, outcome: Outcome, score_margin: Option<f64>) -> Option<()> {
        let checkpoints = if self.definition.is_large() {
            CHECKPOINTS_OF_LARGE_SPACE
        } else {
            CHECKPOINTS
        };
        let expected_games = self.state.expected_tuning_games(&self.definition);
        let checkpoint_spacing = expected_games.div_ceil(checkpoints).max(1);
        let games_before = self.state.tuning.absorbed;
        let Absorbed { trial, interim } = self.state.absorb(id, outcome)?;
        if trial.phase == Phase::Tune {
            self.update_optimizer(trial, outcome, score_margin);
            let games = self.state.tuning.absorbed;
            if games / checkpoint_spacing > games_before / checkpoint_spacing {
                self.checkpoint(self.optimizer.recommendation());
            }
            let space = &self.definition.parameters;
            let (ratio, first_games) = match space.parameters().len() {
                count if count > MANY_PARAMETERS => (2.0, count as u64),
                _ => (EFFECTS_RATIO, 0),
            };
            let period = |games: u64| (games.max(first_games) as f64).log(ratio).floor();
            let has_new_period = period(games) > period(games_before);
            if self
                .state
                .plan
                .convergence
                .update(&*self.optimizer, space, games)
            {
                self.update_optimizer_budget();
            }
            if has_new_period {
                self.report_parameters();
            }
            return Some(());
        }
        if let Some(interim) = interim {
            self.changes.push(Change::InterimEstimate(interim));
        }
        let attempt = self.state.verification.as_ref()?;
        if attempt.is_finished() {
            self.changes
                .push(Change::Attempt(Box::new(attempt.clone())));
            self.pending_results.clear();
        }
        Some(())
    }

    /// The optimiser always gets a result together with the vectors that played it. After an upgrade,
    /// a trial may come from an earlier version of the optimiser. Such a trial is called foreign.
    fn update_optimizer(&mut self, trial: Trial, outcome: Outcome, score_margin: Option<f64>) {
        if trial.id >= self.optimizer_first_trial {
            let turns = self.definition.clock.turn_ms.zip(trial.turn_ms);
            let measurement = Measurement {
                outcome,
                score_margin,
                time_ratio: turns.map_or(1.0, |(full, own)| full / own),
            };
            self.optimizer
                .absorb_measurement(&trial.comparison, measurement);
        } else {
            self.optimizer.absorb_foreign(&PlayedTrial {
                a: trial.comparison.a,
                b: trial.comparison.b,
                outcome,
            });
        }
        if let Some(refit) = &mut self.refit {
            refit.age += 1;
        }
    }

    fn begin_refit(&mut self, is_final: bool) -> Option<()> {
        let refit = if is_final {
            self.optimizer.final_refit()
        } else {
            self.optimizer.refit()
        };
        self.refit = Some(PendingRefit::new(refit?));
        Some(())
    }

    fn adopt_refit(&mut self) -> Option<()> {
        self.optimizer.adopt(self.refit.take()?.into_result()?);
        Some(())
    }

    fn begin_verification(&mut self) -> Option<()> {
        let vector = match &self.state.verification {
            // The earlier verdicts are about this checkpoint, so it must not change, even if the
            // optimiser of a later release would recommend something else.
            Some(latest) if latest.tune_games == self.state.tuning.absorbed => {
                latest.vector.clone()
            }
            _ => {
                let vector = self.optimizer.recommendation();
                self.checkpoint(vector.clone());
                self.report_parameters();
                vector
            }
        };
        let attempt = self.state.begin_verification(&self.definition, vector);
        self.changes
            .push(Change::Attempt(Box::new(attempt.clone())));
        Some(())
    }

    fn void_verification(&mut self) -> Option<()> {
        self.state.void_verification()?;
        self.pending_results
            .retain(|id, _| self.state.open.contains_key(id));
        Some(())
    }

    fn checkpoint(&mut self, vector: Vector) {
        let games = self.state.tuning.absorbed;
        self.changes.push(Change::Checkpoint { games, vector });
    }

    fn report_parameters(&mut self) {
        let start = self.definition.parameters.start();
        let mut contributions = self.optimizer.contributions(&start).into_iter();
        let mut curvatures = self.optimizer.curvatures().into_iter();
        let mut effects = self.optimizer.effects();
        if self.definition.is_large() {
            // A curve takes most of an effect's space, and these show only noise.
            for effect in effects
                .iter_mut()
                .filter(|it| it.finding == Finding::NoEffect)
            {
                effect.curve = Vec::new();
            }
        }
        let reports = effects.into_iter().map(|effect| ParameterReport {
            effect,
            contribution: contributions.next(),
            curvature: curvatures.next().flatten(),
        });
        self.changes.push(Change::Effects(reports.collect()));
    }
}
