//! Lists of words that are read and written a vector at a time.

use super::{LANES, Words};

/// Makes `list` long enough for `len` words and a vector beyond them.
#[inline(always)]
pub fn room(list: &mut Vec<u32>, len: usize) -> &mut [u32] {
    if list.len() < len + LANES {
        list.resize(len + LANES, 0);
    }
    list
}

/// The vectors that hold the first `len` words.
#[inline(always)]
pub fn vectors(list: &mut [u32], len: usize) -> &mut [[u32; LANES]] {
    &mut list.as_chunks_mut().0[..len.div_ceil(LANES)]
}

/// The same, with `filler` in the lanes beyond those words.
#[inline(always)]
pub fn padded<W: Words>(list: &mut [u32], len: usize, filler: W) -> &[[u32; LANES]] {
    filler.store(&mut list[len..]);
    vectors(list, len)
}

/// A list that is being written. It needs room for a vector beyond its end.
pub struct Writer<'a> {
    list: &'a mut [u32],
    /// A narrow type spares a test for overflow.
    len: u32,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn new(list: &'a mut [u32]) -> Self {
        Self { list, len: 0 }
    }

    #[inline(always)]
    pub fn written(&self) -> usize {
        self.len as usize
    }

    /// Adds the `chosen` lanes.
    #[inline(always)]
    pub fn push<W: Words>(&mut self, words: W, chosen: u8) {
        let end = self.written();
        words
            .compress(chosen)
            .store(&mut self.list[end..end + LANES]);
        self.len += chosen.count_ones();
    }
}
