//! The Pfaffian of an antisymmetric matrix whose entries above the diagonal are near 1.
//!
//! The matrix with only ones above its diagonal has Pfaffian 1, and eliminating two neighbouring rows leaves a smaller
//! matrix of the same form. So the elimination can work on the *shortfall* of each entry, which is 1 minus the entry,
//! and a Pfaffian near 1 loses no digits.

use std::ops::Range;

/// The result of an elimination.
pub struct Pfaffian {
    /// The natural logarithm of the Pfaffian.
    pub ln: f64,
    /// The largest multiplier that was used, or 1. Errors in the entries can grow by about this factor.
    pub growth: f64,
}

/// The Pfaffian of the antisymmetric matrix whose entry (i, j) for i < j is 1 − `shortfall[i * order + j]`.
/// The order must be even, and `shortfall` is overwritten.
///
/// Pivots are the largest entries next to the diagonal. That is stable where entries fall away from the diagonal, as
/// chances of meeting do, and [`Pfaffian::growth`] shows if they did not. Without a pivot above `noise` the Pfaffian
/// is taken as 0.
pub fn pfaffian(shortfall: &mut [f64], order: usize, noise: f64) -> Pfaffian {
    let mut matrix =
        Elimination { shortfall, order, size: order, multipliers: vec![0.0; order], pivot_row: vec![0.0; order] };
    let mut ln = 0.0;
    let mut growth = 1.0f64;
    while matrix.size >= 2 {
        let pivot = matrix.choose_pivot();
        let pivot_shortfall = matrix.shortfall_at(pivot.row, pivot.column);
        let pivot_value = 1.0 - pivot_shortfall;
        if pivot_value <= noise {
            return Pfaffian { ln: f64::NEG_INFINITY, growth };
        }
        ln += libm::log1p(-pivot_shortfall);
        growth = growth.max(matrix.find_multipliers(pivot, pivot_value));
        matrix.eliminate(pivot);
    }
    Pfaffian { ln, growth }
}

/// An entry above the diagonal whose two indices are neighbours. The first index and the last count as neighbours.
#[derive(Clone, Copy)]
struct Pivot {
    row: usize,
    column: usize,
}

impl Pivot {
    /// Whether it pairs the first index with the last.
    fn wraps_around(self) -> bool {
        self.column != self.row + 1
    }

    /// The index before the elimination of what has `index` after it.
    fn old_index(self, index: usize) -> usize {
        index + usize::from(index >= self.row) + usize::from(index + 1 >= self.column)
    }
}

/// A matrix that shrinks by two rows and columns at a time, toward its top left corner.
struct Elimination<'a> {
    shortfall: &'a mut [f64],
    /// The length of a row in `shortfall`.
    order: usize,
    /// The number of rows that are left.
    size: usize,
    /// For each row that will be kept, the difference of its entries with the pivot's two indices, over the pivot.
    multipliers: Vec<f64>,
    /// For each row that will be kept, its entry with the later of the pivot's two indices.
    pivot_row: Vec<f64>,
}

impl Elimination<'_> {
    /// The shortfall that belongs to two indices, in either order.
    fn shortfall_at(&self, i: usize, j: usize) -> f64 {
        self.shortfall[i.min(j) * self.order + i.max(j)]
    }

    /// The pair of neighbours with the largest entry.
    fn choose_pivot(&self) -> Pivot {
        let last = self.size - 1;
        let shortfall = |pivot: &Pivot| self.shortfall[pivot.row * self.order + pivot.column];
        let adjacent = (0..last).map(|row| Pivot { row, column: row + 1 });
        let wrapping = Pivot { row: 0, column: last };
        adjacent.chain([wrapping]).min_by(|a, b| shortfall(a).total_cmp(&shortfall(b))).unwrap_or(wrapping)
    }

    /// Fills `multipliers` and `pivot_row`, and returns the size of the largest multiplier.
    fn find_multipliers(&mut self, pivot: Pivot, pivot_value: f64) -> f64 {
        // The indices form a cycle, in which the last comes before the first.
        let earlier = if pivot.wraps_around() { pivot.column } else { pivot.row };
        let later = if pivot.wraps_around() { pivot.row } else { pivot.column };
        let mut largest = 0.0f64;
        for index in 0..self.size - 2 {
            let with_earlier = self.shortfall_at(earlier, pivot.old_index(index));
            let with_later = self.shortfall_at(later, pivot.old_index(index));
            self.multipliers[index] = (with_earlier - with_later) / pivot_value;
            self.pivot_row[index] = 1.0 - with_later;
            largest = largest.max(self.multipliers[index].abs());
        }
        largest
    }

    /// Removes the pivot's two rows and columns, and updates the other entries.
    fn eliminate(&mut self, pivot: Pivot) {
        self.size -= 2;
        for row in 0..self.size {
            if !pivot.wraps_around() && row < pivot.row {
                // The update changes sign for an entry whose row and column lie on either side of the pivot.
                self.update_entries(pivot, row, row + 1..pivot.row, 1.0);
                self.update_entries(pivot, row, pivot.row..self.size, -1.0);
            } else {
                self.update_entries(pivot, row, row + 1..self.size, 1.0);
            }
        }
    }

    /// Moves entries of one row to their new position, and updates them. The `columns` are on one side of the pivot.
    #[inline]
    fn update_entries(&mut self, pivot: Pivot, row: usize, columns: Range<usize>, sign: f64) {
        if columns.is_empty() {
            return;
        }
        let from = pivot.old_index(row) * self.order + pivot.old_index(columns.start);
        let to = row * self.order + columns.start;
        self.shortfall.copy_within(from..from + columns.len(), to);

        let row_multiplier = sign * self.multipliers[row];
        let row_entry = sign * self.pivot_row[row];
        let by_column = self.multipliers[columns.clone()].iter().zip(&self.pivot_row[columns]);
        for (shortfall, (column_multiplier, column_entry)) in self.shortfall[to..].iter_mut().zip(by_column) {
            *shortfall -= row_multiplier * column_entry - row_entry * column_multiplier;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, uniform};

    /// The Pfaffian of some rows and the same columns, by expansion along the first row.
    fn by_expansion(rows: &[usize], entry: &impl Fn(usize, usize) -> f64) -> f64 {
        if rows.is_empty() {
            return 1.0;
        }
        let mut sum = 0.0;
        for j in 1..rows.len() {
            let rest: Vec<usize> = rows[1..].iter().copied().filter(|&row| row != rows[j]).collect();
            let sign = if j % 2 == 1 { 1.0 } else { -1.0 };
            sum += sign * entry(rows[0], rows[j]) * by_expansion(&rest, entry);
        }
        sum
    }

    #[test]
    fn it_agrees_with_the_definition() {
        let mut rng = Streams::new(1, "pfaffian").block(0);
        for order in [2, 4, 6, 8].repeat(100) {
            let mut shortfall: Vec<f64> = (0..order * order).map(|_| 0.1 * uniform(&mut rng)).collect();
            let rows: Vec<usize> = (0..order).collect();
            let expected = by_expansion(&rows, &|i, j| 1.0 - shortfall[i * order + j]);
            let got = pfaffian(&mut shortfall, order, 0.0).ln.exp();
            assert!((got - expected).abs() < 1e-12, "order {order}: {got} is not {expected}");
        }
    }

    #[test]
    fn a_tiny_shortfall_keeps_its_digits() {
        let mut shortfall = vec![0.0; 16];
        shortfall[1] = 3e-40;
        shortfall[2] = 1e-40;
        shortfall[6] = 5e-40;
        assert!((pfaffian(&mut shortfall, 4, 0.0).ln / -7e-40 - 1.0).abs() < 1e-14);
    }
}
