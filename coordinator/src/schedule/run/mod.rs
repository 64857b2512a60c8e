//! An experiment's state, as a pure function of its ordered log.
//!
//! Deciding appends an [`Event`]; [`Run::apply`] alone changes the state. A restart applies the
//! same events and so arrives at the same state.

mod applying;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tunefarm_tuning::optimizers::{self, Fitted, Optimizer, Refit};
use tunefarm_tuning::stats::FEWEST_TRIALS;
use tunefarm_tuning::trial::{Contest, Outcome};

use super::events::{Change, Event};
use super::fitting::Fitting;
use super::ledger::Ledger;
use super::trial::{Trial, TrialId};
use super::verification::Verification;
use crate::experiment::{Budget, Definition};

/// Tuning keeps at most this many games in flight, or an eighth of those absorbed if that is more:
/// results that come later than that steer the optimiser measurably worse.
const LEAST_GAMES_IN_FLIGHT: u64 = 256;
/// Bounds the memory and the snapshot that open trials take, in trials and in their values.
const MOST_OPEN: (u64, u64) = (20_000, 1_000_000);
const LEAST_EVENTS_BETWEEN_SNAPSHOTS: u64 = 256;
/// Large snapshots are taken less often, so that they cost about as much as the log does.
const SNAPSHOT_BYTES_PER_EVENT: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Tuning,
    Verifying,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub stage: Stage,
    pub budget: Budget,
    /// Games absorbed in this stage, and the number that ends it.
    pub games: u64,
    pub goal: u64,
    /// Those of this stage and the next.
    pub games_left: u64,
    /// How many trials may be played at once.
    pub useful_threads: u64,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    ledger: Ledger,
    optimizer: serde_json::Value,
}

pub struct Run {
    definition: Arc<Definition>,
    ledger: Ledger,
    optimizer: Box<dyn Optimizer>,
    fitting: Option<Fitting>,
    /// Stored results that wait for an earlier trial's.
    waiting: BTreeMap<TrialId, Outcome>,
    changes: Vec<Change>,
    /// The position at which the next snapshot is due.
    next_snapshot: u64,
    /// The mean over the player counts, rounded up.
    games_per_trial: u64,
}

impl Run {
    /// The state at `snapshot`, or before the first event. That event sets the budget.
    pub fn new(definition: Arc<Definition>, snapshot: Option<&str>) -> Result<Self> {
        let entry = optimizers::find(&definition.optimizer).context("its optimiser is unknown")?;
        let mut optimizer = (entry.start)(definition.parameters.clone(), definition.seed, 0);
        let ledger = match snapshot.map(serde_json::from_str::<Snapshot>).transpose()? {
            Some(snapshot) => {
                optimizer.restore(snapshot.optimizer)?;
                snapshot.ledger
            }
            None => Ledger::default(),
        };
        let contest = Contest::with(&definition.opponents.train);
        let games: usize = definition
            .players
            .iter()
            .map(|&players| contest.line_ups(players).len())
            .sum();
        Ok(Self {
            games_per_trial: games.div_ceil(definition.players.len()) as u64,
            definition,
            next_snapshot: ledger.position + LEAST_EVENTS_BETWEEN_SNAPSHOTS,
            ledger,
            optimizer,
            fitting: None,
            waiting: BTreeMap::new(),
            changes: Vec::new(),
        })
    }

    pub fn definition(&self) -> &Arc<Definition> {
        &self.definition
    }

    /// The number of events applied, which is the position of the next in the log.
    pub fn position(&self) -> u64 {
        self.ledger.position
    }

    /// Applies an event of the stored log.
    pub fn replay(&mut self, event: Event) -> Result<()> {
        let position = self.position();
        ensure!(
            self.apply(event),
            "entry {position} of its log does not follow from those before"
        );
        self.changes.clear();
        Ok(())
    }

    /// Sets the budget and takes up the work. `stored` holds the results of open trials.
    pub fn start(&mut self, budget: Budget, stored: BTreeMap<TrialId, Outcome>) {
        self.waiting = stored;
        self.change_budget(budget);
    }

    pub fn change_budget(&mut self, budget: Budget) {
        if budget != self.ledger.budget {
            self.apply(Event::Budgeted(budget));
        }
        self.advance();
    }

    /// Plays the attempt with this number again, if it is the latest.
    pub fn void(&mut self, attempt: u32) {
        if self
            .ledger
            .verification
            .as_ref()
            .is_some_and(|last| last.attempt == attempt && !last.is_void)
        {
            self.apply(Event::Voided);
            self.advance();
        }
    }

    pub fn set_aside(&mut self, id: TrialId) {
        self.apply(Event::SetAside(id));
        self.advance();
    }

    /// How much time of tuning is worth an entry in the log.
    pub fn time_step(&self) -> f64 {
        self.ledger
            .budget
            .tune
            .seconds
            .map_or(1.0, |seconds| (seconds / 100.0).min(1.0))
    }

    pub fn elapse(&mut self, seconds: f64) {
        self.apply(Event::Elapsed(seconds));
        self.advance();
    }

    pub fn next_trial(&self) -> TrialId {
        self.ledger.next_trial
    }

    pub fn verification(&self) -> Option<&Verification> {
        self.ledger.verification.as_ref()
    }

    /// Its stage, and the number of its latest attempt.
    pub fn phase(&self) -> (Stage, u32) {
        (
            self.stage(),
            self.verification().map_or(0, |last| last.attempt),
        )
    }

    /// In the order of arrival, short games would come first and sway a sequential test.
    pub fn is_ordered(&self) -> bool {
        self.definition.in_flight.is_some() || self.definition.test().is_some()
    }

    pub fn open_trials(&self) -> impl Iterator<Item = &Trial> {
        self.ledger.open.values()
    }

    /// The open trials that have no result, oldest first.
    pub fn awaited_trials(&self) -> impl Iterator<Item = &Trial> {
        self.awaited_from(TrialId(0))
    }

    pub fn awaited_from(&self, first: TrialId) -> impl Iterator<Item = &Trial> {
        let open = self.ledger.open.range(first..).map(|(_, trial)| trial);
        open.filter(|trial| !self.waiting.contains_key(&trial.id))
    }

    pub fn awaited(&self, id: TrialId) -> Option<&Trial> {
        self.ledger
            .open
            .get(&id)
            .filter(|_| !self.waiting.contains_key(&id))
    }

    /// Takes the result of an awaited trial.
    pub fn record(&mut self, id: TrialId, outcome: Outcome) {
        self.waiting.insert(id, outcome);
        self.advance();
    }

    pub fn can_propose(&self) -> bool {
        let has_more = match self.running_verification() {
            Some(attempt) => attempt.has_more(),
            None => self.ledger.tuning.proposed < self.ledger.tuning_limit(),
        };
        has_more && (self.ledger.open.len() as u64) < self.width_limit()
    }

    /// Opens one more trial, if the phase and its width allow.
    pub fn propose(&mut self) -> Option<&Trial> {
        let id = self.ledger.next_trial;
        (self.can_propose() && self.apply(Event::Proposed(id))).then(|| &self.ledger.open[&id])
    }

    /// Slow work for another thread. Its result goes to [`Self::finish_refit`].
    pub fn take_refit(&mut self) -> Option<Refit> {
        self.fitting.as_mut()?.take()
    }

    pub fn finish_refit(&mut self, fitted: Fitted) {
        if let Some(fitting) = &mut self.fitting {
            fitting.finish(fitted);
        }
        self.advance();
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// A snapshot only saves replaying the log, so one that cannot be made is no loss.
    fn snapshot_if_due(&mut self) {
        if self.position() < self.next_snapshot || self.fitting.is_some() {
            return;
        }
        let text = self.optimizer.save().and_then(|optimizer| {
            serde_json::to_string(&Snapshot {
                ledger: self.ledger.clone(),
                optimizer,
            })
        });
        let bytes = text.as_ref().map_or(0, String::len) as u64;
        self.next_snapshot =
            self.position() + LEAST_EVENTS_BETWEEN_SNAPSHOTS.max(bytes / SNAPSHOT_BYTES_PER_EVENT);
        self.changes.extend(text.map(Change::Snapshot));
    }

    fn stage(&self) -> Stage {
        match self.running_verification() {
            Some(_) => Stage::Verifying,
            None if self.ledger.is_tuned() && !self.needs_verification() => Stage::Finished,
            None => Stage::Tuning,
        }
    }

    pub fn progress(&self) -> Progress {
        let (stage, Ledger { budget, tuning, .. }) = (self.stage(), &self.ledger);
        let ((games, goal), later) = match self.running_verification() {
            Some(attempt) => (attempt.progress(), 0),
            None if stage == Stage::Finished => ((0, 0), 0),
            None => (
                (tuning.absorbed, self.ledger.horizon()),
                self.verification_games(),
            ),
        };
        let left = goal.saturating_sub(games);
        Progress {
            stage,
            budget: *budget,
            games,
            goal,
            games_left: left + later,
            useful_threads: left.div_ceil(self.games_per_trial).min(self.width_limit()),
        }
    }

    /// A time is turned into games by the speed of tuning, so that no result can move the end.
    fn verification_games(&self) -> u64 {
        let allowance = self.ledger.budget.verify;
        let turns = self
            .definition
            .clock
            .turn_ms
            .zip(self.definition.verify_clock.turn_ms);
        let in_time = allowance.seconds.map(|seconds| {
            let games = self
                .ledger
                .games_in(seconds * turns.map_or(1.0, |(tuning, verifying)| tuning / verifying));
            let series = 2 + self.definition.opponents.holdout.len() as u64;
            (games.unwrap_or(0).saturating_mul(2) / series)
                .max(FEWEST_TRIALS * self.games_per_trial)
        });
        allowance.most_games().min(in_time.unwrap_or(u64::MAX))
    }

    /// The most trials that may be open at once.
    fn width_limit(&self) -> u64 {
        let games = match self.running_verification() {
            // Whatever is in flight when a sequential test decides is wasted.
            Some(attempt) if attempt.sequential.is_some() => attempt.main.games.absorbed / 4,
            Some(_) => u64::MAX,
            None => self.ledger.tuning.absorbed / 8,
        };
        let most = MOST_OPEN
            .0
            .min(MOST_OPEN.1 / self.definition.parameters.parameters().len().max(1) as u64);
        self.definition
            .in_flight
            .unwrap_or(most.min(games.max(LEAST_GAMES_IN_FLIGHT) / self.games_per_trial))
    }

    fn running_verification(&self) -> Option<&Verification> {
        self.ledger
            .verification
            .as_ref()
            .filter(|attempt| !attempt.is_finished())
    }

    /// An attempt that has begun always runs to its end, whatever happens to the budget meanwhile.
    fn needs_verification(&self) -> bool {
        let Ledger {
            budget,
            tuning,
            verification,
            ..
        } = &self.ledger;
        let is_outdated = |last: &Verification| {
            let wants_more = last.allowance != budget.verify
                && last.main.games.absorbed < self.verification_games();
            last.is_void
                || last.tune_games < tuning.absorbed
                || last.decision().is_none() && wants_more
        };
        self.ledger.is_tuned()
            && verification
                .as_ref()
                .is_none_or(|last| last.is_finished() && is_outdated(last))
    }

    /// Does all that needs no worker. With a fixed width the trials are topped up after every
    /// single result, so that the log does not depend on how the results were grouped.
    fn advance(&mut self) {
        let has_fixed_width = self.definition.in_flight.is_some();
        let is_ordered = self.is_ordered();
        loop {
            while has_fixed_width && self.propose().is_some() {}
            let may_absorb = self.tend_refit();
            if self.fitting.is_none() && self.needs_verification() {
                self.apply(Event::VerificationBegan);
                continue;
            }
            let oldest = self.ledger.open.keys().next();
            let next = self
                .waiting
                .first_entry()
                .filter(|next| may_absorb && (!is_ordered || Some(next.key()) == oldest));
            let Some((id, outcome)) = next.map(|next| next.remove_entry()) else {
                return;
            };
            self.apply(Event::Absorbed(id, outcome));
        }
    }

    /// Adopts a refit that is ready and begins the next. Says whether results may be absorbed.
    ///
    /// With a fixed width, a refit is adopted half that many results after it began, however long it
    /// took. So the log does not depend on its speed, and only a very slow one is waited for.
    fn tend_refit(&mut self) -> bool {
        if let Some(fitting) = &self.fitting {
            let is_due = self
                .definition
                .in_flight
                .map(|width| fitting.age >= width / 2 || self.ledger.open.is_empty());
            if !(fitting.is_done() && is_due.unwrap_or(true)) {
                return is_due != Some(true);
            }
            self.apply(Event::RefitAdopted);
        }
        self.snapshot_if_due();
        let is_final = self.needs_verification();
        let is_tuning = !self.ledger.is_tuned();
        let has_begun = (is_final || is_tuning) && self.apply(Event::RefitBegan { is_final });
        !has_begun || self.tend_refit()
    }
}
