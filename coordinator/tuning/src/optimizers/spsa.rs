//! Asynchronous SPSA (simultaneous perturbation stochastic approximation), with fishtest's
//! schedule and update rule.
//!
//! It works in the unit cube, so a step is a share of a parameter's range (in ratios, on a log
//! scale). An iteration is a pair of games, whatever the size of a trial.

use std::collections::BTreeMap;

use rand_distr::{Distribution, StandardUniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::history::{History, PlayedTrial};
use super::numeric::{NumericOptimizer, Task};
use super::optimizer::Comparison;
use crate::space::{Kind, Parameter, Space, Vector};
use crate::trial::{Measurement, Outcome};

/// The default final perturbation, as a share of the range.
const C_END: f64 = 0.1;
/// The default final gain per net win, for a run of [`REFERENCE_GAMES`].
const R_END: f64 = 0.008;
const REFERENCE_GAMES: f64 = 10_000.0;
/// An integer that is perturbed by less has the same value on both sides of many trials.
const MIN_INTEGER_STEP: f64 = 0.5;

/// How perturbations and gains fall over a run.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub games: u64,
    pub a_ratio: f64,
    pub alpha: f64,
    pub gamma: f64,
}

/// One parameter's perturbation `c_end` and learning rate `r_end` at the last iteration.
#[derive(Clone, Copy, Debug)]
pub struct Ends {
    pub c_end: f64,
    pub r_end: f64,
}

impl Schedule {
    /// A schedule with fishtest's default constants.
    pub fn new(games: u64) -> Self {
        Self {
            games,
            a_ratio: 0.1,
            alpha: 0.602,
            gamma: 0.101,
        }
    }

    /// The number of iterations, `T`.
    pub fn iterations(&self) -> f64 {
        (self.games / 2).max(1) as f64
    }

    /// The stability constant `A`, which limits the first gains.
    pub fn stability(&self) -> f64 {
        (self.a_ratio * self.games as f64 / 2.0).floor()
    }

    /// The perturbation `c_k` at iteration `k`, counted from 1.
    pub fn perturbation(&self, ends: Ends, k: u64) -> f64 {
        ends.c_end * libm::pow(self.iterations() / k as f64, self.gamma)
    }

    /// The gain `a_k`.
    pub fn gain(&self, ends: Ends, k: u64) -> f64 {
        let decay = (self.stability() + self.iterations()) / (self.stability() + k as f64);
        ends.r_end * ends.c_end * ends.c_end * libm::pow(decay, self.alpha)
    }

    /// How far one net win at iteration `k` moves the parameter: `R_k * c_k`.
    pub fn step(&self, ends: Ends, k: u64) -> f64 {
        self.gain(ends, k) / self.perturbation(ends, k)
    }
}

impl Ends {
    /// The parameter's own values, or else the defaults. `c_end` is a share of the range.
    fn of(parameter: &Parameter, games: u64) -> Self {
        let c_end = match parameter.c_end {
            Some(c_end) => parameter.share_of_range(c_end).max(f64::MIN_POSITIVE),
            None => C_END.max(parameter.min_step(parameter.to_unit(parameter.start))),
        };
        // A longer run can afford a smaller gain, which leaves less noise in its result.
        let default_r_end = || R_END * (REFERENCE_GAMES / games as f64).sqrt().min(2.0);
        let r_end = parameter.r_end.unwrap_or_else(default_r_end);
        Self { c_end, r_end }
    }
}

/// Returns a warning for each integer whose `c_end` is too small to measure.
pub fn warnings(space: &Space) -> Vec<String> {
    let warning = |parameter: &Parameter| {
        let c_end = parameter.c_end?;
        let is_too_small = parameter.kind == Kind::Int && c_end < MIN_INTEGER_STEP;
        if !is_too_small || parameter.is_fixed() {
            return None;
        }
        Some(format!(
            "`{}` is an integer, and its `c_end` of {c_end} is too small to measure: both sides \
                 of a trial will often get the same value. Make it {MIN_INTEGER_STEP} or more",
            parameter.name
        ))
    };
    space.parameters().iter().filter_map(warning).collect()
}

/// The signs of one perturbation, and the iteration at which it was issued.
#[derive(Clone, Debug)]
pub struct Batch {
    pub k: u64,
    pub signs: Vec<f64>,
}

/// SPSA's current point and its progress. Its methods use no random numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    /// The current point, in the unit cube.
    pub theta: Vec<f64>,
    /// The number of pairs of games absorbed.
    pub pairs_done: u64,
}

impl Walk {
    pub fn new(space: &Space) -> Self {
        Self {
            theta: space.unit_start(),
            pairs_done: 0,
        }
    }

    /// Starts a batch at the current iteration.
    pub fn issue(&self, signs: Vec<f64>) -> Batch {
        Batch {
            k: self.pairs_done + 1,
            signs,
        }
    }

    /// The two points that a batch plays against each other.
    pub fn probes(&self, space: &Space, schedule: Schedule, batch: &Batch) -> [Vec<f64>; 2] {
        [1.0, -1.0].map(|side| {
            self.moved(space, schedule, batch, |ends| {
                side * schedule.perturbation(ends, batch.k)
            })
        })
    }

    /// Moves theta towards the side that won.
    pub fn update(&mut self, space: &Space, schedule: Schedule, batch: &Batch, outcome: Outcome) {
        let net_wins = outcome.margin() * f64::from(outcome.games);
        self.theta = self.moved(space, schedule, batch, |ends| {
            net_wins * schedule.step(ends, batch.k)
        });
        self.pairs_done += u64::from(outcome.games / 2);
    }

    /// Theta, moved along the signs by what `size` gives for each parameter, and clipped.
    fn moved(
        &self,
        space: &Space,
        schedule: Schedule,
        batch: &Batch,
        size: impl Fn(Ends) -> f64,
    ) -> Vec<f64> {
        let parameters = space.parameters().iter().zip(&self.theta);
        let moved = parameters
            .zip(&batch.signs)
            .map(|((parameter, theta), sign)| {
                (theta + sign * size(Ends::of(parameter, schedule.games))).clamp(0.0, 1.0)
            });
        moved.collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Spsa {
    walk: Walk,
    next_ticket: u64,
    /// The iteration at which each open comparison was issued, by ticket.
    issued_at: BTreeMap<u64, u64>,
}

/// Draws the sign of each parameter's perturbation.
fn draw_signs(task: &Task, rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let coins = StandardUniform
        .sample_iter(rng)
        .take(task.space.parameters().len());
    coins.map(|up: bool| if up { 1.0 } else { -1.0 }).collect()
}

impl NumericOptimizer for Spsa {
    const VERSION: u32 = 1;

    fn new(task: &Task) -> Self {
        Self {
            walk: Walk::new(&task.space),
            next_ticket: 0,
            issued_at: BTreeMap::new(),
        }
    }

    fn from_history(task: &Task, history: &History) -> Self {
        Self {
            walk: Walk {
                theta: task.space.locate(&history.recommendation),
                pairs_done: history.absorbed_games / 2,
            },
            next_ticket: history.proposed_trials,
            issued_at: BTreeMap::new(),
        }
    }

    fn propose(&mut self, task: &Task) -> Comparison {
        let ticket = self.next_ticket;
        let mut rng = task.rng(ticket);
        let batch = self.walk.issue(draw_signs(task, &mut rng));
        self.next_ticket += 1;
        self.issued_at.insert(ticket, batch.k);
        let probes = self
            .walk
            .probes(&task.space, Schedule::new(task.budget), &batch);
        let [a, b] = probes.map(|point| task.space.sample(&point, &mut rng));
        Comparison {
            a,
            b,
            ticket,
            seed_group: None,
        }
    }

    /// The signs are drawn again from the ticket, because clipping and rounding can hide them in
    /// the vectors. So a ticket means something only to the [`Self::VERSION`] that issued it.
    fn absorb(&mut self, task: &Task, comparison: &Comparison, measurement: Measurement) {
        if let Some(k) = self.issued_at.remove(&comparison.ticket) {
            let signs = draw_signs(task, &mut task.rng(comparison.ticket));
            let schedule = Schedule::new(task.budget);
            self.walk.update(
                &task.space,
                schedule,
                &Batch { k, signs },
                measurement.outcome,
            );
        }
    }

    /// In place of a sign, each parameter gets the distance from B to A as a share of the
    /// distance in one of SPSA's own trials, limited to ±1.
    fn absorb_foreign(&mut self, task: &Task, trial: &PlayedTrial) {
        let schedule = Schedule::new(task.budget);
        let mut batch = self.walk.issue(Vec::new());
        for (index, parameter) in task.space.parameters().iter().enumerate() {
            let distance =
                parameter.to_unit(trial.a.0[index]) - parameter.to_unit(trial.b.0[index]);
            let perturbation = schedule.perturbation(Ends::of(parameter, task.budget), batch.k);
            batch
                .signs
                .push((distance / (2.0 * perturbation)).clamp(-1.0, 1.0));
        }
        self.walk
            .update(&task.space, schedule, &batch, trial.outcome);
    }

    fn recommendation(&self, task: &Task) -> Vector {
        task.space.nearest(&self.walk.theta)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimizers::tests::space;
    use crate::optimizers::tuner::start;

    #[test]
    fn a_late_result_moves_theta_by_the_step_size_from_when_it_was_proposed() {
        let mut spsa = start::<Spsa>(space(), 3, 10_000);
        let [early, other] = [(); 2].map(|()| spsa.propose().unwrap());
        spsa.absorb(&other, Outcome::head_to_head(600, [0, 600, 0]));
        spsa.absorb(&early, Outcome::head_to_head(6, [8, 2, 2]));

        let step = Schedule::new(10_000).step(
            Ends {
                c_end: C_END,
                r_end: R_END,
            },
            1,
        );
        let towards_a = (early.a.0[0] - early.b.0[0]).signum();
        let expected = 1.0 + towards_a * 3.0 * step * 8.0;
        assert!((spsa.recommendation().0[0] - expected).abs() < 1e-12);
    }

    #[test]
    fn the_last_pair_is_perturbed_by_c_end_and_a_net_win_moves_r_end_of_that() {
        let parameter = Parameter {
            c_end: Some(8.0),
            r_end: Some(0.25),
            ..Parameter::new("mobility", -35.0, -150.0, 50.0)
        };
        let mut spsa = start::<Spsa>(Space::try_from(vec![parameter]).unwrap(), 1, 2);
        let comparison = spsa.propose().unwrap();
        let perturbation = comparison.a.0[0] + 35.0;
        assert!((perturbation.abs() - 8.0).abs() < 1e-9);
        spsa.absorb(&comparison, Outcome::head_to_head(2, [1, 1, 0]));
        assert!((spsa.recommendation().0[0] + 35.0 - perturbation / 4.0).abs() < 1e-9);
    }

    #[test]
    fn only_an_integer_with_a_step_below_a_half_gets_a_warning() {
        let with = |name, kind, c_end| Parameter {
            kind,
            c_end,
            ..Parameter::new(name, 1.0, 0.0, 3.0)
        };
        let parameters = vec![
            with("tiny", Kind::Int, Some(0.2)),
            with("half", Kind::Int, Some(0.5)),
            with("derived", Kind::Int, None),
            with("float", Kind::Float, Some(0.2)),
            with("fixed", Kind::Int, Some(0.2)).fixed_at(1.0),
        ];
        let warnings = warnings(&Space::try_from(parameters).unwrap());
        assert!(
            matches!(&warnings[..], [only] if only.starts_with("`tiny`")),
            "{warnings:?}"
        );
    }
}
