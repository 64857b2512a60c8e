//! How far a runner can get on a track in any number of turns.

use std::rc::Rc;

use crate::cache::Recent;
use crate::clock::TurnClock;
use crate::games::olymbits::Action;
use crate::games::olymbits::events::hurdles::{FINISH, Hurdles, Runner, STUN_TURNS, Track};
use crate::vector::Words;

/// More turns than the best play needs on any track of the referee's.
pub const HORIZON: usize = 24;
/// Both a [`Stride`] and an outlook are below this.
pub const CODES: usize = 128;

const STUNS: u8 = STUN_TURNS + 1;
const FINISHED: u8 = FINISH * STUNS;
const BUILD_WORK: u64 = 1200;

/// A runner in seven bits: its cell and stun or, once it has finished, the turns since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stride(pub u8);

impl From<Runner> for Stride {
    fn from(runner: Runner) -> Self {
        Self(runner.cell * STUNS + runner.stun)
    }
}

impl Stride {
    fn index(self) -> usize {
        usize::from(self.0) % CODES
    }

    fn after(self, action: Action, track: Track) -> Self {
        if self.0 >= FINISHED {
            return Self((self.0 + 1).min(CODES as u8 - 1));
        }
        let (cell, stun) = (self.0 / STUNS, self.0 % STUNS);
        Runner { cell, stun }.after(action, track).into()
    }
}

pub struct HurdleTable {
    track: Track,
    next: [[u8; 4]; CODES],
    /// By turns. The spare row lets a word be read from any place in the others.
    outlooks: [[u8; CODES]; HORIZON + 2],
}

impl HurdleTable {
    /// The table for `track`: the one in `held` if that fits, else a new one at the clock's cost.
    pub fn refresh<'a>(
        held: &'a mut Option<Rc<Self>>,
        track: Track,
        clock: &mut TurnClock,
    ) -> &'a Self {
        thread_local!(static TABLES: Recent<Track, HurdleTable> = const { Recent::new(16) });
        held.take_if(|table| table.track != track);
        held.get_or_insert_with(|| {
            clock.charge(BUILD_WORK);
            TABLES.with(|tables| tables.get(track, |&track| Self::new(track)))
        })
    }

    pub fn new(track: Track) -> Self {
        let next: [[u8; 4]; CODES] = std::array::from_fn(|code| {
            Action::ALL.map(|action| Stride(code as u8).after(action, track).0)
        });
        let mut outlooks = [[0; CODES]; HORIZON + 2];
        outlooks[0] = std::array::from_fn(|code| match code as u8 {
            code @ ..FINISHED => code / STUNS,
            code => FINISH + (code - FINISHED),
        });
        for turns in 1..=HORIZON {
            let later = outlooks[turns - 1];
            let best = |best: u8, &code: &u8| best.max(later[Stride(code).index()]);
            outlooks[turns] = next.map(|next| next.iter().fold(0, best));
        }
        Self {
            track,
            next,
            outlooks,
        }
    }

    /// The runner after each action.
    pub fn next(&self, stride: Stride) -> [Stride; 4] {
        self.next[stride.index()].map(Stride)
    }

    /// The furthest cell that `turns` turns reach, plus one for each turn to spare at the finish.
    /// Second place goes by the cells when the winner arrives, so turns to the finish would not do.
    pub fn outlook(&self, stride: Stride, turns: usize) -> u8 {
        self.outlooks[turns][stride.index()]
    }

    /// [`Self::next`] of eight strides: a byte for each action.
    #[inline(always)]
    pub fn next_of<W: Words>(&self, strides: W) -> W {
        (strides << 2).look_up_bytes(self.next.as_flattened())
    }

    /// [`Self::outlook`] of eight strides.
    #[inline(always)]
    pub fn outlooks_of<W: Words>(&self, strides: W, turns: usize) -> W {
        let outlooks = self.outlooks[turns..].as_flattened();
        strides.look_up_bytes(outlooks) & W::splat(0xFF)
    }

    pub fn turns_to_finish(&self, runner: Runner) -> usize {
        let short = (0..HORIZON).take_while(|&turns| self.outlook(runner.into(), turns) < FINISH);
        short.count()
    }

    /// The turns that the race lasts if all play their best.
    pub fn race_turns(&self, race: &Hurdles) -> usize {
        let each = race.runners.map(|runner| self.turns_to_finish(runner));
        each.into_iter().fold(HORIZON, usize::min)
    }

    /// Which actions lose no time.
    pub fn best_actions(&self, runner: Runner) -> [bool; 4] {
        let best = self.outlook(runner.into(), HORIZON);
        self.next(runner.into())
            .map(|next| self.outlook(next, HORIZON - 1) == best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain_outlook(runner: Runner, track: Track, turns: usize) -> u8 {
        if runner.cell == FINISH || turns == 0 {
            return runner.cell + turns as u8;
        }
        let after = |action| plain_outlook(runner.after(action, track), track, turns - 1);
        Action::ALL.into_iter().map(after).max().unwrap()
    }

    #[test]
    fn the_table_equals_trying_every_line() {
        let track = Track(1 << 4 | 1 << 8 | 1 << 13 | 1 << 17 | 1 << 22 | 1 << 27);
        let table = HurdleTable::new(track);
        for (cell, stun) in (0..FINISH).flat_map(|cell| [(cell, 0), (cell, 1), (cell, 2)]) {
            let runner = Runner { cell, stun };
            for turns in 0..=6 {
                let outlook = table.outlook(runner.into(), turns);
                assert_eq!(outlook, plain_outlook(runner, track, turns));
            }
        }
    }

    #[test]
    fn only_a_jump_is_best_in_front_of_a_hurdle() {
        let table = HurdleTable::new(Track(1 << 4));
        let runner = Runner { cell: 3, stun: 0 };
        assert_eq!(table.best_actions(runner), [true, false, false, false]);
        assert_eq!(table.turns_to_finish(runner), 9);
    }
}
