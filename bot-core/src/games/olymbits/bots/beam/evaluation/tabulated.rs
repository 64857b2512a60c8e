//! A turn that has worked out the worth of every stride, cursor and diver.
//!
//! Wide beams have more plans than there are of those, and a plan then takes three plain loads.

use super::{COMBO, Field, POINTS, STRIDE, Turn, X, Y};
use crate::games::olymbits::bots::archery_table::SIDE;
use crate::search::packed_beam::Step;
use crate::vector::{LANES, Words};

/// The plans of a depth, over all beams, from which the tables save time.
pub const WORTH_TABULATING: usize = 192;

const CURSOR: Field = Field {
    from: X.from,
    bits: X.bits + Y.bits,
};
const DIVER: Field = Field {
    from: POINTS.from,
    bits: POINTS.bits + COMBO.bits,
};

/// The bits of floats. They are kept from turn to turn only for their space.
pub struct Tables {
    by_stride: [u32; 1 << STRIDE.bits],
    by_cursor: [u32; 1 << CURSOR.bits],
    by_diver: [f32; 1 << DIVER.bits],
}

pub struct Tabulated<'a> {
    turn: &'a Turn<'a>,
    tables: &'a Tables,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            by_stride: [0; _],
            by_cursor: [0; _],
            by_diver: [0.0; _],
        }
    }
}

impl Tables {
    #[inline(always)]
    pub fn fill<'a, W: Words>(&'a mut self, turn: &'a Turn<'a>) -> Tabulated<'a> {
        for first in (0..self.by_stride.len()).step_by(LANES) {
            let strides = W::places() + W::splat(first as u32);
            turn.hurdle_worths(strides)
                .0
                .store(&mut self.by_stride[first..]);
        }
        // The plans of an event that is left out all have the same, default, part.
        let root = turn.evaluation.root().0;
        self.by_cursor[CURSOR.index(root)] = 0;
        self.by_diver[DIVER.index(root)] = 0.0;
        if let Some(round) = &turn.evaluation.archery {
            let layer = round.table.layer(turn.turns_after(round.winds.len()));
            for y in 0..SIDE {
                for x in (0..SIDE).step_by(LANES) {
                    let worths = round.of_each(layer.prospects_in_row::<W>(x, y));
                    worths.0.store(&mut self.by_cursor[y << X.bits | x..]);
                }
            }
        }
        if let Some(dive) = &turn.evaluation.diving {
            let turns = turn.turns_after(dive.goal.len());
            let rows = self.by_diver.chunks_exact_mut(1 << POINTS.bits);
            for (combo, row) in rows.enumerate() {
                let to_come = combo * turns + turns * (turns + 1) / 2;
                let worths = dive.by_best_points.get(to_come..).unwrap_or_default();
                row[..worths.len()].copy_from_slice(worths);
            }
        }
        Tabulated { turn, tables: self }
    }
}

impl Field {
    #[inline(always)]
    fn index(self, plan: u32) -> usize {
        ((plan & self.mask()) >> self.from) as usize
    }
}

impl Step<4> for Tabulated<'_> {
    #[inline(always)]
    fn children<W: Words>(&self, plans: W) -> [W; 4] {
        Step::children(self.turn, plans)
    }

    #[inline(always)]
    fn evaluate<W: Words>(&self, plans: &[[u32; LANES]], worths: &mut [[u32; LANES]]) {
        let tables = self.tables;
        for (&plan, worth) in plans.as_flattened().iter().zip(worths.as_flattened_mut()) {
            let sum = f32::from_bits(tables.by_stride[STRIDE.index(plan)])
                + f32::from_bits(tables.by_cursor[CURSOR.index(plan)])
                + tables.by_diver[DIVER.index(plan)];
            *worth = sum.to_bits();
        }
    }
}
