//! Rebuilds a run from its snapshot and from the log that follows the snapshot.
//!
//! The log does not contain the vectors of a trial. The optimiser normally proposes them again while
//! the log is replayed, and they are compared with those that are stored with the trial. That gives
//! back the exact state. The trials of a large space have only a hash of their vectors.
//!
//! After an upgrade the optimiser may propose other vectors, or be unable to read its snapshot. Then
//! the log is replayed without it, with the stored vectors, and a new optimiser starts from the
//! stored trials. In both cases every result stays with the vectors that played it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hasher;
use std::sync::Arc;

use anyhow::{Context, Result};
use siphasher::sip::SipHasher13;
use tunefarm_bot_core::game::Seed;
use tunefarm_tuning::optimizers::{self, Comparison, History, Optimizer, PlayedTrial};
use tunefarm_tuning::space::Vector;

use super::Run;
use super::snapshot::{SavedOptimizer, Snapshot};
use super::state::RunState;
use crate::model::{Definition, Phase, TrialId, format, group_seed};
use crate::schedule::events::{Change, Event};

/// These two limit the time and the memory that restarting an optimiser takes.
const MAX_HISTORY_TRIALS: usize = 50_000;
const MAX_HISTORY_VALUES: usize = 2_000_000;

/// A trial as it was stored when it was proposed. Only a hash of its vectors is kept, because all
/// vectors since a snapshot can take gigabytes.
#[derive(PartialEq)]
pub struct StoredTrial {
    pub seed: Seed,
    /// It is stored, so its function must never change.
    pub vectors_hash: i64,
}

impl StoredTrial {
    pub fn new(seed: Seed, a: &[f64], b: &[f64]) -> Self {
        let mut hasher = SipHasher13::new();
        for value in a.iter().chain(b) {
            hasher.write(&value.to_le_bytes());
        }
        Self {
            seed,
            vectors_hash: hasher.finish() as i64,
        }
    }
}

/// The two vectors of a trial.
pub struct Vectors {
    pub a: Vector,
    pub b: Vector,
}

/// What was stored after the snapshot.
#[derive(Default)]
pub struct StoredLog {
    pub events: Vec<Event>,
    /// The trials that `events` propose.
    pub trials: BTreeMap<TrialId, StoredTrial>,
    /// Recommendations by their number of tuning games: the latest, and each that was verified.
    pub checkpoints: BTreeMap<u64, Vector>,
}

/// A run at its snapshot, or at the start of its log if it has no snapshot.
pub struct Recovery {
    definition: Arc<Definition>,
    new_optimizer: Box<dyn Fn() -> Box<dyn Optimizer> + Send + Sync>,
    state: RunState,
    saved_optimizer: Option<SavedOptimizer>,
}

pub enum Recovered {
    /// The run is exactly as it was when it stopped.
    Exact(Run),
    NeedsRestart(Restart),
}

/// A run that is complete except for its optimiser.
pub struct Restart {
    run: Run,
    recommendation: Vector,
}

impl Recovery {
    pub fn new(definition: Arc<Definition>, snapshot: Option<&str>) -> Result<Self> {
        let entry = optimizers::find(&definition.optimizer)
            .with_context(|| format!("the optimiser `{}` is unknown", definition.optimizer))?;
        let space = definition.parameters.clone();
        let seed = definition.seed;
        let known: HashMap<String, f64> = definition.known_curvatures.iter().cloned().collect();
        let curvatures: Vec<Option<f64>> = (space.parameters().iter())
            .map(|parameter| known.get(&parameter.name).copied())
            .collect();
        let constraints = definition.parsed_constraints()?;
        Self::with_optimizer(definition, snapshot, move || {
            let mut optimizer = (entry.start)(space.clone(), seed, 0);
            optimizer.expect_curvatures(&curvatures);
            optimizer.constrain(constraints.clone());
            optimizer
        })
    }

    pub(in crate::schedule) fn with_optimizer(
        definition: Arc<Definition>,
        snapshot: Option<&str>,
        new_optimizer: impl Fn() -> Box<dyn Optimizer> + Send + Sync + 'static,
    ) -> Result<Self> {
        let mut recovery = Self {
            definition,
            new_optimizer: Box::new(new_optimizer),
            state: RunState::default(),
            saved_optimizer: None,
        };
        if let Some(json) = snapshot {
            let snapshot: Snapshot = format::decode(json).context("cannot read its snapshot")?;
            recovery.state = snapshot.state;
            recovery.state.recount_missing(&recovery.definition);
            recovery.saved_optimizer = Some(snapshot.optimizer);
        }
        Ok(recovery)
    }

    /// The position in the log of the first event to replay.
    pub fn position(&self) -> u64 {
        self.state.position
    }

    /// The first trial that the replayed events propose.
    pub fn next_trial(&self) -> TrialId {
        self.state.next_trial
    }

    pub fn replay(mut self, log: &StoredLog) -> Result<Recovered> {
        let recommendation = self.latest_recommendation(log);
        if let Some(run) = self.replay_with_optimizer(log) {
            return Ok(Recovered::Exact(run));
        }
        let seed_groups = self.find_seed_groups(log);
        for &event in &log.events {
            let position = self.state.position;
            self.replay_without_optimizer(event, log, &seed_groups)
                .with_context(|| {
                    format!("entry {position} of its log does not follow from the earlier entries")
                })?;
            self.state.position += 1;
        }
        let first_trial = self.state.next_trial;
        let optimizer = (self.new_optimizer)();
        Ok(Recovered::NeedsRestart(Restart {
            run: Run::new(self.definition, self.state, optimizer, first_trial),
            recommendation,
        }))
    }

    /// The vectors of a trial that `log` proposes. `None` if today's optimiser proposes others than
    /// those that were played. This recovery must have no snapshot.
    pub fn vectors_of(self, id: TrialId, log: &StoredLog) -> Option<Vectors> {
        let mut run = Run::new(
            self.definition,
            self.state,
            (self.new_optimizer)(),
            TrialId(0),
        );
        for &event in &log.events {
            if !run.apply(event) {
                return None;
            }
            let changes = run.take_changes();
            if event == Event::Proposed(id) {
                let Comparison { a, b, .. } = run.state.open.remove(&id)?.comparison;
                return (changes.iter().all(|it| log.contains(it))).then_some(Vectors { a, b });
            }
        }
        None
    }

    /// With a large budget checkpoints are far apart, so the snapshot may have a newer recommendation.
    fn latest_recommendation(&self, log: &StoredLog) -> Vector {
        let saved = self.saved_optimizer.as_ref();
        let in_snapshot = saved.and_then(|saved| saved.recommendation.as_ref());
        let candidates = in_snapshot.map(|vector| (&self.state.tuning.absorbed, vector));
        let latest = candidates
            .into_iter()
            .chain(&log.checkpoints)
            .max_by_key(|&(&games, _)| games);
        latest.map_or_else(
            || self.definition.parameters.start(),
            |(_, vector)| vector.clone(),
        )
    }

    /// `None` if today's optimiser does not do exactly what the stored one did.
    fn replay_with_optimizer(&mut self, log: &StoredLog) -> Option<Run> {
        let mut optimizer = (self.new_optimizer)();
        let mut first_trial = TrialId(0);
        if let Some(saved) = self.saved_optimizer.take() {
            if saved.version != optimizer.version() {
                return None;
            }
            optimizer.restore(saved.state).ok()?;
            first_trial = saved.first_trial;
        }
        let state = self.state.clone();
        let mut run = Run::new(self.definition.clone(), state, optimizer, first_trial);
        for &event in &log.events {
            if !run.apply(event) || !run.take_changes().iter().all(|it| log.contains(it)) {
                return None;
            }
        }
        Some(run)
    }

    /// `None` if the event is not possible.
    fn replay_without_optimizer(
        &mut self,
        event: Event,
        log: &StoredLog,
        seed_groups: &HashMap<i64, u64>,
    ) -> Option<()> {
        let state = &mut self.state;
        match event {
            Event::Budgeted(budget) => state.budget = budget,
            Event::Elapsed(seconds) => state.tuning_seconds += seconds,
            Event::Proposed(id) => {
                let stored = log.trials.get(&id)?;
                let comparison = || {
                    Some(Comparison {
                        // `Restart::finish` fills in the vectors of the trials that stay open.
                        a: Vector(Vec::new()),
                        b: Vector(Vec::new()),
                        // The new optimiser is never shown the ticket of an earlier trial.
                        ticket: 0,
                        seed_group: seed_groups.get(&stored.seed.0).copied(),
                    })
                };
                if state.open_trial(&self.definition, id, comparison)?.seed != stored.seed {
                    return None;
                }
            }
            Event::SetAside(id) => state.set_aside(id)?,
            Event::Absorbed(id, outcome, _) => {
                state.absorb(id, outcome)?;
            }
            Event::Converged => state.converge(&self.definition),
            Event::RefitBegan { .. } | Event::RefitAdopted => {}
            Event::VerificationBegan => {
                let vector = log.checkpoints.get(&state.tuning.absorbed)?;
                state.begin_verification(&self.definition, vector.clone());
            }
            Event::Voided => state.void_verification()?,
        }
        Some(())
    }

    /// A trial's seed group decides its player count and its opponents, but only its seed is stored.
    /// This finds the group of each stored seed that has one. There are fewer groups than trials.
    fn find_seed_groups(&self, log: &StoredLog) -> HashMap<i64, u64> {
        let seeds: HashSet<i64> = log.trials.values().map(|trial| trial.seed.0).collect();
        let trials = self.state.next_trial.0 + log.trials.len() as u64;
        (0..trials)
            .map(|group| (group_seed(self.definition.seed, group).0, group))
            .filter(|(seed, _)| seeds.contains(seed))
            .collect()
    }
}

impl StoredLog {
    /// Whether a change that a replay produced has the vectors that were stored.
    fn contains(&self, change: &Change) -> bool {
        match change {
            Change::Trial(trial) => {
                let Comparison { a, b, .. } = &trial.comparison;
                self.trials.get(&trial.id) == Some(&StoredTrial::new(trial.seed, &a.0, &b.0))
            }
            Change::Attempt(attempt) => {
                self.checkpoints.get(&attempt.tune_games) == Some(&attempt.vector)
            }
            _ => true,
        }
    }
}

impl Restart {
    /// The tuning trials that are not absorbed yet, and so are not part of the history.
    pub fn open_trials(&self) -> impl Iterator<Item = TrialId> {
        let open = self.run.open_trials();
        open.filter(|trial| trial.phase == Phase::Tune)
            .map(|trial| trial.id)
    }

    /// How many of the newest trials [`Self::finish`] should be given.
    pub fn max_history_trials(&self) -> usize {
        let parameters = self.run.definition.parameters.parameters().len();
        MAX_HISTORY_TRIALS.min(MAX_HISTORY_VALUES / parameters.max(1))
    }

    /// Starts the new optimiser from the absorbed tuning trials, the oldest first. `open` has the
    /// stored vectors of [`Self::open_trials`]. A large space has none, so its open trials are replaced.
    pub fn finish(
        self,
        mut open: BTreeMap<TrialId, Vectors>,
        trials: Vec<PlayedTrial>,
    ) -> Result<Run> {
        let mut run = self.run;
        if run.definition.is_large() {
            let tuning = run.open_trials().filter(|it| it.phase == Phase::Tune);
            for id in tuning.map(|trial| trial.id).collect::<Vec<_>>() {
                run.apply(Event::SetAside(id));
            }
        }
        for trial in run
            .state
            .open
            .values_mut()
            .filter(|trial| trial.phase == Phase::Tune)
        {
            let vectors = open
                .remove(&trial.id)
                .with_context(|| format!("trial {} is not stored", trial.id.0))?;
            trial.comparison.a = vectors.a;
            trial.comparison.b = vectors.b;
        }
        let counts = run.state.tuning;
        run.optimizer
            .set_budget(run.state.expected_tuning_games(&run.definition));
        run.optimizer.restart(&History {
            recommendation: self.recommendation,
            proposed_trials: counts.trials,
            proposed_games: counts.proposed,
            absorbed_games: counts.absorbed,
            trials,
        });
        // The next load starts from here, so the optimiser is restarted only once.
        run.take_snapshot();
        Ok(run)
    }
}
