//! Placing the levels of a factor along an axis.

use super::chart::{Dimension, Spacing, Tick, spans_ratio};
use super::data::PlotData;
use crate::error::InputError;
use crate::report::factors::{Factor, Level};

/// The values of a factor get a logarithmic axis only if they span this ratio.
pub const MIN_LOG_RATIO: f64 = 12.0;

/// With at most this many whole values, each gets a tick. Round ticks could name sizes that the protocol does not have.
const MAX_NATURAL_TICKS: usize = 10;

/// A factor along an axis.
pub struct FactorAxis {
    pub dimension: Dimension,
    /// The coordinate of each entry. It is NaN for an entry that has no level.
    pub coordinates: Vec<f64>,
}

impl FactorAxis {
    /// A horizontal axis on which numbers stand at their values, and names at even distances.
    pub fn new(data: &PlotData<'_>, factor: &Factor) -> Result<Self, InputError> {
        let numbers: Vec<f64> = factor.distinct().iter().filter_map(|level| factor.number(level)).collect();
        let has_scale = factor.is_numeric() && numbers.len() > 1;
        let spacing = match data.options.log_x() {
            Some(true) if !has_scale || numbers[0] <= 0.0 => {
                return Err(InputError::new("log-x needs several numbers above 0 along x; leave it out, or change x"));
            }
            _ if !has_scale => return Ok(Self::evenly_spaced(data, factor)),
            Some(true) => Spacing::Log,
            Some(false) => linear_spacing(&numbers),
            None => spacing_for(&numbers),
        };
        let has_few_whole_values = numbers.len() <= MAX_NATURAL_TICKS && linear_spacing(&numbers) == Spacing::Whole;
        let natural_ticks = if has_few_whole_values { numbers } else { Vec::new() };
        Ok(Self {
            dimension: Dimension { natural_ticks, ..Dimension::new(data.axis_title(factor), spacing) },
            coordinates: factor.levels.iter().map(|level| factor.number(level).unwrap_or(f64::NAN)).collect(),
        })
    }

    /// An axis on which the levels stand at 0, 1, 2 and so on, even if they are numbers.
    pub fn evenly_spaced(data: &PlotData<'_>, factor: &Factor) -> Self {
        let levels = factor.distinct();
        let step = |level: &&Level| Some(Tick { value: factor.number(level)?, label: factor.number_label(level) });
        let spacing = match levels.iter().map(step).collect() {
            Some(steps) => Spacing::Steps(steps),
            None => Spacing::Names(levels.iter().map(|level| data.renamer.name(&level.to_string())).collect()),
        };
        let coordinate = |level| levels.binary_search(&level).map_or(f64::NAN, |index| index as f64);
        Self {
            dimension: Dimension::new(data.axis_title(factor), spacing),
            coordinates: factor.levels.iter().map(coordinate).collect(),
        }
    }
}

/// The spacing that suits some numbers, which are in increasing order.
pub fn spacing_for(numbers: &[f64]) -> Spacing {
    let median = numbers[(numbers.len() - 1) / 2];
    let largest = numbers[numbers.len() - 1];
    // Evenly spaced values belong on a linear axis, however wide their range.
    let crowd_at_the_low_end = median < largest / 3.0;
    if crowd_at_the_low_end && spans_ratio(numbers.iter().copied(), MIN_LOG_RATIO) {
        Spacing::Log
    } else {
        linear_spacing(numbers)
    }
}

/// The linear spacing that suits some numbers.
pub fn linear_spacing(numbers: &[f64]) -> Spacing {
    if numbers.iter().all(|number| number.fract() == 0.0) { Spacing::Whole } else { Spacing::Linear }
}
