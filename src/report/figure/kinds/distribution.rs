//! What histograms and survival curves share: each series is one entry, and its curve comes from the distribution of
//! its trials, from its exact tail, or from both.

use std::collections::{BTreeSet, HashMap};

use super::lines::{EXACT_CURVE, explain_exact_curves, sparse_places};
use crate::analysis::ExactTail;
use crate::error::InputError;
use crate::model::Statistic;
use crate::report::digits::significant;
use crate::report::figure::arrange::{Arrangement, PanelEntries};
use crate::report::figure::caption::{CHOOSE_ROWS, ExplainedChart};
use crate::report::figure::chart::{Dimension, PanelShape, Position, Spacing};
use crate::report::figure::data::PlotData;
use crate::report::figure::options::Part;
use crate::report::figure::style::{Glyph, Stroke};
use crate::sweep::{Distribution, Row};

/// The most cells of distributions that are held in memory. A curve beyond these has its distribution read again.
const MAX_HELD_CELLS: usize = 1 << 20;

/// How a kind of figure shows distributions.
pub struct DistributionStyle<F> {
    pub y_axis: Dimension,
    /// Makes the curves for the trials in one panel, in their order.
    pub curves: F,
    /// Makes the line for an exact tail, whose values are to be divided by the given number.
    pub exact_path: fn(&ExactTail, f64) -> Vec<Position>,
}

/// The trials of one entry.
pub struct EntryTrials<'a> {
    pub row: &'a Row,
    pub distribution: Distribution,
    /// The value of the figure's scale, by which the trials' values are divided.
    pub divisor: f64,
}

/// A line of level steps, and the outline of an area to shade behind it. Either can be empty.
pub struct StepCurve {
    pub path: Vec<Position>,
    pub area: Vec<Position>,
}

/// What one pass over the distributions of all entries finds.
struct Survey {
    /// The entries that have a distribution or an exact tail.
    entries: Vec<usize>,
    /// Whether any has a distribution.
    any_sampled: bool,
    /// Whether all values are whole numbers on the figure's scale.
    all_whole: bool,
    any_censored: bool,
    /// The distributions by entry, as far as there is room for them.
    held: HashMap<usize, Distribution>,
}

/// A chart with a curve for each entry that has a distribution.
pub fn chart(
    data: &PlotData<'_>,
    style: DistributionStyle<impl Fn(&[EntryTrials<'_>]) -> Vec<StepCurve>>,
) -> Result<ExplainedChart, InputError> {
    let Survey { entries, any_sampled, mut all_whole, any_censored, held } = Survey::of(data);
    if entries.is_empty() {
        return Err(InputError::new(why_there_are_none(data)));
    }
    let arrangement = Arrangement::with_series(data, &entries, &[])?;
    let mut exact_paths = HashMap::new();
    for entry in arrangement.curves().map(|entries| entries[0]) {
        let is_hidden = data.options.hides(Part::Exact) && data.row(entry).is_sampled();
        if data.exact_tail_seconds(entry).is_some() && !is_hidden {
            let sampled_end = held.get(&entry).and_then(|distribution| distribution.reaching(1.0));
            let tail = exact_tail(data, entry, sampled_end.unwrap_or(0.0))?;
            all_whole &= tail.is_whole && data.divisor(entry) == 1.0;
            exact_paths.insert(entry, (style.exact_path)(&tail, data.divisor(entry)));
        }
    }

    let is_log_x = data.options.log_x == Some(true);
    let spacing = if all_whole && !is_log_x { Spacing::Whole } else { Spacing::log_or_linear(is_log_x) };
    let mut panels = PanelMaker {
        data,
        curves: style.curves,
        held,
        exact_paths,
        series_count: arrangement.series.count(),
        is_log_x,
        has_exact_beside_samples: false,
        without_curve: 0,
        with_curve: BTreeSet::new(),
    };
    let mut explained =
        arrangement.chart(Dimension::new(value_label(data), spacing), style.y_axis, |panel| panels.shapes(panel));
    if panels.with_curve.is_empty() {
        return Err(InputError::new("no trial here has a value above 0, so there is no curve; use kind means"));
    }
    if !arrangement.series.is_crossed {
        let keys = explained.chart.legend[0].iter_mut().enumerate();
        keys.filter(|(index, _)| !panels.with_curve.contains(index)).for_each(|(_, key)| key.label.clear());
    }
    if panels.has_exact_beside_samples {
        explain_exact_curves(data, &mut explained);
    }

    let explanation = &mut explained.explanation;
    if !any_sampled {
        explanation.say_exact();
    } else if entries.iter().any(|&entry| !data.row(entry).is_sampled()) {
        explanation.details.push("Points that were not sampled have exact curves.".to_owned());
    }
    let censored_share = |&entry: &usize| data.row(entry).censored as f64 / data.row(entry).trials.max(1) as f64;
    let most_censored = entries.iter().map(censored_share).fold(0.0, f64::max);
    if any_censored {
        let extent = if entries.len() > 1 { "Up to " } else { "" };
        let share = significant(100.0 * most_censored, 3);
        explanation.caveats.push(format!("{extent}{share}% of the trials are censored, and not drawn."));
        explanation.details.push("Censored trials count in the total.".to_owned());
    }
    if panels.without_curve > 0 {
        explanation.warn(format!("Left out: {} point(s) with no trial above 0.", panels.without_curve), "");
    }
    let left_out = data.entries().len() - entries.len();
    if left_out > 0 {
        explanation.warn(format!("Left out: {left_out} point(s) with no stored trials or exact tail."), CHOOSE_ROWS);
    }
    Ok(explained)
}

/// The trials' values on the figure's scale, such as `stabilization time / N²`.
fn value_label(data: &PlotData<'_>) -> String {
    data.scaled_label(&if data.has_several_measures() { "value".to_owned() } else { data.measure_title() })
}

/// Computes the exact tail of an entry, up to `least_end` and to each time whose exact chance was asked for.
fn exact_tail(data: &PlotData<'_>, entry: usize, least_end: f64) -> Result<ExactTail, InputError> {
    let row = data.row(entry);
    let asked_time = |other: &Row| match other.statistic {
        Statistic::Beyond(time) | Statistic::Within(time) => Some(time.to_f64()),
        _ => None,
    };
    let is_about_same =
        |other: &&Row| !other.is_sampled() && other.measure_index == row.measure_index && other.has_point_of(row);
    let end = data.material.rows.iter().filter(is_about_same).filter_map(asked_time).fold(least_end, f64::max);
    ExactTail::of(row, end).map_err(|error| InputError::new(format!("{}: {error}", row.point)))
}

impl Survey {
    fn of(data: &PlotData<'_>) -> Self {
        let mut survey = Self {
            entries: Vec::new(),
            any_sampled: false,
            all_whole: true,
            any_censored: false,
            held: HashMap::new(),
        };
        let mut cell_count = 0;
        for entry in data.entries() {
            let Some(distribution) = data.read_distribution(entry) else {
                survey.entries.extend(data.exact_tail_seconds(entry).map(|_| entry));
                continue;
            };
            survey.entries.push(entry);
            survey.any_sampled = true;
            survey.all_whole &= (distribution.step / data.divisor(entry)).fract() == 0.0;
            survey.any_censored |= distribution.hidden_from.is_some();
            cell_count += distribution.cells.len();
            if cell_count <= MAX_HELD_CELLS {
                survey.held.insert(entry, distribution);
            }
        }
        survey
    }
}

/// The reason that no entry has a distribution, and the remedy.
fn why_there_are_none(data: &PlotData<'_>) -> &'static str {
    if data.design.rows().all(Row::is_rate) {
        "a rate is all entries over all time, and has no distribution; pick another measure with where"
    } else if data.design.rows().all(Row::is_of_long_run) {
        "with corruption only means are measured, and no distributions; leave out kind"
    } else if data.design.rows().all(|row| row.course_time().is_some()) {
        "a watch has only its means over time; pick a measure such as time with where"
    } else if data.design.rows().all(|row| !row.is_sampled() && row.statistic == Statistic::Mean) {
        "the tails of this measure are out of exact reach here; sample them with `run`"
    } else if data.design.rows().any(|row| row.moments().is_some()) {
        "distributions are kept in a folder's parts, and this one has none; run its command or study again"
    } else {
        "none of these rows has finished trials to show; pick a measure such as time with where"
    }
}

/// Makes the shapes of each panel, and remembers what must be explained.
struct PanelMaker<'a, F> {
    data: &'a PlotData<'a>,
    curves: F,
    /// The distributions that have been read already, and the lines of the exact tails, by entry.
    held: HashMap<usize, Distribution>,
    exact_paths: HashMap<usize, Vec<Position>>,
    series_count: usize,
    is_log_x: bool,
    has_exact_beside_samples: bool,
    /// The number of entries whose curve is empty.
    without_curve: usize,
    /// The indices of the series that have a curve in some panel.
    with_curve: BTreeSet<usize>,
}

impl<F: Fn(&[EntryTrials<'_>]) -> Vec<StepCurve>> PanelMaker<'_, F> {
    /// The shapes of one panel. All areas lie behind all lines, and those behind all markers.
    fn shapes(&mut self, panel: &PanelEntries) -> Vec<PanelShape> {
        let mut sampled_curves = self.sampled_curves(panel);
        let mut areas = Vec::new();
        let mut lines = Vec::new();
        let mut in_front = Vec::new();
        for series in &panel.series {
            let entry = series.entries[0];
            let mut exact_path = self.exact_paths.remove(&entry);
            let exact_curve = || StepCurve { path: exact_path.take().unwrap_or_default(), area: Vec::new() };
            let StepCurve { path, area } = sampled_curves.remove(&entry).unwrap_or_else(exact_curve);
            if path.iter().all(|&(_, y)| y <= 0.0) {
                self.without_curve += 1;
                continue;
            }
            self.with_curve.insert(series.index);
            self.has_exact_beside_samples |= exact_path.is_some();
            in_front.extend(exact_path.map(|path| PanelShape::Line(EXACT_CURVE, path)));
            in_front.push(PanelShape::Glyphs(Glyph::Marker(series.style), self.markers(&path, series.index)));
            areas.push(PanelShape::Area(series.style, area));
            lines.push(PanelShape::Line(Stroke::Series(series.style), path));
        }
        areas.into_iter().chain(lines).chain(in_front).collect()
    }

    /// The curve of each entry in a panel that has a distribution.
    fn sampled_curves(&mut self, panel: &PanelEntries) -> HashMap<usize, StepCurve> {
        let data = self.data;
        let mut entries = Vec::new();
        let mut trials = Vec::new();
        for entry in panel.series.iter().map(|series| series.entries[0]) {
            if let Some(distribution) = self.held.remove(&entry).or_else(|| data.read_distribution(entry)) {
                entries.push(entry);
                trials.push(EntryTrials { row: data.row(entry), distribution, divisor: data.divisor(entry) });
            }
        }
        if trials.is_empty() {
            return HashMap::new();
        }
        entries.into_iter().zip((self.curves)(&trials)).collect()
    }

    /// A few positions on a path of level steps, whose markers tell it from the others without colour.
    fn markers(&self, path: &[Position], series: usize) -> Vec<Position> {
        let Some(&(first_x, _)) = path.iter().find(|&&(x, _)| x > 0.0 || !self.is_log_x) else { return Vec::new() };
        let (last_x, _) = path[path.len() - 1];
        let position = |x: f64| {
            let corners_passed = path.partition_point(|&(corner_x, _)| corner_x <= x);
            let (_, y) = path[corners_passed.saturating_sub(1)];
            (x, y)
        };
        sparse_places(first_x, last_x, self.is_log_x, series, self.series_count).into_iter().map(position).collect()
    }
}
