//! Any finite distribution in one draw and one load (Walker 1977).

/// The low bits of a draw pick a column, and the high bits pick between it and its alias.
#[derive(Debug)]
pub struct Alias {
    /// A column's own share in the high bits and its alias in the low bits. The length is a power of two.
    columns: Vec<u64>,
}

impl Alias {
    /// Each probability is kept to the nearest multiple of 2⁻⁶⁴; the likeliest absorbs the difference.
    pub fn new(probabilities: &[f64]) -> Self {
        let length = probabilities.len().next_power_of_two().max(2);
        let bits = length.trailing_zeros();
        let capacity = 1u64 << (64 - bits);
        let mut weights: Vec<u64> = probabilities.iter().map(|p| (p * 2f64.powi(64) + 0.5) as u64).collect();
        weights.resize(length, 0);
        let likeliest = (0..length).max_by_key(|&i| weights[i]).unwrap_or(0);
        let others = weights.iter().fold(0u64, |sum, &w| sum.wrapping_add(w)).wrapping_sub(weights[likeliest]);
        weights[likeliest] = others.max(1).wrapping_neg();

        let mut columns: Vec<u64> = (0..length as u64).collect();
        let (mut short, mut tall): (Vec<u32>, Vec<u32>) =
            (0..length as u32).partition(|&i| weights[i as usize] < capacity);
        while let (Some(column), Some(&donor)) = (short.pop(), tall.last()) {
            let share = weights[column as usize];
            columns[column as usize] = share << bits | u64::from(donor);
            weights[donor as usize] -= capacity - share;
            if weights[donor as usize] < capacity {
                short.extend(tall.pop());
            }
        }
        Self { columns }
    }

    /// The outcome that 64 fair bits select.
    #[inline(always)]
    pub fn pick(&self, bits: u64) -> usize {
        let low = self.columns.len() as u64 - 1;
        let column = self.columns[(bits & low) as usize];
        (std::hint::select_unpredictable(bits | low < column & !low, bits, column) & low) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;
    use crate::testing::assert_frequencies;
    use rand::Rng;

    #[test]
    fn outcomes_have_their_probabilities() {
        for probabilities in [&[0.5, 0.5][..], &[0.1, 0.0, 0.6, 0.2999, 0.0001], &[0.25; 4]] {
            let (alias, mut rng) = (Alias::new(probabilities), Streams::new(1, "alias").block(0));
            let mut counts = vec![0; probabilities.len()];
            (0..4_000_000).for_each(|_| counts[alias.pick(rng.next_u64())] += 1);
            assert_frequencies(&counts, probabilities);
        }
    }
}
