//! Drops the repeats from a list of words, eight at a time.
//!
//! Each word is written to a slot of a hash table, with its place in the list, and all slots are
//! then read back. A word that finds its own place there is kept, and one that finds itself from
//! another place is a repeat. The few that find another word go round again, under another hash.
//! So no branch depends on one word, and the table is never cleared.

use crate::vector::lists::{Writer, padded, room, vectors};
use crate::vector::{LANES, Words};

const SLOTS_PER_WORD: usize = 2;
/// With so many, a short list seldom needs a second round.
const FEWEST_SLOTS: usize = 2048;
/// It is odd, so different words have different hashes.
const MIXER: u32 = 0x9E37_79B1;

/// Working space. It only ever grows.
#[derive(Default)]
pub struct Sieve {
    table: Vec<u32>,
    slots: Vec<u32>,
    entries: Vec<u32>,
    displaced: Vec<u32>,
}

impl Sieve {
    /// Copies each of the first `len` of `words` to `distinct` once, and returns their number.
    /// Both lists need [`room`] for a vector more than `len` words, and `words` is overwritten.
    #[inline(always)]
    pub fn sift<W: Words>(
        &mut self,
        words: &mut [u32],
        mut len: usize,
        distinct: &mut [u32],
    ) -> usize {
        let size = (SLOTS_PER_WORD * len).next_power_of_two().max(FEWEST_SLOTS);
        let (table, bits) = (&mut room(&mut self.table, size)[..size], size.ilog2());
        let (mut words, mut spare) = (words, room(&mut self.displaced, len + LANES));
        let (mut kept, mut mixer) = (Writer::new(distinct), MIXER);
        while len > 0 {
            let list = padded(words, len, W::splat(words[0]));
            let slots = vectors(room(&mut self.slots, len), len);
            let entries = vectors(room(&mut self.entries, len), len);
            // The slot is the top of the hash, so an entry has room for the rest of it and a place.
            let mut places = W::places();
            for ((words, slots), entries) in list.iter().zip(&mut *slots).zip(&mut *entries) {
                let hashes = W::new(*words).times(W::splat(mixer));
                *slots = (hashes >> (u32::BITS - bits)).to_array();
                *entries = (hashes << bits | places).to_array();
                places = places + W::splat(LANES as u32);
            }
            for (slots, entries) in slots.iter().zip(&*entries) {
                for lane in 0..LANES {
                    table[slots[lane] as usize] = entries[lane];
                }
            }
            for (slots, entries) in slots.iter().zip(&mut *entries) {
                for lane in 0..LANES {
                    entries[lane] ^= table[slots[lane] as usize];
                }
            }
            let mut displaced = Writer::new(spare);
            for (words, differences) in list.iter().zip(&*entries) {
                let (words, differences) = (W::new(*words), W::new(*differences));
                kept.push(words, differences.equals(W::splat(0)).to_bits());
                displaced.push(words, (differences >> bits).exceeds(W::splat(0)).to_bits());
            }
            (len, mixer) = (displaced.written(), mixer.wrapping_mul(MIXER));
            std::mem::swap(&mut words, &mut spare);
        }
        kept.written()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::game::Rng;
    use crate::vector::{Path, on_each_path};

    fn sifted<W: Words>(_: Path<W>, sieve: &mut Sieve, words: &[u32]) -> Vec<u32> {
        let (mut list, mut distinct, len) = (words.to_vec(), Vec::new(), words.len());
        let kept = sieve.sift::<W>(
            room(&mut list, len + LANES),
            len,
            room(&mut distinct, len + LANES),
        );
        distinct.truncate(kept);
        distinct.sort_unstable();
        distinct
    }

    #[test]
    fn each_word_is_kept_once() {
        let (mut rng, mut sieve) = (Rng::seed_from_u64(1), Sieve::default());
        for len in (0..40).chain([1023, 1024, 1025, 16_384, 3]) {
            for mask in [0, 0xF, 0xFFF, 0xFFF0_0000, u32::MAX] {
                let words: Vec<u32> = (0..len).map(|_| rng.random::<u32>() & mask).collect();
                let wanted = Vec::from_iter(BTreeSet::from_iter(words.iter().copied()));
                for found in on_each_path!(|path| sifted(path, &mut sieve, &words)) {
                    assert_eq!(found, wanted);
                }
            }
        }
    }
}
