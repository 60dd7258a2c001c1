//! Rectangles on the page, and the parts of lines and areas that lie within them. On the page, y runs downward.

use super::chart::Position;

/// A position this many points beyond an edge counts as on it, so that rounding hides nothing at the end of a range.
const EDGE_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rectangle {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// The position at a `share` of the way between two others.
pub fn between((from_x, from_y): Position, (to_x, to_y): Position, share: f64) -> Position {
    (from_x + share * (to_x - from_x), from_y + share * (to_y - from_y))
}

impl Rectangle {
    /// The rectangle that has two positions as opposite corners.
    pub fn spanning((x, y): Position, (other_x, other_y): Position) -> Self {
        Self { left: x.min(other_x), top: y.min(other_y), right: x.max(other_x), bottom: y.max(other_y) }
    }

    pub fn centred_on((x, y): Position, width: f64, height: f64) -> Self {
        Self::spanning((x - width / 2.0, y - height / 2.0), (x + width / 2.0, y + height / 2.0))
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Position {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    /// The same with a `margin` added on each side.
    pub fn grown(self, margin: f64) -> Self {
        Self {
            left: self.left - margin,
            top: self.top - margin,
            right: self.right + margin,
            bottom: self.bottom + margin,
        }
    }

    /// How far a position lies within each of its four edges. A distance is negative beyond the edge.
    fn depths(self, (x, y): Position) -> [f64; 4] {
        [x - self.left, self.right - x, y - self.top, self.bottom - y].map(|depth| depth + EDGE_TOLERANCE)
    }

    pub fn contains(self, position: Position) -> bool {
        self.depths(position).iter().all(|&depth| depth >= 0.0)
    }

    pub fn encloses(self, other: Self) -> bool {
        self.contains((other.left, other.top)) && self.contains((other.right, other.bottom))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left <= other.right && other.left <= self.right && self.top <= other.bottom && other.top <= self.bottom
    }

    /// The part of a straight line that lies within it, if any does. This is the method of Liang and Barsky.
    pub fn clip_segment(self, [from, to]: [Position; 2]) -> Option<[Position; 2]> {
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for (at_start, at_end) in self.depths(from).into_iter().zip(self.depths(to)) {
            let crossing = at_start / (at_start - at_end);
            match (at_start < 0.0, at_end < 0.0) {
                (true, true) => return None,
                (true, false) => enters = enters.max(crossing),
                (false, true) => leaves = leaves.min(crossing),
                (false, false) => {}
            }
        }
        // An end that is inside keeps its very coordinates, so that the next segment is seen to join it.
        let end = if leaves == 1.0 { to } else { between(from, to, leaves) };
        (enters <= leaves).then(|| [between(from, to, enters), end])
    }

    /// The pieces of a path that lie within it.
    pub fn clip_path(self, path: &[Position]) -> Vec<Vec<Position>> {
        let mut pieces: Vec<Vec<Position>> = Vec::new();
        for [from, to] in path.array_windows().filter_map(|&segment| self.clip_segment(segment)) {
            match pieces.last_mut() {
                Some(piece) if piece.last() == Some(&from) => piece.push(to),
                _ => pieces.push(vec![from, to]),
            }
        }
        pieces
    }

    /// The outline of the part of an area that lies within it. This is the method of Sutherland and Hodgman.
    pub fn clip_outline(self, mut outline: Vec<Position>) -> Vec<Position> {
        for edge in 0..4 {
            let mut clipped = Vec::new();
            for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let at_start = self.depths(from)[edge];
                let at_end = self.depths(to)[edge];
                if at_start >= 0.0 {
                    clipped.push(from);
                }
                if (at_start >= 0.0) != (at_end >= 0.0) {
                    clipped.push(between(from, to, at_start / (at_start - at_end)));
                }
            }
            outline = clipped;
        }
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: Rectangle = Rectangle { left: 0.0, top: 0.0, right: 10.0, bottom: 10.0 };

    fn rounded(path: &[Position]) -> Vec<(i32, i32)> {
        path.iter().map(|&(x, y)| (x.round() as i32, y.round() as i32)).collect()
    }

    #[test]
    fn a_line_keeps_its_slope_up_to_the_edge_and_does_not_run_along_it() {
        let pieces = SQUARE.clip_path(&[(0.0, 0.0), (4.0, 20.0), (8.0, 0.0), (9.0, 5.0)]);
        let pieces: Vec<_> = pieces.iter().map(|piece| rounded(piece)).collect();
        assert_eq!(pieces, [vec![(0, 0), (2, 10)], vec![(6, 10), (8, 0), (9, 5)]]);
    }

    #[test]
    fn a_line_that_passes_a_corner_is_left_out() {
        assert_eq!(SQUARE.clip_segment([(-5.0, 2.0), (2.0, -5.0)]), None);
        assert!(SQUARE.clip_segment([(-5.0, 5.0), (15.0, 5.0)]).is_some());
    }

    #[test]
    fn an_area_loses_just_what_lies_outside() {
        let outline = SQUARE.clip_outline(vec![(0.0, 0.0), (4.0, 20.0), (8.0, 0.0)]);
        assert_eq!(rounded(&outline), [(0, 0), (2, 10), (6, 10), (8, 0)]);
    }
}
