//! Delays that differ by link, from the weights of a graph file.
//!
//! The simulator draws each delay as if for the slowest link, and scales it down to the link in question. Default
//! timers follow the slowest link, and so suit every link.

use crate::error::InputError;
use crate::graph::{AS_DELAYS, AS_DELAYS_WITH_SERVER, EdgeList, Graph, Topology, edge_list};
use crate::model::{Domain, Fallback, Number, Parameter, Point, SIZE};

/// The name of the parameter.
pub const LINK_DELAYS: &str = "link-delays";

/// Each link's delay as a share of the slowest link's.
#[derive(Debug)]
pub struct LinkDelays {
    graph: Graph,
    /// The shares of each process's links, in the order of its peers.
    shares: Vec<Vec<f64>>,
    /// The weight of the slowest link.
    pub max_weight: Number,
    /// What the file calls each process.
    pub names: Vec<String>,
}

impl LinkDelays {
    /// Where the protocol has a server, the file's first process is that server and does not count toward N.
    pub fn parameter(has_server: bool) -> Parameter {
        let help = "a graph file with a weight for each link, which also gives n";
        let choices = if has_server {
            edge_list::choices::<AS_DELAYS_WITH_SERVER>(help)
        } else {
            edge_list::choices::<AS_DELAYS>(help)
        };
        Parameter::new(LINK_DELAYS, "what the delay of each link is multiplied by", Domain::Choices(choices.into()))
            .otherwise(Fallback::Absent)
    }

    /// The delays of a point, if it has any. They must cover every link that the protocol uses.
    pub fn new(point: &Point, has_server: bool, topology: &Topology) -> Result<Option<Self>, InputError> {
        let Some(value) = point.get(LINK_DELAYS) else { return Ok(None) };
        let refuse = |problem: String| InputError::setting(LINK_DELAYS, value.typed(), problem);
        let list = EdgeList::from_value(value).map_err(refuse)?;
        let n = list.names.len();
        if n as u64 != point.n() + u64::from(has_server) {
            let problem = format!("the link delays are for {n} processes; leave n out");
            return Err(InputError::setting(SIZE, point.n(), problem));
        }
        if let Topology::Listed(topology_list) = topology
            && names_conflict(&topology_list.names, &list.names)
        {
            return Err(refuse("its processes have other names than those of the topology; use the same".to_owned()));
        }
        let graph = list.graph();
        if let Some((a, b)) = find_missing_link(&graph, n, has_server, topology) {
            let problem = format!("it has no delay between {} and {}; add that link", list.names[a], list.names[b]);
            return Err(refuse(problem));
        }

        // The clock needs an exact fraction, so the greatest weight is rounded to nine significant digits.
        let greatest = list.links.values().flatten().copied().fold(0.0, f64::max);
        let max_weight: Number =
            format!("{greatest:.8e}").parse().map_err(|problem: &str| refuse(problem.to_owned()))?;
        let share = |a: usize, b: usize| {
            let weight = list.links[&(a.min(b), a.max(b))].unwrap_or(greatest);
            weight / max_weight.to_f64()
        };
        let shares = (0..n).map(|a| graph.peers(a).iter().map(|&b| share(a, b)).collect()).collect();
        Ok(Some(Self { graph, shares, max_weight, names: list.names.clone() }))
    }

    /// The delay of the median link, as a share of the slowest link's.
    pub fn median_share(&self) -> f64 {
        let mut shares = self.shares.concat();
        shares.sort_by(f64::total_cmp);
        shares[(shares.len() - 1) / 2]
    }

    /// Scales a delay of the slowest link to the link between two processes.
    /// A message that has no link, as when it skips a dead process on a ring, is as slow as the slowest.
    #[inline(never)]
    pub fn scale(&self, from: usize, to: usize, ticks: u64) -> u64 {
        let share = self.graph.port(from, to).map_or(1.0, |port| self.shares[from][port]);
        let scaled = (ticks as f64 * share).round() as u64;
        scaled.max(1)
    }
}

/// Whether two graphs name their processes differently. One that only numbers them from 0 fits any other.
fn names_conflict(names: &[String], other_names: &[String]) -> bool {
    let is_numbered = |names: &[String]| names[0] == "0";
    names != other_names && !is_numbered(names) && !is_numbered(other_names)
}

/// A link that the protocol may use, but for which `delays` has no weight.
fn find_missing_link(delays: &Graph, n: usize, has_server: bool, topology: &Topology) -> Option<(usize, usize)> {
    let is_missing = |&(a, b): &(usize, usize)| delays.port(a, b).is_none();
    if has_server {
        // Sites talk only to the server.
        return (1..n).map(|site| (0, site)).find(is_missing);
    }
    match topology.fixed_graph(n) {
        Some(graph) => graph.links().find(is_missing),
        // A random graph can link any two processes.
        None => (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b))).find(is_missing),
    }
}
