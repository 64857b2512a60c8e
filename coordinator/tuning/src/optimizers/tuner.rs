//! Makes a complete optimiser from a [`NumericOptimizer`], by adding the parts that all optimisers share.
//!
//! The method tunes the numbers. Fixed parameters keep their values, and each bool or choice is
//! tuned by its own [`Bandit`]. Both sides of a trial draw their choices from the same
//! distribution, so for the method the choices only add a little noise.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bandit::Bandit;
use super::history::{History, PlayedTrial};
use super::numeric::{NumericOptimizer, Task};
use super::optimizer::{Comparison, Fitted, Optimizer, Refit};
use crate::constraints::Constraints;
use crate::effects::{Contribution, Effect, Noise, Profile};
use crate::space::{Parameter, Space, Vector};
use crate::trial::{Measurement, Outcome};

/// The content of a snapshot.
#[derive(Serialize, Deserialize)]
struct State<M> {
    /// `None` if there is no number to tune.
    method: Option<M>,
    /// One for each of [`Tuner::numbers`].
    profiles: Vec<Profile>,
    /// One for each of [`Tuner::categorical`].
    #[serde(rename = "choices")]
    bandits: Vec<Bandit>,
    noise: Noise,
    /// The number of trials proposed.
    proposed: u64,
    budget: u64,
    /// By their tickets. It is empty without constraints.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    open: BTreeMap<u64, OpenProposal>,
}

/// What the method has proposed, before the constraints changed it.
#[derive(Serialize, Deserialize)]
struct OpenProposal {
    sides: [Vector; 2],
    /// A method may propose one comparison several times.
    trials: u32,
}

struct Tuner<M> {
    space: Space,
    /// The indices of the floats and integers that are not fixed.
    numbers: Vec<usize>,
    /// The indices of the bools and choices that are not fixed.
    categorical: Vec<usize>,
    constraints: Constraints,
    task: Task,
    state: State<M>,
}

pub fn start<M: NumericOptimizer>(space: Space, seed: u64, budget: u64) -> Box<dyn Optimizer> {
    let all = space.parameters();
    let (numbers, categorical): (Vec<usize>, Vec<usize>) = (0..all.len())
        .filter(|&index| !all[index].is_fixed())
        .partition(|&index| all[index].kind.is_number());
    let task = Task::new(space.select(&numbers), seed, budget);
    let method = if numbers.is_empty() {
        None
    } else {
        Some(M::new(&task))
    };
    let unit_start = task.space.unit_start();
    let state = State {
        method,
        profiles: unit_start.into_iter().map(Profile::around).collect(),
        bandits: categorical
            .iter()
            .map(|&index| Bandit::new(&all[index]))
            .collect(),
        noise: Noise::default(),
        proposed: 0,
        open: BTreeMap::new(),
        budget,
    };
    Box::new(Tuner {
        space,
        numbers,
        categorical,
        constraints: Constraints::default(),
        task,
        state,
    })
}

impl<M> Tuner<M> {
    /// The start vector, with the method's values for the numbers.
    fn full_vector(&self, Vector(numbers): Vector) -> Vector {
        let mut vector = self.space.start();
        for (&index, value) in self.numbers.iter().zip(numbers) {
            vector.0[index] = value;
        }
        vector
    }

    /// The values that the method tunes.
    fn numbers_of(&self, Vector(all): &Vector) -> Vector {
        Vector(self.numbers.iter().map(|&index| all[index]).collect())
    }

    /// A trial says nothing about a parameter that does not matter on one of its sides. So it counts as
    /// equal on both, or it would get the credit for the choice that it depends on.
    fn comparable(&self, a: &Vector, b: &Vector) -> [Vector; 2] {
        let mut sides = [a.clone(), b.clone()];
        for (side, (own, other)) in sides.iter_mut().zip([(a, b), (b, a)]) {
            for index in self.constraints.inactive(own) {
                side.0[index] = other.0[index];
            }
        }
        sides
    }

    /// The method learns as if its own proposal had been played. If it saw only vectors on a boundary, it
    /// would keep trying to cross that, and would not move along it.
    fn take_proposal(&mut self, ticket: u64) -> Option<[Vector; 2]> {
        let open = self.state.open.get_mut(&ticket)?;
        open.trials -= 1;
        if open.trials > 0 {
            return Some(open.sides.clone());
        }
        self.state.open.remove(&ticket).map(|open| open.sides)
    }

    fn record_foreign(&mut self, trial: &PlayedTrial) -> PlayedTrial {
        let outcome = trial.outcome;
        let [a, b] = self.record(&trial.a, &trial.b, outcome.into());
        PlayedTrial { a, b, outcome }
    }

    /// Adds a result to the noise estimate, the effect profiles and the choices. Returns the
    /// numbers of the two sides.
    fn record(&mut self, a: &Vector, b: &Vector, measurement: Measurement) -> [Vector; 2] {
        let [a, b] = &self.comparable(a, b);
        let sample = self.state.noise.record(measurement.outcome);
        let log_time = measurement.log_time();
        for (&index, profile) in self.numbers.iter().zip(&mut self.state.profiles) {
            let parameter = &self.space.parameters()[index];
            profile.add(
                [a, b].map(|side| parameter.to_unit(side.0[index])),
                sample,
                log_time,
            );
        }
        for (&index, bandit) in self.categorical.iter().zip(&mut self.state.bandits) {
            bandit.add([a, b].map(|side| side.0[index] as usize), sample);
        }
        [a, b].map(|side| self.numbers_of(side))
    }

    fn parameter(&self, index: usize) -> &Parameter {
        &self.space.parameters()[index]
    }
}

impl<M: NumericOptimizer> Optimizer for Tuner<M> {
    fn propose(&mut self) -> Option<Comparison> {
        let draw = self.state.proposed;
        self.state.proposed += 1;
        let numbers = match &mut self.state.method {
            Some(method) => method.propose(&self.task),
            None => Comparison {
                a: Vector(Vec::new()),
                b: Vector(Vec::new()),
                ticket: draw,
                seed_group: None,
            },
        };
        if !self.constraints.is_empty() {
            let sides = [numbers.a.clone(), numbers.b.clone()];
            let open = self.state.open.entry(numbers.ticket);
            open.or_insert(OpenProposal { sides, trials: 0 }).trials += 1;
        }
        let mut a = self.full_vector(numbers.a);
        let mut b = self.full_vector(numbers.b);
        // A method numbers its draws up from 0, so these are numbered down from `u64::MAX`.
        let mut rng = self.task.rng(!draw);
        for (&index, bandit) in self.categorical.iter().zip(&self.state.bandits) {
            [a.0[index], b.0[index]] = bandit
                .draw_pair(&self.state.noise, &mut rng)
                .map(|value| value as f64);
        }
        for vector in [&mut a, &mut b] {
            self.constraints.enforce(&self.space, vector);
        }
        Some(Comparison { a, b, ..numbers })
    }

    fn absorb(&mut self, comparison: &Comparison, outcome: Outcome) {
        self.absorb_measurement(comparison, outcome.into());
    }

    fn absorb_measurement(&mut self, comparison: &Comparison, measurement: Measurement) {
        if measurement.outcome.games == 0 {
            return;
        }
        let played = self.record(&comparison.a, &comparison.b, measurement);
        let [a, b] = self.take_proposal(comparison.ticket).unwrap_or(played);
        let numbers = Comparison {
            a,
            b,
            ..*comparison
        };
        if let Some(method) = &mut self.state.method {
            method.absorb(&self.task, &numbers, measurement);
        }
    }

    fn recommendation(&self) -> Vector {
        let mut vector = match &self.state.method {
            Some(method) => self.full_vector(method.recommendation(&self.task)),
            None => self.space.start(),
        };
        for (&index, bandit) in self.categorical.iter().zip(&self.state.bandits) {
            vector.0[index] = bandit.best(&self.state.noise) as f64;
        }
        self.constraints.enforce(&self.space, &mut vector);
        vector
    }

    fn effects(&self) -> Vec<Effect> {
        let State {
            profiles,
            bandits,
            noise,
            ..
        } = &self.state;
        let Vector(best) = self.recommendation();
        let mut effects: Vec<Effect> = best.iter().copied().map(Effect::fixed).collect();
        for (&index, profile) in self.numbers.iter().zip(profiles) {
            effects[index] = profile.effect(self.parameter(index), best[index], noise);
        }
        for (&index, bandit) in self.categorical.iter().zip(bandits) {
            effects[index] = bandit.effect(noise);
        }
        effects
    }

    fn contributions(&self, Vector(from): &Vector) -> Vec<Contribution> {
        let noise = &self.state.noise;
        let Vector(best) = self.recommendation();
        let mut all = vec![Contribution::default(); best.len()];
        for (&index, profile) in self.numbers.iter().zip(&self.state.profiles) {
            all[index] =
                profile.contribution(self.parameter(index), from[index], best[index], noise);
        }
        for (&index, bandit) in self.categorical.iter().zip(&self.state.bandits) {
            all[index] = bandit.contribution(from[index] as usize, noise);
        }
        all
    }

    fn curvatures(&self) -> Vec<Option<f64>> {
        let mut all = vec![None; self.space.parameters().len()];
        let curvatures = self.state.method.iter().flat_map(M::curvatures);
        for (&index, curvature) in self.numbers.iter().zip(curvatures) {
            all[index] = Some(curvature);
        }
        all
    }

    fn expect_curvatures(&mut self, curvatures: &[Option<f64>]) {
        let known = |&index: &usize| curvatures.get(index).copied().flatten();
        self.task.known_curvatures = self.numbers.iter().map(known).collect();
        if let Some(method) = &mut self.state.method {
            *method = M::new(&self.task);
        }
    }

    fn constrain(&mut self, constraints: Constraints) {
        self.constraints = constraints;
    }

    fn set_budget(&mut self, games: u64) {
        self.state.budget = games;
        self.task.budget = games;
    }

    fn refit(&mut self) -> Option<Refit> {
        self.state.method.as_mut()?.refit(&self.task, false)
    }

    fn final_refit(&mut self) -> Option<Refit> {
        self.state.method.as_mut()?.refit(&self.task, true)
    }

    fn adopt(&mut self, fitted: Fitted) {
        if let Some(method) = &mut self.state.method {
            method.adopt(fitted);
        }
    }

    fn save(&self) -> serde_json::Result<serde_json::Value> {
        serde_json::to_value(&self.state)
    }

    fn restore(&mut self, saved: serde_json::Value) -> serde_json::Result<()> {
        self.state = serde_json::from_value(saved)?;
        self.task.budget = self.state.budget;
        Ok(())
    }

    fn version(&self) -> u32 {
        M::VERSION
    }

    fn restart(&mut self, history: &History) {
        self.state.proposed = history.proposed_trials;
        for (&index, bandit) in self.categorical.iter().zip(&mut self.state.bandits) {
            bandit.prefer(history.recommendation.0[index] as usize);
        }
        let mut trials = Vec::with_capacity(history.trials.len());
        for trial in history
            .trials
            .iter()
            .filter(|trial| trial.outcome.games > 0)
        {
            trials.push(self.record_foreign(trial));
        }
        let numbers = History {
            recommendation: self.numbers_of(&history.recommendation),
            trials,
            ..*history
        };
        if let Some(method) = &mut self.state.method {
            *method = M::from_history(&self.task, &numbers);
        }
    }

    fn absorb_foreign(&mut self, trial: &PlayedTrial) {
        if trial.outcome.games == 0 {
            return;
        }
        let numbers = self.record_foreign(trial);
        if let Some(method) = &mut self.state.method {
            method.absorb_foreign(&self.task, &numbers);
        }
    }
}
