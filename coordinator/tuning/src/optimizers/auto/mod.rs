//! The default optimiser. It fits a Bayesian model of Elo to all games. The model is local and
//! quadratic, with a skew for each parameter. Most trials play two mirrored perturbations of the
//! centre, and the others play one perturbation against the centre itself. Perturbations are
//! sized so that they cost a target number of Elo. `docs/optimizers.md` has the formulas.
//!
//! Points are in the unit cube, and strengths are in Elo. A parameter's *width* is the size of its
//! perturbation. The *cost* of a step is the Elo that it loses through curvature.

mod evidence;
mod fit;
mod gram;
mod layout;
mod model;
mod pairing;
mod posterior;
mod priors;
mod range_check;
mod schedule;
mod surface;
mod width_check;

use std::collections::BTreeMap;

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::history::{History, PlayedTrial};
use super::numeric::{NumericOptimizer, Task};
use super::optimizer::{Comparison, Fitted, Refit};
use super::scores::ScoreTrust;
use crate::space::Vector;
use crate::trial::Measurement;
use model::EloModel;
use pairing::{MAX_PAIRINGS, Pairing, newest_pairings};
use range_check::RangeCheck;

/// The standard deviation of the shift that both sides of a pairing share, in widths. Mirrored
/// points show only the slope, so the shift is needed to measure curvature.
const SHIFT: f64 = 0.55;
/// The shift is smaller at first, because the model cannot yet separate parameters that interact.
const INITIAL_SHIFT: f64 = 0.25;
/// Each time this many trials have been absorbed, new pairings get one more trial. So the number
/// of pairings grows only logarithmically.
const TRIALS_PER_REPEAT: u64 = 1500;
const MIN_GAMES_BETWEEN_FITS: u64 = 40;
/// The first refit after a restart fits this many times, because one fit moves the priors and
/// the widths only part of the way.
const WARM_UP_FITS: usize = 5;

/// A pairing that is still being proposed.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct CurrentPairing {
    comparison: Comparison,
    repeats_left: u64,
}

/// A ticket is twice the pairing's number, plus 1 if the pairing is against the centre.
fn ticket(pairing_number: u64, is_against_centre: bool) -> u64 {
    2 * pairing_number + u64::from(is_against_centre)
}

fn pairing_number(ticket: u64) -> u64 {
    ticket / 2
}

fn is_against_centre(ticket: u64) -> bool {
    ticket % 2 == 1
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Auto {
    model: EloModel,
    range_check: RangeCheck,
    /// The played pairings, by ticket.
    pairings: BTreeMap<u64, Pairing>,
    current: Option<CurrentPairing>,
    score_trust: ScoreTrust,
    /// Each pairing has a number, which seeds its random choices.
    next_pairing_number: u64,
    /// The number of absorbed trials.
    trials: u64,
    /// The number of absorbed games.
    games: u64,
    /// The longest turn time so far, and the number of games before its first.
    rung: Option<(f64, u64)>,
    /// Whether a refit is running.
    is_fitting: bool,
    /// True from a restart until the first refit.
    needs_warm_up: bool,
}

impl Auto {
    fn initial(task: &Task, range_check: RangeCheck) -> Self {
        Self {
            model: EloModel::new(task, range_check.expected_curvature()),
            pairings: BTreeMap::new(),
            current: None,
            score_trust: ScoreTrust::default(),
            next_pairing_number: pairing_number(range_check.first_ticket),
            trials: 0,
            games: 0,
            rung: None,
            is_fitting: false,
            needs_warm_up: false,
            range_check,
        }
    }

    /// Adds an outcome to the pairing with this ticket, which is `pairing` if it is new.
    fn record(&mut self, ticket: u64, mut pairing: Pairing, measurement: Measurement) {
        let outcome = measurement.outcome;
        let margins = self.score_trust.add(&pairing.x, &pairing.y, measurement);
        pairing.log_time = measurement.log_time();
        self.pairings
            .entry(ticket)
            .or_insert(pairing)
            .add(outcome, margins);
        if self.pairings.len() > MAX_PAIRINGS {
            self.pairings.pop_first();
        }
        match self.rung {
            Some((longest, _)) if longest >= measurement.log_time() => {}
            Some(_) => self.rung = Some((measurement.log_time(), self.games)),
            None => self.rung = Some((measurement.log_time(), 0)),
        }
        self.trials += 1;
        self.games += u64::from(outcome.games);
    }

    fn random_pairing(&self, task: &Task) -> Comparison {
        let model = &self.model;
        let mut rng = task.rng(self.next_pairing_number);
        let is_against_centre = rng.random_bool(if self.range_check.needs_games() {
            0.45
        } else {
            0.06 / (1.0 + model.games as f64 / 3000.0)
        });
        let shift_std_dev = SHIFT + (INITIAL_SHIFT - SHIFT) * schedule::prior_weight(model.games);
        let (x, mirrored): (Vec<f64>, Vec<f64>) = (model.centre.iter().zip(&model.widths))
            .map(|(centre, width)| {
                let sign = if rng.random() { 1.0 } else { -1.0 };
                let shift = shift_std_dev * rng.sample::<f64, _>(StandardNormal);
                (
                    centre + width * (shift + sign),
                    centre + width * (shift - sign),
                )
            })
            .unzip();
        Comparison {
            a: task.space.nearest(&x),
            b: task.space.nearest(if is_against_centre {
                &model.centre
            } else {
                &mirrored
            }),
            ticket: ticket(self.next_pairing_number, is_against_centre),
            seed_group: None,
        }
    }
}

impl NumericOptimizer for Auto {
    const VERSION: u32 = 4;

    fn new(task: &Task) -> Self {
        Self::initial(task, RangeCheck::default())
    }

    fn from_history(task: &Task, history: &History) -> Self {
        let space = &task.space;
        let first_ticket = ticket(history.proposed_trials, false);
        let games = history.absorbed_games;
        let curvature = EloModel::implied_curvature(space, history);
        let range_check = RangeCheck::resumed(curvature, games, first_ticket);
        let pairings = newest_pairings(space, &history.trials);
        let mut model = EloModel::from_history(task, history, range_check.expected_curvature());
        // The stored recommendation is all that is left of the games that were not kept.
        let kept_games: f64 = pairings.iter().map(|pairing| pairing.games).sum();
        if kept_games < games as f64 / 2.0 {
            model.anchor_at_centre();
        }
        Self {
            model,
            needs_warm_up: !pairings.is_empty(),
            pairings: (0..first_ticket).zip(pairings).collect(),
            trials: history.absorbed_trials(),
            games,
            ..Self::initial(task, range_check)
        }
    }

    fn propose(&mut self, task: &Task) -> Comparison {
        if let Some(current) = &mut self.current
            && current.repeats_left > 0
        {
            current.repeats_left -= 1;
            return current.comparison.clone();
        }
        let comparison = self.random_pairing(task);
        self.next_pairing_number += 1;
        self.current = Some(CurrentPairing {
            comparison: comparison.clone(),
            repeats_left: self.trials / TRIALS_PER_REPEAT,
        });
        comparison
    }

    fn absorb(&mut self, task: &Task, comparison: &Comparison, measurement: Measurement) {
        if comparison.ticket < self.range_check.first_ticket {
            // The trial was proposed before the widths were last reset, so it is ignored.
            return;
        }
        let is_against_centre = is_against_centre(comparison.ticket);
        let pairing = Pairing::new(&task.space, &comparison.a, &comparison.b, is_against_centre);
        self.record(comparison.ticket, pairing, measurement);
        if is_against_centre {
            self.range_check.add(measurement.outcome);
        }
        if self.range_check.is_too_wide() && !self.is_fitting {
            // The ranges are far too wide. Discard all games, and begin again with smaller widths.
            *self = Self::initial(
                task,
                self.range_check
                    .narrowed(ticket(self.next_pairing_number, false)),
            );
        }
    }

    fn absorb_foreign(&mut self, task: &Task, trial: &PlayedTrial) {
        // Foreign pairings take the tickets below the first own one: two for each earlier trial.
        let first_ticket = self.range_check.first_ticket;
        let last_foreign = self.pairings.range(..first_ticket).next_back();
        let ticket = last_foreign.map_or(0, |(ticket, _)| ticket + 1);
        if ticket < first_ticket {
            let pairing = Pairing::new(&task.space, &trial.a, &trial.b, false);
            self.record(ticket, pairing, trial.outcome.into());
        }
    }

    fn recommendation(&self, task: &Task) -> Vector {
        task.space.nearest(&self.model.recommendation)
    }

    fn curvatures(&self) -> Vec<f64> {
        let curvatures = self.model.priors.curvatures.iter();
        curvatures.map(|it| it.geometric_mean).collect()
    }

    fn refit(&mut self, task: &Task, is_final: bool) -> Option<Refit> {
        let games = self.games;
        let fitted_games = self.model.games;
        let min_new_games = if is_final {
            1
        } else {
            // On longer turns the best vector may be elsewhere, so refits become frequent again.
            let earlier_games = self.rung.map_or(0, |(_, games)| games);
            MIN_GAMES_BETWEEN_FITS.max(fitted_games.saturating_sub(earlier_games) / 8)
        };
        // A centre that has moved through ranges that are far too wide would be as weak as its rivals.
        let is_too_early = self.range_check.needs_games() && !is_final && !self.needs_warm_up;
        if self.is_fitting
            || is_too_early
            || (games < fitted_games + min_new_games && !self.needs_warm_up)
        {
            return None;
        }
        self.is_fitting = true;
        let fits = if self.needs_warm_up { WARM_UP_FITS } else { 1 };
        self.needs_warm_up = false;
        let space = task.space.clone();
        let blend = self.score_trust.blend();
        let mut model = self.model.clone();
        let pairings: Vec<Pairing> = self.pairings.values().cloned().collect();
        Some(Box::new(move || {
            for _ in 0..fits {
                // If a fit fails numerically, the previous model stays in use.
                model = fit::refit(&model, &space, &pairings, blend, games).unwrap_or(model);
            }
            model.games = games;
            Fitted(Box::new(model))
        }))
    }

    fn adopt(&mut self, Fitted(fitted): Fitted) {
        if let Ok(model) = fitted.downcast() {
            self.model = *model;
        }
        self.is_fitting = false;
    }
}
