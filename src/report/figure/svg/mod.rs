//! A chart as SVG.
//!
//! This file draws what surrounds the data: the texts, the axes, the colour bar and the legend. `panel` draws the data,
//! and `pen` writes the elements.

mod panel;
mod pen;

use super::chart::Chart;
use super::geometry::Rectangle;
use super::layout::{FigureLayout, Frame, MAX_MARKER_RADIUS, PlacedKey, PlacedLabel, PlacedLegend};
use super::style::{Colour, DARK_GREY, INK, LIGHT_GREY, WHITE};
use super::text::{Anchor, Paragraph};
use panel::PanelPainter;
pub use pen::Pen;

pub const AXIS_THICKNESS: f64 = 0.6;
const GRID_THICKNESS: f64 = 0.4;
const TICK_LENGTH: f64 = 2.5;

/// The distance from an axis to the near end of a tick's label.
const TICK_LABEL_GAP: f64 = 4.5;

/// Tiles and the pieces of a colour bar overlap by this many points, so that no seam shows between them.
pub const SEAM_OVERLAP: f64 = 0.25;

/// The number of colours in a colour bar.
const COLOUR_BAR_PIECES: u8 = 100;

/// The opacity of the white patch behind a text that stands within a panel.
const BACKGROUND_OPACITY: f64 = 0.85;

/// Draws a chart where its layout says.
pub fn draw(chart: &Chart, layout: &FigureLayout) -> String {
    let mut painter = Painter { pen: Pen::default(), font_size: layout.font_size };
    painter.chart(chart, layout);
    painter.pen.into_page(layout.width, layout.height)
}

/// Draws what surrounds the data.
pub struct Painter {
    pub pen: Pen,
    /// The size of ordinary text.
    pub font_size: f64,
}

impl Painter {
    fn chart(&mut self, chart: &Chart, layout: &FigureLayout) {
        self.paragraph(&layout.title, INK, Anchor::Middle);
        self.paragraph(&layout.x_label, INK, Anchor::Middle);
        self.upward_paragraph(&layout.y_label);
        let colour_axis = layout.colour_bar.as_ref().map(|bar| &bar.frame.x_axis);
        for (panel, placed) in chart.panels.iter().zip(&layout.panels) {
            let frame = &placed.frame;
            self.paragraph(&placed.heading, INK, Anchor::Middle);
            // The tiles of a heat map would hide a grid.
            if colour_axis.is_none() {
                self.grid(frame);
            }
            PanelPainter { pen: &mut self.pen, placed, colour_axis }.draw(panel);
            self.axis_lines(frame.area);
            self.x_ticks(frame);
            self.y_ticks(frame, placed.has_y_tick_labels);
            placed.labels.iter().for_each(|label| self.label(label));
        }
        if let Some(bar) = &layout.colour_bar {
            self.colour_scale(bar.frame.area);
            self.x_ticks(&bar.frame);
            self.paragraph(&bar.label, INK, Anchor::Middle);
        }
        if let Some(legend) = &layout.legend {
            self.legend(legend);
        }
        self.paragraph(&layout.note, DARK_GREY, Anchor::Start);
    }

    pub fn paragraph(&mut self, paragraph: &Paragraph, colour: Colour, anchor: Anchor) {
        for (index, line) in paragraph.lines.iter().enumerate() {
            let position = (paragraph.x, paragraph.y + paragraph.line_offset(index));
            self.pen.text(line, position, paragraph.font_size, colour, anchor);
        }
    }

    pub fn upward_paragraph(&mut self, paragraph: &Paragraph) {
        for (index, line) in paragraph.lines.iter().enumerate() {
            let position = (paragraph.x + paragraph.line_offset(index), paragraph.y);
            self.pen.upward_text(line, position, paragraph.font_size, Anchor::Middle);
        }
    }

    fn grid(&mut self, frame: &Frame) {
        let Rectangle { left, top, right, bottom } = frame.area;
        for (x, _) in frame.x_ticks() {
            self.pen.line(&[(x, top), (x, bottom)], LIGHT_GREY, GRID_THICKNESS);
        }
        for (y, _) in frame.y_ticks() {
            self.pen.line(&[(left, y), (right, y)], LIGHT_GREY, GRID_THICKNESS);
        }
    }

    fn axis_lines(&mut self, Rectangle { left, top, right, bottom }: Rectangle) {
        self.pen.line(&[(left, top), (left, bottom), (right, bottom)], INK, AXIS_THICKNESS);
    }

    pub fn x_ticks(&mut self, frame: &Frame) {
        let font_size = self.font_size;
        let bottom = frame.area.bottom;
        for (x, label) in frame.x_ticks() {
            self.pen.line(&[(x, bottom), (x, bottom + TICK_LENGTH)], INK, AXIS_THICKNESS);
            if frame.x_axis.has_rotated_labels {
                self.pen.upward_text(label, (x, bottom + TICK_LABEL_GAP), font_size, Anchor::End);
            } else if !label.is_empty() {
                self.pen.text(label, (x, bottom + 1.1 * font_size), font_size, INK, Anchor::Middle);
            }
        }
    }

    pub fn y_ticks(&mut self, frame: &Frame, with_labels: bool) {
        let left = frame.area.left;
        for (y, label) in frame.y_ticks() {
            self.pen.line(&[(left - TICK_LENGTH, y), (left, y)], INK, AXIS_THICKNESS);
            if with_labels {
                self.pen.text(label, (left - TICK_LABEL_GAP, y), self.font_size, INK, Anchor::End);
            }
        }
    }

    fn label(&mut self, label: &PlacedLabel) {
        self.pen.rectangle(label.area, WHITE, BACKGROUND_OPACITY);
        self.pen.text(&label.text, label.area.centre(), label.font_size, label.colour, Anchor::Middle);
    }

    /// Fills a rectangle with the colours of a scale, from the lowest on the left to the highest on the right.
    pub fn colour_scale(&mut self, area: Rectangle) {
        let piece_count = f64::from(COLOUR_BAR_PIECES);
        let left_of = |piece: u8| area.left + area.width() * f64::from(piece) / piece_count;
        for piece in 0..COLOUR_BAR_PIECES {
            let colour = Colour::on_scale((f64::from(piece) + 0.5) / piece_count);
            let piece = Rectangle { left: left_of(piece), right: left_of(piece + 1) + SEAM_OVERLAP, ..area };
            self.pen.rectangle(piece, colour, 1.0);
        }
    }

    fn legend(&mut self, legend: &PlacedLegend) {
        if legend.is_within_panel {
            self.pen.rectangle(legend.area, WHITE, BACKGROUND_OPACITY);
        }
        for placed in legend.rows.iter().flatten() {
            let PlacedKey { key, label, .. } = placed;
            let [(left, y), (right, _)] = placed.sample_line();
            if let Some(stroke) = key.stroke {
                self.pen.styled_line(&placed.sample_line(), stroke.style());
            }
            if let Some(glyph) = key.glyph {
                self.pen.glyph(glyph.centred(), (left.midpoint(right), y), MAX_MARKER_RADIUS);
            }
            self.paragraph(label, INK, Anchor::Start);
        }
    }
}
