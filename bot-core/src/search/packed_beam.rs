//! Beam search, eight states at a time, for states that fit in a word and have a worth of their own.
//!
//! It keeps the same states as [`super::beam`] would. Repeated states are dropped before they are
//! evaluated, and no loop has a branch that depends much on the data.

use super::distinct::Sieve;
use super::select::nth_greatest;
use crate::vector::lists::{Writer, padded, room, vectors};
use crate::vector::{LANES, Words};

/// One depth of the searched problem.
pub trait Step<const MOVES: usize> {
    fn children<W: Words>(&self, states: W) -> [W; MOVES];
    /// Writes the bits of each state's worth, a float.
    fn evaluate<W: Words>(&self, states: &[[u32; LANES]], worths: &mut [[u32; LANES]]);
}

/// The distinct states of one depth. Each list has a vector's worth of room beyond its end.
#[derive(Default)]
pub struct PackedBeam {
    len: usize,
    states: Vec<u32>,
    /// The worths, as signed words that order as they do.
    ranks: Vec<u32>,
}

/// Working space that any number of beams can share. It only ever grows.
#[derive(Default)]
pub struct Scratch {
    lists: [Vec<u32>; 3],
    sieve: Sieve,
}

impl PackedBeam {
    pub fn restart(&mut self, state: u32, worth: f32) {
        self.len = 1;
        room(&mut self.states, 1)[0] = state;
        room(&mut self.ranks, 1)[0] = reordered(worth.to_bits());
    }

    pub fn states(&self) -> &[u32] {
        &self.states[..self.len]
    }

    #[inline(always)]
    pub fn best_worth(&self) -> f32 {
        let ranks = self.ranks[..self.len].iter();
        let best = ranks.fold(i32::MIN, |best, &rank| best.max(rank as i32));
        f32::from_bits(reordered(best as u32))
    }

    /// Keeps the best `width` states, and spoils the ranks.
    #[inline(always)]
    fn narrow<W: Words>(&mut self, width: usize, scratch: &mut Scratch) {
        if self.len <= width {
            return;
        }
        let len = self.len;
        let [first, second, third] = &mut scratch.lists;
        let mut lists = [room(first, len), room(second, len), room(third, len)];
        let cut = nth_greatest::<W>(&mut self.ranks, len, width, &mut lists);

        let [first, second, _] = &mut lists;
        let (mut above, mut tied) = (Writer::new(first), Writer::new(second));
        let ranks = padded(&mut self.ranks, len, W::splat(i32::MIN as u32));
        for (ranks, states) in ranks.iter().zip(vectors(&mut self.states, len)) {
            let (ranks, states) = (W::new(*ranks), W::new(*states));
            above.push(states, ranks.exceeds(W::splat(cut)).to_bits());
            tied.push(states, ranks.equals(W::splat(cut)).to_bits());
        }
        let (above, tied) = (above.written(), tied.written());
        self.states[..above].copy_from_slice(&first[..above]);
        self.ranks[..tied].copy_from_slice(&second[..tied]);
        let mut least = 0;
        if above + tied > width {
            least = nth_greatest::<W>(&mut self.ranks, tied, width - above, &mut lists);
        }
        let mut chosen = Writer::new(&mut self.states[above..]);
        for states in padded(&mut self.ranks, tied, W::splat(u32::MAX)) {
            let states = W::new(*states);
            chosen.push(states, !W::splat(least).exceeds(states).to_bits());
        }
        self.len = width;
    }

    /// Replaces the states by the distinct children of the best `width`, which is at least one.
    /// Of states of equal worth, the greater is better.
    #[inline(always)]
    pub fn advance<W: Words, const MOVES: usize>(
        &mut self,
        width: usize,
        step: &impl Step<MOVES>,
        scratch: &mut Scratch,
    ) {
        self.narrow::<W>(width, scratch);
        let count = MOVES * self.len;
        let children = room(&mut scratch.lists[0], count + LANES);
        for at in (0..self.len).step_by(LANES) {
            // The unused lanes of the last vector are overwritten by the next move's children.
            let (used, mut end) = (LANES.min(self.len - at), MOVES * at);
            for moved in step.children(W::load(&self.states[at..])) {
                moved.store(&mut children[end..]);
                end += used;
            }
        }
        let states = room(&mut self.states, count + LANES);
        self.len = scratch.sieve.sift::<W>(children, count, states);

        let ranks = vectors(room(&mut self.ranks, count), self.len);
        step.evaluate::<W>(vectors(states, self.len), ranks);
        for ranks in ranks {
            let bits = W::new(*ranks);
            *ranks = (bits ^ W::splat(0).exceeds(bits) >> 1).to_array();
        }
    }
}

/// Flipping the magnitude of a negative float makes its bits order as it does, and flips them back.
fn reordered(bits: u32) -> u32 {
    bits ^ (bits as i32 >> 31) as u32 >> 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::beam::Beam;
    use crate::vector::{Path, on_each_path};

    /// Many lines meet in one state, and many states have the same worth, on both sides of zero.
    struct Scramble {
        worth_mask: u32,
    }

    impl Step<3> for Scramble {
        fn children<W: Words>(&self, states: W) -> [W; 3] {
            [1, 37, 601].map(|add| (states.times(W::splat(5)) + W::splat(add)) & W::splat(0x3FF))
        }

        fn evaluate<W: Words>(&self, states: &[[u32; LANES]], worths: &mut [[u32; LANES]]) {
            for (states, worths) in states.iter().zip(worths) {
                *worths = states.map(|state| self.worth(state).to_bits());
            }
        }
    }

    impl Scramble {
        fn worth(&self, state: u32) -> f32 {
            let mixed = state.wrapping_mul(0x2545_F491) >> 9 & self.worth_mask;
            mixed as f32 - (self.worth_mask / 2) as f32
        }
    }

    fn compare<W: Words>(_: Path<W>, step: &Scramble, width: usize) {
        let (mut packed, mut plain) = (PackedBeam::default(), Beam::default());
        let mut scratch = Scratch::default();
        packed.restart(0, -1.0);
        plain.restart(0, -1.0);
        for _ in 0..10 {
            assert_eq!(packed.best_worth(), plain.best().unwrap().score);
            plain.narrow(width);
            plain.advance(3, |&state, children| {
                for child in step.children(W::splat(state)) {
                    let child = child.to_array()[0];
                    children.offer(child, step.worth(child));
                }
            });
            packed.advance::<W, 3>(width, step, &mut scratch);
            let mut found = packed.states().to_vec();
            let mut wanted: Vec<u32> = plain.nodes().iter().map(|node| node.state).collect();
            found.sort_unstable();
            wanted.sort_unstable();
            assert_eq!(found, wanted);
        }
    }

    #[test]
    fn it_keeps_the_states_that_the_general_beam_does() {
        for width in (1..40).chain([100, 333, 2000]) {
            for worth_mask in [0, 3, 63, 0xFFFF] {
                on_each_path!(|path| compare(path, &Scramble { worth_mask }, width));
            }
        }
    }
}
