//! A pair of axes on the page, and where the shapes of a chart lie between them.

use super::axis::Axis;
use crate::report::figure::chart::{Mark, PanelShape, Position, Tile};
use crate::report::figure::geometry::Rectangle;

const ARROW_LENGTH: f64 = 9.0;

/// The signs of a step along the page's y.
const DOWNWARD: f64 = 1.0;
const UPWARD: f64 = -1.0;

/// The rectangle and the axes of a panel or a colour bar.
pub struct Frame {
    pub x_axis: Axis,
    pub y_axis: Axis,
    pub area: Rectangle,
}

/// One side of an error bar, on the page. It may reach beyond the frame.
pub struct Bar {
    pub start: Position,
    pub end: Position,
    pub tip: BarEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarEnd {
    /// The bar just ends.
    Plain,
    /// It ends in a short level line, since there is no marker to show where it is.
    Cap,
    /// It ends in an arrow, for a limit that is unknown or that is zero on a logarithmic axis.
    Arrow,
}

impl Frame {
    fn page_x(&self, x: f64) -> Option<f64> {
        Some(self.area.left + self.x_axis.share(x)? * self.area.width())
    }

    fn page_y(&self, y: f64) -> Option<f64> {
        Some(self.area.bottom - self.y_axis.share(y)? * self.area.height())
    }

    /// Where a position of the chart lies on the page, if the scales have a place for it. That may be beyond the frame.
    pub fn on_page(&self, (x, y): Position) -> Option<Position> {
        Some((self.page_x(x)?, self.page_y(y)?))
    }

    /// Where a position of the chart lies on the page, if that is within the frame.
    pub fn visible(&self, position: Position) -> Option<Position> {
        self.on_page(position).filter(|&on_page| self.area.contains(on_page))
    }

    /// The position of the chart that lies at a place on the page.
    pub fn in_chart(&self, (x, y): Position) -> Position {
        let across = (x - self.area.left) / self.area.width();
        let up = (self.area.bottom - y) / self.area.height();
        (self.x_axis.value_at(across), self.y_axis.value_at(up))
    }

    /// The place on the page and the label of each tick of the horizontal axis.
    pub fn x_ticks(&self) -> impl Iterator<Item = (f64, &str)> {
        self.x_axis.ticks.iter().filter_map(|tick| Some((self.page_x(tick.value)?, tick.label.as_str())))
    }

    /// The same for the vertical axis.
    pub fn y_ticks(&self) -> impl Iterator<Item = (f64, &str)> {
        self.y_axis.ticks.iter().filter_map(|tick| Some((self.page_y(tick.value)?, tick.label.as_str())))
    }

    /// The pieces of a line or a level that lie within a `window` of the page. Other shapes have none.
    pub fn pieces_of_line(&self, shape: &PanelShape, window: Rectangle) -> Vec<Vec<Position>> {
        let on_page: Vec<Option<Position>> = match shape {
            PanelShape::Line(_, path) => path.iter().map(|&position| self.on_page(position)).collect(),
            PanelShape::Level(_, y) => [self.area.left, self.area.right].map(|x| Some((x, self.page_y(*y)?))).into(),
            _ => Vec::new(),
        };
        let clip = |piece: &[Option<Position>]| window.clip_path(&Vec::from_iter(piece.iter().flatten().copied()));
        on_page.split(Option::is_none).flat_map(clip).collect()
    }

    /// The outline of the part of an area that lies within a `window` of the page.
    pub fn outline(&self, outline: &[Position], window: Rectangle) -> Vec<Position> {
        window.clip_outline(outline.iter().filter_map(|&position| self.on_page(position)).collect())
    }

    /// The lower and the upper side of a mark's error bar. There are none if the scales have no place for any of it.
    pub fn bars(&self, mark: &Mark) -> Vec<Bar> {
        let estimate = mark.y.and_then(|y| self.page_y(y));
        let low = self.page_y(mark.low);
        let high = mark.high.and_then(|y| self.page_y(y));
        let Some((x, start)) = self.page_x(mark.x).zip(estimate.or(low).or(high)) else { return Vec::new() };
        let side = |limit: Option<f64>, direction: f64| {
            let tip = match limit {
                None => BarEnd::Arrow,
                Some(_) if estimate.is_none() => BarEnd::Cap,
                Some(_) => BarEnd::Plain,
            };
            Bar { start: (x, start), end: (x, limit.unwrap_or(start + ARROW_LENGTH * direction)), tip }
        };
        vec![side(low, DOWNWARD), side(high, UPWARD)]
    }

    /// Where a tile lies on the page, if that is within the frame.
    pub fn tile_area(&self, tile: &Tile) -> Option<Rectangle> {
        let (x, y) = tile.centre;
        Some(Rectangle::spanning(self.visible((x - 0.5, y + 0.5))?, self.visible((x + 0.5, y - 0.5))?))
    }
}
