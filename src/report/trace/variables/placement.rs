//! Where the processes stand in a drawing of the graph. The drawing is a unit square, whose y runs downward.

use std::f64::consts::TAU;

use super::history::History;
use crate::graph::Graph;
use crate::model::variables::Wiring;
use crate::report::figure::chart::Position;

/// A larger complete graph is drawn in rows, without its links.
const MAX_DRAWN_CLIQUE: usize = 16;

/// What a drawing says if it leaves out the links of a complete graph.
pub const UNDRAWN_CLIQUE: &str = "Every two processes are linked, and the links are not drawn.";

const MAX_RADIUS: f64 = 0.04;
const MIN_RADIUS: f64 = 0.004;

/// The radius of a process, as a share of the distance between close ones. The rest is left for marks and arrows.
const RADIUS_SHARE: f64 = 0.3;

/// The room round the outermost processes, in radii.
const BORDER: f64 = 1.7;

/// A layout visits about this many pairs of processes, but makes at least and at most the numbers of sweeps below.
const LAYOUT_EFFORT: usize = 60_000_000;
const MIN_SWEEPS: usize = 15;
const MAX_SWEEPS: usize = 200;

/// A layout keeps processes apart by this share of the distance that they would have in even rows.
const LEAST_SPACING: f64 = 0.7;

/// A drawing of the graph.
pub struct Placement {
    /// The centre of each process.
    pub positions: Vec<Position>,
    pub radius: f64,
    /// The links, unless they are too many to draw.
    pub links: Option<Vec<[usize; 2]>>,
}

impl Placement {
    pub fn new(history: &History) -> Self {
        let n = history.n;
        let links = drawn_links(history);
        let place_of = |process| history.places.get(&process).copied().unwrap_or_else(|| on_circle(process, n));
        let positions: Vec<Position> = match &links {
            None if history.places.is_empty() => in_rows(n),
            Some(links) if history.places.is_empty() && history.declaration.wiring == Wiring::Links => {
                lay_out(n, links)
            }
            _ => (0..n).map(place_of).collect(),
        };
        let radius = radius_among(&fitted(&positions, 0.0));
        let positions = fitted(&positions, BORDER * radius);
        Self { radius: radius_among(&positions), positions, links }
    }

    /// A sentence for a drawing that has no links, although the graph has.
    pub fn caveat(&self, history: &History) -> Option<&'static str> {
        match (&self.links, history.declaration.wiring) {
            (Some(_), _) => None,
            (None, Wiring::Complete) => Some(UNDRAWN_CLIQUE),
            (None, _) => Some("The links are too many to draw."),
        }
    }
}

/// Positions that untangle a graph of `n` processes, and fill the square.
pub fn fitted_layout(n: usize, links: &[[usize; 2]]) -> Vec<Position> {
    fitted(&lay_out(n, links), 0.0)
}

fn drawn_links(history: &History) -> Option<Vec<[usize; 2]>> {
    let n = history.n;
    match history.declaration.wiring {
        Wiring::Ring => Some((0..n).map(|process| [process, (process + 1) % n]).collect()),
        Wiring::Complete if n > MAX_DRAWN_CLIQUE => None,
        Wiring::Complete => Some(pairs(n).collect()),
        Wiring::Links => history.links.clone(),
    }
}

/// Each pair of `n` processes once.
fn pairs(n: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..n).flat_map(|high| (0..high).map(move |low| [low, high]))
}

/// Process 0 is at the top, and the others follow clockwise.
pub fn on_circle(process: usize, n: usize) -> Position {
    let (sin, cos) = libm::sincos(TAU * process as f64 / n as f64);
    (0.5 + sin / 2.0, 0.5 - cos / 2.0)
}

fn in_rows(n: usize) -> Vec<Position> {
    let columns = (n - 1).isqrt() + 1;
    (0..n).map(|process| ((process % columns) as f64, (process / columns) as f64)).collect()
}

fn distance((x, y): Position, (other_x, other_y): Position) -> f64 {
    let across = x - other_x;
    let down = y - other_y;
    (across * across + down * down).sqrt()
}

/// Scales some positions and centres them, so that they fill the square but for a `border`.
fn fitted(positions: &[Position], border: f64) -> Vec<Position> {
    let extent = |coordinate: fn(&Position) -> f64| {
        let values = positions.iter().map(coordinate);
        (values.clone().fold(f64::INFINITY, f64::min), values.fold(f64::NEG_INFINITY, f64::max))
    };
    let (left, right) = extent(|position| position.0);
    let (top, bottom) = extent(|position| position.1);
    let scale = (1.0 - 2.0 * border) / (right - left).max(bottom - top).max(f64::EPSILON);
    let fit = |&(x, y): &Position| (0.5 + (x - left.midpoint(right)) * scale, 0.5 + (y - top.midpoint(bottom)) * scale);
    positions.iter().map(fit).collect()
}

/// A radius at which three in four processes are well clear of all others.
pub fn radius_among(positions: &[Position]) -> f64 {
    let clearance = |process: usize| {
        let others = positions.iter().enumerate().filter(|&(other, _)| other != process);
        others.map(|(_, &other)| distance(positions[process], other)).fold(f64::INFINITY, f64::min)
    };
    let mut clearances: Vec<f64> = (0..positions.len()).map(clearance).collect();
    clearances.sort_by(f64::total_cmp);
    (RADIUS_SHARE * clearances[clearances.len() / 4]).clamp(MIN_RADIUS, MAX_RADIUS)
}

/// Positions whose distances are close to the numbers of hops in the graph.
///
/// This is stress majorization: again and again, each process moves to a weighted mean of the places where the others
/// would have it.
fn lay_out(n: usize, links: &[[usize; 2]]) -> Vec<Position> {
    let hops = hop_table(n, links);
    let mut positions = first_guess(&hops);
    for _ in 0..(LAYOUT_EFFORT / (n * n)).clamp(MIN_SWEEPS, MAX_SWEEPS) {
        for process in 0..n {
            positions[process] = best_position(process, &positions, &hops[process]);
        }
    }
    spread(fitted(&positions, 0.0))
}

/// Pushes apart the processes in a unit square that are too close, as those with the same neighbours are.
fn spread(mut positions: Vec<Position>) -> Vec<Position> {
    let n = positions.len();
    let least_distance = LEAST_SPACING / (n as f64).sqrt();
    for _ in 0..MIN_SWEEPS {
        for [a, b] in pairs(n) {
            let gap = distance(positions[a], positions[b]).max(f64::EPSILON);
            if gap < least_distance {
                let push = (least_distance - gap) / (2.0 * gap);
                let across = push * (positions[a].0 - positions[b].0);
                let down = push * (positions[a].1 - positions[b].1);
                positions[a] = (positions[a].0 + across, positions[a].1 + down);
                positions[b] = (positions[b].0 - across, positions[b].1 - down);
            }
        }
    }
    positions
}

/// The hops between each two processes. Those with no path between them count as a hop further apart than any others.
fn hop_table(n: usize, links: &[[usize; 2]]) -> Vec<Vec<f64>> {
    let mut graph = Graph::default();
    graph.rebuild(n, links.iter().map(|&[a, b]| (a, b)));
    let table: Vec<Vec<usize>> = (0..n).map(|process| graph.distances(process)).collect();
    let longest = table.iter().flatten().copied().filter(|&hops| hops < n).max().unwrap_or(0);
    table.into_iter().map(|row| row.into_iter().map(|hops| hops.min(longest + 1) as f64).collect()).collect()
}

/// Each coordinate compares the hops to two landmarks that are far apart, which unfolds the graph.
/// A step along a circle parts the processes that the landmarks cannot tell apart.
fn first_guess(hops: &[Vec<f64>]) -> Vec<Position> {
    let n = hops.len();
    let farthest_from = |landmarks: &[usize]| {
        let nearest = |process: usize| landmarks.iter().map(|&mark| hops[mark][process]).fold(f64::INFINITY, f64::min);
        (0..n).max_by(|&a, &b| nearest(a).total_cmp(&nearest(b))).unwrap_or(0)
    };
    let west = farthest_from(&[0]);
    let east = farthest_from(&[west]);
    let north = farthest_from(&[west, east]);
    let south = farthest_from(&[north]);
    let guess = |process: usize| {
        let (x, y) = on_circle(process, n);
        (x + (hops[west][process] - hops[east][process]) / 2.0, y + (hops[north][process] - hops[south][process]) / 2.0)
    };
    (0..n).map(guess).collect()
}

/// Where a process should stand, given its `hops` to the others. The near ones count most.
fn best_position(process: usize, positions: &[Position], hops: &[f64]) -> Position {
    let (x, y) = positions[process];
    let mut sum_x = 0.0;
    let mut sum_y = 0.0;
    let mut total_weight = 0.0;
    for (&(other_x, other_y), &hops) in positions.iter().zip(hops).filter(|&(_, &hops)| hops > 0.0) {
        let weight = 1.0 / (hops * hops);
        let stretch = hops / distance((x, y), (other_x, other_y)).max(f64::EPSILON);
        sum_x += weight * (other_x + stretch * (x - other_x));
        sum_y += weight * (other_y + stretch * (y - other_y));
        total_weight += weight;
    }
    (sum_x / total_weight, sum_y / total_weight)
}
