//! A histogram of whole numbers whose cells are the same for every sample, so that histograms add.
//!
//! Each value below 4,096 has an *exact* cell to itself. Above that, each doubling is cut into 128 *coarse* cells of
//! equal width. As in a floating-point number, a coarse cell is thus given by the position of a value's leading bit
//! and by the seven bits after it.

const EXACT_BITS: u32 = 12;

/// Values below this have a cell to themselves.
pub const EXACT_LIMIT: u64 = 1 << EXACT_BITS;

/// The number of bits after the leading one that choose a coarse cell.
const MANTISSA_BITS: u32 = 7;

const CELLS_PER_DOUBLING: u64 = 1 << MANTISSA_BITS;

/// The counts of the cells. Both lists grow only as far as the greatest value seen, so equal counts compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Histogram {
    #[cfg_attr(feature = "store", serde(with = "super::stored_cells", skip_serializing_if = "Vec::is_empty"))]
    exact: Vec<u64>,
    #[cfg_attr(feature = "store", serde(with = "super::stored_cells", skip_serializing_if = "Vec::is_empty"))]
    coarse: Vec<u64>,
}

/// The values from `low` to `high`, both included, and how many of them were seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HistogramCell {
    /// The least value.
    pub low: u64,
    /// The greatest value.
    pub high: u64,
    /// How many trials had a value in the cell.
    pub count: u64,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, value: u64) {
        if value < EXACT_LIMIT {
            increment(&mut self.exact, value as usize);
        } else {
            increment(&mut self.coarse, coarse_index(value));
        }
    }

    /// The fast path for many small values. It adds `values` in order for as long as they are at most `max` and their
    /// exact cell exists already, and returns the rest.
    #[inline]
    pub fn add_while_small<'a>(&mut self, values: &'a [u64], max: u64) -> &'a [u64] {
        let usable_cells = (self.exact.len() as u64).min(max.saturating_add(1));
        let counts = &mut self.exact[..usable_cells as usize];
        let mut added = 0;
        for &value in values {
            let Ok(index) = usize::try_from(value) else { break };
            let Some(count) = counts.get_mut(index) else { break };
            *count += 1;
            added += 1;
        }
        &values[added..]
    }

    pub fn merge(&mut self, other: &Self) {
        add_counts(&mut self.exact, &other.exact);
        add_counts(&mut self.coarse, &other.coarse);
    }

    /// The count of each value below [`EXACT_LIMIT`], up to the greatest seen.
    pub fn exact_counts(&self) -> &[u64] {
        &self.exact
    }

    /// The occupied cells, in increasing order.
    pub fn cells(&self) -> impl Iterator<Item = HistogramCell> {
        let exact = (0..).zip(&self.exact).map(|(value, &count)| HistogramCell { low: value, high: value, count });
        let coarse = (0..).zip(&self.coarse).map(|(index, &count)| coarse_cell(index, count));
        exact.chain(coarse).filter(|cell| cell.count > 0)
    }
}

/// The index of the coarse cell that holds `value`, which is at least [`EXACT_LIMIT`].
#[inline]
fn coarse_index(value: u64) -> usize {
    let leading_bit = value.ilog2();
    let doubling = u64::from(leading_bit - EXACT_BITS);
    let width_bits = leading_bit - MANTISSA_BITS;
    let mantissa = (value >> width_bits) - CELLS_PER_DOUBLING;
    (doubling * CELLS_PER_DOUBLING + mantissa) as usize
}

/// The coarse cell at `index`. This is the inverse of [`coarse_index`].
fn coarse_cell(index: u64, count: u64) -> HistogramCell {
    let doubling = (index / CELLS_PER_DOUBLING) as u32;
    let mantissa = index % CELLS_PER_DOUBLING;
    let width_bits = doubling + EXACT_BITS - MANTISSA_BITS;
    let width = 1 << width_bits;
    let low = (CELLS_PER_DOUBLING + mantissa) << width_bits;
    HistogramCell { low, high: low + (width - 1), count }
}

#[inline]
fn increment(counts: &mut Vec<u64>, index: usize) {
    if index >= counts.len() {
        counts.resize(index + 1, 0);
    }
    counts[index] += 1;
}

fn add_counts(totals: &mut Vec<u64>, counts: &[u64]) {
    if totals.len() < counts.len() {
        totals.resize(counts.len(), 0);
    }
    for (total, count) in totals.iter_mut().zip(counts) {
        *total += count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_holds_its_value_and_its_middle_is_within_half_a_percent() {
        for power in (0..63).map(|bit| 1u64 << bit) {
            for value in [power - 1, power, power / 3 * 5] {
                let mut histogram = Histogram::default();
                histogram.add(value);
                let cells: Vec<HistogramCell> = histogram.cells().collect();
                let [HistogramCell { low, high, count: 1 }] = cells[..] else { panic!("{value} gives {cells:?}") };
                let tolerance = if value < EXACT_LIMIT { 0 } else { value / 200 };
                assert!((low..=high).contains(&value));
                assert!(low.midpoint(high).abs_diff(value) <= tolerance);
            }
        }
    }
}
