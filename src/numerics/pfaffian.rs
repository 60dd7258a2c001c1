//! The Pfaffian of a matrix that is near the one with ones above its diagonal.
//!
//! That matrix has Pfaffian 1, and eliminating two neighbouring rows leaves a smaller one like it. So
//! the elimination can work on the shortfall from it alone, and a Pfaffian near 1 loses no digits.

/// The logarithm of the Pfaffian of the antisymmetric matrix whose entry (i, j) for i < j is
/// 1 − `shortfall[i * order + j]`, and the largest multiplier used. The order is even.
///
/// Pivots are the largest entries next to the diagonal. That is stable where entries fall away from the
/// diagonal, as chances of meeting do; the multiplier shows if they did not. Without a pivot above
/// `noise` the Pfaffian is taken as 0.
pub fn ln_pfaffian(shortfall: &mut [f64], order: usize, noise: f64) -> (f64, f64) {
    let (mut ln, mut growth) = (0.0, 1.0f64);
    let (mut along, mut across) = (vec![0.0; order], vec![0.0; order]);
    for size in (2..=order).rev().step_by(2) {
        // The last row and the first are neighbours too.
        let pairs = (0..size - 1).map(|i| (i, i + 1)).chain([(0, size - 1)]);
        let (p, q) = pairs
            .min_by(|a, b| shortfall[a.0 * order + a.1].total_cmp(&shortfall[b.0 * order + b.1]))
            .unwrap_or((0, 1));
        let pivot = 1.0 - shortfall[p * order + q];
        if pivot <= noise {
            return (f64::NEG_INFINITY, growth);
        }
        ln += libm::log1p(-shortfall[p * order + q]);

        let kept = |index: usize| index + usize::from(index >= p) + usize::from(index + 1 >= q);
        // Going round from the pivot, the rows after it come before the rows before it.
        let (behind, ahead) = if q == p + 1 { (p, q) } else { (q, p) };
        for index in 0..size - 2 {
            let entry = |row: usize| shortfall[row.min(kept(index)) * order + row.max(kept(index))];
            along[index] = (entry(behind) - entry(ahead)) / pivot;
            across[index] = 1.0 - entry(ahead);
            growth = growth.max(along[index].abs());
        }
        for row in 0..size - 2 {
            // Past the pivot, the new entry comes from two columns further on. A row that straddles it changes sign.
            let split = if q == p + 1 { p.clamp(row + 1, size - 2) } else { row + 1 };
            for (columns, sign) in
                [(row + 1..split, 1.0), (split..size - 2, if q == p + 1 && row < p { -1.0 } else { 1.0 })]
            {
                let (from, to) = (kept(row) * order + kept(columns.start), row * order + columns.start);
                if columns.is_empty() {
                    continue;
                }
                shortfall.copy_within(from..from + columns.len(), to);
                let (a, b) = (sign * along[row], sign * across[row]);
                for ((entry, along), across) in
                    shortfall[to..].iter_mut().zip(&along[columns.clone()]).zip(&across[columns])
                {
                    *entry -= a * across - b * along;
                }
            }
        }
    }
    (ln, growth)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, uniform};

    /// By expansion along the first row.
    fn pfaffian(rows: &[usize], entry: &impl Fn(usize, usize) -> f64) -> f64 {
        let term = |j: usize| {
            let rest: Vec<usize> = rows[1..].iter().copied().filter(|&row| row != rows[j]).collect();
            entry(rows[0], rows[j]) * pfaffian(&rest, entry) * if j % 2 == 1 { 1.0 } else { -1.0 }
        };
        if rows.is_empty() { 1.0 } else { (1..rows.len()).map(term).sum() }
    }

    #[test]
    fn it_agrees_with_the_definition() {
        let mut rng = Streams::new(1, "pfaffian").block(0);
        for order in [2, 4, 6, 8].repeat(100) {
            let shortfall: Vec<f64> = (0..order * order).map(|_| 0.1 * uniform(&mut rng)).collect();
            let expected = pfaffian(&(0..order).collect::<Vec<_>>(), &|i, j| 1.0 - shortfall[i * order + j]);
            let (ln, _) = ln_pfaffian(&mut shortfall.clone(), order, 0.0);
            assert!((ln.exp() - expected).abs() < 1e-12, "order {order}: {} is not {expected}", ln.exp());
        }
    }

    #[test]
    fn a_tiny_shortfall_keeps_its_digits() {
        let mut shortfall = vec![0.0; 16];
        (shortfall[1], shortfall[2], shortfall[6]) = (3e-40, 1e-40, 5e-40);
        assert!((ln_pfaffian(&mut shortfall, 4, 0.0).0 / -7e-40 - 1.0).abs() < 1e-14);
    }
}
