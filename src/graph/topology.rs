//! The shapes that a network can have.

use std::sync::Arc;

use super::Graph;
use super::Shape;
use super::adjacency::Survey;
use super::edge_list::{self, AS_TOPOLOGY, EdgeList};
use super::geometric::GeometricGraph;
use crate::error::InputError;
use crate::model::{Choice, Domain, Parameter, Point, SIZE};
use crate::random::{Stream, Streams, below};

/// The most links in a network.
const MAX_LINKS: f64 = 2e6;

#[derive(Clone, Debug)]
pub enum Topology {
    Ring,
    Line,
    Star,
    Tree,
    Grid,
    Complete,
    /// With this mean degree; a tree if that is too low for more.
    Random(f64),
    /// With this mean degree, or as much more as it takes to be `connected`.
    Geometric {
        degree: f64,
        connected: bool,
    },
    Listed(Arc<EdgeList>),
}

impl Topology {
    /// The parameters that choose a graph of some `shape`.
    pub fn parameters(shape: Shape) -> Vec<Parameter> {
        let trees = [
            Choice::new("line", "each process is linked to the next"),
            Choice::new("star", "all are linked to process 0"),
            Choice::new("tree", "a balanced binary tree"),
            Choice::new("random-tree", "each is linked to a random earlier one, anew in each trial"),
        ];
        let others = [
            Choice::new("ring", "a line whose ends are linked"),
            Choice::new("grid", "a square grid, filled row by row"),
            Choice::new("complete", "every pair is linked"),
            Choice::new("random", "a random tree with further random links, anew in each trial"),
            Choice::new("geometric", "radios in a square, linked while in range, anew in each trial"),
        ];
        let lists = edge_list::choices::<AS_TOPOLOGY>("a graph file, which also gives n");
        let choices =
            trees.into_iter().chain(others.into_iter().filter(|_| shape != Shape::Tree)).chain(lists).collect();
        let topology = Parameter::new("topology", "who is linked to whom", Domain::Choices(choices));
        let degree = Parameter::new("degree", "the mean number of neighbours", Domain::Positive)
            .or("6")
            .only_with("topology", &["random", "geometric"]);
        let speed =
            Parameter::new("speed", "radio ranges that a process travels during a mean delay", Domain::NotNegative)
                .only_with("topology", &["geometric"]);
        let travel = Parameter::new(
            "travel",
            "for how many mean delays the processes move",
            Domain::Whole { least: 0, most: 1_000_000, odd: false },
        )
        .or("50")
        .only_with("topology", &["geometric"]);
        match shape {
            Shape::Ring | Shape::Complete => Vec::new(),
            Shape::Tree => vec![topology.or("tree")],
            Shape::Connected => vec![topology.or("random"), degree, speed.or("0"), travel],
            Shape::Changing => vec![topology.or("geometric"), degree, speed.or("0.02"), travel],
        }
    }

    pub fn new(point: &Point, shape: Shape) -> Result<Self, InputError> {
        let (n, degree) = (point.n() as f64, || point.number("degree").to_f64().min(point.n() as f64 * 7.0));
        let topology = match point.get("topology").map(|value| (value.name(), value)) {
            None if shape == Shape::Complete => Self::Complete,
            None | Some(("ring", _)) => Self::Ring,
            Some(("line", _)) => Self::Line,
            Some(("star", _)) => Self::Star,
            Some(("tree", _)) => Self::Tree,
            Some(("grid", _)) => Self::Grid,
            Some(("complete", _)) => Self::Complete,
            Some(("random-tree", _)) => Self::Random(0.0),
            Some(("random", _)) => Self::Random(degree()),
            Some(("geometric", _)) => Self::Geometric { degree: degree(), connected: shape != Shape::Changing },
            Some((_, value)) => {
                let refuse = |problem: String| InputError::setting("topology", value.typed(), problem);
                let list = EdgeList::of(value).map_err(refuse)?;
                if list.names.len() as u64 != point.n() {
                    let problem = format!("the graph has {} processes; leave n out", list.names.len());
                    return Err(InputError::setting(SIZE, point.n(), problem));
                }
                if let Some(fault) = list.validate(shape == Shape::Tree).filter(|_| shape != Shape::Changing) {
                    let need = if shape == Shape::Tree { "a tree" } else { "a connected graph" };
                    return Err(refuse(format!("{} needs {need}, and {fault}", point.description().name)));
                }
                Self::Listed(list.clone())
            }
        };
        if topology.link_count(n) > MAX_LINKS {
            return Err(InputError::setting(
                SIZE,
                n,
                format!("a network has at most {MAX_LINKS} links; use fewer processes, or a sparser topology"),
            ));
        }
        Ok(topology)
    }

    /// About how many links it has.
    pub fn link_count(&self, n: f64) -> f64 {
        match self {
            Self::Complete => n * (n - 1.0) / 2.0,
            Self::Random(degree) | Self::Geometric { degree, .. } => (n * degree.min(n - 1.0) / 2.0).max(n - 1.0),
            Self::Listed(list) => list.links.len() as f64,
            Self::Grid => 2.0 * n,
            _ => n,
        }
    }

    /// Whether each trial has its own graph.
    pub fn is_random(&self) -> bool {
        matches!(self, Self::Random(_) | Self::Geometric { .. })
    }

    /// Its graph on `n` processes, if every trial has the same.
    pub fn fixed_graph(&self, n: usize) -> Option<Graph> {
        (!self.is_random()).then(|| self.any_graph(n))
    }

    /// A graph that a trial could have.
    pub fn any_graph(&self, n: usize) -> Graph {
        let mut graph = Graph::default();
        self.build(
            n,
            &mut graph,
            &mut GeometricGraph::default(),
            &mut Survey::default(),
            &mut Streams::new(0, "any graph").block(0),
        );
        graph
    }

    pub(crate) fn build(
        &self,
        n: usize,
        graph: &mut Graph,
        field: &mut GeometricGraph,
        survey: &mut Survey,
        rng: &mut Stream,
    ) {
        let mut pick = |bound: usize| below(rng, bound as u64) as usize;
        match *self {
            Self::Ring => graph.rebuild(n, (0..n).map(|a| (a, (a + 1) % n))),
            Self::Line => graph.rebuild(n, (1..n).map(|a| (a, a - 1))),
            Self::Star => graph.rebuild(n, (1..n).map(|a| (a, 0))),
            Self::Tree => graph.rebuild(n, (1..n).map(|a| (a, (a - 1) / 2))),
            Self::Grid => {
                let left = (1..n).filter(|a| a % columns(n) > 0).map(|a| (a, a - 1));
                graph.rebuild(n, left.chain((columns(n)..n).map(|a| (a, a - columns(n)))));
            }
            Self::Complete => graph.rebuild(n, (0..n).flat_map(|a| (0..a).map(move |b| (a, b)))),
            Self::Listed(ref list) => graph.rebuild(n, list.links.keys().copied()),
            Self::Random(_) => {
                graph.rebuild(n, (1..n).map(|a| (a, pick(a))));
                for _ in n - 1..self.link_count(n as f64).round() as usize {
                    while !graph.link(pick(n), pick(n)) {}
                }
            }
            Self::Geometric { degree, connected } => {
                field.scatter(n, degree.max(if connected { 1.0 } else { 0.0 }), rng);
                field.connect(graph);
                while connected && !graph.is_connected(survey) {
                    field.widen();
                    field.connect(graph);
                }
            }
        }
    }

    /// Where a process is drawn in a unit square, if not on a circle.
    pub fn place(&self, n: usize, process: usize, field: &GeometricGraph) -> Option<(f64, f64)> {
        let share = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let depth = (process + 1).ilog2() as usize;
        match self {
            Self::Line => Some((share(process, n), 0.5)),
            Self::Star => (process == 0).then_some((0.5, 0.5)),
            Self::Tree => Some((share(process + 1 - (1 << depth), 1 << depth), share(depth, n.ilog2() as usize + 1))),
            Self::Grid => {
                Some((share(process % columns(n), columns(n)), share(process / columns(n), n.div_ceil(columns(n)))))
            }
            Self::Geometric { .. } => Some(field.places[process]),
            _ => None,
        }
    }
}

fn columns(n: usize) -> usize {
    (n - 1).isqrt() + 1
}
