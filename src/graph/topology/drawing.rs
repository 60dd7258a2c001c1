//! Where a trace draws the processes of each topology.

use super::{Topology, grid_columns};
use crate::graph::geometric::{GeometricGraph, Position};

impl Topology {
    /// The `(x, y)` in a unit square at which one of `n` processes is drawn. Without one, it is drawn on a circle.
    pub fn drawing_position(&self, n: usize, process: usize, radios: &GeometricGraph) -> Option<(f64, f64)> {
        let position = match self {
            Self::Line => Position { x: middle_of_slot(process, n), y: 0.5 },
            Self::Star if process == 0 => Position { x: 0.5, y: 0.5 },
            Self::Tree => position_in_tree(n, process),
            Self::Grid => position_in_grid(n, process),
            Self::Geometric { .. } => radios.position(process),
            Self::Ring | Self::Star | Self::Complete | Self::Random { .. } | Self::Listed(_) => return None,
        };
        Some((position.x, position.y))
    }
}

/// Each level of the tree is a row, over which its processes are spread evenly.
fn position_in_tree(n: usize, process: usize) -> Position {
    let levels = n.ilog2() as usize + 1;
    let level = (process + 1).ilog2() as usize;
    let level_width = 1 << level;
    let first_in_level = level_width - 1;
    Position { x: middle_of_slot(process - first_in_level, level_width), y: middle_of_slot(level, levels) }
}

fn position_in_grid(n: usize, process: usize) -> Position {
    let columns = grid_columns(n);
    let rows = n.div_ceil(columns);
    Position { x: middle_of_slot(process % columns, columns), y: middle_of_slot(process / columns, rows) }
}

/// The middle of the slot at `index`, when the range from 0 to 1 is cut into `count` equal slots.
fn middle_of_slot(index: usize, count: usize) -> f64 {
    (index as f64 + 0.5) / count as f64
}
