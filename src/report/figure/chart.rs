//! A figure as data: shapes in the coordinates of what is plotted, before any layout.

use super::presentation::LegendPlace;
use super::range::AxisRange;
use super::style::{Colour, Glyph, SeriesStyle, Stroke};

/// Values that span this ratio belong on a logarithmic axis.
pub const LOG_AXIS_RATIO: f64 = 25.0;

/// A position: its x, then its y.
pub type Position = (f64, f64);

/// Everything that a figure shows.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x: Dimension,
    pub y: Dimension,
    pub panels: Vec<Panel>,
    /// Whether each panel has its own ranges, because the panels show values in different units.
    pub has_separate_ranges: bool,
    pub series: Vec<NamedSeries>,
    /// The sections of the legend.
    pub legend: Vec<Vec<LegendKey>>,
    pub legend_place: LegendPlace,
    /// The brief label of each claim, by the index in its [`Stroke::Claim`].
    pub claim_labels: Vec<String>,
    /// What the colours of the tiles stand for, in a heat map.
    pub colour_scale: Option<Dimension>,
    /// The line of small print at the bottom.
    pub note: String,
    /// The names that the author gave to series. They can be parts of any label.
    pub authors_names: Vec<String>,
    /// Whether the author's title, labels and names are LaTeX code, which pgfplots takes as it is.
    pub has_latex_texts: bool,
    /// The statements and the sources of claims, which no format may set as mathematics.
    pub quotations: Vec<String>,
}

/// The style of a series, with its whole label.
#[derive(Clone, Debug)]
pub struct NamedSeries {
    pub style: SeriesStyle,
    pub label: String,
}

/// What runs along an axis. Its ticks, and any open ends of its range, are left to the layout.
#[derive(Clone, Debug, Default)]
pub struct Dimension {
    pub label: String,
    pub spacing: Spacing,
    pub range: AxisRange,
    /// The values of a parameter that has only a few. They are the ticks, if their labels fit.
    pub natural_ticks: Vec<f64>,
    /// Whether the author wrote the label.
    pub is_authors: bool,
}

/// How values are spaced along an axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Spacing {
    #[default]
    Linear,
    /// Linear, with ticks only at whole numbers.
    Whole,
    Log,
    /// Categories at 0, 1, 2 and so on, with these names. The axis makes room to show them all.
    Names(Vec<String>),
    /// Categories that are numbers in increasing order. The axis may skip some labels, as a reader can infer them.
    Steps(Vec<Tick>),
}

/// A value on an axis, and how it is written there.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// One pair of axes and what is drawn between them.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// The text above the panel.
    pub label: String,
    /// The shapes, from the back to the front.
    pub shapes: Vec<PanelShape>,
}

/// Something that is drawn in a panel.
#[derive(Clone, Debug)]
pub enum PanelShape {
    /// A line through some positions. It is broken at any that has no place on the axes' scales, such as NaN.
    Line(Stroke, Vec<Position>),
    /// A horizontal line across the whole panel, at this y.
    Level(Stroke, f64),
    /// An area in the colour of a series, given by its outline.
    Area(SeriesStyle, Vec<Position>),
    /// The same glyph at each of some positions.
    Glyphs(Glyph, Vec<Position>),
    /// The estimates of a series, with their error bars.
    Marks(SeriesStyle, Vec<Mark>),
    /// Texts, each of which is left out if there is no room for it.
    Labels(Vec<Label>),
    /// The tiles of a heat map.
    Tiles(Vec<Tile>),
}

/// An estimate and its interval.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub x: f64,
    /// The estimate, unless censoring hides it.
    pub y: Option<f64>,
    pub low: f64,
    /// The upper limit, unless a heavy tail hides it.
    pub high: Option<f64>,
}

/// A text that belongs to a straight line or to a point.
#[derive(Clone, Debug)]
pub struct Label {
    /// The ends of the line. For a point they are equal.
    pub ends: [Position; 2],
    pub text: String,
    pub colour: Colour,
}

/// A unit square of a heat map.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub centre: Position,
    /// The value that decides its colour, unless censoring hides it.
    pub value: Option<f64>,
}

/// An entry of the legend: a sample of a line, a glyph or both, and what that means.
#[derive(Clone, Debug)]
pub struct LegendKey {
    pub stroke: Option<Stroke>,
    pub glyph: Option<Glyph>,
    /// A key with an empty label is not shown.
    pub label: String,
}

impl LegendKey {
    /// The key for the line and the marker of a series.
    pub fn series(style: SeriesStyle, label: &str) -> Self {
        Self { stroke: Some(Stroke::Series(style)), glyph: Some(Glyph::Marker(style)), label: label.to_owned() }
    }

    pub fn stroke(stroke: Stroke, label: &str) -> Self {
        Self { stroke: Some(stroke), glyph: None, label: label.to_owned() }
    }

    pub fn glyph(glyph: Glyph, label: &str) -> Self {
        Self { stroke: None, glyph: Some(glyph), label: label.to_owned() }
    }
}

impl Dimension {
    pub fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self { label: label.into(), spacing, ..Self::default() }
    }

    /// Whether its range leaves out a `coordinate`.
    pub fn excludes(&self, coordinate: f64) -> bool {
        match &self.spacing {
            Spacing::Steps(steps) if coordinate.is_finite() => {
                steps.get(coordinate.round() as usize).is_some_and(|step| self.range.excludes(step.value))
            }
            _ => self.range.excludes(coordinate),
        }
    }
}

impl Spacing {
    pub fn log_or_linear(is_log: bool) -> Self {
        if is_log { Self::Log } else { Self::Linear }
    }

    /// Whether the axis has categories, between which there are no values.
    pub fn is_categorical(&self) -> bool {
        matches!(self, Self::Names(_) | Self::Steps(_))
    }
}

impl PanelShape {
    /// The index of its claim, if it is the line of one.
    pub fn claim(&self) -> Option<usize> {
        match self {
            Self::Line(stroke, _) | Self::Level(stroke, _) => stroke.claim(),
            _ => None,
        }
    }

    /// The positions that the axes must cover to show it. A coordinate that does not matter is NaN.
    pub fn positions(&self) -> Vec<Position> {
        match self {
            Self::Line(_, positions) | Self::Area(_, positions) | Self::Glyphs(_, positions) => positions.clone(),
            Self::Level(_, y) => vec![(f64::NAN, *y)],
            Self::Marks(_, marks) => {
                let heights =
                    |mark: &Mark| [mark.y, Some(mark.low), mark.high].map(|y| (mark.x, y.unwrap_or(f64::NAN)));
                marks.iter().flat_map(heights).collect()
            }
            Self::Labels(_) => Vec::new(),
            Self::Tiles(tiles) => tiles.iter().map(|tile| tile.centre).collect(),
        }
    }
}

impl Panel {
    /// The positions of all its shapes but the lines of claims.
    pub fn data_positions(&self) -> impl Iterator<Item = Position> {
        self.shapes.iter().filter(|shape| shape.claim().is_none()).flat_map(PanelShape::positions)
    }

    pub fn claim_positions(&self) -> impl Iterator<Item = Position> {
        self.shapes.iter().filter(|shape| shape.claim().is_some()).flat_map(PanelShape::positions)
    }
}

/// Whether some values are all positive, and the largest is at least `ratio` times the smallest.
pub fn spans_ratio(values: impl Iterator<Item = f64>, ratio: f64) -> bool {
    let mut min = f64::INFINITY;
    let mut max = 0.0_f64;
    for value in values {
        min = min.min(value);
        max = max.max(value);
    }
    min > 0.0 && max >= ratio * min
}
