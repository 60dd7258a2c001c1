//! The families of graphs that `--topology` offers.
//!
//! This file has the families and builds their graphs. `parameters.rs` declares the parameters that choose one and
//! reads them from a point, and `drawing.rs` says where a trace draws each process.

mod drawing;
mod parameters;

use std::sync::Arc;

use super::adjacency::Graph;
use super::edge_list::EdgeList;
use super::geometric::GeometricGraph;
use super::search::SearchBuffers;
use crate::random::{Stream, Streams, below};

/// A rule that gives a graph for each number of processes.
#[derive(Clone, Debug)]
pub enum Topology {
    /// A line whose ends are linked.
    Ring,
    /// Each process is linked to the next.
    Line,
    /// All processes are linked to process 0.
    Star,
    /// A balanced binary tree, numbered level by level from its root.
    Tree,
    /// A square grid, filled row by row.
    Grid,
    /// Every pair is linked.
    Complete,
    /// A random tree, with as many further random links as it takes to reach the mean `degree`.
    Random { degree: f64 },
    /// Radios with the mean `degree`. If they must be `connected`, their range grows until they are.
    Geometric { degree: f64, connected: bool },
    /// The user's own graph.
    Listed(Arc<EdgeList>),
}

impl Topology {
    /// About how many links the graph on `n` processes has.
    pub fn link_count(&self, n: f64) -> f64 {
        match self {
            Self::Ring | Self::Line | Self::Star | Self::Tree => n,
            Self::Grid => 2.0 * n,
            Self::Complete => n * (n - 1.0) / 2.0,
            Self::Random { degree } | Self::Geometric { degree, .. } => {
                let for_degree = n * degree.min(n - 1.0) / 2.0;
                let for_tree = n - 1.0;
                for_degree.max(for_tree)
            }
            Self::Listed(list) => list.links.len() as f64,
        }
    }

    /// Whether each trial has its own graph.
    pub fn is_random(&self) -> bool {
        match self {
            Self::Random { .. } | Self::Geometric { .. } => true,
            Self::Ring | Self::Line | Self::Star | Self::Tree | Self::Grid | Self::Complete | Self::Listed(_) => false,
        }
    }

    /// The graph on `n` processes, if every trial has the same.
    pub fn fixed_graph(&self, n: usize) -> Option<Graph> {
        if self.is_random() { None } else { Some(self.example_graph(n)) }
    }

    /// A graph on `n` processes that a trial could have. It is the same on every call.
    pub fn example_graph(&self, n: usize) -> Graph {
        let mut graph = Graph::default();
        let mut rng = Streams::new(0, "any graph").block(0);
        self.build(n, &mut graph, &mut GeometricGraph::default(), &mut SearchBuffers::default(), &mut rng);
        graph
    }

    /// Rebuilds `graph` for a trial with `n` processes. A geometric topology also leaves their positions in `radios`.
    pub(crate) fn build(
        &self,
        n: usize,
        graph: &mut Graph,
        radios: &mut GeometricGraph,
        buffers: &mut SearchBuffers,
        rng: &mut Stream,
    ) {
        match *self {
            Self::Ring => graph.rebuild(n, (0..n).map(|process| (process, (process + 1) % n))),
            Self::Line => graph.rebuild(n, (1..n).map(|process| (process, process - 1))),
            Self::Star => graph.rebuild(n, (1..n).map(|leaf| (leaf, 0))),
            Self::Tree => graph.rebuild(n, (1..n).map(|child| (child, (child - 1) / 2))),
            Self::Grid => graph.rebuild(n, grid_links(n)),
            Self::Complete => graph.rebuild(n, (0..n).flat_map(|a| (0..a).map(move |b| (a, b)))),
            Self::Random { .. } => {
                let link_count = self.link_count(n as f64).round() as usize;
                build_random(n, link_count, graph, rng);
            }
            Self::Geometric { degree, connected } => {
                // Widening multiplies the range, so it would take long from a range near zero.
                let degree = if connected { degree.max(1.0) } else { degree };
                radios.scatter(n, degree, rng);
                radios.connect(graph);
                while connected && !graph.is_connected(buffers) {
                    radios.widen();
                    radios.connect(graph);
                }
            }
            Self::Listed(ref list) => graph.rebuild(n, list.links.keys().copied()),
        }
    }
}

/// The width of the smallest square grid with room for `n` processes, which is √n rounded up.
fn grid_columns(n: usize) -> usize {
    (n - 1).isqrt() + 1
}

fn grid_links(n: usize) -> impl Iterator<Item = (usize, usize)> {
    let columns = grid_columns(n);
    let to_the_left = (1..n).filter(move |process| process % columns > 0).map(|process| (process, process - 1));
    let upward = (columns..n).map(move |process| (process, process - columns));
    to_the_left.chain(upward)
}

/// Links each process to a random earlier one, and then random pairs until there are `link_count` links.
fn build_random(n: usize, link_count: usize, graph: &mut Graph, rng: &mut Stream) {
    let mut pick_below = |bound: usize| below(rng, bound as u64) as usize;
    graph.rebuild(n, (1..n).map(|process| (process, pick_below(process))));
    let mut links = n - 1;
    while links < link_count {
        if graph.add_link(pick_below(n), pick_below(n)) {
            links += 1;
        }
    }
}
