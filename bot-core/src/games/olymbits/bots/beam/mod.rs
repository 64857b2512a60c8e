//! `olymbits-beam`: a beam search over its own actions, one beam for each first move.
//!
//! The search plays out the running hurdles, archery and diving against the best that each rival
//! could still do. Skating's order is known for one turn only, so it scores the first move alone.

pub(crate) mod bench;
mod commitment;
mod evaluation;
mod params;
mod search;
mod skating_odds;
mod stakes;

use std::rc::Rc;

use super::archery_table::ArcheryTable;
use super::hurdle_table::HurdleTable;
use super::shares;
use super::skating_table::{Habits, SkatingTable};
use crate::bot::Bot;
use crate::clock::TurnClock;
use crate::game::Rng;
use crate::games::olymbits::events::archery::Archery;
use crate::games::olymbits::events::hurdles::Hurdles;
use crate::games::olymbits::events::{DIVING, SKATING};
use crate::games::olymbits::{Action, Olymbits, View};
use evaluation::Evaluation;
use params::Params;
use search::{Found, PackedSearch, Search};
use stakes::Stakes;

/// The work of a turn outside its search: weights, worth tables and skating odds.
const TURN_WORK: u64 = 2000;

/// A turn's view, with the tables of the events that are running.
struct Situation<'a> {
    view: &'a View,
    params: &'a Params,
    hurdles: Option<(&'a Hurdles, &'a HurdleTable)>,
    archery: Option<(&'a Archery, &'a ArcheryTable)>,
}

pub struct BeamBot(Planner<PackedSearch>);

struct Planner<S> {
    params: Params,
    hurdles: Option<Rc<HurdleTable>>,
    archery: Option<Rc<ArcheryTable>>,
    skating: Rc<SkatingTable>,
    search: S,
}

impl Params {
    fn habits(&self) -> Habits {
        Habits {
            paces: [
                self.pace_rest,
                self.pace_steady,
                self.pace_risky,
                self.pace_fast,
            ],
            sprint: self.pace_sprint,
            bystander: self.skating_bystander,
        }
    }

    fn drift(&self) -> [f32; 4] {
        shares([
            self.drift_up,
            self.drift_down,
            self.drift_left,
            self.drift_right,
        ])
    }
}

impl Bot for BeamBot {
    type Game = Olymbits;
    type Params = Params;

    const NAME: &'static str = "olymbits-beam";
    const VERSION: u32 = 3;
    const WORK_PER_MS: u64 = super::WORK_PER_MS;

    fn new(params: Params, _: Rng) -> Self {
        Self(Planner::new(params))
    }

    fn act(&mut self, view: &View, clock: &mut TurnClock) -> Action {
        let worths = self.0.plan(view, clock).worths;
        let best = Action::ALL
            .into_iter()
            .max_by(|&a, &b| worths[a as usize].total_cmp(&worths[b as usize]));
        best.unwrap_or(Action::Up)
    }
}

impl<S: Search> Planner<S> {
    fn new(params: Params) -> Self {
        Self {
            params,
            hurdles: None,
            archery: None,
            skating: SkatingTable::shared(params.habits()),
            search: S::default(),
        }
    }

    /// What the search finds, with the worth of skating added.
    fn plan(&mut self, view: &View, clock: &mut TurnClock) -> Found {
        let params = &self.params;
        let hurdles = view.position.hurdles.as_ref().map(|race| {
            let table = HurdleTable::refresh(&mut self.hurdles, race.track, clock);
            (race, table)
        });
        let archery = view.position.archery.as_ref().map(|round| {
            let table =
                ArcheryTable::refresh(&mut self.archery, round.winds, params.drift(), clock);
            (round, table)
        });
        let situation = Situation {
            view,
            params,
            hurdles,
            archery,
        };
        clock.charge(TURN_WORK);

        let mut stakes = Stakes::of_events(&situation);
        if commitment::is_committed(&situation) {
            stakes[DIVING].scale(params.diving_commitment);
        }
        let skating = skating_odds::worths(&situation, &self.skating, &stakes[SKATING]);
        let evaluation = Evaluation::new(&situation, &stakes);
        let mut found = self.search.run(&evaluation, params.width, clock);
        for (worth, skating) in found.worths.iter_mut().zip(skating) {
            *worth += skating;
        }
        found
    }
}

#[cfg(test)]
mod tests;
