//! The lines that go with the markers of a series.
//!
//! A marker is a sample, and there is one line through the markers. It joins the exact values where those are known.
//! Elsewhere it is the fitted law, and failing that it only joins the markers.

use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{LegendKey, Mark, PanelShape, Position};
use crate::report::figure::data::PlotData;
use crate::report::figure::options::Part;
use crate::report::figure::style::{Glyph, SeriesStyle, Stroke};

/// The most sampled estimates that are joined by a line. Between more, it would show only their noise.
const MAX_JOINED: usize = 150;

/// The number of markers along a curve that has too many positions for one at each.
const SPARSE_MARKERS: usize = 6;

/// The line of exact values beside a sampled curve that is itself a line.
pub const EXACT_CURVE: Stroke = Stroke::Broken(3);

/// An estimate, with its exact value if that is to be shown.
#[derive(Clone, Copy)]
pub struct SeriesPoint {
    pub mark: Mark,
    pub exact: Option<f64>,
}

/// Makes the lines of each series, and remembers what must be explained.
pub struct SeriesLines<'a> {
    data: &'a PlotData<'a>,
    /// Whether the horizontal axis has categories, between which no line can run.
    is_categorical: bool,
    /// Whether the vertical axis is logarithmic.
    is_log: bool,
    /// Whether exact values are set beside samples.
    shows_exact: bool,
    has_exact_lines: bool,
    has_exact_dashes: bool,
    has_fits: bool,
    has_guides: bool,
    /// Whether solid lines join samples, as they do where there are no exact values to show.
    joins_samples: bool,
}

impl<'a> SeriesLines<'a> {
    pub fn new(data: &'a PlotData<'a>, is_categorical: bool, is_log: bool) -> Self {
        let mut lines = Self {
            data,
            is_categorical,
            is_log,
            shows_exact: !data.options.hides(Part::Exact) && data.estimates().any(|estimate| estimate.is_sampled()),
            has_exact_lines: false,
            has_exact_dashes: false,
            has_fits: false,
            has_guides: false,
            joins_samples: false,
        };
        lines.shows_exact = data.entries().any(|entry| lines.exact_value(entry).is_some() && !data.is_baseline(entry));
        lines
    }

    /// The exact value of an entry, if it is to be shown.
    pub fn exact_value(&self, entry: usize) -> Option<f64> {
        // What never happened may be so rare that its exact value would stretch a logarithmic axis beyond use.
        let is_too_rare = self.is_log && self.data.row(entry).mean() == Some(0.0);
        self.data.scaled_exact(entry).filter(|_| self.shows_exact && !is_too_rare)
    }

    /// The lines of a series with these `points`, from left to right. It may have the curve of a `fit`.
    pub fn shapes(
        &mut self,
        style: SeriesStyle,
        points: &[SeriesPoint],
        fit: Option<Vec<Position>>,
    ) -> Vec<PanelShape> {
        let mut shapes = self.exact_shapes(style, points);
        if self.is_categorical {
            return shapes;
        }
        // A fit says nothing that a whole line of exact values does not.
        let fit = fit.filter(|_| points.iter().any(|point| point.exact.is_none()));
        let is_fitted = |point: &SeriesPoint| {
            let ends = fit.as_ref().and_then(|curve| curve.first().zip(curve.last()));
            ends.is_some_and(|(&(first, _), &(last, _))| (first..=last).contains(&point.mark.x))
        };
        let has_other_line = |left: &SeriesPoint, right: &SeriesPoint| {
            (left.exact.is_some() && right.exact.is_some()) || (is_fitted(left) && is_fitted(right))
        };
        let any_sampled = self.data.estimates().any(|estimate| estimate.is_sampled());
        if points.len() <= MAX_JOINED || !any_sampled {
            let is_guide = self.shows_exact || fit.is_some();
            let stroke = if is_guide { Stroke::Guide(style) } else { Stroke::Series(style) };
            for piece in points.chunk_by(|left, right| !has_other_line(left, right)).filter(|piece| piece.len() > 1) {
                let path = piece.iter().map(|SeriesPoint { mark, .. }| (mark.x, mark.y.unwrap_or(f64::NAN)));
                shapes.push(PanelShape::Line(stroke, path.collect()));
                self.has_guides |= is_guide;
                self.joins_samples |= !is_guide && any_sampled;
            }
        }
        self.has_fits |= fit.is_some();
        shapes.extend(fit.map(|curve| PanelShape::Line(Stroke::Fit(style), curve)));
        shapes
    }

    /// A line through each run of exact values, and a dash for each that stands alone.
    fn exact_shapes(&mut self, style: SeriesStyle, points: &[SeriesPoint]) -> Vec<PanelShape> {
        let mut shapes = Vec::new();
        let mut alone = Vec::new();
        for run in points.split(|point| point.exact.is_none()) {
            let path: Vec<Position> = run.iter().filter_map(|point| Some((point.mark.x, point.exact?))).collect();
            if self.is_categorical || path.len() < 2 {
                alone.extend(path);
            } else {
                shapes.push(PanelShape::Line(Stroke::Series(style), path));
                self.has_exact_lines = true;
            }
        }
        self.has_exact_dashes |= !alone.is_empty();
        shapes.push(PanelShape::Glyphs(Glyph::Dash(style.colour), alone));
        shapes
    }

    /// Adds the keys and the sentences for the lines that were drawn. A sole series has the `fit_label` in its key.
    pub fn explain(&self, ExplainedChart { chart, explanation }: &mut ExplainedChart, fit_label: Option<&str>) {
        let sole_series = if let [only] = &chart.series[..] { Some(only.style) } else { None };
        let style = sole_series.unwrap_or(SeriesStyle::NEUTRAL);
        let mut keys = Vec::new();
        if self.has_exact_lines {
            keys.push(LegendKey::stroke(Stroke::Series(style), "exact"));
            explanation.details.push("Solid lines join exact values.".to_owned());
        } else if self.has_exact_dashes {
            keys.push(LegendKey::glyph(Glyph::Dash(style.colour), "exact"));
        }
        if self.has_exact_dashes {
            explanation.details.push("A short level dash is an exact value.".to_owned());
        }
        if self.has_fits {
            keys.push(LegendKey::stroke(Stroke::Fit(style), fit_label.unwrap_or("fit")));
            explanation.details.push("Coloured dashes are fits, over the sizes that they use.".to_owned());
        }
        if self.has_guides || self.joins_samples {
            let lines = match (self.has_guides, self.joins_samples) {
                (true, true) => "Pale and solid lines",
                (true, false) => "Pale lines",
                (false, _) => "Solid lines",
            };
            explanation.details.push(format!("{lines} only join the markers."));
        }
        let has_markers = self.data.estimates().any(|estimate| estimate.value.is_some());
        let all_sampled = self.data.estimates().all(|estimate| estimate.is_sampled());
        if sole_series.is_some() && !keys.is_empty() && has_markers && all_sampled {
            keys.insert(0, LegendKey::glyph(Glyph::Marker(style), "sampled"));
        }
        keys.iter_mut().for_each(|key| key.label = self.data.renamer.name(&key.label));
        chart.legend.push(keys);
    }
}

/// Adds the key and the sentence for the [`EXACT_CURVE`].
pub fn explain_exact_curves(data: &PlotData<'_>, ExplainedChart { chart, explanation }: &mut ExplainedChart) {
    chart.legend.push(vec![LegendKey::stroke(EXACT_CURVE, &data.renamer.name("exact"))]);
    explanation.details.push("Black dashes are exact values.".to_owned());
}

/// The horizontal positions of a few markers that tell a long curve from the others, from its `first` x to its `last`.
///
/// The series with each `index` has its own offset, so that markers on similar curves do not hide each other.
pub fn sparse_places(first: f64, last: f64, is_log: bool, index: usize, series_count: usize) -> Vec<f64> {
    let offset = (index as f64 + 0.5) / series_count as f64;
    let place = |marker: usize| {
        let share = (marker as f64 + offset) / SPARSE_MARKERS as f64;
        if is_log { first * (last / first).powf(share) } else { first + share * (last - first) }
    };
    if series_count > 1 { (0..SPARSE_MARKERS).map(place).collect() } else { Vec::new() }
}

/// Those of a curve's `positions` that are next after its [`sparse_places`].
pub fn sparse_markers(positions: &[Position], is_log: bool, index: usize, series_count: usize) -> Vec<Position> {
    let Some((&(first, _), &(last, _))) = positions.first().zip(positions.last()) else { return Vec::new() };
    let next_after = |place: f64| positions.get(positions.partition_point(|&(x, _)| x < place)).copied();
    sparse_places(first, last, is_log, index, series_count).into_iter().filter_map(next_after).collect()
}
