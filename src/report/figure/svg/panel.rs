//! Draws the shapes of one panel. Whatever lies outside its frame is cut off.

use super::SEAM_OVERLAP;
use super::pen::Pen;
use crate::report::figure::chart::{Mark, Panel, PanelShape, Position, Tile};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::layout::{Axis, Bar, BarEnd, PlacedPanel};
use crate::report::figure::style::{AREA_OPACITY, Colour, Glyph, LIGHT_GREY, SeriesStyle};

const ARROWHEAD_LENGTH: f64 = 2.5;

pub struct PanelPainter<'a> {
    pub pen: &'a mut Pen,
    pub placed: &'a PlacedPanel,
    /// The axis of the colour bar, in a heat map.
    pub colour_axis: Option<&'a Axis>,
}

impl PanelPainter<'_> {
    pub fn draw(&mut self, panel: &Panel) {
        let frame = &self.placed.frame;
        for shape in &panel.shapes {
            match shape {
                PanelShape::Line(stroke, _) | PanelShape::Level(stroke, _) => {
                    for piece in frame.pieces_of_line(shape, frame.area) {
                        self.pen.styled_line(&piece, stroke.style());
                    }
                }
                PanelShape::Area(series, outline) => self.area(*series, outline),
                PanelShape::Glyphs(glyph, positions) => {
                    let radius = self.placed.glyph_radius(*glyph, positions.len());
                    for centre in positions.iter().filter_map(|&position| frame.visible(position)) {
                        self.pen.glyph(*glyph, centre, radius);
                    }
                }
                PanelShape::Marks(series, marks) => marks.iter().for_each(|mark| self.mark(*series, mark)),
                PanelShape::Tiles(tiles) => tiles.iter().for_each(|tile| self.tile(tile)),
                // The layout has found places for these.
                PanelShape::Labels(_) => {}
            }
        }
    }

    fn area(&mut self, series: SeriesStyle, outline: &[Position]) {
        let frame = &self.placed.frame;
        let outline = frame.outline(outline, frame.area);
        if !outline.is_empty() {
            self.pen.polygon(&outline, series.colour, AREA_OPACITY);
        }
    }

    /// Draws an estimate's error bars and its marker.
    fn mark(&mut self, series: SeriesStyle, mark: &Mark) {
        let frame = &self.placed.frame;
        let radius = self.placed.marker_radius;
        for bar in frame.bars(mark) {
            self.bar(&bar, series.colour);
        }
        if let Some(centre) = mark.y.and_then(|y| frame.visible((mark.x, y))) {
            self.pen.glyph(Glyph::Marker(series), centre, radius);
        }
    }

    fn bar(&mut self, bar: &Bar, colour: Colour) {
        let radius = self.placed.marker_radius;
        let thickness = self.placed.bar_thickness();
        let area = self.placed.frame.area;
        let (x, start) = bar.start;
        let (_, end) = bar.end;
        let is_hidden_by_marker = bar.tip == BarEnd::Plain && (end - start).abs() <= 0.5 * radius;
        let Some(visible) = area.clip_segment([bar.start, bar.end]).filter(|_| !is_hidden_by_marker) else { return };
        self.pen.line(&visible, colour, thickness);

        let back = match bar.tip {
            BarEnd::Cap => end,
            BarEnd::Arrow => end + ARROWHEAD_LENGTH.copysign(start - end),
            BarEnd::Plain => return,
        };
        if area.contains(bar.end) {
            self.pen.line(&[(x - radius, back), bar.end, (x + radius, back)], colour, thickness);
        }
    }

    /// Draws a tile in the colour of its value, or in grey if the colour bar has no place for that.
    fn tile(&mut self, tile: &Tile) {
        let Some(area) = self.placed.frame.tile_area(tile) else { return };
        let share = self.colour_axis.and_then(|axis| axis.share(tile.value?));
        let area = Rectangle { right: area.right + SEAM_OVERLAP, bottom: area.bottom + SEAM_OVERLAP, ..area };
        self.pen.rectangle(area, share.map_or(LIGHT_GREY, Colour::on_scale), 1.0);
    }
}
