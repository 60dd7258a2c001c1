//! The parameters that choose a topology, and how a point's values for them become a [`Topology`].

use super::Topology;
use crate::error::InputError;
use crate::graph::edge_list::{self, AS_TOPOLOGY, EdgeList};
use crate::graph::shape::Shape;
use crate::model::{Choice, Domain, Parameter, Point, SIZE, Value};

/// The most links in a network.
const MAX_LINKS: f64 = 2e6;

/// The most links that are stored for a protocol file, which keeps no messages on them.
const MAX_LINKS_FOR_RULES: f64 = 1e7;

/// The shape that asks nothing of a graph.
const ANY_GRAPH: Shape = Shape::Changing;

/// A greater mean degree than this many times N changes no graph: from 2π·N on, a radio's range covers the square.
const MAX_DEGREE_PER_PROCESS: f64 = 7.0;

impl Topology {
    /// The parameters that choose a graph of the given `shape`.
    pub fn parameters(shape: Shape) -> Vec<Parameter> {
        let topology = topology_parameter(shape);
        let degree = degree_parameter(shape);
        let speed =
            Parameter::new("speed", "radio ranges that a process travels during a mean delay", Domain::NotNegative)
                .only_with("topology", &["geometric"]);
        let durations = Domain::Whole { least: 0, most: 1_000_000, odd: false };
        let travel = Parameter::new("travel", "for how many mean delays the processes move", durations)
            .or("50")
            .only_with("topology", &["geometric"]);
        match shape {
            Shape::Ring | Shape::Complete => Vec::new(),
            Shape::Tree => vec![topology.or("tree")],
            Shape::Connected => vec![topology.or("random"), degree, speed.or("0"), travel],
            Shape::Changing => vec![topology.or("geometric"), degree, speed.or("0.02"), travel],
        }
    }

    /// The parameters that choose a graph for a protocol file. The topology has no default yet.
    pub fn parameters_for_rules() -> Vec<Parameter> {
        vec![topology_parameter(ANY_GRAPH), degree_parameter(ANY_GRAPH)]
    }

    /// The topology of a `point`, for a protocol that needs a graph of the given `shape`.
    pub fn new(point: &Point, shape: Shape) -> Result<Self, InputError> {
        let topology = match point.get("topology") {
            Some(value) => Self::chosen(value, point, shape)?,
            // A protocol for a ring or for the complete graph has no such parameter.
            None if shape == Shape::Complete => Self::Complete,
            None => Self::Ring,
        };
        topology.within(MAX_LINKS, point)
    }

    /// The topology of a `point` of a protocol file.
    pub fn for_rules(point: &Point) -> Result<Self, InputError> {
        match Self::chosen(point.value("topology"), point, ANY_GRAPH)? {
            // The links of these two are never stored.
            topology @ (Self::Ring | Self::Complete) => Ok(topology),
            // These radios never move, so those that are apart at the start would stay apart.
            Self::Geometric { degree, .. } => {
                Self::Geometric { degree, connected: true }.within(MAX_LINKS_FOR_RULES, point)
            }
            topology => topology.within(MAX_LINKS_FOR_RULES, point),
        }
    }

    /// This topology, unless it has more than `max_links` links at the `point`.
    fn within(self, max_links: f64, point: &Point) -> Result<Self, InputError> {
        if self.link_count(point.n() as f64) > max_links {
            let problem =
                format!("a network has at most {max_links} links; use fewer processes, or a sparser topology");
            return Err(InputError::setting(SIZE, point.n(), problem));
        }
        Ok(self)
    }

    /// The topology that `value` names, which is one of the [`choices`].
    fn chosen(value: &Value, point: &Point, shape: Shape) -> Result<Self, InputError> {
        Self::check_size(point)?;
        let connected = shape != ANY_GRAPH;
        Ok(match value.name() {
            "line" => Self::Line,
            "star" => Self::Star,
            "tree" => Self::Tree,
            "random-tree" => Self::Random { degree: 0.0 },
            "ring" => Self::Ring,
            "grid" => Self::Grid,
            "torus" => Self::Torus,
            "hypercube" => Self::Hypercube,
            "complete" => Self::Complete,
            "random" => Self::Random { degree: mean_degree(point) },
            "gnp" => Self::Gnp { degree: mean_degree(point) },
            "regular" => Self::regular(point, connected)?,
            "geometric" => Self::Geometric { degree: mean_degree(point), connected },
            _ => Self::listed(value, point, shape)?,
        })
    }

    fn regular(point: &Point, connected: bool) -> Result<Self, InputError> {
        let refuse = |problem: String| InputError::setting("degree", point.value("degree").typed(), problem);
        let Some(degree) = point.number("degree").as_whole() else {
            return Err(refuse("the degree of a regular graph is a whole number".to_owned()));
        };
        if connected && degree == 1 && point.n() > 2 {
            let name = &point.description().name;
            return Err(refuse(format!(
                "{name} needs a connected graph, and this one falls into pairs; use 2 or more"
            )));
        }
        Ok(Self::Regular { degree: degree as usize, connected })
    }

    /// The user's own graph, which must have the size of the point and the shape that the protocol needs.
    fn listed(value: &Value, point: &Point, shape: Shape) -> Result<Self, InputError> {
        let refuse = |problem: String| InputError::setting("topology", value.typed(), problem);
        let list = EdgeList::from_value(value).map_err(refuse)?;
        if list.names.len() as u64 != point.n() {
            let problem = format!("the graph has {} processes; leave n out", list.names.len());
            return Err(InputError::setting(SIZE, point.n(), problem));
        }

        let lacks =
            |need: &str, problem: String| refuse(format!("{} needs {need}, and {problem}", point.description().name));
        match shape {
            Shape::Changing => {}
            Shape::Tree => list.validate_tree().map_err(|problem| lacks("a tree", problem))?,
            Shape::Connected | Shape::Ring | Shape::Complete => {
                list.validate_connected().map_err(|problem| lacks("a connected graph", problem))?;
            }
        }
        Ok(Self::Listed(list.clone()))
    }
}

fn topology_parameter(shape: Shape) -> Parameter {
    Parameter::new("topology", "who is linked to whom", Domain::Choices(choices(shape)))
}

fn degree_parameter(shape: Shape) -> Parameter {
    let topologies: &[&str] = if shape == ANY_GRAPH {
        &["random", "regular", "geometric", "gnp"]
    } else {
        &["random", "regular", "geometric"]
    };
    Parameter::new("degree", "the mean number of neighbours", Domain::Positive)
        .titled("mean degree")
        .or("6")
        .only_with("topology", topologies)
}

/// The values of `--topology` that give a graph of the given `shape`.
fn choices(shape: Shape) -> Vec<Choice> {
    let mut choices = vec![
        Choice::new("line", "each process is linked to the next"),
        Choice::new("star", "all are linked to process 0"),
        Choice::new("tree", "a balanced binary tree"),
        Choice::new("random-tree", "each is linked to a random earlier one, anew in each trial"),
    ];
    if shape != Shape::Tree {
        choices.extend([
            Choice::new("ring", "a line whose ends are linked"),
            Choice::new("grid", "a square grid, filled row by row"),
            Choice::new("torus", "a square grid whose rows and columns are rings"),
            Choice::new("hypercube", "processes are linked if their numbers differ in one bit"),
            Choice::new("complete", "every pair is linked"),
            Choice::new("random", "a random tree with further random links, anew in each trial"),
            Choice::new("regular", "all have the same degree; close to uniform for large N, anew in each trial"),
            Choice::new("geometric", "radios in a square, linked while in range, anew in each trial"),
        ]);
    }
    if shape == ANY_GRAPH {
        choices.push(Choice::new("gnp", "each pair is linked with chance degree/(N − 1), anew in each trial"));
    }
    choices.extend(edge_list::choices::<AS_TOPOLOGY>("a graph file, which also gives n"));
    choices
}

fn mean_degree(point: &Point) -> f64 {
    let max_degree = point.n() as f64 * MAX_DEGREE_PER_PROCESS;
    point.number("degree").to_f64().min(max_degree)
}
