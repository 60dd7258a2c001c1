//! Choosing the claims that a figure draws.
//!
//! In each panel, every claim has a curve for each series that it applies to. The selection drops some of these, and
//! those that coincide become one line.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::bend::{Scales, keep_to_own_side};
use super::curve::{ClaimCurve, PlacedSeries};
use super::words::DrawnClaim;
use crate::model::{Assertion, Claim, MeasureKind, SIZE};
use crate::report::claim_text::{published, short_source};
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{PanelShape, Position};
use crate::report::figure::data::PlotData;
use crate::report::figure::options::ClaimSelection;
use crate::report::figure::series::SeriesSet;
use crate::report::figure::style::Stroke;

/// A claim that takes more lines than this in one panel is drawn only on request.
const MAX_LINES: usize = 2;

/// A claim that lies beyond the data by more than this factor is drawn only on request. It would squeeze the data flat.
const MAX_DISTANCE: f64 = 2.0;

/// The series of one category stand less than this far apart.
const CATEGORY_SPREAD: f64 = 0.7;

/// A dash for a category reaches this far to each side.
const DASH_HALF_WIDTH: f64 = 0.4;

/// The claims' lines in one figure.
pub struct ClaimLines<'a> {
    data: &'a PlotData<'a>,
    /// The column along the horizontal axis.
    x: &'a str,
    /// Whether the horizontal axis has categories, between which no line can run.
    is_categorical: bool,
    /// For each claim, the index of the first that says the same. Versions of a protocol file can have equal claims.
    first_equal: Vec<usize>,
    /// The indices of the claims that have a line. Their order here decides their dash patterns.
    drawn: Vec<usize>,
    /// For the index of each claim that applies anywhere, the series that it applies to.
    series_of_claim: BTreeMap<usize, BTreeSet<usize>>,
    /// The indices of the claims that have several lines in one panel.
    with_several_lines: BTreeSet<usize>,
    /// The curves of the latest panel.
    in_panel: Vec<ClaimCurve<'a>>,
    /// Whether the line of some series has been bent.
    has_bent: bool,
}

impl<'a> ClaimLines<'a> {
    pub fn new(data: &'a PlotData<'a>, x: &'a str, is_categorical: bool) -> Self {
        let identity =
            |claim: &'a Claim| (&claim.id, &claim.statement, &claim.source, &claim.measure, published(claim));
        let identities: Vec<_> = data.material.claims.iter().map(identity).collect();
        let first_equal = |identity| identities.iter().position(|other| other == identity).unwrap_or_default();
        Self {
            data,
            x,
            is_categorical,
            first_equal: identities.iter().map(first_equal).collect(),
            drawn: Vec::new(),
            series_of_claim: BTreeMap::new(),
            with_several_lines: BTreeSet::new(),
            in_panel: Vec::new(),
            has_bent: false,
        }
    }

    /// Whether the choice of claims was left to the figure.
    fn is_automatic(&self) -> bool {
        self.data.options.claims == ClaimSelection::Tightest
    }

    /// The lines of one panel.
    pub fn shapes(&mut self, panel: &[PlacedSeries]) -> Vec<PanelShape> {
        let curves = self.distinct_curves(panel);
        self.in_panel.clear();
        let mut shapes = Vec::new();
        for curve in &curves {
            let line_count = curves.iter().filter(|other| other.claim_index == curve.claim_index).count();
            if self.is_automatic() && line_count > MAX_LINES {
                continue;
            }
            if line_count > 1 {
                self.with_several_lines.insert(curve.claim_index);
            }
            let colour = curve.colour.filter(|_| line_count > 1);
            let stroke = Stroke::Claim { index: self.place_among_drawn(curve.claim_index), colour };
            shapes.extend(self.shapes_of_curve(curve, stroke, panel));
            self.in_panel.push(curve.clone());
        }
        shapes
    }

    /// Bends the `lines` that join the values of a `series` in the latest panel, where they would seem to break a claim.
    pub fn bend(&mut self, series: usize, lines: &mut [PanelShape], scales: Scales) {
        for line in lines {
            let PanelShape::Line(Stroke::Series(_) | Stroke::Guide(_), path) = line else { continue };
            for curve in self.in_panel.iter().filter(|curve| curve.series.contains(&series)) {
                self.has_bent |= keep_to_own_side(path, &curve.positions, scales);
            }
        }
    }

    /// The selected curves of all the series in a panel, with those that coincide taken as one.
    fn distinct_curves(&mut self, panel: &[PlacedSeries]) -> Vec<ClaimCurve<'a>> {
        let near_the_data = self.range_near_the_data(panel);
        let claim_indices = 0..self.data.material.claims.len();
        let mut distinct = Vec::new();
        for series in panel {
            let mut curves: Vec<_> =
                claim_indices.clone().filter_map(|index| ClaimCurve::new(self.data, index, series)).collect();
            curves.iter_mut().for_each(|curve| curve.claim_index = self.first_equal[curve.claim_index]);
            for curve in &curves {
                let is_selected = match &self.data.options.claims {
                    ClaimSelection::All => true,
                    ClaimSelection::Named(ids) => ids.contains(curve.id()),
                    ClaimSelection::Tightest => self.is_informative(curve, series, &curves, &near_the_data),
                };
                // A series with 8 ids meets a claim about N ids at N = 8, but that claim is not about the series.
                let is_about_series = is_selected || !self.is_about_one_point(curve);
                let covered = self.series_of_claim.entry(curve.claim_index).or_default();
                covered.extend(is_about_series.then_some(series.index));
                if is_selected {
                    self.add_curve(&mut distinct, curve, series);
                }
            }
        }
        distinct
    }

    /// The values that lie within [`MAX_DISTANCE`] of a panel's estimates.
    fn range_near_the_data(&self, panel: &[PlacedSeries]) -> RangeInclusive<f64> {
        let mut min = f64::INFINITY;
        let mut max = 0.0_f64;
        for at in panel.iter().flat_map(|series| &series.entries) {
            let row = self.data.row(at.entry);
            // A censored row has only a lower limit.
            if let Some(value) = row.mean().or_else(|| Some(row.interval()?.low)) {
                let scaled = value / self.data.divisor(at.entry);
                min = min.min(scaled);
                max = max.max(scaled);
            }
        }
        if self.data.design.rows().all(|row| row.is_probability() || row.measure_kind() == MeasureKind::StableShare) {
            // A share near 1 is read by its distance from 1, and no share exceeds that.
            let lowest = (min / MAX_DISTANCE).max(1.0 - (1.0 - min) * MAX_DISTANCE);
            return lowest..=(max * MAX_DISTANCE).min(1.0);
        }
        min / MAX_DISTANCE..=max * MAX_DISTANCE
    }

    fn is_about_one_point(&self, curve: &ClaimCurve<'_>) -> bool {
        !self.is_categorical && curve.known().count() == 1
    }

    /// Whether a curve is worth drawing unasked, beside the `rivals` for the same series.
    fn is_informative(
        &self,
        curve: &ClaimCurve<'_>,
        series: &PlacedSeries,
        rivals: &[ClaimCurve<'_>],
        near_the_data: &RangeInclusive<f64>,
    ) -> bool {
        // A limit for large N says nothing of a curve at one size.
        let is_limit = matches!(curve.claim.assertion, Assertion::Limit(..));
        !self.is_about_one_point(curve)
            && (!is_limit || self.x == SIZE)
            && curve.known().all(|(_, y)| near_the_data.contains(&y))
            && !curve.repeats_exact_values(self.data, series)
            && !rivals.iter().any(|rival| rival.is_tighter_than(curve))
    }

    /// Adds a curve to the `distinct` ones, or to one of the same claim that it coincides with.
    fn add_curve(&self, distinct: &mut Vec<ClaimCurve<'a>>, curve: &ClaimCurve<'a>, series: &PlacedSeries) {
        let filled_in = || if self.is_categorical { curve.clone() } else { curve.filled_in(self.data, series, self.x) };
        for other in distinct.iter_mut() {
            let is_same_claim = other.claim_index == curve.claim_index;
            // A claim that was asked for is drawn even on top of another.
            if (is_same_claim || self.is_automatic()) && curve.coincides_with(other) {
                other.series.push(series.index);
                if is_same_claim {
                    other.merge(&filled_in());
                }
                return;
            }
        }
        distinct.push(filled_in());
    }

    /// The place of a claim among those that are drawn. One that has not been drawn before gets the next.
    fn place_among_drawn(&mut self, claim_index: usize) -> usize {
        self.drawn.iter().position(|&drawn| drawn == claim_index).unwrap_or_else(|| {
            self.drawn.push(claim_index);
            self.drawn.len() - 1
        })
    }

    fn shapes_of_curve(&self, curve: &ClaimCurve<'_>, stroke: Stroke, panel: &[PlacedSeries]) -> Vec<PanelShape> {
        if let Some(value) = curve.constant_value()
            && self.spans_panel(curve, panel)
        {
            return vec![PanelShape::Level(stroke, value)];
        }
        if self.is_categorical {
            // The series of a category stand a little apart, and the claim is for the whole category.
            let dash = |&(x, y): &Position| vec![(x.round() - DASH_HALF_WIDTH, y), (x.round() + DASH_HALF_WIDTH, y)];
            return curve.positions.iter().map(|position| PanelShape::Line(stroke, dash(position))).collect();
        }
        let mut shapes = Vec::new();
        for piece in curve.positions.split(|(_, y)| !y.is_finite()) {
            match *piece {
                [] => {}
                // A single position is widened, so that it can be seen.
                [(x, y)] => shapes.push(PanelShape::Line(stroke, vec![(0.97 * x, y), (1.03 * x, y)])),
                _ => shapes.push(PanelShape::Line(stroke, piece.to_vec())),
            }
        }
        shapes
    }

    /// Whether a curve reaches from a panel's first entry to its last. Only then may it run from edge to edge.
    fn spans_panel(&self, curve: &ClaimCurve<'_>, panel: &[PlacedSeries]) -> bool {
        let coordinates = || panel.iter().flat_map(|series| &series.entries).map(|at| at.x);
        let leftmost = coordinates().fold(f64::INFINITY, f64::min);
        let rightmost = coordinates().fold(f64::NEG_INFINITY, f64::max);
        let (first_x, _) = curve.positions[0];
        let (last_x, _) = curve.positions[curve.positions.len() - 1];
        let tolerance = if self.is_categorical { CATEGORY_SPREAD } else { f64::MIN_POSITIVE };
        (first_x - leftmost).abs() < tolerance && (last_x - rightmost).abs() < tolerance
    }

    /// Gives each claim that was drawn its label and its sentence, in a figure that has these `series`.
    pub fn explain(&self, ExplainedChart { chart, explanation }: &mut ExplainedChart, series: &SeriesSet) {
        if self.has_bent {
            explanation
                .details
                .push("Where a straight line would seem to cross a claim, it bends with that.".to_owned());
        }
        if !self.drawn.is_empty() {
            explanation.details.push("Each claim is labelled once, on a broken line.".to_owned());
        }
        for claim_index in &self.drawn {
            let drawn = DrawnClaim {
                claim: &self.data.material.claims[*claim_index],
                series: self.series_of_claim[claim_index].clone(),
                has_several_lines: self.with_several_lines.contains(claim_index),
            };
            let mut label = drawn.label(self.data, series);
            if chart.claim_labels.contains(&label) {
                label += &format!(" [{}]", drawn.claim.id);
            }
            explanation.details.push(drawn.sentence(&label, series));
            chart.claim_labels.push(label);
            let Claim { id, statement, source, .. } = drawn.claim;
            chart.quotations.extend([id.clone(), statement.clone(), short_source(source)]);
        }
        explanation.remarks.extend(self.remark());
    }

    /// A hint that names the claims that apply, but that the automatic selection left out.
    fn remark(&self) -> Option<String> {
        let left_out = self.series_of_claim.keys().filter(|index| !self.drawn.contains(index));
        let ids: Vec<_> = left_out.map(|&index| self.data.material.claims[index].id.as_str()).collect();
        if !self.is_automatic() || ids.is_empty() {
            return None;
        }
        Some(format!("--claims can add these, which are looser or would crowd the figure: {}", ids.join(", ")))
    }
}
