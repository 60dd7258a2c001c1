//! A histogram: the probability density of each point's trials, or its exact one.
//!
//! A stored distribution counts its trials in *cells*, each a single value or a narrow range. A histogram has wider
//! *bins*, and shares each cell's trials among the bins that the cell overlaps.
//! All the histograms in a panel have the same bins, so that their heights can be compared bin by bin.

use super::distribution::{self, DistributionStyle, EntryTrials, StepCurve};
use crate::analysis::ExactTail;
use crate::error::InputError;
use crate::report::digits::round_up;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{Dimension, Position, Spacing};
use crate::report::figure::data::PlotData;
use crate::sweep::{Distribution, Row, ValueCell};

/// On a linear axis, a histogram ends where this share of its trials have ended. The rest would be too low to see.
const SHOWN_SHARE: f64 = 0.999;

/// The range of the number of bins to aim for.
const MIN_BINS: f64 = 8.0;
const MAX_BINS: f64 = 100.0;

/// Histograms of different widths get finer bins, so that the narrow ones keep a shape, but at most this many.
const MAX_SHARED_BINS: f64 = 200.0;

/// The bins follow the possible values of a sample if those are at most this many bins apart.
const MAX_STEP_RATIO: f64 = 2.0;

/// More histograms than this in one panel are not shaded, since the shades would mix.
const MAX_SHADED: usize = 3;

/// A smaller overlap of a cell and a bin is due to rounding, and must not put a sliver of a trial into an empty bin.
const MIN_OVERLAP: f64 = 1e-6;

/// A value that misses an edge by this share of a bin lies on it.
const ROUNDING: f64 = 1e-9;

pub fn chart(data: &PlotData<'_>) -> Result<ExplainedChart, InputError> {
    let is_log = data.options.log_y().unwrap_or(false);
    // An author who gives an end to the axis wants to see the trials up to there.
    let shows_all = is_log || data.options.x_range.high.is_some();
    let share = if shows_all { 1.0 } else { SHOWN_SHARE };
    let mut y_axis = Dimension::new("probability density", Spacing::log_or_linear(is_log));
    y_axis.range.low = (!is_log).then_some(0.0);
    let style = DistributionStyle {
        y_axis,
        curves: |all: &[EntryTrials<'_>]| {
            let samples: Vec<Sample<'_>> =
                all.iter().map(|trials| Sample::new(&trials.distribution, trials.divisor, share)).collect();
            let bins = Bins::new(&samples);
            samples.iter().map(|sample| curve(sample, &bins, !is_log && all.len() <= MAX_SHADED)).collect()
        },
        exact_path: if shows_all {
            |tail, divisor| exact_outline(tail, divisor, 1.0)
        } else {
            |tail, divisor| exact_outline(tail, divisor, SHOWN_SHARE)
        },
    };
    let mut explained = distribution::chart(data, style)?;
    let explanation = &mut explained.explanation;
    explanation.subject = format!("distribution of the {}", explained.chart.x.label);
    if !shows_all && data.design.rows().any(Row::is_sampled) {
        explanation.caveats.push("Up to 0.1% of the finished trials lie further right.".to_owned());
    }
    Ok(explained)
}

/// The outline of the exact density of the smallest `share` of the values, with a bin for each step of the tail.
fn exact_outline(tail: &ExactTail, divisor: f64, share: f64) -> Vec<Position> {
    // A whole value stands in the middle of its bin.
    let shift = if tail.is_whole { 0.5 } else { 0.0 };
    let mut outline = Vec::new();
    let mut add_bin = |left: f64, right: f64, chance: f64| {
        let density = chance / (right - left) * divisor;
        outline.extend([left, right].map(|edge| ((edge + shift) / divisor, density)));
    };
    if let Some(first) = tail.values.first().filter(|_| tail.is_complete()) {
        add_bin(-1.0, 0.0, 1.0 - first.beyond);
    }
    for [left, right] in tail.values.array_windows().take_while(|[left, _]| left.beyond > 1.0 - share) {
        add_bin(left.value, right.value, left.beyond - right.beyond);
    }
    outline
}

fn curve(sample: &Sample<'_>, bins: &Bins, is_shaded: bool) -> StepCurve {
    let mut path = sample.outline(bins);
    let area = if is_shaded { path.clone() } else { Vec::new() };
    if sample.distribution.hidden_from.is_some() {
        // Where censoring begins the density is unknown, so the line does not drop to zero.
        path.pop();
    }
    StepCurve { path, area }
}

/// The trials of one histogram. Its lengths are on the figure's scale.
struct Sample<'a> {
    distribution: &'a Distribution,
    divisor: f64,
    /// The distance between possible values.
    step: f64,
    /// The least value, and the greatest that is to be shown.
    min: f64,
    max: f64,
    /// The last bin is cut short here, where censoring begins. Without censoring it is infinite.
    end: f64,
}

/// Bins of equal width, with their edges halfway between possible values.
struct Bins {
    start: f64,
    width: f64,
}

impl Bins {
    /// Bins that suit all of some samples.
    fn new(samples: &[Sample<'_>]) -> Self {
        let least = |value: fn(&Sample<'_>) -> f64| samples.iter().map(value).fold(f64::INFINITY, f64::min);
        let min = least(|sample| sample.min - sample.step / 2.0);
        let range = samples.iter().map(|sample| sample.max - min).fold(0.0, f64::max);
        let wanted_width = least(|sample| sample.wanted_width()).max(range / MAX_SHARED_BINS);

        // Every bin should hold as many of the possible values. A sample whose values lie further apart than the bins
        // are wide spreads each over several bins, and need not coarsen all the others.
        let widest_step = wanted_width.max(least(|sample| sample.step)) * MAX_STEP_RATIO;
        let fine_enough = samples.iter().filter(|sample| sample.step <= widest_step);
        let coarsest = fine_enough.max_by(|a, b| a.step.total_cmp(&b.step)).expect("the finest step is fine enough");
        let step = coarsest.step;
        let width = if wanted_width <= step { step } else { (round_up(wanted_width) / step).round() * step };
        let edge = coarsest.min - step / 2.0;
        Self { start: edge - ((edge - min) / step - ROUNDING).ceil() * step, width }
    }

    /// The bin that has a value.
    fn index_of(&self, value: f64) -> usize {
        ((value - self.start) / self.width + ROUNDING) as usize
    }

    /// The left edge of a bin.
    fn edge(&self, bin: usize) -> f64 {
        self.start + bin as f64 * self.width
    }
}

impl<'a> Sample<'a> {
    /// The smallest `share` of the known trials of a distribution, each divided by the `divisor`.
    fn new(distribution: &'a Distribution, divisor: f64, share: f64) -> Self {
        let cells = distribution.known_cells();
        let max_known = cells[cells.len() - 1].high;
        let end = if distribution.hidden_from.is_some() { max_known + distribution.step / 2.0 } else { f64::INFINITY };
        Self {
            distribution,
            divisor,
            step: distribution.step / divisor,
            min: cells[0].low / divisor,
            max: distribution.reaching(share).unwrap_or(max_known) / divisor,
            end: end / divisor,
        }
    }

    /// The width of the bins that the Rice rule would give it.
    fn wanted_width(&self) -> f64 {
        (self.max - self.min) / (2.0 * (self.distribution.trials as f64).cbrt()).clamp(MIN_BINS, MAX_BINS)
    }

    /// The outline of its histogram. It starts and ends at zero.
    fn outline(&self, bins: &Bins) -> Vec<Position> {
        // No value is negative, so the first bin is cut short where it would reach further than 0 does.
        let edge = |bin: usize| bins.edge(bin).clamp(-self.step / 2.0, self.end);
        let first = bins.index_of(self.min - self.step / 2.0);
        let last = bins.index_of(self.max + self.step / 2.0 - MIN_OVERLAP * bins.width).max(first);
        let counts = self.count_trials(bins, last + 1);
        let mut outline = vec![(edge(first), 0.0)];
        for (bin, trials) in counts.into_iter().enumerate().skip(first) {
            let density = trials / self.distribution.trials as f64 / (edge(bin + 1) - edge(bin));
            outline.extend([(edge(bin), density), (edge(bin + 1), density)]);
        }
        outline.push((edge(last + 1), 0.0));
        outline
    }

    /// The number of trials in each of the first `count` bins, if each cell's trials are spread evenly over the cell.
    fn count_trials(&self, bins: &Bins, count: usize) -> Vec<f64> {
        let mut counts = vec![0.0; count];
        for &ValueCell { low, high, count: trials } in self.distribution.known_cells() {
            let left = low / self.divisor - self.step / 2.0;
            let right = high / self.divisor + self.step / 2.0;
            for bin in (bins.index_of(left)..count).take_while(|&bin| bins.edge(bin) < right) {
                let overlap = (right.min(bins.edge(bin + 1)) - left.max(bins.edge(bin))) / (right - left);
                if overlap > MIN_OVERLAP {
                    counts[bin] += trials as f64 * overlap;
                }
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some `cells` of whole values, and some `censored` trials beyond them.
    fn distribution(cells: &[(f64, f64, u64)], censored: u64) -> Distribution {
        let finished: u64 = cells.iter().map(|(_, _, trials)| trials).sum();
        let (_, max, _) = cells[cells.len() - 1];
        let hidden_from = (censored > 0).then_some(max);
        let cells = cells.iter().map(|&(low, high, count)| ValueCell { low, high, count }).collect();
        Distribution { cells, step: 1.0, trials: finished + censored, hidden_from }
    }

    fn outline_of(cells: &[(f64, f64, u64)], censored: u64) -> Vec<Position> {
        let distribution = distribution(cells, censored);
        let samples = [Sample::new(&distribution, 1.0, 1.0)];
        samples[0].outline(&Bins::new(&samples))
    }

    #[test]
    fn overlaid_histograms_have_the_same_edges_and_each_an_area_of_one() {
        let uniform = |low: u32, high: u32| distribution(&[(low.into(), high.into(), 5000)], 0);
        let distributions = [uniform(3, 700), uniform(211, 2900), uniform(2, 9)];
        let samples =
            [(0, 1.0), (1, 3.0), (2, 0.25)].map(|(index, divisor)| Sample::new(&distributions[index], divisor, 1.0));
        let bins = Bins::new(&samples);
        for outline in samples.iter().map(|sample| sample.outline(&bins)) {
            assert!((area(&outline) - 1.0).abs() < 1e-9, "{outline:?}");
            let bins_from_start = outline.iter().filter(|&&(x, _)| x > 0.0).map(|(x, _)| (x - bins.start) / bins.width);
            assert!(bins_from_start.into_iter().all(|bins| (bins - bins.round()).abs() < 1e-9));
        }
    }

    fn area(outline: &[Position]) -> f64 {
        outline.array_windows().map(|[(left, height), (right, _)]| (right - left) * height).sum()
    }

    #[test]
    fn the_area_is_the_share_of_finished_trials() {
        let uniform: Vec<_> = (1..=1003).map(|value| (f64::from(value), f64::from(value), 7)).collect();
        assert!((area(&outline_of(&uniform, 0)) - 1.0).abs() < 1e-9);

        let half_censored = outline_of(&uniform, 7021);
        assert!((area(&half_censored) - 0.5).abs() < 1e-9);
        let top = &half_censored[1..half_censored.len() - 1];
        assert!(top.iter().all(|(_, density)| (density - 0.5 / 1003.0).abs() < 1e-12), "it is flat");

        let wide_cells = [(5000.0, 5031.0, 3), (8000.0, 8031.0, 1)];
        assert!((area(&outline_of(&wide_cells, 0)) - 1.0).abs() < 1e-9);
    }
}
