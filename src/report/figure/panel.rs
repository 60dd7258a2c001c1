//! Draws the shapes of one panel. Whatever lies outside its frame is left out.

use plotters::prelude::{Color, ViridisRGB};
use plotters::style::text_anchor::HPos;

use super::chart::{Glyph, Mark, Panel, PanelShape, Position, Stroke, Tile};
use super::labels;
use super::layout::{FigureLayout, Frame, LEVEL_LABEL_GAP, claim_levels, level_label};
use super::pen::{DARK_GREY, DrawResult, LIGHT_GREY, Pen, series_colour};

/// Tiles and the pieces of a colour bar overlap by this many points, so that no seam shows between them.
pub const SEAM_OVERLAP: f64 = 0.25;

/// Markers have this radius, and shrink as they crowd.
pub const MAX_MARKER_RADIUS: f64 = 2.2;
const MIN_MARKER_RADIUS: f64 = 0.7;

/// The lines of a smaller cross would be too thin to see.
const MIN_CROSS_RADIUS: f64 = 1.6;

/// The width that a marker takes in a row of them, in radii.
const MARKER_PITCH: f64 = 4.5;

const AREA_OPACITY: f64 = 0.2;

const ARROW_LENGTH: f64 = 9.0;
const ARROWHEAD_LENGTH: f64 = 2.5;

/// The signs of a step along the page's y.
const DOWNWARD: f64 = 1.0;
const UPWARD: f64 = -1.0;

pub struct PanelPainter<'a, 'page> {
    pub pen: &'a Pen<'page>,
    pub layout: &'a FigureLayout<'a>,
    pub panel: &'a Panel,
    pub frame: &'a Frame,
}

impl PanelPainter<'_, '_> {
    pub fn draw(&self) -> DrawResult {
        // The markers of all estimates have one size, so that the ring for an exact value fits round any of them.
        let radius = self.marker_radius(self.longest_series());
        for shape in &self.panel.shapes {
            match shape {
                PanelShape::Line(stroke, path) => self.line(*stroke, path)?,
                PanelShape::Level(stroke, y) => self.level(*stroke, *y)?,
                PanelShape::Area(series, outline) => self.area(*series, outline)?,
                PanelShape::Glyphs(glyph, positions) => self.glyphs(*glyph, positions, radius)?,
                PanelShape::Marks(series, marks) => {
                    marks.iter().try_for_each(|mark| self.mark(*series, mark, radius))?
                }
                PanelShape::Labels(texts) => {
                    labels::draw(self.pen, self.panel, self.frame, texts, self.layout.font_size)?
                }
                PanelShape::Tiles(tiles) => tiles.iter().try_for_each(|tile| self.tile(tile))?,
            }
        }
        if self.layout.has_level_labels {
            self.level_labels()?;
        }
        Ok(())
    }

    /// The most estimates that any series has in the panel.
    fn longest_series(&self) -> usize {
        let lengths = self.panel.shapes.iter().map(|shape| match shape {
            PanelShape::Marks(_, marks) => marks.len(),
            _ => 0,
        });
        lengths.max().unwrap_or(0)
    }

    /// The radius at which `count` markers fit across the frame.
    fn marker_radius(&self, count: usize) -> f64 {
        let width = self.frame.right - self.frame.left;
        (width / (MARKER_PITCH * count as f64)).clamp(MIN_MARKER_RADIUS, MAX_MARKER_RADIUS)
    }

    fn line(&self, stroke: Stroke, path: &[Position]) -> DrawResult {
        let on_page: Vec<Option<Position>> = path.iter().map(|&position| self.frame.on_page(position)).collect();
        for piece in on_page.split(Option::is_none) {
            let piece: Vec<Position> = piece.iter().flatten().copied().collect();
            if piece.len() > 1 {
                self.pen.stroke(stroke, &piece)?;
            }
        }
        Ok(())
    }

    fn level(&self, stroke: Stroke, y: f64) -> DrawResult {
        let Some(y) = self.frame.page_y(y) else { return Ok(()) };
        self.pen.stroke(stroke, &[(self.frame.left, y), (self.frame.right, y)])
    }

    fn area(&self, series: usize, outline: &[Position]) -> DrawResult {
        let outline: Vec<Position> = outline.iter().filter_map(|&position| self.frame.on_page(position)).collect();
        self.pen.polygon(&outline, series_colour(series).mix(AREA_OPACITY))
    }

    fn glyphs(&self, glyph: Glyph, positions: &[Position], max_radius: f64) -> DrawResult {
        let mut radius = self.marker_radius(positions.len()).min(max_radius);
        if glyph == Glyph::Cross {
            radius = radius.max(MIN_CROSS_RADIUS);
        }
        for position in positions.iter().filter_map(|&position| self.frame.on_page(position)) {
            self.pen.glyph(glyph, position, radius)?;
        }
        Ok(())
    }

    /// Draws an estimate's marker and its error bar.
    ///
    /// An arrow stands for a limit that is unknown, or that is zero on a logarithmic axis.
    fn mark(&self, series: usize, mark: &Mark, radius: f64) -> DrawResult {
        let Some(x) = self.frame.page_x(mark.x) else { return Ok(()) };
        let estimate = mark.y.and_then(|y| self.frame.page_y(y));
        let low = self.frame.page_y(mark.low);
        let high = mark.high.and_then(|y| self.frame.page_y(y));
        let Some(start) = estimate.or(low).or(high) else { return Ok(()) };

        let colour = series_colour(series);
        let thickness = (0.35 * radius).min(0.7);
        for (limit, direction) in [(low, DOWNWARD), (high, UPWARD)] {
            let end = limit.unwrap_or(start + ARROW_LENGTH * direction);
            let is_hidden_by_marker = estimate.is_some() && (end - start).abs() <= 0.5 * radius;
            if is_hidden_by_marker {
                continue;
            }
            // The cap of a bar is flat, and that of an arrow is bent back.
            let cap_y = if limit.is_some() { end } else { end - ARROWHEAD_LENGTH * direction };
            self.pen.line(&[(x, start), (x, end)], colour, thickness)?;
            self.pen.line(&[(x - radius, cap_y), (x, end), (x + radius, cap_y)], colour, thickness)?;
        }
        if let Some(y) = estimate {
            self.pen.glyph(Glyph::Series(series), (x, y), radius)?;
        }
        Ok(())
    }

    /// Draws a tile in the colour of its value, or in grey if the colour bar has no place for that.
    fn tile(&self, tile: &Tile) -> DrawResult {
        let (x, y) = tile.centre;
        let Some(top_left) = self.frame.on_page((x - 0.5, y + 0.5)) else { return Ok(()) };
        let Some((right, bottom)) = self.frame.on_page((x + 0.5, y - 0.5)) else { return Ok(()) };
        let share = self.layout.colour_bar.as_ref().and_then(|bar| bar.x_axis.share(tile.value?));
        let colour = share.map_or(LIGHT_GREY, ViridisRGB::get_color);
        self.pen.rectangle(top_left, (right + SEAM_OVERLAP, bottom + SEAM_OVERLAP), colour)
    }

    /// Writes the values of the level claims to the right of the frame. Each moves down to clear the one above it.
    fn level_labels(&self) -> DrawResult {
        let font_size = self.layout.font_size;
        let label_at = |level| Some((self.frame.page_y(level)?, level_label(level)));
        let mut labels: Vec<(f64, String)> = claim_levels(self.panel).filter_map(label_at).collect();
        labels.sort_by(|(y, _), (other_y, _)| y.total_cmp(other_y));
        labels.dedup_by(|(_, text), (_, previous_text)| text == previous_text);

        let mut first_free_y = f64::NEG_INFINITY;
        for (line_y, text) in labels {
            // A label that had to stand far from its line would seem to belong to another.
            if first_free_y > line_y + font_size / 2.0 {
                continue;
            }
            let y = line_y.max(first_free_y);
            self.pen.text(&text, (self.frame.right + LEVEL_LABEL_GAP, y), font_size, DARK_GREY, HPos::Left)?;
            first_free_y = y + 1.2 * font_size;
        }
        Ok(())
    }
}
