//! The heading of a section, and the entries of its key. They follow each other like words, over as many lines as
//! they need.

use super::graphs::draw_arrow;
use super::page::{Placed, Room};
use super::{KeyEntry, Section};
use crate::report::figure::chart::Position;
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::style::{DARK_GREY, INK, WHITE};
use crate::report::figure::svg::Painter;
use crate::report::figure::text::{Anchor, LINE_SPACING, Paragraph, text_width};

/// The width and the height of a sample.
const SAMPLE_SIZE: f64 = 7.0;
const SCALE_WIDTH: f64 = 70.0;

/// The room between a sample and its text.
const SAMPLE_GAP: f64 = 3.0;
const ENTRY_GAP: f64 = 10.0;

/// The room above and below the whole key.
const PADDING: f64 = 4.5;

pub struct KeyLayout<'a> {
    heading: Paragraph,
    /// Each entry, with the middle of its left edge.
    entries: Vec<(&'a KeyEntry, Position)>,
    bottom: f64,
}

impl<'a> KeyLayout<'a> {
    pub fn new(section: &'a Section, room: Room) -> Self {
        let line_height = room.font_size * LINE_SPACING;
        let heading_size = room.font_size + 1.5;
        let heading = Paragraph::new(&section.heading, heading_size, room.width(), room.left, room.top + PADDING);
        let mut x = room.left + text_width(&section.heading, heading_size) + ENTRY_GAP;
        let mut y = heading.y + heading.line_offset(heading.lines.len().saturating_sub(1));

        let mut entries = Vec::new();
        for entry in &section.key {
            let width = entry_width(entry, room.font_size);
            if x + width > room.right {
                x = room.left;
                y += line_height;
            }
            entries.push((entry, (x, y)));
            x += width + ENTRY_GAP;
        }
        Self { heading, entries, bottom: y + line_height / 2.0 + PADDING }
    }
}

impl Placed for KeyLayout<'_> {
    fn bottom(&self) -> f64 {
        self.bottom
    }

    fn draw(&self, painter: &mut Painter) {
        painter.paragraph(&self.heading, INK, Anchor::Start);
        self.entries.iter().for_each(|&(entry, position)| draw_entry(painter, entry, position))
    }
}

fn entry_width(entry: &KeyEntry, font_size: f64) -> f64 {
    match entry {
        KeyEntry::Swatch(_, text) | KeyEntry::Ring(text) | KeyEntry::Arrow(text) => {
            SAMPLE_SIZE + SAMPLE_GAP + text_width(text, font_size)
        }
        KeyEntry::Scale { low, high } => {
            text_width(low, font_size) + SCALE_WIDTH + 2.0 * SAMPLE_GAP + text_width(high, font_size)
        }
    }
}

fn draw_entry(painter: &mut Painter, entry: &KeyEntry, (left, y): Position) {
    let half = SAMPLE_SIZE / 2.0;
    let mut sample = Rectangle::centred_on((left + half, y), SAMPLE_SIZE, SAMPLE_SIZE);
    let text = match entry {
        KeyEntry::Swatch(colour, text) => {
            // Without a border, a pale colour would vanish on the page.
            let border = 0.3;
            painter.pen.rectangle(sample, DARK_GREY, 1.0);
            painter.pen.rectangle(sample.grown(-border), *colour, 1.0);
            text
        }
        KeyEntry::Ring(text) => {
            painter.pen.disc(sample.centre(), half, INK);
            painter.pen.disc(sample.centre(), 0.7 * half, WHITE);
            text
        }
        KeyEntry::Arrow(text) => {
            draw_arrow(&mut painter.pen, (left, y), (sample.right, y), half);
            text
        }
        KeyEntry::Scale { low, high } => {
            painter.pen.text(low, (left, y), painter.font_size, INK, Anchor::Start);
            sample.left += text_width(low, painter.font_size) + SAMPLE_GAP;
            sample.right = sample.left + SCALE_WIDTH;
            painter.colour_scale(sample);
            high
        }
    };
    painter.pen.text(text, (sample.right + SAMPLE_GAP, y), painter.font_size, INK, Anchor::Start);
}
