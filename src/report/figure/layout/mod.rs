//! Where everything goes on the page. Lengths are in points, and y runs downward.
//!
//! | file | what it does |
//! | --- | --- |
//! | this file | Fits the page to a height, and chooses the place of the legend. |
//! | `page` | Stacks the parts of the page. |
//! | `ranges`, `axis` | Choose the range and the ticks of each axis. |
//! | `frame` | Converts the positions of a chart to those on the page. |
//! | `legend` | Arranges the keys in a grid. |
//! | `labels`, `obstacles` | Find free places for texts within a panel. |

mod axis;
mod frame;
mod labels;
mod legend;
mod obstacles;
mod page;
mod ranges;

use std::collections::BTreeSet;

use super::chart::{Chart, LegendKey, Panel, PanelShape, Position};
use super::geometry::Rectangle;
use super::presentation::LegendPlace;
use super::size::{Length, Size};
use super::style::{Glyph, Stroke};
use super::text::Paragraph;
use crate::error::InputError;
pub use axis::{Axis, AxisRoom};
pub use frame::{Bar, BarEnd, Frame};
use labels::LabelPlacer;
pub use labels::PlacedLabel;
use legend::Legend;
pub use legend::{PlacedKey, PlacedLegend};
use obstacles::Obstacles;
use page::{OuterLegend, Page};
use ranges::PanelExtents;

/// The empty border round the figure.
pub const MARGIN: f64 = 6.0;

/// Markers have this radius, and shrink as they crowd.
pub const MAX_MARKER_RADIUS: f64 = 2.2;
const MIN_MARKER_RADIUS: f64 = 0.7;

/// The lines of a smaller cross would be too thin to see.
const MIN_CROSS_RADIUS: f64 = 1.6;

/// The width that a marker takes in a row of them, in radii.
const MARKER_PITCH: f64 = 3.5;

/// A smaller panel would have no room for its data.
const MIN_PANEL_SIDE: f64 = 28.0;

/// A figure's height may exceed what was asked for by this much.
const HEIGHT_TOLERANCE: f64 = 0.1;

/// Changing the height of the panels can change where labels wrap, so it is adjusted up to this many times.
const MAX_ADJUSTMENTS: usize = 4;

/// The distance between a legend and the edges of its panel.
const LEGEND_INSET: f64 = 3.0;

/// The places in a panel that a legend tries, in order. Each is a share of the spare width and of the spare height.
const LEGEND_SPOTS: [Position; 13] = [
    (1.0, 0.0),
    (0.0, 0.0),
    (1.0, 1.0),
    (0.0, 1.0),
    (0.5, 0.0),
    (0.5, 1.0),
    (1.0, 0.5),
    (0.0, 0.5),
    (1.0, 0.25),
    (1.0, 0.75),
    (0.0, 0.25),
    (0.0, 0.75),
    (0.5, 0.5),
];

/// So many of those lie along the top or the bottom. A legend in rows tries only these, or it would divide the data.
const EDGE_SPOTS: usize = 6;

/// The place of every part of a figure.
#[derive(Default)]
pub struct FigureLayout {
    pub width: f64,
    pub height: f64,
    /// The size of ordinary text.
    pub font_size: f64,
    pub title: Paragraph,
    pub x_label: Paragraph,
    /// The label of the vertical axis, which reads upward.
    pub y_label: Paragraph,
    pub panels: Vec<PlacedPanel>,
    pub colour_bar: Option<ColourBar>,
    pub legend: Option<PlacedLegend>,
    /// Whether the author has put the legend where it hides something.
    pub legend_covers_data: bool,
    pub note: Paragraph,
}

pub struct PlacedPanel {
    pub frame: Frame,
    pub heading: Paragraph,
    pub has_y_tick_labels: bool,
    /// The markers of all its estimates have this one size.
    pub marker_radius: f64,
    pub labels: Vec<PlacedLabel>,
}

pub struct ColourBar {
    pub frame: Frame,
    pub label: Paragraph,
}

impl PlacedPanel {
    fn new(panel: &Panel, frame: Frame, heading: Paragraph, has_y_tick_labels: bool) -> Self {
        let visible_marks = |shape: &PanelShape| match shape {
            PanelShape::Marks(_, marks) => marks.iter().filter(|mark| frame.x_axis.covers(mark.x)).count(),
            _ => 0,
        };
        let marker_radius = radius_for(panel.shapes.iter().map(visible_marks).max().unwrap_or(0), frame.area);
        Self { frame, heading, has_y_tick_labels, marker_radius, labels: Vec::new() }
    }

    /// The radius for a number of glyphs that are not estimates.
    pub fn glyph_radius(&self, glyph: Glyph, count: usize) -> f64 {
        let radius = radius_for(count, self.frame.area);
        if glyph == Glyph::Cross { radius.max(MIN_CROSS_RADIUS) } else { radius }
    }

    pub fn bar_thickness(&self) -> f64 {
        (0.4 * self.marker_radius).min(0.8)
    }
}

/// The radius at which `count` markers fit across a panel.
fn radius_for(count: usize, panel: Rectangle) -> f64 {
    (panel.width() / (MARKER_PITCH * count as f64)).clamp(MIN_MARKER_RADIUS, MAX_MARKER_RADIUS)
}

impl FigureLayout {
    pub fn new(chart: &Chart, size: Size) -> Result<Self, InputError> {
        let mut planner = Planner { chart, size, extents: ranges::of_panels(chart), keyed_claims: BTreeSet::new() };
        if chart.legend_place == LegendPlace::Auto
            && let Ok(layout) = planner.plan(LegendPlace::Auto)
        {
            return Ok(layout);
        }
        planner.keyed_claims.clear();
        planner.plan(if chart.legend_place == LegendPlace::Auto { LegendPlace::Below } else { chart.legend_place })
    }
}

/// Lays out a chart, as often as it takes to give each claim a label or a key.
struct Planner<'a> {
    chart: &'a Chart,
    size: Size,
    extents: Vec<PanelExtents>,
    /// The claims whose labels have no room on their lines, and so are in the legend.
    keyed_claims: BTreeSet<usize>,
}

impl Planner<'_> {
    /// The layout with the legend in a `place`. [`LegendPlace::Auto`] is any free spot within a panel.
    fn plan(&mut self, place: LegendPlace) -> Result<FigureLayout, InputError> {
        loop {
            let legend = self.legend().filter(|_| place != LegendPlace::None);
            let mut layout = self.fitted_page(match place {
                LegendPlace::Below => legend.as_ref().map(OuterLegend::Below),
                LegendPlace::Right => legend.as_ref().map(OuterLegend::Right),
                _ => None,
            })?;
            let frames = self.chart.panels.iter().zip(&layout.panels);
            let mut obstacles: Vec<_> = frames.map(|(panel, placed)| Obstacles::new(panel, placed)).collect();
            if let Some((legend, spot)) = legend.as_ref().zip(place.spot()) {
                put_legend_at(&mut layout, legend, spot, &mut obstacles)?;
            }
            let unlabelled = self.label_claims(&mut layout, &mut obstacles, place == LegendPlace::None);
            if !unlabelled.is_empty() && place != LegendPlace::None {
                self.keyed_claims.extend(unlabelled);
                continue;
            }
            self.add_small_labels(&mut layout, &mut obstacles);
            if let Some(legend) = legend.filter(|_| place == LegendPlace::Auto) {
                layout.legend = Some(find_free_spot(&layout, &legend, &obstacles).ok_or_else(no_room_for_legend)?);
            }
            return Ok(layout);
        }
    }

    fn legend(&self) -> Option<Legend> {
        let key =
            |&index: &usize| LegendKey::stroke(Stroke::Claim { index, colour: None }, &self.chart.claim_labels[index]);
        let mut sections = self.chart.legend.clone();
        sections.push(self.keyed_claims.iter().map(key).collect());
        Legend::new(sections, self.size.width.font_size() - 0.5)
    }

    /// The page at the height that was asked for, or else at its natural one as far as the width allows that.
    fn fitted_page(&self, legend: Option<OuterLegend<'_>>) -> Result<FigureLayout, InputError> {
        let page = Page { chart: self.chart, width: self.size.width, extents: &self.extents, legend };
        let mut panel_height = page.natural_panel_height();
        let mut layout = page.stack(panel_height);
        let max_height = self.size.width.max_height().filter(|&max| layout.height > max);
        if let Some(target) = self.size.height.map(Length::points).or(max_height) {
            for _ in 0..MAX_ADJUSTMENTS {
                panel_height = (panel_height + (target - layout.height) / page.row_count() as f64).max(MIN_PANEL_SIDE);
                layout = page.stack(panel_height);
            }
            if self.size.height.is_some() && layout.height > target + HEIGHT_TOLERANCE {
                let needed = Length::in_millimetres(layout.height).ceil();
                let problem = format!("this figure needs a height of {needed}mm; give it that, or show less");
                return Err(InputError::new(problem));
            }
        }
        if layout.panels[0].frame.area.width() < MIN_PANEL_SIDE {
            return Err(InputError::new("the labels leave the panels no room; make the figure wider, or show less"));
        }
        Ok(layout)
    }

    /// Labels each claim once, in the first panel that has room. It returns those that can be seen, but got no label.
    fn label_claims(&self, layout: &mut FigureLayout, obstacles: &mut [Obstacles], must_fit: bool) -> Vec<usize> {
        let mut unlabelled = Vec::new();
        let claims = self.chart.claim_labels.iter().enumerate();
        for (claim, text) in claims.filter(|(claim, _)| !self.keyed_claims.contains(claim)) {
            let mut is_visible = false;
            let mut is_labelled = false;
            for ((panel, placed), obstacles) in self.chart.panels.iter().zip(&mut layout.panels).zip(&mut *obstacles) {
                let frame = &placed.frame;
                let mut lines = panel.shapes.iter().filter(|shape| shape.claim() == Some(claim));
                is_visible |= lines.any(|line| !frame.pieces_of_line(line, frame.area).is_empty());
                let mut placer = LabelPlacer { frame, obstacles, font_size: layout.font_size };
                if let Some(label) = placer.claim(panel, claim, text, must_fit) {
                    placed.labels.push(label);
                    is_labelled = true;
                    break;
                }
            }
            if is_visible && !is_labelled {
                unlabelled.push(claim);
            }
        }
        unlabelled
    }

    fn add_small_labels(&self, layout: &mut FigureLayout, obstacles: &mut [Obstacles]) {
        for ((panel, placed), obstacles) in self.chart.panels.iter().zip(&mut layout.panels).zip(obstacles) {
            let mut placer = LabelPlacer { frame: &placed.frame, obstacles, font_size: layout.font_size };
            for shape in &panel.shapes {
                if let PanelShape::Labels(labels) = shape {
                    placed.labels.extend(labels.iter().filter_map(|label| placer.small(label)));
                }
            }
        }
    }
}

fn no_room_for_legend() -> InputError {
    InputError::new("the legend is larger than a panel; put it below or on the right")
}

/// Moves a legend to a `spot` of a panel, if it fits into that.
fn at_spot(legend: PlacedLegend, panel: Rectangle, (across, down): Position) -> Option<PlacedLegend> {
    let room = panel.grown(-LEGEND_INSET);
    let spare_width = room.width() - legend.area.width();
    let spare_height = room.height() - legend.area.height();
    let legend = legend.moved_to((room.left + across * spare_width, room.top + down * spare_height));
    (spare_width >= 0.0 && spare_height >= 0.0).then_some(PlacedLegend { is_within_panel: true, ..legend })
}

/// Puts the legend at a `spot` of the panel that is nearest to that spot of the page, whatever it covers there.
fn put_legend_at(
    layout: &mut FigureLayout,
    legend: &Legend,
    spot: Position,
    obstacles: &mut [Obstacles],
) -> Result<(), InputError> {
    let (across, down) = spot;
    let distance = |index: &usize| {
        let (x, y) = layout.panels[*index].frame.area.centre();
        (x - across * layout.width).hypot(y - down * layout.height)
    };
    let nearest = (0..layout.panels.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let panel = layout.panels[nearest].frame.area;
    let max_width = panel.width() - 2.0 * LEGEND_INSET;
    let forms = [legend.as_column(max_width), legend.as_rows(max_width)];
    let placed = forms.into_iter().find_map(|form| at_spot(form, panel, spot)).ok_or_else(no_room_for_legend)?;
    layout.legend_covers_data = !obstacles[nearest].has_room(placed.area);
    obstacles[nearest].add(placed.area);
    layout.legend = Some(placed);
    Ok(())
}

/// A place within some panel at which the legend covers nothing.
fn find_free_spot(layout: &FigureLayout, legend: &Legend, obstacles: &[Obstacles]) -> Option<PlacedLegend> {
    for (placed, obstacles) in layout.panels.iter().zip(obstacles) {
        let panel = placed.frame.area;
        let as_rows = legend.as_rows(panel.width() - 2.0 * LEGEND_INSET);
        for (mut form, spots) in
            [(legend.as_column(f64::INFINITY), &LEGEND_SPOTS[..]), (as_rows, &LEGEND_SPOTS[..EDGE_SPOTS])]
        {
            for &spot in spots {
                let Some(moved) = at_spot(form, panel, spot) else { break };
                if obstacles.has_room(moved.area) {
                    return Some(moved);
                }
                form = moved;
            }
        }
    }
    None
}
