//! Vector code that is written once and runs on two paths with identical results.
//!
//! A kernel is generic over [`Words`], and is entered through `vectorised!`. That takes the AVX2
//! path if the processor has it, unless the environment variable `TUNEFARM_PORTABLE` is `1`.
//!
//! Only code that is inlined into the entry is compiled for AVX2. So a kernel and all that it calls
//! is `#[inline(always)]`, and it keeps vectors out of closures, which may be left as calls.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod floats;
pub mod lists;
mod portable;

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};
use std::sync::LazyLock;

#[cfg(test)]
pub(crate) use avx2::detect;
pub(crate) use avx2::{chosen, enter};
pub use floats::Floats;
pub use portable::Portable;

pub const LANES: usize = 8;

/// Eight 32-bit words. Sums wrap, comparisons are signed, and right shifts bring in zeros.
/// A *mask* has all bits set in some lanes, and none in the others.
pub trait Words:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn new(lanes: [u32; LANES]) -> Self;
    fn to_array(self) -> [u32; LANES];

    fn and_not(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn equals(self, other: Self) -> Self;
    fn exceeds(self, other: Self) -> Self;
    /// Of a mask: `yes` in its lanes, and `no` in the others.
    fn select(self, yes: Self, no: Self) -> Self;
    /// Of a mask: a bit for each of its lanes.
    fn to_bits(self) -> u8;
    fn is_zero(self) -> bool;
    /// The bits that are set in three vectors.
    fn count_ones(vectors: [Self; 3]) -> u32;

    /// Each word moved to the next lane, with zero in the first.
    fn to_next_lane(self) -> Self;
    /// Each word moved to the lane before, with zero in the last.
    fn to_previous_lane(self) -> Self;
    /// The lanes named by the bits of `chosen`, in order. The lanes after them hold any of the words.
    fn compress(self, chosen: u8) -> Self;
    /// The four bytes from each of these places in `table`, or its last four if there are fewer.
    fn look_up_bytes(self, table: &[u8]) -> Self;
    /// The entries at these places in `table`, or its last.
    fn look_up(self, table: &[u32]) -> Self;
    /// A byte in each lane.
    fn widen(bytes: [u8; LANES]) -> Self;

    fn to_floats(self) -> Floats<Self>;
    fn float_sum(self, other: Self) -> Self;
    fn float_difference(self, other: Self) -> Self;
    fn float_product(self, other: Self) -> Self;

    /// The bit of `set` that has `below` others of it below it; zero if there is none.
    fn nth_bit(set: u64, below: u32) -> u64;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self::new([word; LANES])
    }

    #[inline(always)]
    fn look_up_floats(self, table: &[f32]) -> Floats<Self> {
        Floats(self.look_up(wide::bytemuck::cast_slice(table)))
    }

    /// The number of each lane.
    #[inline(always)]
    fn places() -> Self {
        Self::new([0, 1, 2, 3, 4, 5, 6, 7])
    }

    /// The first eight of `words`.
    #[inline(always)]
    fn load(words: &[u32]) -> Self {
        Self::new(*words.first_chunk().expect("a vector's worth of words"))
    }

    /// Overwrites the first eight of `words`.
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        words[..LANES].copy_from_slice(&self.to_array());
    }
}

/// Names the path that a kernel runs on, and proves that the processor can take it.
#[derive(Clone, Copy, Debug)]
pub struct Path<W>(PhantomData<W>);

pub const PORTABLE: Path<Portable> = Path(PhantomData);

/// Other processors have the portable path alone.
#[cfg(not(target_arch = "x86_64"))]
mod avx2 {
    use super::{Path, Portable};

    pub fn detect() -> Option<Path<Portable>> {
        None
    }

    pub fn chosen() -> Option<Path<Portable>> {
        None
    }

    pub fn enter<T>(_: Path<Portable>, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }
}

/// Whether kernels take the AVX2 path in this process.
#[inline]
pub fn uses_avx2() -> bool {
    static CHOICE: LazyLock<bool> = LazyLock::new(|| {
        let is_forbidden = std::env::var_os("TUNEFARM_PORTABLE").is_some_and(|value| value == "1");
        avx2::detect().is_some() && !is_forbidden
    });
    *CHOICE
}

/// Evaluates `$kernel` with `$path` as the [`Path`] in use. Both paths are compiled.
macro_rules! vectorised {
    (|$path:ident| $kernel:expr) => {
        match $crate::vector::chosen() {
            Some($path) => $crate::vector::enter(
                $path,
                #[inline(always)]
                || $kernel,
            ),
            None => {
                let $path = $crate::vector::PORTABLE;
                $kernel
            }
        }
    };
}
pub(crate) use vectorised;

/// The value of `$kernel` on the portable path and, if the processor has it, on the AVX2 path.
#[cfg(test)]
macro_rules! on_each_path {
    (|$path:ident| $kernel:expr) => {{
        let $path = $crate::vector::PORTABLE;
        let mut values = vec![$kernel];
        if let Some($path) = $crate::vector::detect() {
            values.push($crate::vector::enter($path, || $kernel));
        }
        values
    }};
}
#[cfg(test)]
pub(crate) use on_each_path;

#[cfg(test)]
mod tests;
