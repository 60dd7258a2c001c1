//! Finding places for the texts within a panel: the labels of claims, of minima and of messages.
//!
//! The placement is greedy. Each label takes the first of a few spots that is free.

use super::frame::Frame;
use super::obstacles::Obstacles;
use crate::report::figure::chart::{Label, Panel, Position};
use crate::report::figure::geometry::{Rectangle, between};
use crate::report::figure::style::{Colour, INK, POINTER_OFFSET};
use crate::report::figure::text::text_width;

/// The height of a label, in font sizes.
const HEIGHT: f64 = 1.15;

/// The distance from a claim's line to the edge of its label. The label tries the greater one to clear markers.
const LINE_GAPS: [f64; 2] = [1.0, 3.8];

/// How far along its line the label of a claim tries to stand, in this order.
const SHARES_OF_CLAIM: [f64; 11] = [1.0, 0.0, 0.5, 0.85, 0.15, 0.7, 0.3, 0.6, 0.4, 0.93, 0.07];

/// The same for the label of a straight line, which stands on that.
const SHARES_OF_LINE: [f64; 5] = [0.5, 0.35, 0.65, 0.2, 0.8];

/// The distance from a point to the edge of its label, which clears a marker.
const POINT_GAP: f64 = 3.0;

/// A text within a panel, on a white patch.
pub struct PlacedLabel {
    pub text: String,
    pub area: Rectangle,
    pub font_size: f64,
    pub colour: Colour,
}

/// Places the labels of one panel.
pub struct LabelPlacer<'a> {
    pub frame: &'a Frame,
    pub obstacles: &'a mut Obstacles,
    /// The size of the figure's ordinary text.
    pub font_size: f64,
}

/// The size of a label on the page.
#[derive(Clone, Copy)]
struct LabelSize {
    width: f64,
    height: f64,
}

impl LabelSize {
    fn of(text: &str, font_size: f64) -> Self {
        Self { width: text_width(text, font_size) + 2.0, height: HEIGHT * font_size }
    }

    /// The label's area if it stands beside a position, at a `gap`.
    ///
    /// Each of `across` and `down` is −1, 0 or 1. So (0, −1) is straight above, and (1, 1) below and to the right.
    fn beside(self, (x, y): Position, across: f64, down: f64, gap: f64) -> Rectangle {
        let centre = (x + across * (self.width / 2.0 + gap), y + down * (self.height / 2.0 + gap));
        Rectangle::centred_on(centre, self.width, self.height)
    }
}

impl LabelPlacer<'_> {
    /// A place beside one of the lines of the `claim` with this index, at which its label covers nothing.
    ///
    /// If it `must_fit`, it may cover what it has to.
    pub fn claim(&mut self, panel: &Panel, claim: usize, text: &str, must_fit: bool) -> Option<PlacedLabel> {
        let font_size = self.font_size - 0.5;
        let size = LabelSize::of(text, font_size);
        let lines = panel.shapes.iter().filter(|shape| shape.claim() == Some(claim));
        let pieces: Vec<_> = lines.flat_map(|line| self.frame.pieces_of_line(line, self.frame.area)).collect();

        let mut spots = Vec::new();
        for gap in LINE_GAPS {
            for down in [-1.0, 1.0] {
                for share in SHARES_OF_CLAIM {
                    for position in pieces.iter().rev().map(|piece| along(piece, share)) {
                        spots.extend([0.0, -1.0, 1.0].map(|across| size.beside(position, across, down, gap)));
                    }
                }
            }
        }
        spots.retain(|&area| self.frame.area.encloses(area));
        let free = spots.iter().find(|&&area| self.obstacles.has_room(area));
        let area = *free.or(spots.first().filter(|_| must_fit))?;
        self.obstacles.add(area);
        Some(PlacedLabel { text: text.to_owned(), area, font_size, colour: INK })
    }

    /// A place for a small label of a point or a straight line. It covers lines if it must, but never a marker.
    pub fn small(&mut self, label: &Label) -> Option<PlacedLabel> {
        let font_size = self.font_size - 2.0;
        let size = LabelSize::of(&label.text, font_size);
        let [from, to] = label.ends.map(|end| self.frame.visible(end));
        let mut spots = spots_of_small_label(size, from?, to?);
        spots.iter_mut().for_each(|area| *area = self.moved_into_frame(*area));
        spots.retain(|&area| self.frame.area.encloses(area));

        let clear = spots.iter().find(|&&area| self.obstacles.has_room(area));
        let area = *clear.or_else(|| spots.iter().find(|&&area| self.obstacles.has_room_over_lines(area)))?;
        self.obstacles.add(area);
        Some(PlacedLabel { text: label.text.clone(), area, font_size, colour: label.colour })
    }

    /// An area, moved sideways as far as it must to stay in the frame.
    fn moved_into_frame(&self, area: Rectangle) -> Rectangle {
        let shift = (self.frame.area.left + 1.0 - area.left).max(0.0) + (self.frame.area.right - area.right).min(0.0);
        Rectangle { left: area.left + shift, right: area.right + shift, ..area }
    }
}

/// The areas that the label of the line between two places tries, in order.
fn spots_of_small_label(size: LabelSize, from: Position, to: Position) -> Vec<Rectangle> {
    if from != to {
        return SHARES_OF_LINE.map(|share| size.beside(between(from, to, share), 0.0, 0.0, 0.0)).into();
    }
    let (x, y) = from;
    let pointer = (x, y + POINTER_OFFSET + 0.5);
    vec![
        size.beside(from, 0.0, -1.0, POINT_GAP),
        size.beside(from, 0.0, 1.0, POINT_GAP),
        size.beside(pointer, 0.0, 1.0, POINT_GAP),
        size.beside(pointer, 1.0, 0.0, POINT_GAP),
        size.beside(pointer, -1.0, 0.0, POINT_GAP),
    ]
}

/// The place on a path that runs from left to right, at a `share` of its width.
fn along(path: &[Position], share: f64) -> Position {
    let (first_x, _) = path[0];
    let (last_x, _) = path[path.len() - 1];
    let x = first_x + share * (last_x - first_x);
    let next = path.partition_point(|&(corner_x, _)| corner_x < x).clamp(1, path.len() - 1);
    let [from @ (from_x, _), to @ (to_x, _)] = [path[next - 1], path[next]];
    if to_x > from_x { between(from, to, (x - from_x) / (to_x - from_x)) } else { from }
}
