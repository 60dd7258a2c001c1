//! The values of one measure's trials, in the measure's unit.

use super::metadata::MeasureMetadata;
use crate::stats::{HistogramCell, Tally};

/// A histogram as tables and figures take it. It is empty for a row that is not a sampled mean.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// The occupied cells of the finished trials, in order.
    pub cells: Vec<ValueCell>,
    /// All values are multiples of this.
    pub step: f64,
    /// The trials, censored ones included.
    pub trials: u64,
    /// The value beyond which censoring hides the distribution, if any trial was censored.
    pub hidden_from: Option<f64>,
}

/// A cell of a histogram, in the measure's unit.
#[derive(Clone, Copy, Debug)]
pub struct ValueCell {
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// How many trials had a value in the cell.
    pub count: u64,
}

/// The greatest number of ticks that divides both ends of every cell.
fn common_step(tally: &Tally) -> u64 {
    let mut step = 0;
    for cell in tally.cells() {
        step = num_integer::gcd(num_integer::gcd(step, cell.low), cell.high);
        if step == 1 {
            break;
        }
    }
    step.max(1)
}

impl Distribution {
    /// The distribution that a tally holds.
    pub(crate) fn new(tally: &Tally, metadata: &MeasureMetadata) -> Self {
        let units = |ticks: u64| metadata.units(ticks as f64);
        let convert = |HistogramCell { low, high, count }| ValueCell { low: units(low), high: units(high), count };
        Self {
            cells: tally.cells().map(convert).collect(),
            step: units(common_step(tally)),
            trials: tally.count(),
            hidden_from: (tally.censored() > 0).then(|| units(tally.min_hidden_value())),
        }
    }

    /// The cells that censoring leaves whole.
    pub fn known_cells(&self) -> &[ValueCell] {
        let Some(hidden_from) = self.hidden_from else { return &self.cells };
        &self.cells[..self.cells.partition_point(|cell| cell.high <= hidden_from)]
    }

    /// The least end of a known cell up to which this `share` of the known cells' trials lie.
    pub fn reaching(&self, share: f64) -> Option<f64> {
        let mut trials_left = share * self.known_cells().iter().map(|cell| cell.count as f64).sum::<f64>();
        for cell in self.known_cells() {
            trials_left -= cell.count as f64;
            if trials_left <= 0.0 {
                return Some(cell.high);
            }
        }
        None
    }
}
