//! What a panel has drawn, as far as a label or a legend must keep clear of it.

use super::{MAX_MARKER_RADIUS, PlacedPanel};
use crate::report::figure::chart::{Panel, PanelShape, Position};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::style::{DASH_RADIUS, Glyph, POINTER_OFFSET, Stroke};

/// A text keeps this many points away from the centre of a marker.
const MARKER_CLEARANCE: f64 = 2.8;

/// The occupied parts of one panel, on the page.
#[derive(Default)]
pub struct Obstacles {
    /// Markers, wide bars and texts, which nothing may cover.
    solids: Vec<Rectangle>,
    /// The segments of lines, which a small label may cover if it must.
    segments: Vec<[Position; 2]>,
}

impl Obstacles {
    pub fn new(panel: &Panel, PlacedPanel { frame, marker_radius, .. }: &PlacedPanel) -> Self {
        let mut obstacles = Self::default();
        for shape in &panel.shapes {
            match shape {
                PanelShape::Line(stroke, _) | PanelShape::Level(stroke, _) => {
                    for piece in frame.pieces_of_line(shape, frame.area) {
                        obstacles.add_line(*stroke, &piece);
                    }
                }
                PanelShape::Area(_, outline) => obstacles.add_area(&frame.outline(outline, frame.area)),
                PanelShape::Glyphs(glyph, positions) => {
                    for centre in positions.iter().filter_map(|&position| frame.visible(position)) {
                        obstacles.add_glyph(*glyph, centre);
                    }
                }
                PanelShape::Marks(series, marks) => {
                    for mark in marks {
                        obstacles.segments.extend(frame.bars(mark).iter().map(|bar| [bar.start, bar.end]));
                        let Some(centre @ (x, y)) = mark.y.and_then(|y| frame.visible((mark.x, y))) else { continue };
                        if *marker_radius < MAX_MARKER_RADIUS {
                            // Markers that crowd are read as a line.
                            obstacles.segments.push([(x, y - marker_radius), (x, y + marker_radius)]);
                        } else {
                            obstacles.add_glyph(Glyph::Marker(*series), centre);
                        }
                    }
                }
                PanelShape::Tiles(_) => obstacles.add(frame.area),
                PanelShape::Labels(_) => {}
            }
        }
        obstacles
    }

    fn add_line(&mut self, stroke: Stroke, path: &[Position]) {
        for &[from, to] in path.array_windows() {
            if matches!(stroke, Stroke::Bar(_)) {
                self.add(Rectangle::spanning(from, to).grown(MARKER_CLEARANCE));
            } else {
                self.segments.push([from, to]);
            }
        }
    }

    /// An outline goes out along one edge and back along the other. So lines between its two halves cross the area.
    fn add_area(&mut self, outline: &[Position]) {
        self.segments.extend(outline.array_windows());
        self.segments.extend(outline.iter().zip(outline.iter().rev()).map(|(&from, &to)| [from, to]));
    }

    fn add_glyph(&mut self, glyph: Glyph, (x, y): Position) {
        let extent = match glyph {
            Glyph::Pointer { .. } => Rectangle::spanning((x, y), (x, y + POINTER_OFFSET - 1.0)),
            Glyph::Dash(_) => Rectangle::centred_on((x, y), DASH_RADIUS, 0.0),
            _ => Rectangle::centred_on((x, y), 0.0, 0.0),
        };
        self.add(extent.grown(MARKER_CLEARANCE));
    }

    /// Marks an area as taken.
    pub fn add(&mut self, area: Rectangle) {
        self.solids.push(area);
    }

    /// Whether an area would cover no marker and no text, though it may cover lines.
    pub fn has_room_over_lines(&self, area: Rectangle) -> bool {
        !self.solids.iter().any(|solid| solid.overlaps(area))
    }

    /// Whether an area would cover nothing at all.
    pub fn has_room(&self, area: Rectangle) -> bool {
        self.has_room_over_lines(area) && self.segments.iter().all(|&segment| area.clip_segment(segment).is_none())
    }
}
