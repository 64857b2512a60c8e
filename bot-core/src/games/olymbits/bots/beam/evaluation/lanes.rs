//! [`Turn::children`] for eight plans at once, bit for bit.

use super::{ArcheryWorth, COMBO, Field, POINTS, STRIDE, Turn, X, Y};
use crate::games::olymbits::Action;
use crate::games::olymbits::bots::archery_table::Prospects;
use crate::games::olymbits::events::archery::WALL;
use crate::search::packed_beam::Step;
use crate::vector::{Floats, LANES, Words};

impl Field {
    /// This field of each plan, left in its place.
    #[inline(always)]
    fn within<W: Words>(self, plans: W) -> W {
        plans & W::splat(self.mask())
    }

    #[inline(always)]
    fn of<W: Words>(self, plans: W) -> W {
        self.within(plans) >> self.from
    }

    /// The plans with this coordinate lowered and raised by the wind, as far as the walls allow.
    #[inline(always)]
    fn blown<W: Words>(self, plans: W, wind: u8) -> [W; 2] {
        let (at, wind) = (self.within(plans), W::splat(u32::from(wind) << self.from));
        let room = W::splat((2 * WALL as u32) << self.from) - at;
        [plans - wind.min(at), plans + wind.min(room)]
    }
}

impl ArcheryWorth<'_> {
    #[inline(always)]
    pub(super) fn of_each<W: Words>(&self, prospects: Prospects<W>) -> Floats<W> {
        let best = prospects.best.look_up_floats(&self.by_ring);
        let wall_free = if (prospects.best ^ prospects.wall_free_best).is_zero() {
            best
        } else {
            prospects.wall_free_best.look_up_floats(&self.by_ring)
        };
        let doublings = (prospects.paths.0 - W::splat(1_f32.to_bits())).to_floats();
        wall_free
            + self.wall_trust * (best - wall_free)
            + self.per_doubling * (1.0 / (1 << 23) as f32 * doublings)
            + self.per_expected_ring * prospects.expected
    }
}

impl Step<4> for Turn<'_> {
    #[inline(always)]
    fn children<W: Words>(&self, plans: W) -> [W; 4] {
        let mut children = [plans; 4];
        if let Some(wind) = self.wind {
            let ([up, down], [left, right]) = (Y.blown(plans, wind), X.blown(plans, wind));
            children = [up, down, left, right];
        }
        if let Some(race) = &self.evaluation.hurdles
            && self.ahead < race.turns
        {
            let stride = STRIDE.within(plans);
            let mut next = race.table.next_of(stride);
            for child in &mut children {
                *child = *child ^ stride ^ STRIDE.within(next);
                next = next >> 8;
            }
        }
        if let Some(goal) = self.goal {
            let combo = COMBO.of(plans) + W::splat(1);
            let gain = combo << COMBO.from | combo << POINTS.from;
            for (child, action) in children.iter_mut().zip(Action::ALL) {
                let is_matched = W::splat(if action == goal { u32::MAX } else { 0 });
                *child = child.and_not(W::splat(COMBO.mask())) + (gain & is_matched);
            }
        }
        children
    }

    #[inline(always)]
    fn evaluate<W: Words>(&self, plans: &[[u32; LANES]], worths: &mut [[u32; LANES]]) {
        for (plans, worths) in plans.iter().zip(worths) {
            *worths = self.worths(W::new(*plans)).0.to_array();
        }
    }
}

impl Turn<'_> {
    #[inline(always)]
    fn worths<W: Words>(&self, plans: W) -> Floats<W> {
        let mut worths = self.hurdle_worths(STRIDE.of(plans));
        if let Some(round) = &self.evaluation.archery {
            let layer = round.table.layer(self.turns_after(round.winds.len()));
            worths = worths + round.of_each(layer.prospects(X.of(plans), Y.of(plans)));
        }
        if let Some(dive) = &self.evaluation.diving {
            let turns = self.turns_after(dive.goal.len()) as u32;
            let to_come =
                COMBO.of(plans).times(W::splat(turns)) + W::splat(turns * (turns + 1) / 2);
            worths = worths + (POINTS.of(plans) + to_come).look_up_floats(&dive.by_best_points);
        }
        worths
    }

    #[inline(always)]
    pub(super) fn hurdle_worths<W: Words>(&self, strides: W) -> Floats<W> {
        let Some(race) = &self.evaluation.hurdles else {
            return Floats::splat(0.0);
        };
        let outlooks = race
            .table
            .outlooks_of(strides, self.turns_after(race.turns));
        Floats::splat(0.0) + outlooks.look_up_floats(&race.by_outlook)
    }
}
