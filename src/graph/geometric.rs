//! A random geometric graph: radios in a unit square, which are linked while they are within range of each other.
//!
//! The radios move by the random waypoint model. Each heads straight for a random point, and there chooses the next.

use std::f64::consts::PI;

use super::adjacency::Graph;
use crate::random::{Stream, uniform};

/// [`GeometricGraph::widen`] multiplies the range by this.
const WIDENING_FACTOR: f64 = 1.1;

/// Where the radios are and where they are going.
#[derive(Clone, Default)]
pub struct GeometricGraph {
    positions: Vec<Position>,
    /// The point that each radio is heading for.
    waypoints: Vec<Position>,
    /// The greatest distance over which two radios are linked.
    range: f64,
    /// The working memory of [`GeometricGraph::connect`]: the radios row by row, and from the left in each row.
    sorted: Vec<RadioInRow>,
}

/// A point in the unit square.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub x: f64,
    pub y: f64,
}

impl Position {
    fn random(rng: &mut Stream) -> Self {
        Self { x: uniform(rng), y: uniform(rng) }
    }

    fn is_within(self, range: f64, other: Self) -> bool {
        let dx = self.x - other.x;
        let dy = self.y - other.y;
        dx * dx + dy * dy <= range * range
    }
}

impl GeometricGraph {
    /// Scatters `n` radios, with the range that gives one in the interior `degree` neighbours on average.
    pub(super) fn scatter(&mut self, n: usize, degree: f64, rng: &mut Stream) {
        self.positions.clear();
        self.positions.extend((0..n).map(|_| Position::random(rng)));
        self.waypoints.clear();
        self.waypoints.extend((0..n).map(|_| Position::random(rng)));
        // Each of the n − 1 others is in range with the probability π·range².
        self.range = (degree / (PI * (n - 1) as f64)).sqrt();
    }

    /// Lengthens the range a little.
    pub(super) fn widen(&mut self) {
        self.range *= WIDENING_FACTOR;
    }

    pub(super) fn position(&self, radio: usize) -> Position {
        self.positions[radio]
    }

    /// Whether two radios are within range of each other.
    pub fn in_range(&self, a: usize, b: usize) -> bool {
        self.positions[a].is_within(self.range, self.positions[b])
    }

    /// Moves each radio toward its waypoint, by `ranges` times the range. One that arrives stops, and chooses another.
    pub fn travel(&mut self, ranges: f64, rng: &mut Stream) {
        let step = ranges * self.range;
        for (position, waypoint) in self.positions.iter_mut().zip(&mut self.waypoints) {
            let dx = waypoint.x - position.x;
            let dy = waypoint.y - position.y;
            let share_of_way = step / (dx * dx + dy * dy).sqrt();
            if share_of_way < 1.0 {
                position.x += share_of_way * dx;
                position.y += share_of_way * dy;
            } else {
                *position = *waypoint;
                *waypoint = Position::random(rng);
            }
        }
    }

    /// Rebuilds `graph` with a link between every two radios that are within range.
    ///
    /// The square is cut into rows as tall as the range, so a link stays in one row or leads to the next. Each radio is
    /// compared only with those within a range to its right in its own row, and to either side in the next row.
    pub fn connect(&mut self, graph: &mut Graph) {
        self.sort_into_rows();
        let sorted = &self.sorted;
        let range = self.range;
        // The first candidate in the next row only ever moves forward, as the radios are taken in order.
        let mut next_row_start = 0;
        let links = sorted.iter().enumerate().flat_map(|(index, radio)| {
            while sorted.get(next_row_start).is_some_and(|other| radio.is_too_early_for_next_row(other, range)) {
                next_row_start += 1;
            }
            let in_own_row = radio.links_into_row(radio.row, &sorted[index + 1..], range);
            let in_next_row = radio.links_into_row(radio.row + 1, &sorted[next_row_start..], range);
            in_own_row.chain(in_next_row)
        });
        graph.rebuild(sorted.len(), links);
    }

    fn sort_into_rows(&mut self) {
        self.sorted.clear();
        for (id, &position) in self.positions.iter().enumerate() {
            let row = (position.y / self.range) as u64;
            self.sorted.push(RadioInRow { id, row, position });
        }
        self.sorted.sort_unstable_by(|a, b| a.row.cmp(&b.row).then(a.position.x.total_cmp(&b.position.x)));
    }
}

/// A radio, with the row of the square in which it lies.
#[derive(Clone, Copy)]
struct RadioInRow {
    id: usize,
    row: u64,
    position: Position,
}

impl RadioInRow {
    /// Whether `other` is sorted before every radio in the next row that could be in range of this one.
    fn is_too_early_for_next_row(&self, other: &Self, range: f64) -> bool {
        other.row <= self.row || (other.row == self.row + 1 && self.position.x - other.position.x > range)
    }

    /// The links from this radio to the `candidates`, up to the first that is beyond `row` or too far to the right.
    fn links_into_row(&self, row: u64, candidates: &[Self], range: f64) -> impl Iterator<Item = (usize, usize)> {
        candidates
            .iter()
            .take_while(move |other| other.row == row && other.position.x - self.position.x <= range)
            .filter(move |other| self.position.is_within(range, other.position))
            .map(|other| (self.id, other.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;

    #[test]
    fn radios_are_linked_just_when_they_are_in_range() {
        let mut rng = Streams::new(1, "field").block(0);
        let mut radios = GeometricGraph::default();
        let mut graph = Graph::default();
        for (n, degree) in [(2, 1.0), (9, 6.0), (9, 60.0), (300, 0.5), (300, 6.0)] {
            radios.scatter(n, degree, &mut rng);
            radios.connect(&mut graph);
            let pairs = (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b)));
            assert!(graph.links().eq(pairs.filter(|&(a, b)| radios.in_range(a, b))));
        }
    }
}
