//! The sizes that formulas for an election are written in: counts of processes and links, and the diameter.

use crate::model::Point;
use crate::network;

/// The number of processes that are down at the start.
pub(super) fn crashed(point: &Point) -> u64 {
    point.whole("crashed")
}

/// The number of processes that are up at the start.
pub(super) fn live(point: &Point) -> u64 {
    point.n().saturating_sub(crashed(point))
}

/// The number of processes that are up and start by themselves.
pub(super) fn starters(point: &Point) -> u64 {
    network::starter_count(point).min(live(point))
}

/// The number of links of a connected graph, if it is the same in every trial. The first call builds the graph.
pub(super) fn link_count(point: &Point) -> Option<f64> {
    let (links, _) = network::links_and_diameter(point);
    links
}

/// The diameter of a connected graph, if it is the same in every trial. The first call builds the graph.
pub(super) fn diameter(point: &Point) -> Option<f64> {
    let (_, diameter) = network::links_and_diameter(point);
    diameter
}
