//! The cells that each player reaches before the other, by a flood fill from both at once.

use std::hint::select_unpredictable;

use crate::games::bomberman::bots::bits::{Cells, colour, halves, spread};

#[inline(always)]
pub fn territories([a, b]: [Cells; 2], ways: [Cells; 2]) -> [u32; 2] {
    let (own, is_ahead) = (colour(a), colour(a) != colour(b));
    // Both fronts are kept on even spots, for which all is moved by one spot if need be.
    let moved = |set: Cells| {
        let [same, other] = halves(set, own);
        [same << own, other]
    };
    let (mut ways_a, mut ways_b) = (moved(ways[0] & !a), moved(ways[1] & !b));
    let ([mut a, _], [level, behind]) = (moved(a), moved(b));
    // If the players stand on different colours, the second takes a step first. It then loses each tie.
    let mut b = level | spread(behind, 1) & ways_b[0];
    let yields = select_unpredictable(is_ahead, u64::MAX, 0);
    ways_a[0] &= !b;
    ways_b[0] &= !b;
    let (mut owned_a, mut owned_b) = ([a, 0], [b, 0]);
    while a | b != 0 {
        for (from, to) in [(0, 1), (1, 0)] {
            a = spread(a, from) & ways_a[to];
            b = spread(b, from) & ways_b[to] & !(a & yields);
            (ways_a[to], ways_b[to]) = (ways_a[to] & !(a | b), ways_b[to] & !(a | b));
            (owned_a[to], owned_b[to]) = (owned_a[to] | a, owned_b[to] | b);
        }
    }
    [
        alone(owned_a, owned_b),
        alone(owned_b, owned_a) + u32::from(is_ahead),
    ]
}

#[inline(always)]
fn alone(own: [u64; 2], other: [u64; 2]) -> u32 {
    (own[0] & !other[0]).count_ones() + (own[1] & !other[1]).count_ones()
}
