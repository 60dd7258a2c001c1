//! The curve of a search: the means that it tried, without the steep ends that would flatten its minima.

use super::axes::Axes;
use super::means;
use super::minima::Minima;
use crate::error::InputError;
use crate::report::figure::arrange::Arrangement;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::data::PlotData;

/// An end of a curve is left out where it exceeds this many times the curve's least value.
const MAX_RATIO: f64 = 2.0;

/// So many values are kept on each side of the minima, however high they are.
const MIN_NEIGHBOURS: usize = 2;

pub fn chart(data: &PlotData<'_>, axes: &Axes<'_>) -> Result<ExplainedChart, InputError> {
    let x = axes.x.expect("the selection has put the searched parameter along x");
    let minima = Minima::new(data, x);
    let all: Vec<usize> = data.entries().collect();
    let arrangement = Arrangement::with_series(data, &all, &[x])?;
    let mut is_steep = vec![false; all.len()];
    // An author who gives a range has decided what to leave out.
    let has_range = !data.options.x_range.is_open() || !data.options.y_range.is_open();
    for curve in arrangement.curves().filter(|_| !has_range) {
        for &entry in steep_ends(data, &minima, curve).into_iter().flatten() {
            is_steep[entry] = true;
        }
    }
    let (steep, shown): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&entry| is_steep[entry]);
    let mut explained = means::chart_against(data, x, &shown)?;
    if !steep.is_empty() {
        let left_out = format!("Left out: {} point(s) at the ends, with over twice the least value.", steep.len());
        explained.explanation.warn(left_out, "--kind means shows them.");
    }
    Ok(explained)
}

/// The entries to leave out at the two ends of a `curve`.
fn steep_ends<'a>(data: &PlotData<'_>, minima: &Minima<'_>, curve: &'a [usize]) -> [&'a [usize]; 2] {
    let least = curve.iter().filter_map(|&entry| data.scaled_mean(entry)).fold(f64::INFINITY, f64::min);
    // A censored mean is known by its lower limit.
    let value = |entry| data.scaled_mean(entry).or_else(|| Some(data.estimate(entry)?.interval.low));
    let mut kept = 0..curve.len();
    let mut is_first = true;
    for (index, &entry) in curve.iter().enumerate() {
        let is_high = least > 0.0 && value(entry).is_some_and(|value| value > MAX_RATIO * least);
        let reach = match minima.at(entry) {
            Some(_) => MIN_NEIGHBOURS,
            None if is_high => continue,
            None => 0,
        };
        let start = index.saturating_sub(reach);
        let end = (index + reach + 1).min(curve.len());
        kept = if is_first { start..end } else { kept.start.min(start)..kept.end.max(end) };
        is_first = false;
    }
    [&curve[..kept.start], &curve[kept.end..]]
}
