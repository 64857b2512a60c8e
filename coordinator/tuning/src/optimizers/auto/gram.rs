//! The product of a matrix's transpose with itself, which is most of a fit's time.
//!
//! nalgebra's product rounds differently on different processors. This one adds in a fixed order, so
//! that a run gives the same bits on every machine.

use nalgebra::DMatrix;

/// A square of this side keeps its sums in registers.
const TILE: usize = 4;

/// Adds `design`ᵀ · `design` to the lower triangle of `gram`.
pub fn add_lower(gram: &mut DMatrix<f64>, design: &DMatrix<f64>) {
    let (rows, columns) = design.shape();
    let strip = |first: usize| -> Vec<[f64; TILE]> {
        let cell = |row: usize, k: usize| design.get((row, first + k)).copied().unwrap_or(0.0);
        (0..rows)
            .map(|row| std::array::from_fn(|k| cell(row, k)))
            .collect()
    };
    let strips: Vec<_> = (0..columns).step_by(TILE).map(strip).collect();
    for (across, right) in strips.iter().enumerate() {
        for (down, left) in strips.iter().enumerate().skip(across) {
            for (j, sums) in (across * TILE..columns).zip(tile(left, right)) {
                for (i, sum) in (down * TILE..columns).zip(sums).filter(|&(i, _)| i >= j) {
                    gram[(i, j)] += sum;
                }
            }
        }
    }
}

/// For each column of `right`, its products with the columns of `left`.
#[inline(never)]
fn tile(left: &[[f64; TILE]], right: &[[f64; TILE]]) -> [[f64; TILE]; TILE] {
    let mut sums = [[0.0; TILE]; TILE];
    for (left, right) in left.iter().zip(right) {
        for j in 0..TILE {
            for i in 0..TILE {
                sums[j][i] += left[i] * right[j];
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_adds_the_product_whatever_the_last_tile_lacks() {
        for columns in 1..=2 * TILE + 1 {
            let design = DMatrix::from_fn(5, columns, |i, j| ((i * 7 + j * j) % 11) as f64 - 4.0);
            let mut gram = DMatrix::identity(columns, columns);
            let expected = (&gram + design.tr_mul(&design)).lower_triangle();
            add_lower(&mut gram, &design);
            assert_eq!(gram, expected);
        }
    }
}
