//! A survival curve: the share of each point's trials that exceed each value, with a confidence band, or the
//! exact chance of that.

use super::distribution::{self, DistributionStyle, EntryTrials, StepCurve};
use crate::analysis::{ExactTail, TailValue};
use crate::error::InputError;
use crate::model::MeasureKind;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{Dimension, Position, Spacing};
use crate::report::figure::data::PlotData;
use crate::stats::Proportion;
use crate::sweep::{Distribution, Row};

/// A curve takes a step once it has fallen by this share of its height.
const MIN_FALL: f64 = 0.04;

/// It also takes a step once it has moved on by this share of its range.
const MIN_ADVANCE: f64 = 0.004;

/// A curve starts this share of its range before the smallest value, so that its first step can be seen.
const LEAD_IN: f64 = 0.02;

/// A step of a curve: from `value` on, only the `survivors` are left.
#[derive(Clone, Copy)]
struct Step {
    value: f64,
    survivors: u64,
}

pub fn chart(data: &PlotData<'_>) -> Result<ExplainedChart, InputError> {
    let is_log = data.options.log_y().unwrap_or(true);
    let is_time = data.design.rows().all(|row| row.measure_kind() == MeasureKind::Duration);
    let y_label = if is_time { "probability of a longer time" } else { "probability of a greater value" };
    let curve_of =
        |trials: &EntryTrials<'_>| curve(&trials.distribution, trials.divisor, 1.0 - trials.row.sampling.confidence);
    let style = DistributionStyle {
        y_axis: Dimension::new(y_label, Spacing::log_or_linear(is_log)),
        curves: |all: &[EntryTrials<'_>]| all.iter().map(curve_of).collect(),
        exact_path,
    };
    let mut explained = distribution::chart(data, style)?;
    explained.explanation.subject = format!("survival curve of the {}", explained.chart.x.label);
    if data.design.rows().any(Row::is_sampled) {
        explained.explanation.say_bands(data, "value");
    }
    Ok(explained)
}

/// The line of an exact tail. It has steps if the tail has every value, and is smooth otherwise.
fn exact_path(tail: &ExactTail, divisor: f64) -> Vec<Position> {
    let mut path = Vec::new();
    for &TailValue { value, beyond } in &tail.values {
        if let Some(&(_, earlier)) = path.last().filter(|_| tail.is_complete()) {
            path.push((value / divisor, earlier));
        }
        path.push((value / divisor, beyond));
    }
    path
}

/// The curve of the values over `divisor`. At each value, its band misses the truth with probability `alpha`.
fn curve(distribution: &Distribution, divisor: f64, alpha: f64) -> StepCurve {
    let trials = distribution.trials;
    let mut path = Vec::new();
    let mut upper_edge = Vec::new();
    let mut lower_edge = Vec::new();
    for [step, next] in steps(distribution).array_windows() {
        if step.survivors > 0 && step.value < next.value {
            let interval = Proportion { hits: step.survivors, undecided: 0, trials }.interval(alpha);
            let level_at = |y: f64| [(step.value / divisor, y), (next.value / divisor, y)];
            path.extend(level_at(step.survivors as f64 / trials as f64));
            upper_edge.extend(level_at(interval.high.unwrap_or(1.0)));
            lower_edge.extend(level_at(interval.low));
        }
    }
    let area = upper_edge.into_iter().chain(lower_edge.into_iter().rev()).collect();
    StepCurve { path, area }
}

/// The steps of a curve, without those that would be too small to see.
fn steps(distribution: &Distribution) -> Vec<Step> {
    let cells = distribution.known_cells();
    let min = cells[0].low;
    let max = cells[cells.len() - 1].high;
    let range = max - min;
    let start = (min - distribution.step.max(LEAD_IN * range)).max(0.0);

    let mut survivors = distribution.trials;
    let mut steps = vec![Step { value: start, survivors }];
    for (index, cell) in cells.iter().enumerate() {
        let value = cell.high;
        survivors -= cell.count;
        let previous = steps[steps.len() - 1];
        let has_fallen = survivors as f64 <= (1.0 - MIN_FALL) * previous.survivors as f64;
        let has_advanced = value - previous.value >= MIN_ADVANCE * range;
        let is_last = index + 1 == cells.len();
        if has_fallen || has_advanced || is_last {
            steps.push(Step { value, survivors });
        }
    }
    if let Some(value) = distribution.hidden_from {
        steps.push(Step { value, survivors });
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweep::ValueCell;

    #[test]
    fn a_curve_steps_down_at_each_value() {
        let cells =
            [(8.0, 6), (16.0, 3), (32.0, 1)].map(|(value, count)| ValueCell { low: value, high: value, count }).into();
        let distribution = Distribution { cells, step: 8.0, trials: 10, hidden_from: None };
        let path = curve(&distribution, 1.0, 0.05).path;
        assert_eq!(path, [(0.0, 1.0), (8.0, 1.0), (8.0, 0.4), (16.0, 0.4), (16.0, 0.1), (32.0, 0.1)]);
    }
}
