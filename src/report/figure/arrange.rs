//! Sorting a figure's entries into panels and series.
//!
//! Nothing is averaged, so every factor that varies must show somewhere: along an axis, as a *facet* whose levels each
//! get a panel, or in the *series*, which each get a colour and a marker.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::caption::{CHOOSE_ROWS, ExplainedChart, Explanation};
use super::chart::{Chart, Dimension, Panel, PanelShape};
use super::data::PlotData;
use super::options::Options;
use super::series::SeriesSet;
use super::style::SeriesStyle;
use crate::error::InputError;
use crate::report::factors::{Factor, Group, Level, group_by};

const MAX_PANELS: usize = 24;

/// A factor becomes a facet unasked only if the figure then has no more than this many panels.
const MAX_DEFAULT_PANELS: usize = 6;

/// Series are split into panels if there are more than this many, which is the number of colours.
const MAX_SERIES_IN_ONE_PANEL: usize = 7;

/// The most series that are shown if `by` names no column.
const MAX_DEFAULT_SERIES: usize = 12;

/// The most series that are ever shown. Beyond this, the pairs of colour and marker repeat.
const MAX_SERIES: usize = 70;

/// A figure's entries, by panel and series.
pub struct Arrangement {
    pub panels: Vec<PanelEntries>,
    pub series: SeriesSet,
    /// Whether the panels show values in different units.
    has_mixed_units: bool,
    /// A sentence about the series that were left out, if any were.
    caveat: Option<String>,
}

/// The entries of one panel.
pub struct PanelEntries {
    pub label: String,
    pub series: Vec<SeriesEntries>,
}

/// The entries of one series in one panel.
pub struct SeriesEntries {
    /// The index of the series in the whole figure.
    pub index: usize,
    pub style: SeriesStyle,
    /// The entries, in the order of the first axis.
    pub entries: Vec<usize>,
}

impl Arrangement {
    /// Sorts `entries` into panels and series by every factor that is not on one of the `axes`.
    pub fn with_series(data: &PlotData<'_>, entries: &[usize], axes: &[&Factor]) -> Result<Self, InputError> {
        let options = data.options;
        let is_facet = |factor: &&Factor| {
            options.facet.contains(&factor.name) || (!options.by.contains(&factor.name) && has_mixed_units(factor))
        };
        let (mut facets, mut series_factors) = off_axis_factors(data, axes).into_iter().partition(is_facet);
        relieve_crowding(&mut facets, &mut series_factors, entries, options);

        let mut series = group_by(entries.iter().copied(), &series_factors);
        let max_series = if options.by.is_empty() { MAX_DEFAULT_SERIES } else { MAX_SERIES };
        let mut caveat = None;
        if series.len() > max_series {
            caveat = Some(format!("Only {max_series} of the {} series are shown.", series.len()));
            series = keep_longest(series, max_series);
        }
        let set = SeriesSet::new(data, &series, &series_factors);
        Ok(Self { caveat, ..Self::new(data, axes, &facets, &series, set)? })
    }

    /// Sorts `entries` into panels by every factor that is not on one of the `axes`. There is just one series.
    pub fn with_panels_only(data: &PlotData<'_>, entries: &[usize], axes: &[&Factor]) -> Result<Self, InputError> {
        let series = group_by(entries.iter().copied(), &[]);
        Self::new(data, axes, &off_axis_factors(data, axes), &series, SeriesSet::new(data, &series, &[]))
    }

    /// Spreads the `groups` of entries, which are the `series`, over a panel for each combination of the `facets`.
    fn new(
        data: &PlotData<'_>,
        axes: &[&Factor],
        facets: &[&Factor],
        groups: &[Group],
        series: SeriesSet,
    ) -> Result<Self, InputError> {
        let series_of_entry = Group::index_of_each_entry(groups);
        let panels = group_by(data.entries().filter(|entry| series_of_entry.contains_key(entry)), facets);
        if panels.len() > MAX_PANELS {
            let names: Vec<_> = facets.iter().map(|factor| factor.name.as_str()).collect();
            return Err(InputError::new(format!(
                "the values of {} make {} panels, and a figure has at most {MAX_PANELS}; pick some with where",
                names.join(", "),
                panels.len()
            )));
        }
        let arrange = |Group { mut entries, .. }| {
            if let Some(axis) = axes.first() {
                entries.sort_by_key(|&entry| &axis.levels[entry]);
            }
            let label = data.group_label(facets, entries[0]);
            PanelEntries { label, series: split_into_series(entries, &series_of_entry, &series) }
        };
        Ok(Self {
            panels: panels.into_iter().map(arrange).collect(),
            series,
            has_mixed_units: facets.iter().any(|factor| has_mixed_units(factor)),
            caveat: None,
        })
    }

    /// The entries of each series in each panel.
    pub fn curves(&self) -> impl Iterator<Item = &[usize]> {
        self.panels.iter().flat_map(|panel| &panel.series).map(|series| &series.entries[..])
    }

    /// A chart with a legend of the series, in which `shapes_of` fills each panel.
    pub fn chart(
        &self,
        x: Dimension,
        y: Dimension,
        mut shapes_of: impl FnMut(&PanelEntries) -> Vec<PanelShape>,
    ) -> ExplainedChart {
        let panels = self.panels.iter().map(|panel| Panel { label: panel.label.clone(), shapes: shapes_of(panel) });
        let chart = Chart {
            x,
            y,
            panels: panels.collect(),
            has_separate_ranges: self.has_mixed_units,
            series: self.series.series.clone(),
            legend: self.series.keys.clone(),
            ..Chart::default()
        };
        let mut explanation = Explanation::of(&chart);
        if let Some(caveat) = &self.caveat {
            explanation.warn(caveat.clone(), CHOOSE_ROWS);
        }
        ExplainedChart { chart, explanation }
    }
}

/// The series that some `entries` belong to, each with its entries in their order.
fn split_into_series(
    entries: Vec<usize>,
    series_of_entry: &HashMap<usize, usize>,
    all: &SeriesSet,
) -> Vec<SeriesEntries> {
    let mut by_series = BTreeMap::<usize, Vec<usize>>::new();
    for entry in entries {
        by_series.entry(series_of_entry[&entry]).or_default().push(entry);
    }
    by_series
        .into_iter()
        .map(|(index, entries)| SeriesEntries { index, style: all.series[index].style, entries })
        .collect()
}

/// The factors that vary, and that the `axes` do not show.
fn off_axis_factors<'a>(data: &'a PlotData<'_>, axes: &[&Factor]) -> Vec<&'a Factor> {
    let names: Vec<_> = axes.iter().map(|axis| axis.name.as_str()).collect();
    let mut factors = data.design.varying_except(&names);
    // A size that a derived axis follows from would leave one point in each series.
    factors.retain(|factor| !axes.iter().any(|axis| factor.is_implied_by(axis)));
    factors
}

/// Whether a factor's levels are different measures, or a probability and a value, which cannot share an axis.
fn has_mixed_units(factor: &Factor) -> bool {
    let mut units = BTreeSet::new();
    for level in &factor.levels {
        if let Level::Measure(name, written) = level {
            units.insert((name, written.statistic.is_probability()));
        }
    }
    units.len() > 1
}

/// Turns the factors with the fewest levels into facets, while there are too many series and room for more panels.
fn relieve_crowding<'a>(
    facets: &mut Vec<&'a Factor>,
    series_factors: &mut Vec<&'a Factor>,
    entries: &[usize],
    options: &Options,
) {
    let count_groups = |factors: &[&Factor]| group_by(entries.iter().copied(), factors).len();
    while series_factors.len() > 1 {
        let max_series = if facets.is_empty() { MAX_SERIES_IN_ONE_PANEL } else { MAX_DEFAULT_SERIES };
        if count_groups(series_factors) <= max_series {
            return;
        }
        let max_levels = MAX_DEFAULT_PANELS / count_groups(facets);
        let can_be_facet = |factor: &Factor| {
            !options.by.contains(&factor.name) && factor.is_complete() && factor.distinct().len() <= max_levels
        };
        let candidates = (0..series_factors.len()).filter(|&index| can_be_facet(series_factors[index]));
        let Some(smallest) = candidates.min_by_key(|&index| series_factors[index].distinct().len()) else { return };
        facets.push(series_factors.remove(smallest));
    }
}

/// Keeps the `count` series that have the most entries, in their order.
fn keep_longest(series: Vec<Group>, count: usize) -> Vec<Group> {
    let mut numbered: Vec<_> = series.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, group)| Reverse(group.entries.len()));
    numbered.truncate(count);
    numbered.sort_by_key(|(index, _)| *index);
    numbered.into_iter().map(|(_, group)| group).collect()
}
