//! Stacks the title, the sections and the note of a sheet. Lengths are in points, and y runs downward.

use super::graphs::GraphsLayout;
use super::key::KeyLayout;
use super::mosaic::MosaicLayout;
use super::{Body, Sheet, Tile};
use crate::report::figure::layout::MARGIN;
use crate::report::figure::size::Width;
use crate::report::figure::style::{DARK_GREY, INK};
use crate::report::figure::svg::{Painter, Pen};
use crate::report::figure::text::{Anchor, Paragraph, text_width};

/// The label of a tile is left out rather than made smaller than this.
const MIN_LABEL_SIZE: f64 = 4.5;

/// Where a part of a sheet may go. It takes what height it needs.
#[derive(Clone, Copy)]
pub struct Room {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub font_size: f64,
}

/// A part of a sheet that has been given its place.
pub trait Placed {
    fn bottom(&self) -> f64;

    fn draw(&self, painter: &mut Painter);
}

impl Room {
    pub fn width(self) -> f64 {
        self.right - self.left
    }
}

/// Draws a sheet as SVG.
pub fn svg(sheet: &Sheet, width: Width) -> String {
    let font_size = width.font_size();
    let mut room = Room { left: MARGIN, right: width.points() - MARGIN, top: MARGIN, font_size };
    let title = Paragraph::new(&sheet.title, 1.25 * font_size, room.width(), width.points() / 2.0, MARGIN / 2.0);
    room.top += title.height();

    let mut parts: Vec<Box<dyn Placed + '_>> = Vec::new();
    for section in &sheet.sections {
        let key = KeyLayout::new(section, room);
        room.top = key.bottom();
        let body: Box<dyn Placed> = match &section.body {
            Body::Mosaic(mosaic) => Box::new(MosaicLayout::new(mosaic, room, sheet.sections.len())),
            Body::Graphs(graphs) => Box::new(GraphsLayout::new(graphs, room)),
        };
        room.top = body.bottom();
        parts.extend([Box::new(key), body]);
    }

    let mut notes = Vec::new();
    for text in &sheet.notes {
        let note = Paragraph::new(text, font_size - 1.0, room.width(), room.left, room.top + 2.0);
        room.top += note.height();
        notes.push(note);
    }
    let height = (room.top + MARGIN).ceil();
    let mut painter = Painter { pen: Pen::default(), font_size };
    painter.paragraph(&title, INK, Anchor::Middle);
    parts.iter().for_each(|part| part.draw(&mut painter));
    notes.iter().for_each(|note| painter.paragraph(note, DARK_GREY, Anchor::Start));
    painter.pen.into_page(width.points(), height)
}

/// The largest font size, up to `max_size`, at which the labels of all `tiles` fit a `width`, if that can be read.
pub fn label_size<'a>(tiles: impl Iterator<Item = &'a Tile>, width: f64, max_size: f64) -> Option<f64> {
    if max_size < MIN_LABEL_SIZE {
        return None;
    }
    let widest = tiles.map(|tile| text_width(&tile.label, max_size)).fold(0.0, f64::max);
    let size = max_size * (width / widest).min(1.0);
    (widest > 0.0 && size >= MIN_LABEL_SIZE).then_some(size)
}
