//! Stacking the parts of a figure from the top down: the title, the panels, any colour bar, any legend that is not
//! within a panel, and the note.

use super::axis::{Axis, AxisRoom, Extent};
use super::frame::Frame;
use super::legend::{Legend, PlacedLegend};
use super::ranges::PanelExtents;
use super::{ColourBar, FigureLayout, MARGIN, PlacedPanel};
use crate::report::figure::chart::{Chart, Dimension, PanelShape, Spacing};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::size::Width;
use crate::report::figure::text::{LINE_SPACING, Paragraph, text_width};

/// The room between columns of panels.
const COLUMN_GAP: f64 = 12.0;

/// The room below the labels of an axis's ticks.
const ROW_GAP: f64 = 6.0;

/// The room that the ticks of a vertical axis take, beside that of their labels.
const TICK_ROOM: f64 = 5.0;

const COLOUR_BAR_HEIGHT: f64 = 8.0;

/// A legend beside the panels takes at most this share of the figure's width.
const MAX_LEGEND_SHARE: f64 = 0.4;

/// A panel grows to have room for the names along its vertical axis, but only to this height.
const MAX_PANEL_HEIGHT: f64 = 600.0;

/// A legend that takes room on the page.
#[derive(Clone, Copy)]
pub enum OuterLegend<'a> {
    Below(&'a Legend),
    Right(&'a Legend),
}

/// All that decides the layout of a page, but for the height of its panels.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub chart: &'a Chart,
    pub width: Width,
    pub extents: &'a [PanelExtents],
    pub legend: Option<OuterLegend<'a>>,
}

/// The horizontal measurements that all panels share.
struct Columns {
    panel_width: f64,
    /// The left edge of the first column.
    left: f64,
    /// The right edge of the last column.
    right: f64,
    /// The distance from one column's left edge to the next one's.
    pitch: f64,
    /// Whether each panel has labels on its vertical axis. Otherwise only the first column has.
    each_has_labels: bool,
}

impl Page<'_> {
    /// How many panels stand side by side.
    fn column_count(self) -> usize {
        match (self.width, self.chart.panels.len()) {
            (_, 0 | 1) => 1,
            (Width::Slide, 2 | 4) => 2,
            (Width::Slide, 3 | 5..=9) => 3,
            (Width::Slide, _) => 4,
            (width, 2..=4) if !width.is_wide() => 1,
            (width, panels) if !width.is_wide() || panels == 2 || panels == 4 => 2,
            _ => 3,
        }
    }

    pub fn row_count(self) -> usize {
        self.chart.panels.len().div_ceil(self.column_count())
    }

    /// The height of the panels if nothing limits that of the figure.
    pub fn natural_panel_height(self) -> f64 {
        let columns = self.column_count();
        let is_single = self.chart.panels.len() == 1;
        let aspect_ratio = match columns {
            _ if is_single => 0.5,
            1 => 0.46,
            _ => 0.7,
        };
        let min_height = if is_single || (self.row_count() == 1) { 145.0 } else { 90.0 };
        let height = (aspect_ratio * self.width.points() / columns as f64).max(min_height);
        match &self.chart.y.spacing {
            Spacing::Names(names) => height.max((names.len() as f64 * 1.3 * self.font_size()).min(MAX_PANEL_HEIGHT)),
            _ => height,
        }
    }

    fn font_size(self) -> f64 {
        self.width.font_size()
    }

    fn axis_font_size(self) -> f64 {
        self.font_size() + 0.5
    }

    /// The layout with panels of this height. It has no labels within the panels yet.
    pub fn stack(self, panel_height: f64) -> FigureLayout {
        let width = self.width.points();
        let text_room = width - 2.0 * MARGIN;
        let title = Paragraph::new(&self.chart.title, 1.2 * self.font_size(), text_room, width / 2.0, MARGIN / 2.0);
        let top = MARGIN + title.height();
        let mut layout = FigureLayout { width, height: top, font_size: self.font_size(), title, ..Default::default() };

        let side_legend = match self.legend {
            Some(OuterLegend::Right(legend)) => Some(legend.as_column(MAX_LEGEND_SHARE * width)),
            _ => None,
        };
        let right = width - MARGIN - side_legend.as_ref().map_or(0.0, |legend| legend.area.width() + MARGIN);
        let columns = self.add_panels(&mut layout, panel_height, right);
        if let Some(colour_scale) = &self.chart.colour_scale {
            self.add_colour_bar(&mut layout, colour_scale, &columns);
        }
        if let Some(legend) = side_legend {
            let legend = legend.moved_to((right + MARGIN, layout.panels[0].frame.area.top));
            layout.height = layout.height.max(legend.area.bottom);
            layout.legend = Some(legend);
        }
        if let Some(OuterLegend::Below(legend)) = self.legend {
            add_legend_below(&mut layout, legend.as_rows(text_room), &columns);
        }
        layout.note = Paragraph::new(&self.chart.note, self.font_size() - 1.5, text_room, MARGIN, layout.height);
        layout.height += layout.note.height() + MARGIN / 2.0;
        layout
    }

    /// Adds the panels, which end at `right`, with the labels of both axes.
    ///
    /// The height of a panel decides its vertical ticks. Their labels decide its width, and that its horizontal ticks.
    fn add_panels(self, layout: &mut FigureLayout, panel_height: f64, right: f64) -> Columns {
        let chart = self.chart;
        let room = AxisRoom::vertical(panel_height, self.font_size());
        let y_axes: Vec<Axis> = self.extents.iter().map(|extents| Axis::new(extents.y, &chart.y, room)).collect();
        // The label may reach a little beyond the panels, beside the ticks below them.
        let label_room = (panel_height + 3.5 * self.font_size()) * self.row_count() as f64;
        let label_x = MARGIN / 2.0 + self.axis_font_size() * LINE_SPACING / 2.0;
        layout.y_label = Paragraph::new(&chart.y.label, self.axis_font_size(), label_room, label_x, 0.0);

        let after_label = MARGIN / 2.0 + layout.y_label.height() + 3.0;
        let mut columns = self.columns(&y_axes, after_label, right);
        let overhang = self.x_axes(&columns).iter().map(|axis| self.overhang(axis, &columns)).fold(0.0, f64::max);
        if overhang > MARGIN {
            columns = self.columns(&y_axes, after_label, right - (overhang - MARGIN + 1.0));
        }

        let mut axes = self.x_axes(&columns).into_iter().zip(y_axes);
        for first in (0..chart.panels.len()).step_by(self.column_count()) {
            self.add_row(layout, first, axes.by_ref().take(self.column_count()).collect(), panel_height, &columns);
        }
        let top = layout.panels[0].frame.area.top;
        let middle = top.midpoint(layout.panels[layout.panels.len() - 1].frame.area.bottom);
        layout.y_label.y = middle.max(layout.y_label.width() / 2.0 + 1.0);
        layout.x_label = self.add_axis_label(layout, &chart.x.label, &columns);
        columns
    }

    /// Shares the room from `start` to `right` among the columns and the labels of their vertical axes.
    fn columns(self, y_axes: &[Axis], start: f64, right: f64) -> Columns {
        let label_widths = y_axes.iter().map(|axis| axis.label_width(self.font_size()));
        let tick_room = label_widths.fold(0.0, f64::max) + TICK_ROOM;
        let each_has_labels = y_axes.iter().any(|axis| *axis != y_axes[0]);
        let gap = if each_has_labels { COLUMN_GAP + tick_room - TICK_ROOM } else { COLUMN_GAP };
        let left = start + tick_room;
        let pitch = (right - left + gap) / self.column_count() as f64;
        Columns { panel_width: pitch - gap, left, right, pitch, each_has_labels }
    }

    fn x_axes(self, columns: &Columns) -> Vec<Axis> {
        let room = AxisRoom::horizontal(columns.panel_width, self.font_size());
        self.extents.iter().map(|extents| Axis::new(extents.x, &self.chart.x, room)).collect()
    }

    /// How far the last label of a horizontal axis reaches beyond its panel.
    fn overhang(self, axis: &Axis, columns: &Columns) -> f64 {
        let Some(last) = axis.ticks.last().filter(|_| !axis.has_rotated_labels) else { return 0.0 };
        let room = (1.0 - axis.share(last.value).unwrap_or(0.0)) * columns.panel_width;
        text_width(&last.label, self.font_size()) / 2.0 - room
    }

    /// Adds a row that starts with the panel `first`. Each has its heading above it, and room for its tick labels below.
    fn add_row(self, layout: &mut FigureLayout, first: usize, axes: Vec<(Axis, Axis)>, height: f64, columns: &Columns) {
        let font_size = self.font_size();
        let panels = &self.chart.panels[first..first + axes.len()];
        let left_of = |column: usize| columns.left + column as f64 * columns.pitch;
        let mut headings = Vec::new();
        for (column, panel) in panels.iter().enumerate() {
            let middle = left_of(column) + columns.panel_width / 2.0;
            headings.push(Paragraph::new(&panel.label, font_size, columns.panel_width, middle, layout.height));
        }
        let top = layout.height + headings.iter().map(Paragraph::height).fold(0.0, f64::max) + 2.0;

        let mut tick_label_height = font_size * LINE_SPACING;
        for (column, ((mut x_axis, y_axis), heading)) in axes.into_iter().zip(headings).enumerate() {
            if x_axis.has_rotated_labels {
                tick_label_height = tick_label_height.max(x_axis.label_width(font_size) + 3.0);
            }
            // Such a label would run into those of the next panel.
            if column + 1 < panels.len() && self.overhang(&x_axis, columns) > COLUMN_GAP / 2.0 {
                x_axis.ticks.last_mut().expect("it has a label that overhangs").label.clear();
            }
            let area =
                Rectangle::spanning((left_of(column), top), (left_of(column) + columns.panel_width, top + height));
            let has_y_tick_labels = column == 0 || columns.each_has_labels;
            layout.panels.push(PlacedPanel::new(
                &panels[column],
                Frame { x_axis, y_axis, area },
                heading,
                has_y_tick_labels,
            ));
        }
        layout.height = top + height + tick_label_height + ROW_GAP;
    }

    /// Makes room for the label of a horizontal axis, which is centred below the columns.
    fn add_axis_label(self, layout: &mut FigureLayout, text: &str, columns: &Columns) -> Paragraph {
        let middle = columns.left.midpoint(columns.right);
        let max_width = 2.0 * (layout.width - MARGIN - middle).min(middle - MARGIN);
        let label = Paragraph::new(text, self.axis_font_size(), max_width, middle, layout.height - ROW_GAP / 2.0);
        layout.height += label.height();
        label
    }

    /// Adds the bar that explains the colours of the tiles that can be seen.
    fn add_colour_bar(self, layout: &mut FigureLayout, colour_scale: &Dimension, columns: &Columns) {
        let mut extent = Extent::default();
        for (panel, placed) in self.chart.panels.iter().zip(&layout.panels) {
            for shape in &panel.shapes {
                let PanelShape::Tiles(tiles) = shape else { continue };
                let visible = tiles.iter().filter(|tile| placed.frame.tile_area(tile).is_some());
                visible.filter_map(|tile| tile.value).for_each(|value| extent.include(value, &colour_scale.spacing));
            }
        }
        let top = layout.height + 4.0;
        let area = Rectangle::spanning((columns.left, top), (columns.right - COLUMN_GAP, top + COLOUR_BAR_HEIGHT));
        let axis = Axis::new(extent, colour_scale, AxisRoom::horizontal(area.width(), self.font_size()));
        layout.height = area.bottom + self.font_size() * LINE_SPACING + ROW_GAP;
        let label = self.add_axis_label(layout, &colour_scale.label, columns);
        // The bar has no use for a vertical axis.
        layout.colour_bar = Some(ColourBar { frame: Frame { x_axis: axis.clone(), y_axis: axis, area }, label });
    }
}

/// Adds a legend that is centred below the columns, as far as the page allows.
fn add_legend_below(layout: &mut FigureLayout, legend: PlacedLegend, columns: &Columns) {
    let width = legend.area.width();
    let left = (columns.left.midpoint(columns.right) - width / 2.0).min(layout.width - MARGIN - width).max(MARGIN);
    let legend = legend.moved_to((left, layout.height));
    layout.height = legend.area.bottom;
    layout.legend = Some(legend);
}
