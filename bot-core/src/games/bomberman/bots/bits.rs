//! Sets of cells in one vector register, with each colour of a chessboard in one half.
//!
//! Cells are numbered with rows eleven apart, so that no step wraps into another row. The even
//! numbers fill one half and the odd ones the other. Every step changes the colour, so it never
//! shifts across the halves, and the front of a flood fill fits in a `u64`.

use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use wide::u64x2;

use crate::games::bomberman::board::SIDE;
use crate::games::bomberman::{Cell, Direction};

const STRIDE: u8 = SIDE + 2;
const HALF_ROW: u32 = STRIDE as u32 / 2;
/// The numbers of the cells are below this.
pub const SPOTS: usize = STRIDE as usize * SIDE as usize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cells(u64x2);

pub const NONE: Cells = Cells(u64x2::from_array([0; 2]));

pub const BOARD: Cells = {
    let (mut halves, mut spot) = ([0; 2], 0);
    while spot < SPOTS {
        halves[spot % 2] |= ((spot % (STRIDE as usize) < SIDE as usize) as u64) << (spot / 2);
        spot += 1;
    }
    Cells(u64x2::from_array(halves))
};

macro_rules! operators {
    ($($operator:ident $method:ident $(, $assigning:ident $assign:ident)?);*) => {$(
        impl $operator for Cells {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        $(impl $assigning for Cells {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    )*};
}
operators!(BitAnd bitand, BitAndAssign bitand_assign; BitOr bitor, BitOrAssign bitor_assign; BitXor bitxor);

impl Not for Cells {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Cells {
    pub fn count(self) -> u32 {
        self.0.to_array().map(u64::count_ones).iter().sum()
    }

    /// Each cell moved one spot on, wherever that leads.
    #[inline(always)]
    fn onwards(self) -> u64x2 {
        let [even, odd] = self.0.to_array();
        let swapped = u64x2::from_array([odd, even]);
        swapped + (swapped & u64x2::from_array([u64::MAX, 0]))
    }
}

#[inline]
pub fn spot(cell: Cell) -> usize {
    usize::from(STRIDE * cell.y + cell.x)
}

#[inline]
pub fn bit(cell: Cell) -> Cells {
    static BITS: [Cells; 128] = {
        let (mut bits, mut spot) = ([NONE; 128], 0);
        while spot < bits.len() {
            let mut halves = [0; 2];
            halves[spot % 2] = 1 << (spot / 2);
            bits[spot] = Cells(u64x2::from_array(halves));
            spot += 1;
        }
        bits
    };
    BITS[spot(cell) % BITS.len()]
}

/// In the order of their indexes.
pub fn cells(set: Cells) -> impl Iterator<Item = Cell> + Clone {
    let mut halves = halves(set, 0);
    std::iter::from_fn(move || {
        let spots = [0, 1].map(|colour| 2 * halves[colour].trailing_zeros() as u8 + colour as u8);
        let spot = (halves != [0; 2]).then(|| spots[0].min(spots[1]))?;
        halves[usize::from(spot % 2)] ^= 1 << (spot / 2);
        Some(Cell {
            x: spot % STRIDE,
            y: spot / STRIDE,
        })
    })
}

/// The colour, 0 or 1, of a set of one cell.
#[inline(always)]
pub fn colour(cell: Cells) -> u32 {
    u32::from(cell.0.to_array()[0] == 0)
}

/// The cells of `colour`, and those of the other.
#[inline(always)]
pub fn halves(set: Cells, colour: u32) -> [u64; 2] {
    let [low, high] = set.0.to_array();
    [
        select_unpredictable(colour == 0, low, high),
        select_unpredictable(colour == 0, high, low),
    ]
}

/// The spots of the other colour that are next to these of `colour`.
#[inline(always)]
pub fn spread(half: u64, colour: u32) -> u64 {
    let half = half << colour;
    half | half >> 1 | half << HALF_ROW | half >> (HALF_ROW + 1)
}

#[inline(always)]
pub fn step(set: Cells, direction: Direction) -> Cells {
    let right = set.onwards();
    BOARD
        & Cells(match direction {
            Direction::Up => right << HALF_ROW,
            Direction::Down => right >> (HALF_ROW + 1),
            Direction::Left => right >> 1_u32,
            Direction::Right => right,
        })
}

/// The cells of `within` that are next to one of `set`.
#[inline(always)]
pub fn neighbours(set: Cells, within: Cells) -> Cells {
    let right = set.onwards();
    Cells(right | right >> 1_u32 | right << HALF_ROW | right >> (HALF_ROW + 1)) & within
}

/// `from`, and then the cells of `within` that are one step further each time.
#[inline]
pub fn rings(from: Cells, within: Cells) -> impl Iterator<Item = Cells> {
    let mut unreached = within;
    std::iter::successors(Some(from), move |&ring| {
        unreached &= !ring;
        Some(neighbours(ring, unreached)).filter(|&next| next != NONE)
    })
}

/// `from`, and all of `within` that can be walked to from it.
#[inline]
pub fn flood(from: Cells, within: Cells) -> Cells {
    rings(from, within).fold(NONE, |reached, ring| reached | ring)
}

/// A breadth-first search from one cell, a ring of cells at a time.
pub struct Walk {
    ring: u64,
    colour: u32,
    /// Of the ring's colour, and of the other.
    unreached: [u64; 2],
    pub steps: u16,
}

impl Walk {
    #[inline(always)]
    pub fn new(from: Cells, within: Cells) -> Self {
        let colour = colour(from);
        Self {
            ring: halves(from, colour)[0],
            colour,
            unreached: halves(within & !from, colour),
            steps: 0,
        }
    }

    #[inline(always)]
    pub fn ring(&self) -> Cells {
        Cells(u64x2::from_array(halves(
            Cells(u64x2::from_array([self.ring, 0])),
            self.colour,
        )))
    }

    /// Goes on until the ring has one of `goals`, and says whether it got there.
    #[inline(always)]
    pub fn on_to(&mut self, goals: Cells) -> bool {
        let mut goals = halves(goals, self.colour);
        while self.ring & goals[0] == 0 {
            let [behind, ahead] = self.unreached;
            self.ring = spread(self.ring, self.colour) & ahead;
            if self.ring == 0 {
                return false;
            }
            (self.unreached, goals) = ([ahead ^ self.ring, behind], [goals[1], goals[0]]);
            (self.colour, self.steps) = (self.colour ^ 1, self.steps + 1);
        }
        true
    }
}
