//! The author's choices that apply to a finished chart of any kind: its texts, its ranges and the place of its legend.

use super::chart::{Chart, Dimension, Position, Spacing};
use super::options::find_named;
use super::range::AxisRange;
use crate::error::InputError;
use crate::report::digits::significant;

/// Where the legend stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LegendPlace {
    /// Within a panel, if there is a spot where it covers nothing, and otherwise below.
    #[default]
    Auto,
    /// Below the panels.
    Below,
    /// To the right of the panels.
    Right,
    /// At the top of the panels, in the middle, whatever it covers.
    Top,
    /// At the bottom of the panels, in the middle, whatever it covers.
    Bottom,
    /// In this corner of the panels, whatever it covers.
    TopLeft,
    /// In this corner of the panels, whatever it covers.
    TopRight,
    /// In this corner of the panels, whatever it covers.
    BottomLeft,
    /// In this corner of the panels, whatever it covers.
    BottomRight,
    /// There is no legend.
    None,
}

impl LegendPlace {
    const NAMED: [(&str, Self); 10] = [
        ("auto", Self::Auto),
        ("below", Self::Below),
        ("right", Self::Right),
        ("top", Self::Top),
        ("bottom", Self::Bottom),
        ("top-left", Self::TopLeft),
        ("top-right", Self::TopRight),
        ("bottom-left", Self::BottomLeft),
        ("bottom-right", Self::BottomRight),
        ("none", Self::None),
    ];

    /// The help text of the setting `legend`.
    pub(super) const HELP: &str =
        "below, right, none, or within the panel: top, bottom, top-left and so on [default: a free spot, or below]";

    /// Reads a name. The error gives the remedy.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        find_named(text, &Self::NAMED, "place")
    }

    /// If it is a fixed spot within the panels, its shares of the way across and down.
    pub(super) fn spot(self) -> Option<Position> {
        match self {
            Self::Top => Some((0.5, 0.0)),
            Self::Bottom => Some((0.5, 1.0)),
            Self::TopLeft => Some((0.0, 0.0)),
            Self::TopRight => Some((1.0, 0.0)),
            Self::BottomLeft => Some((0.0, 1.0)),
            Self::BottomRight => Some((1.0, 1.0)),
            Self::Auto | Self::Below | Self::Right | Self::None => None,
        }
    }
}

/// How a chart is presented.
#[derive(Clone, Debug, Default)]
pub(super) struct Presentation {
    pub title: String,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    pub legend: LegendPlace,
    pub has_latex_texts: bool,
}

impl Presentation {
    pub fn apply(&self, chart: &mut Chart) {
        chart.title.clone_from(&self.title);
        chart.has_latex_texts = self.has_latex_texts;
        if self.legend != LegendPlace::Auto {
            chart.legend_place = self.legend;
        }
        for (label, dimension) in [(&self.x_label, &mut chart.x), (&self.y_label, &mut chart.y)] {
            if let Some(label) = label {
                dimension.label.clone_from(label);
                dimension.is_authors = true;
            }
        }
    }

    /// The title and the labels that the author wrote.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.x_label.iter().chain(&self.y_label).chain([&self.title])
    }
}

/// Gives the axes of a chart the ranges that were asked for. It returns whether they cut off any of the data.
pub(super) fn apply_ranges(chart: &mut Chart, x_range: AxisRange, y_range: AxisRange) -> Result<bool, InputError> {
    if x_range.is_open() && y_range.is_open() {
        return Ok(false);
    }
    let mut positions: Vec<Position> = chart.panels.iter().flat_map(|panel| panel.data_positions()).collect();
    let count = positions.len();
    set_range(&mut chart.x, "x-range", x_range, positions.iter().map(|&(x, _)| x))?;
    let all = positions.clone();
    positions.retain(|&(x, _)| !chart.x.excludes(x));
    // A range of x between two points shows a piece of a line, which lies among the values of all.
    let heights = if positions.is_empty() { &all } else { &positions };
    set_range(&mut chart.y, "y-range", y_range, heights.iter().map(|&(_, y)| y))?;
    positions.retain(|&(_, y)| !chart.y.excludes(y));
    Ok(positions.len() < count)
}

/// Gives an axis a `range`, which must have some of the `coordinates` of the data, or lie between them.
fn set_range(
    dimension: &mut Dimension,
    setting: &str,
    range: AxisRange,
    coordinates: impl Iterator<Item = f64>,
) -> Result<(), InputError> {
    if range.is_open() {
        return Ok(());
    }
    let values: Vec<f64> = match &dimension.spacing {
        Spacing::Names(_) => {
            return Err(InputError::setting(setting, range, "this axis has names, not numbers; pick some with where"));
        }
        Spacing::Steps(steps) => steps.iter().map(|step| step.value).collect(),
        _ => coordinates.filter(|coordinate| coordinate.is_finite()).collect(),
    };
    let min = values.iter().copied().fold(f64::INFINITY, f64::min);
    let max = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let is_crossed = range.low.zip(range.high).is_some_and(|(low, high)| min < low && high < max);
    let shows_a_line = is_crossed && !dimension.spacing.is_categorical();
    if !values.is_empty() && !shows_a_line && values.iter().all(|&value| range.excludes(value)) {
        let [min, max] = [min, max].map(|end| significant(end, 3));
        return Err(InputError::setting(setting, range, format!("no data lie there; they run from {min} to {max}")));
    }
    // A kind may have fixed an end, as a histogram does at 0. That stays unless it contradicts the author's.
    let united = range.or(dimension.range);
    dimension.range = if united.validate(None).is_ok() { united } else { range };
    Ok(())
}
