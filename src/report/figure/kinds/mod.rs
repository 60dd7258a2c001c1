//! The kinds of figure. Each has a file with a function `chart`, which turns a figure's data into shapes.
//!
//! To add a kind, write such a file; `heat` is the shortest. Then add a variant to [`PlotKind`], list it in `ALL` and
//! `HELP`, and give it an arm in each `match` below. Layout, drawing and export need no change.
//!
//! Five files are not kinds. `axes` chooses the factors for the axes, and `distribution` has what `histogram` and
//! `survival` share. `lines`, `fits` and `minima` add lines and marks to the estimates of `means` and `course`.

mod axes;
mod course;
mod distribution;
mod fits;
mod heat;
mod histogram;
mod lines;
mod means;
mod minima;
mod residuals;
mod search;
mod survival;

use axes::Axes;

use super::caption::ExplainedChart;
use super::data::PlotData;
use super::options::{Options, find_named};
use crate::error::InputError;
use crate::model::SIZE;
use crate::sweep::AT_TIME;

/// A single exact point shows its tail unasked if that is expected to take no more seconds than this.
const CHEAP_TAIL_SECONDS: f64 = 2.0;

/// A kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlotKind {
    /// The estimates against a parameter, with their intervals, fitted laws, exact values and claims.
    Means,
    /// The means of the watches over time, with their intervals and exact values.
    Course,
    /// The values that a search tried near its minima, with those marked.
    Search,
    /// The estimates as colours, over two parameters.
    Heat,
    /// The probability density of each point's trials, or its exact law.
    Histogram,
    /// The share of each point's trials that exceed each value, or the exact chance of that.
    Survival,
    /// How many standard errors each mean lies from the law that was fitted to its series.
    Residuals,
}

/// Makes the chart of a `kind`, or without one of the kind that suits the data.
pub(super) fn chart(kind: Option<PlotKind>, data: &PlotData<'_>) -> Result<ExplainedChart, InputError> {
    let axes = Axes::choose(data);
    match kind.unwrap_or_else(|| default_kind(data, &axes)) {
        PlotKind::Means => means::chart(data, &axes),
        PlotKind::Course => course::chart(data),
        PlotKind::Search => search::chart(data, &axes),
        PlotKind::Heat => heat::chart(data, &axes),
        PlotKind::Histogram => histogram::chart(data),
        PlotKind::Survival => survival::chart(data),
        PlotKind::Residuals => residuals::chart(data),
    }
}

/// A heat map for a dense grid of two parameters, the distribution of a single point, and otherwise the means.
fn default_kind(data: &PlotData<'_>, axes: &Axes<'_>) -> PlotKind {
    let options = data.options;
    let asks_for_curves = options.x.is_some() || !options.by.is_empty() || options.log_x == Some(true);
    if options.y.is_some() || (!asks_for_curves && axes.form_dense_grid()) {
        return PlotKind::Heat;
    }
    let is_single_point = axes.x.is_none() && data.design.varying_except(&[]).is_empty();
    if is_single_point && data.comparison.is_none() {
        if data.entries().all(|entry| data.read_distribution(entry).is_some()) {
            return if options.log_x == Some(true) { PlotKind::Survival } else { PlotKind::Histogram };
        }
        if data.exact_tail_seconds(0).is_some_and(|seconds| seconds <= CHEAP_TAIL_SECONDS) {
            return PlotKind::Survival;
        }
    }
    PlotKind::Means
}

impl PlotKind {
    const ALL: [Self; 7] =
        [Self::Means, Self::Course, Self::Search, Self::Heat, Self::Histogram, Self::Survival, Self::Residuals];

    /// The help text of the setting `kind`.
    pub(super) const HELP: &str = "means, course, search, heat, histogram, survival or residuals";

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Means => "means",
            Self::Course => "course",
            Self::Search => "search",
            Self::Heat => "heat",
            Self::Histogram => "histogram",
            Self::Survival => "survival",
            Self::Residuals => "residuals",
        }
    }

    /// Reads a name. The error gives the remedy.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        find_named(text, &Self::ALL.map(|kind| (kind.name(), kind)), "kind")
    }

    /// Whether it shows the values of single trials, which rows do not hold.
    pub(super) fn needs_distributions(self) -> bool {
        match self {
            Self::Histogram | Self::Survival => true,
            Self::Means | Self::Course | Self::Search | Self::Heat | Self::Residuals => false,
        }
    }

    /// Refuses the options that this kind has no use for. The error gives the remedy.
    pub(super) fn validate(self, options: &Options) -> Result<(), &'static str> {
        match self {
            Self::Histogram | Self::Survival if options.x.is_some() => {
                Err("this kind has the measure along x; leave x out")
            }
            Self::Course
                if options.x.as_deref().is_some_and(|x| x != AT_TIME)
                    || options.by.iter().chain(&options.facet).any(|column| column == AT_TIME) =>
            {
                Err("a course has the time along x; leave x out, or use kind means")
            }
            Self::Heat | Self::Histogram if options.log_x == Some(true) => {
                Err("this kind has no logarithmic x; leave log-x out, or use kind means or survival")
            }
            Self::Residuals if options.x.as_deref().is_some_and(|x| x != SIZE) || options.scale.is_some() => {
                Err("residuals are in standard errors, against n; leave x and scale out")
            }
            Self::Histogram | Self::Survival | Self::Residuals if options.comparison.is_set() => {
                Err("this kind shows no ratios; leave out relative-to, or use kind means or heat")
            }
            _ if self != Self::Heat && options.y.is_some() => {
                Err("only a heat map has a y; leave it out, or use kind heat")
            }
            _ => Ok(()),
        }
    }
}
