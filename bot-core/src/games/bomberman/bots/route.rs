//! The way to the cells that the fire takes last, through blocks if need be.

use super::bits::{BOARD, Cells, NONE, SPOTS, bit, cells, spot};
use super::field::{Counters, Field};
use crate::clock::TurnClock;
use crate::games::bomberman::Cell;
use crate::games::bomberman::board::{CELLS, FIRE_ORDER};

const BUILD_WORK: u64 = 250;

/// What a route costs, in steps.
#[derive(Clone, Copy, Debug)]
pub struct Tolls {
    /// For each hit point of a block in the way, and for each burning cell.
    pub block: u32,
    /// For each cell that burns later than the one where the route ends.
    pub early_end: u32,
}

pub struct Route {
    /// The terrain that it was built for.
    terrain: (Counters<2>, Cells),
    /// By spot.
    costs: [u32; SPOTS],
    next: [Option<Cell>; SPOTS],
}

impl Route {
    /// The route for `field`: the one in `held` if that fits, else a new one at the clock's cost.
    pub fn refresh<'a>(
        held: &'a mut Option<Self>,
        field: &Field,
        tolls: Tolls,
        clock: &mut TurnClock,
    ) -> &'a Self {
        held.take_if(|route| route.terrain != (field.blocks, field.fire));
        held.get_or_insert_with(|| {
            clock.charge(BUILD_WORK);
            Self::new(field, tolls)
        })
    }

    /// Dijkstra's algorithm, backwards from every cell at once.
    pub fn new(field: &Field, tolls: Tolls) -> Self {
        let mut route = Self {
            terrain: (field.blocks, field.fire),
            costs: [0; SPOTS],
            next: [None; SPOTS],
        };
        for (order, cell) in FIRE_ORDER.into_iter().enumerate() {
            route.costs[spot(cell)] = tolls.early_end * (CELLS - 1 - order) as u32;
        }
        let mut open = BOARD & !field.metal;
        while let Some(cell) = cells(open).min_by_key(|&cell| route.cost(cell)) {
            open &= !bit(cell);
            let obstacles = field.blocks.get(bit(cell)) + u8::from(field.fire & bit(cell) != NONE);
            let through = route.cost(cell) + 1 + tolls.block * u32::from(obstacles);
            for before in cell.neighbours() {
                if through < route.cost(before) {
                    (route.costs[spot(before)], route.next[spot(before)]) = (through, Some(cell));
                }
            }
        }
        route
    }

    pub fn cost(&self, cell: Cell) -> u32 {
        self.costs[spot(cell)]
    }

    /// The cells after `start`, to the route's end.
    pub fn onwards(&self, start: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(self.next[spot(start)], |&cell| self.next[spot(cell)])
    }

    /// The first block on the way from `start`, as a set of one or none.
    pub fn first_block(&self, start: Cell) -> Cells {
        let mut blocks = self
            .onwards(start)
            .map(|cell| bit(cell) & self.terrain.0.above_zero());
        blocks.find(|&block| block != NONE).unwrap_or(NONE)
    }
}
