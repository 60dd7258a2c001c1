//! A time course: the means of the watches over time, with their intervals and exact values.
//!
//! A curve with few times has a marker and a bar at each. One with many is a line in a band.

use super::lines::{EXACT_CURVE, SeriesLines, SeriesPoint, explain_exact_curves, sparse_markers};
use super::means::{self, LOG_LOG_RATIO};
use crate::error::InputError;
use crate::model::Number;
use crate::report::figure::arrange::{Arrangement, PanelEntries, SeriesEntries};
use crate::report::figure::caption::{ExplainedChart, Explanation};
use crate::report::figure::chart::{Dimension, LOG_AXIS_RATIO, Mark, PanelShape, Position, Spacing, spans_ratio};
use crate::report::figure::data::PlotData;
use crate::report::figure::factor_axis::{MIN_LOG_RATIO, linear_spacing, spacing_for};
use crate::report::figure::style::{Glyph, Stroke};
use crate::sweep::AT_TIME;

/// The most times at which a curve has markers and bars.
const MAX_MARKED_TIMES: usize = 40;

/// A curve is *front-loaded* if it covers half its range within this share of its time. A linear axis would hide that part.
const EARLY_SHARE: f64 = 0.05;

pub fn chart(data: &PlotData<'_>) -> Result<ExplainedChart, InputError> {
    let times = data.design.factor(AT_TIME).expect("the selection has put the time along x");
    let (mut entries, unknown): (Vec<usize>, Vec<usize>) =
        data.entries().partition(|&entry| data.scaled_mean(entry).is_some());
    if entries.is_empty() {
        return Err(InputError::new("trials were stopped before each of these times; let them run longer"));
    }
    let x_spacing = time_spacing(data, &Arrangement::with_series(data, &entries, &[times])?);
    let count_with_start = entries.len();
    entries.retain(|&entry| x_spacing != Spacing::Log || time_of(data, entry) > 0.0);

    let arrangement = Arrangement::with_series(data, &entries, &[times])?;
    let is_log = suits_log_axis(data, &arrangement, &x_spacing);
    let mut panels = PanelMaker {
        data,
        is_dense: arrangement.curves().any(|curve| curve.len() > MAX_MARKED_TIMES),
        series_count: arrangement.series.count(),
        is_log_x: x_spacing == Spacing::Log,
        is_log,
        lines: SeriesLines::new(data, false, is_log),
        has_exact_curves: false,
    };
    let y_axis = Dimension::new(data.estimate_label(), Spacing::log_or_linear(is_log));
    let x_axis = Dimension::new(data.axis_title(times), x_spacing);
    let mut explained = arrangement.chart(x_axis, y_axis, |panel| panels.shapes(panel));
    panels.explain_intervals(&mut explained.explanation, &entries);
    panels.lines.explain(&mut explained, None);
    if panels.has_exact_curves {
        explain_exact_curves(data, &mut explained);
    }

    let explanation = &mut explained.explanation;
    if entries.len() < count_with_start {
        explanation.warn("A logarithmic axis has no t = 0.".to_owned(), "");
    }
    if is_log && entries.iter().any(|&entry| data.scaled_mean(entry) <= Some(0.0)) {
        explanation.warn("A curve is broken where its mean is not above 0.".to_owned(), "");
    }
    // A comparison says for itself which rows have no ratio.
    let hidden = unknown.iter().filter(|&&entry| data.row(entry).mean().is_none()).count();
    if hidden > 0 {
        explanation.warn(format!("Left out: {hidden} mean(s) that censoring or rounding hides."), "");
    }
    Ok(explained)
}

fn time_of(data: &PlotData<'_>, entry: usize) -> f64 {
    data.row(entry).course_time().map_or(f64::NAN, Number::to_f64)
}

/// The means of a curve, each at its time.
fn means_of(data: &PlotData<'_>, curve: &[usize]) -> Vec<Position> {
    curve.iter().filter_map(|&entry| Some((time_of(data, entry), data.scaled_mean(entry)?))).collect()
}

/// The spacing of the times. It is logarithmic if they crowd at the start, or if all the curves are front-loaded.
fn time_spacing(data: &PlotData<'_>, arrangement: &Arrangement) -> Spacing {
    let mut times: Vec<f64> = arrangement.curves().flatten().map(|&entry| time_of(data, entry)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let later = &times[times.partition_point(|&time| time == 0.0)..];
    let suits_log = || {
        let are_front_loaded = arrangement.curves().all(|curve| is_front_loaded(&means_of(data, curve)));
        spacing_for(later) == Spacing::Log || are_front_loaded && spans_ratio(later.iter().copied(), MIN_LOG_RATIO)
    };
    let is_log = !later.is_empty() && data.options.log_x().unwrap_or_else(suits_log);
    if is_log { Spacing::Log } else { linear_spacing(&times) }
}

fn is_front_loaded(curve: &[Position]) -> bool {
    let range = |positions: &[Position]| {
        let means = || positions.iter().map(|&(_, mean)| mean);
        means().fold(f64::NEG_INFINITY, f64::max) - means().fold(f64::INFINITY, f64::min)
    };
    let Some(&(last_time, _)) = curve.last() else { return false };
    let early = &curve[..curve.partition_point(|&(time, _)| time <= EARLY_SHARE * last_time)];
    range(early) >= range(curve) / 2.0
}

/// Whether the means get a logarithmic axis. Unasked, they do if all are positive, and some curve spans a wide range.
fn suits_log_axis(data: &PlotData<'_>, arrangement: &Arrangement, x_spacing: &Spacing) -> bool {
    let means = |curve: &[usize]| means_of(data, curve).into_iter().map(|(_, mean)| mean);
    let all_means = || arrangement.curves().flat_map(means);
    let ratio = if *x_spacing == Spacing::Log { LOG_LOG_RATIO } else { LOG_AXIS_RATIO };
    match data.options.log_y() {
        Some(is_wanted) => is_wanted && all_means().any(|mean| mean > 0.0),
        None => {
            all_means().all(|mean| mean > 0.0) && arrangement.curves().any(|curve| spans_ratio(means(curve), ratio))
        }
    }
}

/// Makes the shapes of each panel, and remembers what the legend must explain.
struct PanelMaker<'a> {
    data: &'a PlotData<'a>,
    /// Whether the curves have too many times for a marker at each.
    is_dense: bool,
    series_count: usize,
    is_log_x: bool,
    /// Whether the vertical axis is logarithmic.
    is_log: bool,
    lines: SeriesLines<'a>,
    /// Whether a dense curve has its exact values beside it.
    has_exact_curves: bool,
}

impl PanelMaker<'_> {
    /// The shapes of one panel. All bands lie behind all lines, and those behind all markers.
    fn shapes(&mut self, panel: &PanelEntries) -> Vec<PanelShape> {
        let data = self.data;
        let mut bands = Vec::new();
        let mut lines = Vec::from_iter(data.comparison.is_some().then_some(PanelShape::Level(Stroke::Hairline, 1.0)));
        let mut markers = Vec::new();
        for &SeriesEntries { index, style, ref entries } in &panel.series {
            let marks = self.marks(entries);
            if self.is_dense {
                let means = means_of(data, entries);
                let exact = self.exact_curve(entries);
                self.has_exact_curves |= exact.iter().any(|(_, value)| value.is_finite());
                bands.extend(self.bands(&marks).map(|outline| PanelShape::Area(style, outline)));
                let sparse = sparse_markers(&means, self.is_log_x, index, self.series_count);
                markers.push(PanelShape::Glyphs(Glyph::Marker(style), sparse));
                lines.extend([PanelShape::Line(Stroke::Series(style), means), PanelShape::Line(EXACT_CURVE, exact)]);
            } else {
                let point = |(&mark, &entry)| SeriesPoint { mark, exact: self.lines.exact_value(entry) };
                let points: Vec<SeriesPoint> = marks.iter().zip(entries).map(point).collect();
                lines.extend(self.lines.shapes(style, &points, None));
                markers.push(PanelShape::Marks(style, marks));
            }
        }
        bands.into_iter().chain(lines).chain(markers).collect()
    }

    /// The mark of each entry. One that has no interval gets no bar.
    fn marks(&self, entries: &[usize]) -> Vec<Mark> {
        let marks = entries.iter().filter_map(|&entry| means::mark(self.data, entry, time_of(self.data, entry)));
        let without_bar = |mark: Mark| Mark { low: mark.y.unwrap_or(mark.low), high: mark.y, ..mark };
        marks.map(|mark| if mark.low.is_finite() { mark } else { without_bar(mark) }).collect()
    }

    /// The exact value beside each sampled mean, and NaN where there is none to show.
    fn exact_curve(&self, entries: &[usize]) -> Vec<Position> {
        let exact = |entry: usize| self.lines.exact_value(entry).filter(|_| self.data.row(entry).is_sampled());
        entries.iter().map(|&entry| (time_of(self.data, entry), exact(entry).unwrap_or(f64::NAN))).collect()
    }

    /// The outlines of the band round some marks. It is broken where the axis has no place for a limit.
    fn bands<'m>(&self, marks: &'m [Mark]) -> impl Iterator<Item = Vec<Position>> + use<'m> {
        let is_log = self.is_log;
        marks.split(move |mark| mark.high.is_none() || is_log && mark.low <= 0.0).map(|piece| {
            let upper_edge = piece.iter().filter_map(|mark| Some((mark.x, mark.high?)));
            upper_edge.chain(piece.iter().rev().map(|mark| (mark.x, mark.low))).collect()
        })
    }

    /// Says what the bars or the bands mean.
    fn explain_intervals(&self, explanation: &mut Explanation, entries: &[usize]) {
        let data = self.data;
        let marks = self.marks(entries);
        if self.is_dense && data.estimates().any(|estimate| estimate.is_sampled()) {
            explanation.say_bands(data, "time");
            if self.bands(&marks).count() > 1 {
                explanation.details.push("There is no band where the axis has no place for a limit.".to_owned());
            }
        } else {
            means::explain_bars(explanation, data, &marks, self.is_log);
        }
        if data.estimates().any(|estimate| !estimate.has_interval()) {
            explanation.details.push("A mean whose trials nearly all agree has no interval.".to_owned());
        }
    }
}
