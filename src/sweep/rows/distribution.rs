//! The values of one measure's trials, in the measure's unit.

use super::metadata::MeasureMetadata;
use crate::stats::Tally;

/// A histogram as tables and figures take it. It is empty for a row that is not a sampled mean.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// The occupied cells of the finished trials, in order: least value, greatest value and count.
    pub cells: Vec<(f64, f64, u64)>,
    /// All values are multiples of this.
    pub step: f64,
    /// The trials, censored ones included.
    pub trials: u64,
    /// The value beyond which censoring hides the law, if any trial was censored.
    pub hidden_from: Option<f64>,
}

impl Distribution {
    /// The distribution that a tally holds.
    pub fn new(tally: &Tally, facts: &MeasureMetadata) -> Self {
        let units = |ticks: u64| facts.units(ticks as f64);
        let ends = tally.cells().flat_map(|cell| [cell.0, cell.1]);
        let step =
            ends.scan(0, |step, end| (*step != 1).then(|| num_integer::gcd(*step, end)).inspect(|&next| *step = next));
        Self {
            cells: tally.cells().map(|(low, high, count)| (units(low), units(high), count)).collect(),
            step: units(step.last().unwrap_or(1).max(1)),
            trials: tally.count(),
            hidden_from: (tally.censored() > 0).then(|| units(tally.hidden_from())),
        }
    }

    /// The cells that censoring leaves whole.
    pub fn known_cells(&self) -> &[(f64, f64, u64)] {
        &self.cells[..self.cells.partition_point(|cell| self.hidden_from.is_none_or(|hidden| cell.1 <= hidden))]
    }

    /// The greatest value of the cell in which the known trials reach this share of themselves.
    pub fn reaching(&self, share: f64) -> Option<f64> {
        let mut left = share * self.known_cells().iter().map(|cell| cell.2 as f64).sum::<f64>();
        let cell = self.known_cells().iter().find(|cell| {
            left -= cell.2 as f64;
            left <= 0.0
        });
        cell.map(|cell| cell.1)
    }
}
