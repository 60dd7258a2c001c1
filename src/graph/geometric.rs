//! Radios in a unit square, which are linked while they are within range.

use super::Graph;
use crate::random::{Stream, uniform};

type Place = (f64, f64);

#[derive(Clone, Default)]
pub struct GeometricGraph {
    pub places: Vec<Place>,
    /// Where each is heading.
    goals: Vec<Place>,
    range: f64,
    /// Row by row, and from the left in each.
    by_rows: Vec<Located>,
}

#[derive(Clone, Copy)]
struct Located {
    row: u64,
    place: Place,
    radio: usize,
}

fn anywhere(rng: &mut Stream) -> Place {
    (uniform(rng), uniform(rng))
}

impl GeometricGraph {
    /// Scatters `n` radios, with the range that gives one in the interior `degree` neighbours on average.
    pub fn scatter(&mut self, n: usize, degree: f64, rng: &mut Stream) {
        for places in [&mut self.places, &mut self.goals] {
            places.clear();
            places.extend((0..n).map(|_| anywhere(rng)));
        }
        self.range = (degree / (std::f64::consts::PI * (n - 1) as f64)).sqrt();
    }

    pub fn widen(&mut self) {
        self.range *= 1.1;
    }

    pub fn in_range(&self, a: usize, b: usize) -> bool {
        in_range(self.places[a], self.places[b], self.range)
    }

    /// Moves each radio so many ranges toward its goal. One that arrives chooses another.
    pub fn travel(&mut self, ranges: f64, rng: &mut Stream) {
        for (place, goal) in self.places.iter_mut().zip(&mut self.goals) {
            let (dx, dy) = (goal.0 - place.0, goal.1 - place.1);
            let share = ranges * self.range / (dx * dx + dy * dy).sqrt();
            *place = if share < 1.0 {
                (place.0 + share * dx, place.1 + share * dy)
            } else {
                std::mem::replace(goal, anywhere(rng))
            };
        }
    }

    /// Makes `graph` that of the radios within range.
    ///
    /// The square is cut into rows as tall as the range, so a radio's peers are near it in its own row or the next.
    pub fn connect(&mut self, graph: &mut Graph) {
        let range = self.range;
        self.by_rows.clear();
        let located = |(radio, &place): (usize, &Place)| Located { row: (place.1 / range) as u64, place, radio };
        self.by_rows.extend(self.places.iter().enumerate().map(located));
        self.by_rows.sort_unstable_by(|a, b| a.row.cmp(&b.row).then(a.place.0.total_cmp(&b.place.0)));
        let all = &self.by_rows;
        let mut in_next_row = 0;
        let links = all.iter().enumerate().flat_map(|(rank, one)| {
            let is_before = |other: &Located| {
                other.row <= one.row || other.row == one.row + 1 && one.place.0 - other.place.0 > range
            };
            while all.get(in_next_row).is_some_and(is_before) {
                in_next_row += 1;
            }
            let along = move |first: usize, row: u64| {
                all[first..].iter().take_while(move |other| other.row == row && other.place.0 - one.place.0 <= range)
            };
            let near = along(rank + 1, one.row).chain(along(in_next_row, one.row + 1));
            near.filter(move |other| in_range(one.place, other.place, range)).map(move |other| (one.radio, other.radio))
        });
        graph.rebuild(all.len(), links);
    }
}

fn in_range(a: Place, b: Place, range: f64) -> bool {
    (a.0 - b.0) * (a.0 - b.0) + (a.1 - b.1) * (a.1 - b.1) <= range * range
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;

    #[test]
    fn radios_are_linked_just_when_they_are_in_range() {
        let mut rng = Streams::new(1, "field").block(0);
        let mut field = GeometricGraph::default();
        let mut graph = Graph::default();
        for (n, degree) in [(2, 1.0), (9, 6.0), (9, 60.0), (300, 0.5), (300, 6.0)] {
            field.scatter(n, degree, &mut rng);
            field.connect(&mut graph);
            let pairs = (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b)));
            assert!(graph.links().eq(pairs.filter(|&(a, b)| field.in_range(a, b))));
        }
    }
}
