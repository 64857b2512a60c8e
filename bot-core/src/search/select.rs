//! Quickselect on signed words, eight at a time.

use crate::vector::lists::{Writer, padded};
use crate::vector::{LANES, Words};

/// The `nth` greatest, from 1, of the first `len` of `given`. All four lists need room for them.
#[inline(always)]
pub fn nth_greatest<W: Words>(
    given: &mut [u32],
    mut len: usize,
    mut nth: usize,
    [words, greater, less]: &mut [&mut [u32]; 3],
) -> u32 {
    let mut list = given;
    while len > LANES {
        let mut sample = [0; LANES];
        for (lane, word) in sample.iter_mut().enumerate() {
            *word = list[lane * (len - 1) / (LANES - 1)];
        }
        // A little towards the middle from the wanted word, which so tends to be in the smaller part.
        let guess = nth_of_eight(W::new(sample), 2 + (LANES - 2) * (nth - 1) / len);
        let pivot = W::splat(guess);
        let (mut above, mut below) = (Writer::new(greater), Writer::new(less));
        for vector in padded(list, len, pivot) {
            let vector = W::new(*vector);
            above.push(vector, vector.exceeds(pivot).to_bits());
            below.push(vector, pivot.exceeds(vector).to_bits());
        }
        let (above, below) = (above.written(), below.written());
        if nth <= above {
            std::mem::swap(words, greater);
            len = above;
        } else if nth > len - below {
            std::mem::swap(words, less);
            (len, nth) = (below, nth - (len - below));
        } else {
            return guess;
        }
        list = words;
    }
    let is_used = W::splat(len as u32).exceeds(W::places());
    nth_of_eight(
        is_used.select(W::load(list), W::splat(i32::MIN as u32)),
        nth,
    )
}

/// Of the words that fewer than `nth` exceed, it is the least.
#[inline(always)]
fn nth_of_eight<W: Words>(words: W, nth: usize) -> u32 {
    let mut above = W::splat(0);
    for word in words.to_array() {
        above = above - W::splat(word).exceeds(words);
    }
    let among = W::splat(nth as u32)
        .exceeds(above)
        .select(words, W::splat(i32::MAX as u32));
    among
        .to_array()
        .into_iter()
        .fold(i32::MAX, |least, word| least.min(word as i32)) as u32
}
