//! Delays that differ by link, from the weights of a graph.

use super::needs::Needs;
use crate::error::InputError;
use crate::graph::{AS_DELAYS, AS_DELAYS_WITH_SERVER, EdgeList, Graph, Topology, edge_list};
use crate::model::{Domain, Fallback, Number, Parameter, Point, SIZE};

pub const LINK_DELAYS: &str = "link-delays";

/// Each link's delay as a share of the slowest link's. Default timers follow the slowest, and so suit every link.
#[derive(Debug)]
pub struct LinkDelays {
    graph: Graph,
    /// For each process, in the order of its peers.
    shares: Vec<Vec<f64>>,
    /// The greatest weight.
    pub slowest: Number,
    /// What the file calls each process.
    pub names: Vec<String>,
}

impl LinkDelays {
    pub fn parameter(needs: Needs) -> Parameter {
        let help = "a graph file with a weight for each link, which also gives n";
        let choices = if needs.server {
            edge_list::choices::<AS_DELAYS_WITH_SERVER>(help)
        } else {
            edge_list::choices::<AS_DELAYS>(help)
        };
        Parameter::new(LINK_DELAYS, "what the delay of each link is multiplied by", Domain::Choices(choices.into()))
            .otherwise(Fallback::Absent)
    }

    /// The delays of a point, if it has any, which must cover every link that the protocol uses.
    pub fn new(point: &Point, needs: Needs, topology: &Topology) -> Result<Option<Self>, InputError> {
        let Some(value) = point.get(LINK_DELAYS) else { return Ok(None) };
        let refuse = |problem: String| InputError::setting(LINK_DELAYS, value.typed(), problem);
        let list = EdgeList::of(value).map_err(refuse)?;
        let n = list.names.len();
        if n as u64 != point.n() + u64::from(needs.server) {
            return Err(InputError::setting(
                SIZE,
                point.n(),
                format!("the link delays are for {n} processes; leave n out"),
            ));
        }
        if let Topology::Listed(links) = topology
            && links.names != list.names
            && [links, list].iter().all(|graph| graph.names[0] != "0")
        {
            return Err(refuse("its processes have other names than those of the topology; use the same".to_owned()));
        }

        let graph = list.graph();
        let lacks = |&(a, b): &(usize, usize)| graph.port(a, b).is_none();
        let missing = match topology.fixed_graph(n) {
            _ if needs.server => (1..n).map(|site| (0, site)).find(lacks),
            Some(fixed) => fixed.links().find(lacks),
            None => (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b))).find(lacks),
        };
        if let Some((a, b)) = missing {
            return Err(refuse(format!(
                "it has no delay between {} and {}; add that link",
                list.names[a], list.names[b]
            )));
        }

        let greatest = list.links.values().flatten().copied().fold(0.0, f64::max);
        let slowest: Number = format!("{greatest:.8e}").parse().map_err(|problem: &str| refuse(problem.to_owned()))?;
        let share = |a: usize, b: usize| list.links[&(a.min(b), a.max(b))].unwrap_or(greatest) / slowest.to_f64();
        let shares = (0..n).map(|a| graph.peers(a).iter().map(|&b| share(a, b)).collect()).collect();
        Ok(Some(Self { graph, shares, slowest, names: list.names.clone() }))
    }

    /// The delay of the median link, as a share of the slowest link's.
    pub fn median_share(&self) -> f64 {
        let mut shares = self.shares.concat();
        shares.sort_by(f64::total_cmp);
        shares[(shares.len() - 1) / 2]
    }

    /// A delay of the slowest link, scaled to the link between two processes.
    /// A message that has no link, as when it skips a dead process on a ring, is as slow as the slowest.
    #[inline(never)]
    pub fn scale(&self, from: usize, to: usize, ticks: u64) -> u64 {
        let share = self.graph.port(from, to).map_or(1.0, |port| self.shares[from][port]);
        ((ticks as f64 * share).round() as u64).max(1)
    }
}
