//! The states of the search, their moves and their worth.
//!
//! A state's worth is, for each event, that of the best result still within reach: a large step at
//! each rival's best result, and a gentle slope that orders states with the same medals.

mod lanes;
pub mod tabulated;

use std::array::from_fn;

use super::Situation;
use super::stakes::Stakes;
use crate::games::olymbits::Action;
use crate::games::olymbits::bots::archery_table::{ArcheryTable, Layer};
use crate::games::olymbits::bots::hurdle_table::{CODES, HORIZON, HurdleTable, Stride};
use crate::games::olymbits::events::archery::{Archery, Cursor, WALL};
use crate::games::olymbits::events::diving::{Diver, Diving};
use crate::games::olymbits::events::hurdles::{FINISH, Hurdles};
use crate::games::olymbits::events::{ARCHERY, DIVING, EVENTS, HURDLES, Upcoming};
use crate::search::beam::State;

/// Where one number lies in a [`Plan`].
#[derive(Clone, Copy)]
struct Field {
    from: u32,
    bits: u32,
}

const STRIDE: Field = Field { from: 0, bits: 7 };
const X: Field = Field { from: 7, bits: 6 };
const Y: Field = Field { from: 13, bits: 6 };
const POINTS: Field = Field { from: 19, bits: 7 };
const COMBO: Field = Field { from: 26, bits: 4 };

impl Field {
    const fn mask(self) -> u32 {
        ((1 << self.bits) - 1) << self.from
    }
}

/// The bot's own runner, cursor and diver after some line of play, in 30 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan(pub u32);

impl Plan {
    fn new(stride: Stride, cursor: Cursor, diver: Diver) -> Self {
        let [x, y] = [cursor.x, cursor.y].map(|at| (at + WALL) as u32);
        let diver = u32::from(diver.points) << POINTS.from | u32::from(diver.combo) << COMBO.from;
        Self(u32::from(stride.0) << STRIDE.from | x << X.from | y << Y.from | diver)
    }

    fn parts(self) -> (Stride, Cursor, Diver) {
        let field = |field: Field| ((self.0 & field.mask()) >> field.from) as u8;
        let [x, y] = [field(X), field(Y)].map(|at| at as i8 - WALL);
        let (points, combo) = (field(POINTS), field(COMBO));
        (
            Stride(field(STRIDE)),
            Cursor { x, y },
            Diver { points, combo },
        )
    }
}

impl State for Plan {
    fn key(&self) -> u32 {
        self.0
    }
}

struct HurdleWorth<'a> {
    table: &'a HurdleTable,
    start: Stride,
    /// Until the faster rival finishes, or the game ends.
    turns: usize,
    by_outlook: [f32; CODES],
}

impl<'a> HurdleWorth<'a> {
    fn new(situation: &Situation, race: &Hurdles, table: &'a HurdleTable, stakes: &Stakes) -> Self {
        let Situation { view, params, .. } = situation;
        let [mine, rivals @ ..] = view.me_first(race.runners);
        let finishes = rivals.map(|rival| table.turns_to_finish(rival));
        let turns = finishes.into_iter().fold(HORIZON, usize::min);
        let turns = turns.min(view.position.turns_left());
        let rivals = rivals.map(|rival| i32::from(table.outlook(rival.into(), turns)));
        let steps = stakes.steps(rivals, params.tie_value);
        let by_outlook = from_fn(|outlook| {
            let cell = outlook.min(FINISH.into());
            let slope = params.hurdle_cell * cell as f32
                + params.hurdle_spare_turn * (outlook - cell) as f32;
            params.step_bonus * steps(outlook as i32) + stakes.own() * slope
        });
        Self {
            table,
            start: mine.into(),
            turns,
            by_outlook,
        }
    }
}

struct ArcheryWorth<'a> {
    table: &'a ArcheryTable,
    start: Cursor,
    winds: Upcoming<u8>,
    by_ring: [f32; 256],
    wall_trust: f32,
    per_doubling: f32,
    per_expected_ring: f32,
}

impl<'a> ArcheryWorth<'a> {
    fn new(
        situation: &Situation,
        round: &Archery,
        table: &'a ArcheryTable,
        stakes: &Stakes,
    ) -> Self {
        let Situation { view, params, .. } = situation;
        let [mine, rivals @ ..] = view.me_first(round.cursors);
        let layer = table.layer(round.winds.len());
        let rivals = rivals.map(|rival| -i32::from(layer.prospect(rival).best));
        let steps = stakes.steps(rivals, params.tie_value);
        let per_ring = -stakes.own() * params.archery_ring;
        Self {
            table,
            start: mine,
            winds: round.winds,
            by_ring: from_fn(|ring| {
                params.step_bonus * steps(-(ring as i32)) + per_ring * ring as f32
            }),
            wall_trust: params.archery_wall_trust,
            per_doubling: stakes.own() * params.archery_freedom,
            per_expected_ring: -stakes.own() * params.archery_drift,
        }
    }

    #[inline]
    fn of(&self, layer: &Layer, cursor: Cursor) -> f32 {
        let prospect = layer.prospect(cursor);
        let best = self.by_ring[usize::from(prospect.best)];
        let wall_free = self.by_ring[usize::from(prospect.wall_free_best)];
        // The bits of a float, less those of 1, are its logarithm drawn with straight lines.
        let doublings = (prospect.paths.to_bits() as i32 - 1_f32.to_bits() as i32) as f32;
        wall_free
            + self.wall_trust * (best - wall_free)
            + self.per_doubling * (doublings / (1 << 23) as f32)
            + self.per_expected_ring * prospect.expected
    }
}

struct DivingWorth {
    start: Diver,
    goal: Upcoming<Action>,
    by_best_points: [f32; 128],
}

impl DivingWorth {
    fn new(situation: &Situation, diving: &Diving, stakes: &Stakes) -> Self {
        let Situation { view, params, .. } = situation;
        let [mine, rivals @ ..] = view.me_first(diving.divers);
        let turns = diving.goal.len();
        let flawless = rivals.map(|rival| rival.best_points(turns) as i32);
        let slipped = rivals.map(|rival| rival.after(false).best_points(turns - 1) as i32);
        let [flawless, slipped] =
            [flawless, slipped].map(|best| stakes.steps(best, params.tie_value));
        let by_best_points = from_fn(|points| {
            let (flawless, slipped) = (flawless(points as i32), slipped(points as i32));
            params.step_bonus * (flawless + params.diving_slip * (slipped - flawless))
                + stakes.own() * params.diving_point * points as f32
        });
        Self {
            start: mine,
            goal: diving.goal,
            by_best_points,
        }
    }
}

/// One turn's search problem. An event that has no stakes is left out.
pub struct Evaluation<'a> {
    hurdles: Option<HurdleWorth<'a>>,
    archery: Option<ArcheryWorth<'a>>,
    diving: Option<DivingWorth>,
}

impl<'a> Evaluation<'a> {
    pub fn new(situation: &Situation<'a>, stakes: &[Stakes; EVENTS]) -> Self {
        let at_stake = |event: usize| Some(&stakes[event]).filter(|stakes| !stakes.is_nothing());
        let hurdles = situation.hurdles.zip(at_stake(HURDLES));
        let archery = situation.archery.zip(at_stake(ARCHERY));
        let diving = situation.view.position.diving.zip(at_stake(DIVING));
        Self {
            hurdles: hurdles
                .map(|((race, table), at)| HurdleWorth::new(situation, race, table, at)),
            archery: archery
                .map(|((round, table), at)| ArcheryWorth::new(situation, round, table, at)),
            diving: diving.map(|(diving, at)| DivingWorth::new(situation, &diving, at)),
        }
    }

    /// The turns until all the events have ended.
    pub fn depth(&self) -> usize {
        let hurdles = self.hurdles.as_ref().map_or(0, |race| race.turns);
        let archery = self.archery.as_ref().map_or(0, |round| round.winds.len());
        let diving = self.diving.as_ref().map_or(0, |dive| dive.goal.len());
        hurdles.max(archery).max(diving)
    }

    pub fn root(&self) -> Plan {
        Plan::new(
            self.hurdles
                .as_ref()
                .map(|race| race.start)
                .unwrap_or_default(),
            self.archery
                .as_ref()
                .map(|round| round.start)
                .unwrap_or_default(),
            self.diving
                .as_ref()
                .map(|dive| dive.start)
                .unwrap_or_default(),
        )
    }

    /// The turn that is `ahead` turns from now.
    pub fn turn(&self, ahead: usize) -> Turn<'_> {
        Turn {
            evaluation: self,
            ahead,
            wind: self
                .archery
                .as_ref()
                .and_then(|round| round.winds.get(ahead)),
            goal: self.diving.as_ref().and_then(|dive| dive.goal.get(ahead)),
        }
    }
}

pub struct Turn<'a> {
    evaluation: &'a Evaluation<'a>,
    ahead: usize,
    wind: Option<u8>,
    goal: Option<Action>,
}

impl Turn<'_> {
    /// What is left after this turn of an event that now has `turns` to go.
    fn turns_after(&self, turns: usize) -> usize {
        turns.saturating_sub(self.ahead + 1)
    }

    /// The state after each action, and its worth. An event that has ended keeps its result.
    #[inline]
    pub fn children(&self, plan: Plan) -> [(Plan, f32); 4] {
        let (stride, cursor, diver) = plan.parts();
        let (mut strides, mut cursors, mut divers) = ([stride; 4], [cursor; 4], [diver; 4]);
        let mut worths = [0.0; 4];

        if let Some(race) = &self.evaluation.hurdles {
            if self.ahead < race.turns {
                strides = race.table.next(stride);
            }
            for (worth, stride) in worths.iter_mut().zip(strides) {
                let outlook = race.table.outlook(stride, self.turns_after(race.turns));
                *worth += race.by_outlook[usize::from(outlook) % CODES];
            }
        }
        if let Some(round) = &self.evaluation.archery {
            if let Some(wind) = self.wind {
                cursors = Action::ALL.map(|action| cursor.after(action, wind));
            }
            let layer = round.table.layer(self.turns_after(round.winds.len()));
            for (worth, cursor) in worths.iter_mut().zip(cursors) {
                *worth += round.of(layer, cursor);
            }
        }
        if let Some(dive) = &self.evaluation.diving {
            if let Some(goal) = self.goal {
                divers = Action::ALL.map(|action| diver.after(action == goal));
            }
            for (worth, diver) in worths.iter_mut().zip(divers) {
                *worth += dive.by_best_points[diver.best_points(self.turns_after(dive.goal.len()))];
            }
        }
        from_fn(|at| (Plan::new(strides[at], cursors[at], divers[at]), worths[at]))
    }
}
