//! Drawings of one graph at several moments, in rows.

use super::page::{Placed, Room, label_size};
use super::{Colour, Tile, ink_on};
use crate::report::figure::chart::Position;
use crate::report::figure::style::{INK, WHITE};
use crate::report::figure::svg::{Painter, Pen};
use crate::report::figure::text::{Anchor, LINE_SPACING};

/// The drawings in a row.
const COLUMNS: usize = 3;

/// The room between drawings.
const GAP: f64 = 14.0;

const LINK_COLOUR: Colour = Colour(170, 170, 170);

/// The outer radius of the ring round a node, and that of the white gap within it, in radii of the node.
const RING_RADIUS: f64 = 1.32;
const RING_GAP_RADIUS: f64 = 1.12;

/// A graph that lies in a unit square, whose y runs downward.
pub struct Graphs {
    pub positions: Vec<Position>,
    /// The radius of a node.
    pub radius: f64,
    pub links: Vec<[usize; 2]>,
    pub snapshots: Vec<Snapshot>,
}

/// One drawing of the graph.
pub struct Snapshot {
    pub caption: String,
    pub nodes: Vec<Node>,
}

/// How a node looks in one drawing.
pub struct Node {
    pub tile: Tile,
    pub is_ringed: bool,
    /// The node to which an arrow leads from it.
    pub target: Option<usize>,
}

impl Node {
    /// How far it reaches with any ring, among nodes of this `radius`.
    fn outer_radius(&self, radius: f64) -> f64 {
        if self.is_ringed { RING_RADIUS * radius } else { radius }
    }
}

pub struct GraphsLayout<'a> {
    graphs: &'a Graphs,
    room: Room,
    /// The side of each drawing.
    side: f64,
    /// The distance from one row to the next.
    row_pitch: f64,
}

impl<'a> GraphsLayout<'a> {
    pub fn new(graphs: &'a Graphs, room: Room) -> Self {
        let side = (room.width() + GAP) / COLUMNS as f64 - GAP;
        Self { graphs, room, side, row_pitch: side + room.font_size * LINE_SPACING + GAP }
    }

    fn draw_snapshot(&self, painter: &mut Painter, snapshot: &Snapshot, (left, top): Position) {
        let font_size = painter.font_size;
        let pen = &mut painter.pen;
        let radius = self.graphs.radius * self.side;
        let on_page = |&(x, y): &Position| (left + x * self.side, top + y * self.side);
        let centres: Vec<Position> = self.graphs.positions.iter().map(on_page).collect();
        for ends in &self.graphs.links {
            pen.line(&ends.map(|end| centres[end]), LINK_COLOUR, (0.2 * radius).clamp(0.1, 0.5));
        }

        let tiles = snapshot.nodes.iter().map(|node| &node.tile);
        let label_size = label_size(tiles, 1.6 * radius, (1.3 * radius).min(font_size));
        for (node, &centre) in snapshot.nodes.iter().zip(&centres) {
            draw_node(pen, node, centre, radius);
            if let Some(size) = label_size {
                pen.text(&node.tile.label, centre, size, ink_on(node.tile.colour), Anchor::Middle);
            }
        }

        // An arrow that passed under a node would seem to start there.
        for (node, &centre) in snapshot.nodes.iter().zip(&centres) {
            let Some(target) = node.target else { continue };
            let tail = towards(centre, centres[target], radius);
            let tip = towards(centres[target], centre, snapshot.nodes[target].outer_radius(radius));
            draw_arrow(pen, tail, tip, 0.8 * radius);
        }

        let below = (left + self.side / 2.0, top + self.side + font_size * LINE_SPACING / 2.0);
        pen.text(&snapshot.caption, below, font_size, INK, Anchor::Middle)
    }
}

impl Placed for GraphsLayout<'_> {
    fn bottom(&self) -> f64 {
        self.room.top + self.graphs.snapshots.len().div_ceil(COLUMNS) as f64 * self.row_pitch
    }

    fn draw(&self, painter: &mut Painter) {
        for (index, snapshot) in self.graphs.snapshots.iter().enumerate() {
            let left = self.room.left + (index % COLUMNS) as f64 * (self.side + GAP);
            let top = self.room.top + (index / COLUMNS) as f64 * self.row_pitch;
            self.draw_snapshot(painter, snapshot, (left, top));
        }
    }
}

fn draw_node(pen: &mut Pen, node: &Node, centre: Position, radius: f64) {
    if node.is_ringed {
        pen.disc(centre, node.outer_radius(radius), INK);
        pen.disc(centre, RING_GAP_RADIUS * radius, WHITE);
    }
    // Without a border, a pale node would vanish on the page.
    pen.disc(centre, radius, LINK_COLOUR);
    pen.disc(centre, 0.92 * radius, node.tile.colour)
}

/// Draws an arrow whose head has the length `head`.
pub fn draw_arrow(pen: &mut Pen, tail: Position, tip: Position, head: f64) {
    let (x, y) = towards(tip, tail, head);
    // The base of the head is at right angles to the shaft.
    let across_x = 0.45 * (tip.1 - y);
    let across_y = 0.45 * (x - tip.0);
    pen.line(&[tail, (x, y)], INK, 0.25 * head);
    pen.polygon(&[tip, (x + across_x, y + across_y), (x - across_x, y - across_y)], INK, 1.0)
}

/// The point at a `distance` from one point, on the way to another.
fn towards((x, y): Position, (to_x, to_y): Position, distance: f64) -> Position {
    let share = (distance / libm::hypot(to_x - x, to_y - y)).min(1.0);
    (x + share * (to_x - x), y + share * (to_y - y))
}
