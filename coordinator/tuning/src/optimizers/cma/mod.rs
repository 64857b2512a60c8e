//! CMA-ES for noisy games. The next generation is drawn as soon as all trials of the previous one
//! have been proposed, so workers never wait for a generation's slowest game.

mod generation;
mod strategy;

use std::collections::VecDeque;
use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use super::history::{History, PlayedTrial};
use super::numeric::{NumericOptimizer, Task};
use super::optimizer::Comparison;
use super::scores::ScoreTrust;
use crate::space::Vector;
use crate::trial::Measurement;
use generation::Generation;
pub use strategy::Strategy;

/// The initial standard deviation for eight parameters, as a share of the range. It is small,
/// because with a large one all candidates could play so badly that the results show nothing.
const INITIAL_SIGMA: f64 = 0.1;
/// Larger steps favour a robust vector over the best one.
const MAX_STD_DEV: f64 = 0.1;
/// Smaller steps are lost in the noise of the games. This share of the initial standard deviation falls
/// as the fourth root of the games.
const MIN_SIGMA_SHARE: f64 = 0.75;
/// The two candidates of a trial share this part of their offsets, from which the covariance learns.
const SHARED_WEIGHT: f64 = 0.2;
/// An integer's minimum standard deviation, in half steps, so that its neighbours are still tried.
const MIN_INTEGER_STD_DEV: f64 = 0.8;
/// A generation has this many games, plus [`GENERATION_SHARE`] of the games played so far.
const GENERATION_GAMES: f64 = 45.0;
const GENERATION_SHARE: f64 = 0.035;
/// The recommendation depends mostly on this share of the trials, the newest ones.
const SMOOTHED_SHARE: f64 = 0.17;
/// A ranking from one trial each is mostly noise, so the covariance learns at this share of its usual rate.
const RELIABILITY: f64 = 0.15;
/// See [`Generation::signal_strength`].
const CLEAR_SIGNAL: f64 = 5.0;
const MAX_TRIALS: u64 = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cma {
    strategy: Strategy,
    /// The generations that are waiting for results, oldest first.
    open: VecDeque<Generation>,
    score_trust: ScoreTrust,
    /// A moving average of the strategy's mean, which is less noisy than the mean itself.
    smoothed: Vec<f64>,
    /// Scales the limits of the standard deviations. It falls below 1 while the games clearly show a
    /// direction and the mean still goes back and forth.
    limit_scale: f64,
    last_step: Vec<f64>,
    next_ticket: u64,
    /// The number of absorbed trials.
    trials: u64,
    /// The number of absorbed games.
    games: u64,
}

impl Cma {
    /// The number of trials in the next generation.
    fn next_size(&self, task: &Task) -> u64 {
        let games_per_trial = if self.trials == 0 {
            2.0
        } else {
            self.games as f64 / self.trials as f64
        };
        let games = GENERATION_GAMES + GENERATION_SHARE * self.games as f64;
        // With at least as many trials as are in flight, results are at most one generation late.
        let in_flight = self.next_ticket.saturating_sub(self.trials) as f64;
        let mut trials = (games / games_per_trial)
            .max(in_flight)
            .max(self.strategy.default_population() as f64);
        let remaining = task.budget as f64 / games_per_trial - self.next_ticket as f64;
        if (trials / 2.0..1.5 * trials).contains(&remaining) {
            trials = remaining;
        }
        (trials.round() as u64).clamp(2, MAX_TRIALS)
    }

    /// The two candidates of a trial are nearly mirror images, which makes their difference as large
    /// as possible. Each of them has the strategy's distribution.
    fn draw_generation(&self, task: &Task) -> Generation {
        let mut rng = task.rng(self.next_ticket);
        let mirrored_weight = (1.0 - SHARED_WEIGHT * SHARED_WEIGHT).sqrt();
        let pair = |_| {
            let [shared, mirrored] = [(); 2].map(|()| self.strategy.draw(&mut rng));
            [mirrored_weight, -mirrored_weight].map(|weight| {
                let parts = shared.iter().zip(&mirrored);
                parts
                    .map(|(shared, mirrored)| SHARED_WEIGHT * shared + weight * mirrored)
                    .collect()
            })
        };
        let pairs = (0..self.next_size(task)).map(pair).collect();
        Generation::new(self.strategy.mean.clone(), pairs, self.next_ticket)
    }

    /// Removes the oldest generation if it has all its results, or if later generations have so
    /// many results that the missing ones are not worth waiting for.
    fn take_finished(&mut self) -> Option<Generation> {
        let later: u64 = self.open.iter().skip(1).map(|next| next.absorbed).sum();
        let is_finished = |oldest: &mut Generation| {
            oldest.absorbed >= oldest.trials()
                || oldest.absorbed + later / 2 >= oldest.trials() + oldest.trials() / 4
        };
        self.open.pop_front_if(is_finished)
    }

    fn clamp_std_devs(&mut self, task: &Task) {
        let mean = self.strategy.mean.clone();
        let floor = MIN_SIGMA_SHARE
            * self.limit_scale
            * initial_sigma(task)
            * libm::pow(1.0 + self.games as f64 / 2000.0, -0.25);
        let min_std_dev =
            |i: usize| task.space.parameters()[i].min_step(mean[i]) * MIN_INTEGER_STD_DEV;
        let ceiling = self.limit_scale * MAX_STD_DEV;
        self.strategy
            .clamp_std_devs(|i| (min_std_dev(i).max(floor), ceiling));
    }
}

fn initial_sigma(task: &Task) -> f64 {
    INITIAL_SIGMA * libm::pow(8.0 / task.space.parameters().len() as f64, 0.25)
}

impl NumericOptimizer for Cma {
    const VERSION: u32 = 2;

    fn new(task: &Task) -> Self {
        let start = task.space.unit_start();
        let mut cma = Self {
            strategy: Strategy::new(start.clone(), initial_sigma(task)),
            open: VecDeque::new(),
            score_trust: ScoreTrust::default(),
            limit_scale: 1.0,
            last_step: Vec::new(),
            smoothed: start,
            next_ticket: 0,
            trials: 0,
            games: 0,
        };
        cma.clamp_std_devs(task);
        cma
    }

    /// The standard deviations are measured on the newest trials. Correlations
    /// are learned again, because those trials have too few different vectors to show them.
    fn from_history(task: &Task, history: &History) -> Self {
        let mean = task.space.locate(&history.recommendation);
        let sigma = initial_sigma(task);
        // The distance between two independent candidates is √2 standard deviations.
        let distances = history.recent_distances(&task.space, SQRT_2 * sigma);
        let mut strategy = Strategy::new(mean.clone(), sigma);
        // The evolution paths are lost, so a step size that was growing would now lag behind. In
        // simulations, this factor removes two thirds of the loss that the lag causes.
        const WIDENING: f64 = 1.3;
        let std_dev = |index: usize| WIDENING * distances[index] / SQRT_2;
        strategy.clamp_std_devs(|index| (std_dev(index), std_dev(index)));
        let mut cma = Self {
            strategy,
            open: VecDeque::new(),
            score_trust: ScoreTrust::default(),
            limit_scale: 1.0,
            last_step: Vec::new(),
            smoothed: mean,
            next_ticket: history.proposed_trials,
            trials: history.absorbed_trials(),
            games: history.absorbed_games,
        };
        cma.clamp_std_devs(task);
        cma
    }

    fn propose(&mut self, task: &Task) -> Comparison {
        let ticket = self.next_ticket;
        let newest = self.open.pop_back_if(|newest| newest.contains(ticket));
        let generation = newest.unwrap_or_else(|| self.draw_generation(task));
        let [a, b] = generation
            .points(ticket)
            .map(|point| task.space.nearest(&point));
        self.open.push_back(generation);
        self.next_ticket += 1;
        Comparison {
            a,
            b,
            ticket,
            seed_group: None,
        }
    }

    /// The ticket selects two candidates of a generation, because clipping and rounding can hide
    /// them in the vectors. So a ticket means something only to the [`Self::VERSION`] that issued
    /// it.
    fn absorb(&mut self, task: &Task, comparison: &Comparison, measurement: Measurement) {
        self.trials += 1;
        self.games += u64::from(measurement.outcome.games);
        let [a, b] = [&comparison.a, &comparison.b].map(|side| task.space.locate(side));
        let margins = self.score_trust.add(&a, &b, measurement);
        let ticket = comparison.ticket;
        if let Some(generation) = self.open.iter_mut().find(|open| open.contains(ticket)) {
            generation.record(
                ticket,
                margins.blended(self.score_trust.blend().for_ranking()),
            );
        }
        while let Some(generation) = self.take_finished() {
            let ranking = generation.ranking();
            if ranking.len() < 4 {
                continue;
            }
            let before = self.strategy.mean.clone();
            self.strategy.learn(&ranking, RELIABILITY);
            let step = Vec::from_iter(
                self.strategy
                    .mean
                    .iter()
                    .zip(before)
                    .map(|(new, old)| new - old),
            );
            let progress: f64 = step.iter().zip(&self.last_step).map(|(a, b)| a * b).sum();
            let has_overshot = progress < 0.0 && generation.signal_strength() > CLEAR_SIGNAL;
            self.limit_scale =
                (self.limit_scale * if has_overshot { 0.7 } else { 1.05 }).clamp(1e-6, 1.0);
            self.last_step = step;
            self.clamp_std_devs(task);
            let share =
                (generation.trials() as f64 / (SMOOTHED_SHARE * self.trials as f64)).min(1.0);
            for (smoothed, mean) in self.smoothed.iter_mut().zip(&self.strategy.mean) {
                *smoothed += share * (mean - *smoothed);
            }
        }
    }

    /// The trial belongs to no generation, so it cannot be ranked and is only counted.
    fn absorb_foreign(&mut self, _task: &Task, trial: &PlayedTrial) {
        self.trials += 1;
        self.games += u64::from(trial.outcome.games);
    }

    fn recommendation(&self, task: &Task) -> Vector {
        task.space.nearest(&self.smoothed)
    }
}
