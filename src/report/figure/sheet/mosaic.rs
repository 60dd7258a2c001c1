//! A grid of coloured cells between two axes.

use super::page::{Placed, Room, label_size};
use super::{Colour, Tile, ink_on};
use crate::report::figure::chart::{Dimension, Position};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::layout::{Axis, AxisRoom, Frame};
use crate::report::figure::range::AxisRange;
use crate::report::figure::style::{DARK_GREY, INK};
use crate::report::figure::svg::{AXIS_THICKNESS, Painter, Pen, SEAM_OVERLAP};
use crate::report::figure::text::{Anchor, LINE_SPACING, Paragraph};

/// More cells than this are drawn as a bitmap, which keeps the file small.
const MAX_VECTOR_CELLS: usize = 3000;

/// Cells of at least this width and height have white lines between them.
const MIN_RULED_CELL: f64 = 4.0;
const RULE_THICKNESS: f64 = 0.4;

const MAX_CELL_HEIGHT: f64 = 12.0;

/// The mosaics of a sheet share this height, but each stays within the two limits below.
const TOTAL_HEIGHT: f64 = 440.0;
const MAX_HEIGHT: f64 = 190.0;
const MIN_HEIGHT: f64 = 48.0;

/// The room that the ticks of the vertical axis take, beside that of their labels.
const TICK_ROOM: f64 = 7.0;

/// The last tick of a horizontal axis stays this share of its length away from the end.
const MIN_END_SHARE: f64 = 0.025;

/// Cells of equal size, which fill the rectangle between two axes.
pub struct Mosaic {
    pub x: MosaicAxis,
    pub y: MosaicAxis,
    /// From left to right, each from the bottom up. There is at least one, and all have the same length.
    pub columns: Vec<Vec<Tile>>,
}

/// What runs along an edge of a mosaic.
#[derive(Clone)]
pub struct MosaicAxis {
    pub dimension: Dimension,
    /// The value at the outer edge of the first cell.
    pub start: f64,
    /// The value at the outer edge of the last cell.
    pub end: f64,
}

pub struct MosaicLayout<'a> {
    mosaic: &'a Mosaic,
    frame: Frame,
    x_label: Paragraph,
    y_label: Paragraph,
    bottom: f64,
}

impl MosaicAxis {
    fn with_ticks(&self, room: AxisRoom) -> Axis {
        let dimension = Dimension { range: AxisRange::new(self.start..self.end), ..self.dimension.clone() };
        let mut axis = Axis::new(Default::default(), &dimension, room);
        // A label at the very end would run off the page.
        axis.ticks
            .retain(|tick| tick.value < self.end - MIN_END_SHARE * (self.end - self.start) || !room.is_horizontal);
        axis
    }
}

impl Mosaic {
    fn row_count(&self) -> usize {
        self.columns[0].len()
    }

    /// A PNG file with a pixel for each cell.
    fn to_png(&self) -> Vec<u8> {
        let mut pixels = Vec::new();
        for row in (0..self.row_count()).rev() {
            for column in &self.columns {
                let Colour(red, green, blue) = column[row].colour;
                pixels.extend([red, green, blue]);
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.columns.len() as u32, self.row_count() as u32);
        encoder.set_color(png::ColorType::Rgb);
        // A few colours that repeat compress best as they are.
        encoder.set_filter(png::Filter::NoFilter);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
        written.expect("a mosaic has cells, and writing to memory cannot fail");
        bytes
    }
}

impl<'a> MosaicLayout<'a> {
    /// Places one of `mosaic_count` mosaics on a sheet.
    pub fn new(mosaic: &'a Mosaic, room: Room, mosaic_count: usize) -> Self {
        let font_size = room.font_size;
        let share_of_total = TOTAL_HEIGHT / mosaic_count as f64;
        let height = (mosaic.row_count() as f64 * MAX_CELL_HEIGHT).min(share_of_total).clamp(MIN_HEIGHT, MAX_HEIGHT);
        let top = room.top;
        let bottom = top + height;

        let mut y_label =
            Paragraph::new(&mosaic.y.dimension.label, font_size, height, room.left + font_size / 2.0, 0.0);
        y_label.y = top.midpoint(bottom);
        let y_axis = mosaic.y.with_ticks(AxisRoom::vertical(height, font_size));
        let left = room.left + y_label.height() + y_axis.label_width(font_size) + TICK_ROOM;
        let width = room.right - left;
        let x_axis = mosaic.x.with_ticks(AxisRoom::horizontal(width, font_size));

        let below_ticks = bottom + font_size * LINE_SPACING + 2.0;
        let x_label = Paragraph::new(&mosaic.x.dimension.label, font_size, width, left + width / 2.0, below_ticks);
        Self {
            mosaic,
            frame: Frame { x_axis, y_axis, area: Rectangle { left, right: room.right, top, bottom } },
            bottom: below_ticks + x_label.height(),
            x_label,
            y_label,
        }
    }

    fn cell_width(&self) -> f64 {
        self.frame.area.width() / self.mosaic.columns.len() as f64
    }

    fn cell_height(&self) -> f64 {
        self.frame.area.height() / self.mosaic.row_count() as f64
    }

    /// Each tile, with the centre of its cell.
    fn cells(&self) -> impl Iterator<Item = (&Tile, Position)> {
        self.mosaic.columns.iter().enumerate().flat_map(move |(column, tiles)| {
            let x = self.frame.area.left + (column as f64 + 0.5) * self.cell_width();
            let y_of = move |row: usize| self.frame.area.bottom - (row as f64 + 0.5) * self.cell_height();
            tiles.iter().enumerate().map(move |(row, tile)| (tile, (x, y_of(row))))
        })
    }

    fn draw_rectangles(&self, pen: &mut Pen) {
        let is_ruled = self.cell_width().min(self.cell_height()) >= MIN_RULED_CELL;
        let growth = if is_ruled { -RULE_THICKNESS } else { SEAM_OVERLAP };
        for (tile, centre) in self.cells() {
            let area = Rectangle::centred_on(centre, self.cell_width() + growth, self.cell_height() + growth);
            pen.rectangle(area, tile.colour, 1.0);
        }
    }

    fn draw_labels(&self, painter: &mut Painter) {
        let max_size = (0.7 * self.cell_height()).min(painter.font_size - 1.0);
        let tiles = self.mosaic.columns.iter().flatten();
        let Some(size) = label_size(tiles, 0.8 * self.cell_width(), max_size) else { return };
        for (tile, centre) in self.cells() {
            painter.pen.text(&tile.label, centre, size, ink_on(tile.colour), Anchor::Middle);
        }
    }
}

impl Placed for MosaicLayout<'_> {
    fn bottom(&self) -> f64 {
        self.bottom
    }

    fn draw(&self, painter: &mut Painter) {
        let Rectangle { left, right, top, bottom } = self.frame.area;
        if self.mosaic.columns.len() * self.mosaic.row_count() <= MAX_VECTOR_CELLS {
            self.draw_rectangles(&mut painter.pen);
            self.draw_labels(painter);
        } else {
            painter.pen.bitmap(self.frame.area, &self.mosaic.to_png());
        }
        let border = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        painter.pen.line(&border, DARK_GREY, AXIS_THICKNESS);
        painter.x_ticks(&self.frame);
        painter.y_ticks(&self.frame, true);
        painter.paragraph(&self.x_label, INK, Anchor::Middle);
        painter.upward_paragraph(&self.y_label)
    }
}
