//! The estimates against a parameter, with their intervals, fitted laws, exact values and claims.

use super::axes::Axes;
use super::fits::Fits;
use super::lines::{SeriesLines, SeriesPoint, sparse_markers};
use super::minima::Minima;
use crate::error::InputError;
use crate::model::SIZE;
use crate::report::factors::Factor;
use crate::report::figure::arrange::{Arrangement, PanelEntries, SeriesEntries};
use crate::report::figure::caption::{ExplainedChart, Explanation};
use crate::report::figure::chart::{Dimension, LOG_AXIS_RATIO, Mark, PanelShape, Position, Spacing, spans_ratio};
use crate::report::figure::claim_lines::{ClaimLines, PlacedEntry, PlacedSeries, Scales};
use crate::report::figure::data::PlotData;
use crate::report::figure::factor_axis::FactorAxis;
use crate::report::figure::series::SeriesSet;
use crate::report::figure::style::{Glyph, Stroke};

/// On an axis of categories, the series stand side by side over this share of a category's width.
const DODGE_WIDTH: f64 = 0.6;

/// More markers than this in one series are too small for their shapes to be told apart.
const MAX_DISTINCT_MARKERS: usize = 45;

/// Against a logarithmic x, values that span this ratio get a logarithmic y too. A linear one would make steady growth
/// look explosive.
pub const LOG_LOG_RATIO: f64 = 6.0;

pub fn chart(data: &PlotData<'_>, axes: &Axes<'_>) -> Result<ExplainedChart, InputError> {
    let entries: Vec<usize> = data.entries().collect();
    let Some(x) = axes.x else {
        // No factor is free for the axis, so it gets a column that the panels and the series do not need.
        let column = if data.design.factor(SIZE).is_none() { SIZE } else { "protocol" };
        return chart_against(data, &data.design.read_column(column), &entries);
    };
    chart_against(data, x, &entries)
}

/// The chart of some `entries`, with a factor along x.
pub fn chart_against(data: &PlotData<'_>, x: &Factor, entries: &[usize]) -> Result<ExplainedChart, InputError> {
    let entries: Vec<usize> = entries.iter().copied().filter(|&entry| data.estimate(entry).is_some()).collect();
    if entries.is_empty() {
        return Err(InputError::new("no trial of these points has this measure; choose another with where"));
    }
    let (infinite, entries): (Vec<usize>, Vec<usize>) =
        entries.iter().partition(|&&entry| data.estimate(entry).is_some_and(|estimate| estimate.is_infinite()));
    if entries.is_empty() {
        return Err(InputError::new(
            "every value here is infinite, so there is nothing to draw; choose others with where",
        ));
    }
    let x_axis = FactorAxis::new(data, x)?;
    let marks_of = |entries: &[usize]| -> Vec<Mark> {
        entries.iter().filter_map(|&entry| mark(data, entry, x_axis.coordinates[entry])).collect()
    };
    let is_log = suits_log_axis(data, &marks_of(&entries), &x_axis.dimension.spacing);
    let has_no_place =
        |&entry: &usize| is_log && data.estimate(entry).is_some_and(|estimate| estimate.interval.high == Some(0.0));
    let (zeros, entries): (Vec<usize>, Vec<usize>) = entries.into_iter().partition(has_no_place);
    let marks = marks_of(&entries);
    let arrangement = Arrangement::with_series(data, &entries, &[x])?;
    let y_axis = Dimension::new(data.estimate_label(), Spacing::log_or_linear(is_log));

    let is_categorical = x_axis.dimension.spacing.is_categorical();
    let series = &arrangement.series;
    let mut panels = PanelMaker {
        data,
        x_axis: &x_axis,
        series,
        scales: Scales { is_log_x: x_axis.dimension.spacing == Spacing::Log, is_log_y: is_log },
        has_large_markers: false,
        lines: SeriesLines::new(data, is_categorical, is_log),
        fits: Fits::new(data, x.name == SIZE && !is_categorical),
        claim_lines: ClaimLines::new(data, &x.name, is_categorical),
        minima: Minima::new(data, x),
    };
    let mut explained = arrangement.chart(x_axis.dimension.clone(), y_axis, |panel| panels.shapes(panel));
    explain_bars(&mut explained.explanation, data, &marks, is_log);
    if panels.has_large_markers {
        explained.explanation.details.push("A few markers are enlarged to show their shape.".to_owned());
    }
    let fit_label = panels.fits.sole_label(&explained);
    panels.lines.explain(&mut explained, fit_label.as_deref());
    panels.fits.explain(&mut explained, series.is_crossed);
    panels.minima.explain(&mut explained);
    panels.claim_lines.explain(&mut explained, series);
    if !infinite.is_empty() {
        explained.explanation.warn(format!("Left out: {} point(s) whose value is infinite.", infinite.len()), "");
    }
    if !zeros.is_empty() {
        let sentence = format!("Left out: {} point(s) at 0, which a logarithmic axis lacks.", zeros.len());
        explained.explanation.warn(sentence, "--log-y false shows them.");
    }
    Ok(explained)
}

/// Makes the shapes of each panel. Its parts remember what must be explained.
struct PanelMaker<'a> {
    data: &'a PlotData<'a>,
    x_axis: &'a FactorAxis,
    series: &'a SeriesSet,
    scales: Scales,
    has_large_markers: bool,
    lines: SeriesLines<'a>,
    fits: Fits<'a>,
    claim_lines: ClaimLines<'a>,
    minima: Minima<'a>,
}

impl PanelMaker<'_> {
    /// The shapes of one panel. All lines lie behind all markers.
    ///
    /// The claims are the last lines, because a series that attains a bound would hide it.
    fn shapes(&mut self, panel: &PanelEntries) -> Vec<PanelShape> {
        let data = self.data;
        let placed: Vec<PlacedSeries> = panel.series.iter().map(|series| self.place(series)).collect();
        let claims = self.claim_lines.shapes(&placed);
        let mut lines = Vec::new();
        if data.comparison.is_some() {
            lines.push(PanelShape::Level(Stroke::Hairline, 1.0));
        }
        let mut markers = Vec::new();
        for (series, placed) in panel.series.iter().zip(&placed) {
            let point = |at: &PlacedEntry| {
                Some(SeriesPoint { mark: mark(data, at.entry, at.x)?, exact: self.lines.exact_value(at.entry) })
            };
            let points: Vec<SeriesPoint> = placed.entries.iter().filter_map(point).collect();
            // Values that are all exact need no fit to lead the eye.
            let is_sampled = series.entries.iter().any(|&entry| data.row(entry).is_sampled());
            let fit = self.fits.curve(series.index, &panel.label, &series.entries).filter(|_| is_sampled);
            let mut own_lines = self.lines.shapes(series.style, &points, fit);
            self.claim_lines.bend(series.index, &mut own_lines, self.scales);
            lines.extend(own_lines);
            markers.push(PanelShape::Marks(series.style, points.iter().map(|point| point.mark).collect()));
            markers.extend(self.large_markers(series, &points));
        }
        lines.extend(claims);
        markers.extend(self.minima.shapes(&placed));
        lines.into_iter().chain(markers).collect()
    }

    /// Gives each entry of a series its horizontal coordinate.
    fn place(&self, series: &SeriesEntries) -> PlacedSeries {
        let slot = (series.index as f64 + 0.5) / self.series.count() as f64;
        let dodge = if self.x_axis.dimension.spacing.is_categorical() { DODGE_WIDTH * (slot - 0.5) } else { 0.0 };
        let place = |&entry: &usize| PlacedEntry { entry, x: self.x_axis.coordinates[entry] + dodge };
        PlacedSeries { index: series.index, style: series.style, entries: series.entries.iter().map(place).collect() }
    }

    /// A few markers at full size, for a long series that only its markers tell from another.
    fn large_markers(&mut self, series: &SeriesEntries, points: &[SeriesPoint]) -> Option<PanelShape> {
        if !self.series.is_crossed || points.len() <= MAX_DISTINCT_MARKERS {
            return None;
        }
        let positions: Vec<Position> = points.iter().filter_map(|point| Some((point.mark.x, point.mark.y?))).collect();
        let sparse = sparse_markers(&positions, self.scales.is_log_x, series.index, self.series.count());
        self.has_large_markers = true;
        Some(PanelShape::Glyphs(Glyph::Marker(series.style), sparse))
    }
}

/// An entry's estimate and interval on the figure's scale, at the coordinate `x`.
pub fn mark(data: &PlotData<'_>, entry: usize, x: f64) -> Option<Mark> {
    let interval = data.estimate(entry)?.interval;
    Some(Mark { x, y: data.scaled_mean(entry), low: interval.low, high: interval.high })
}

/// Whether the vertical axis should be logarithmic. It cannot be if no value is positive, or any is negative.
fn suits_log_axis(data: &PlotData<'_>, marks: &[Mark], x_spacing: &Spacing) -> bool {
    // What never happened is known by its upper limit.
    let magnitude = |mark: &Mark| mark.y.filter(|&y| y > 0.0).or(mark.high).unwrap_or(mark.low);
    let ratio = if *x_spacing == Spacing::Log { LOG_LOG_RATIO } else { LOG_AXIS_RATIO };
    let is_wanted = data.options.log_y().unwrap_or_else(|| spans_ratio(marks.iter().map(magnitude), ratio));
    // A watch can be negative.
    let has_negative = marks.iter().any(|mark| mark.y.is_some_and(|y| y < 0.0));
    is_wanted && !has_negative && marks.iter().any(|mark| magnitude(mark) > 0.0)
}

/// Says what the bars and the arrows mean.
pub fn explain_bars(explanation: &mut Explanation, data: &PlotData<'_>, marks: &[Mark], is_log: bool) {
    if data.estimates().all(|estimate| !estimate.is_sampled()) {
        explanation.say_exact();
        return;
    }
    explanation.brief = format!("Bars: {}s.", data.interval_name());
    let details = &mut explanation.details;
    details.push(format!("Bars are {}s; a marker may hide a short one.", data.interval_name()));
    if data.estimates().any(|estimate| !estimate.is_sampled()) {
        details.push("Points that were not sampled are exact, and have no bar.".to_owned());
    }
    if marks.iter().any(|mark| mark.high.is_none()) {
        details.push("An upward arrow means that no upper limit is known.".to_owned());
        explanation.brief += " ↑: no upper limit.";
    }
    if marks.iter().any(|mark| mark.y.is_none()) {
        let or_zero = if data.comparison.is_some() { ", or a baseline that was estimated as 0" } else { "" };
        details.push(format!("A bar without a marker is for censored trials{or_zero}."));
    }
    if is_log && marks.iter().any(|mark| mark.low <= 0.0) {
        details.push("A downward arrow means that the interval reaches 0.".to_owned());
        explanation.brief += " ↓: no lower limit above 0.";
    }
}
