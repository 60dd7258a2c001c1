//! The growth laws that are fitted to the series of a figure against the size.

use std::collections::BTreeSet;

use crate::analysis::SeriesFit;
use crate::report::digits::{to_error, value_and_error};
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::Position;
use crate::report::figure::data::PlotData;
use crate::report::figure::options::Part;

/// A fitted curve has about this many pieces.
const CURVE_STEPS: u32 = 50;

/// The most significant digits of a constant in the legend. The caption has them all.
const MAX_KEY_DIGITS: i32 = 3;

/// With more series than this, the constants would make the legend too large.
const MAX_SERIES_WITH_CONSTANTS: usize = 4;

/// The most constants in a caption. More belong in the table of `fit`.
const MAX_STATED: usize = 6;

/// The fits in one figure.
pub struct Fits<'a> {
    data: &'a PlotData<'a>,
    /// Whether the horizontal axis is the size, along which growth laws are fitted.
    is_against_size: bool,
    found: Vec<FoundFit>,
}

struct FoundFit {
    series: usize,
    /// The label of its panel.
    panel: String,
    /// The leading constant, and half the width of its interval, in the `unit`.
    constant: f64,
    half_width: f64,
    /// The law, over any column that the figure's scale has, as in `N²/4D`.
    unit: String,
}

impl<'a> Fits<'a> {
    pub fn new(data: &'a PlotData<'a>, is_against_size: bool) -> Self {
        Self { data, is_against_size, found: Vec::new() }
    }

    /// Fits the `entries` of a `series` in a `panel`. It returns the curve, if the constant is clearly positive.
    pub fn curve(&mut self, series: usize, panel: &str, entries: &[usize]) -> Option<Vec<Position>> {
        let data = self.data;
        let is_watch = data.row(entries[0]).course_time().is_some();
        if !self.is_against_size || data.comparison.is_some() || is_watch || data.options.hides(Part::Fit) {
            return None;
        }
        let fit = data.fit(entries).filter(|fit| fit.interval().is_some_and(|interval| interval.low > 0.0))?;
        self.found.push(FoundFit::new(data, &fit, series, panel));
        Some(fitted_curve(data, &fit))
    }

    /// The label for the fit of a figure that has just one.
    pub fn sole_label(&self, explained: &ExplainedChart) -> Option<String> {
        let is_sole = explained.chart.panels.len() == 1 && explained.chart.series.len() == 1;
        self.found.first().filter(|_| is_sole).map(FoundFit::brief)
    }

    /// Adds the constants to the caption, and if they are few, to the keys of their series.
    pub fn explain(&self, ExplainedChart { chart, explanation }: &mut ExplainedChart, is_crossed: bool) {
        // With several panels, a series has another constant in each.
        if chart.panels.len() == 1 && !is_crossed && chart.series.len() <= MAX_SERIES_WITH_CONSTANTS {
            for fit in &self.found {
                let label = &mut chart.legend[0][fit.series].label;
                if !label.is_empty() {
                    *label += &format!(" ({})", fit.brief());
                }
            }
        }
        if self.found.is_empty() || self.found.len() > MAX_STATED {
            return;
        }
        let state = |fit: &FoundFit| {
            let mut labels = vec![fit.panel.as_str(), &chart.series[fit.series].label];
            labels.retain(|label| !label.is_empty());
            if labels.is_empty() { fit.in_full() } else { format!("{} for {}", fit.in_full(), labels.join(", ")) }
        };
        let constants: Vec<String> = self.found.iter().map(state).collect();
        explanation.details.push(format!("For large N, the fitted mean approaches {}.", constants.join("; ")));
    }
}

impl FoundFit {
    fn new(data: &PlotData<'_>, SeriesFit { fit, row, .. }: &SeriesFit, series: usize, panel: &str) -> Self {
        let scale = data.scale.with_law(fit.law);
        // A column that the scale divides by has one value throughout the series, so any row will do.
        let denominator = fit.law.at(row.point.n() as f64) / scale.at(row).unwrap_or(f64::NAN);
        Self {
            series,
            panel: panel.to_owned(),
            constant: denominator * fit.leading.value,
            half_width: denominator * fit.leading.half_width(1.0 - row.sampling.confidence),
            unit: scale.unit(&data.design.protocols),
        }
    }

    /// Such as `fit → 0.148 N²`, with no digit that the error would change by much.
    fn brief(&self) -> String {
        // `to_error` writes the second digit of the error, so this one lies a digit before the last to write.
        let finest = self.constant * 10f64.powi(2 - MAX_KEY_DIGITS);
        let constant = to_error(self.constant, finest.max(10.0 * self.half_width));
        format!("fit → {constant} {}", self.unit).trim_end().to_owned()
    }

    /// Such as `(0.1481 ± 0.0002) N²`.
    fn in_full(&self) -> String {
        let constant = value_and_error(self.constant, self.half_width);
        if self.unit.is_empty() { constant } else { format!("({constant}) {}", self.unit) }
    }
}

/// The fitted means on the figure's scale, from the first size that the fit used to the last.
fn fitted_curve(data: &PlotData<'_>, SeriesFit { fit, row, .. }: &SeriesFit) -> Vec<Position> {
    let mut sizes: BTreeSet<u64> = fit.sizes.iter().copied().collect();
    // Terms that depend on N modulo a period are known only for the remainders that were sampled.
    let is_smooth = fit.lower_order.iter().all(|term| term.class.is_none());
    if is_smooth {
        let first = fit.smallest_size() as f64;
        let last = fit.largest_size() as f64;
        for step in 1..CURVE_STEPS {
            let share = f64::from(step) / f64::from(CURVE_STEPS);
            sizes.insert((first * (last / first).powf(share)) as u64);
        }
    }
    let position = |n| {
        let divisor = data.scale.at_size(n, |column| row.cell(column).number())?;
        Some((n as f64, fit.at(n) / divisor))
    };
    sizes.into_iter().filter_map(position).collect()
}
