//! Who is linked to whom.

/// The searches for a diameter visit at most this many processes and link ends, unless they are very few.
/// That is enough for the exact value on any graph of 1,000 processes with a mean degree of 6.
const SEARCH_BUDGET: usize = 20_000_000;
const MIN_SEARCHES: usize = 12;

/// The weight of a link. Its ends break ties, so no two links weigh the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(pub u64, pub u32, pub u32);

/// An undirected graph on the processes 0 to N − 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// Each in increasing order.
    peers: Vec<Vec<usize>>,
}

/// The working memory for searching a whole graph.
#[derive(Default)]
pub(crate) struct Survey {
    hops: Vec<usize>,
    found: Vec<usize>,
    /// The least and the most that each eccentricity can be.
    bounds: Vec<(usize, usize)>,
}

impl Graph {
    /// Makes it the graph with these links, which may repeat, and keeps its memory.
    pub(crate) fn rebuild(&mut self, n: usize, links: impl IntoIterator<Item = (usize, usize)>) {
        self.peers.resize_with(n, Vec::new);
        self.peers.iter_mut().for_each(Vec::clear);
        for (a, b) in links.into_iter().filter(|(a, b)| a != b) {
            self.peers[a].push(b);
            self.peers[b].push(a);
        }
        for peers in &mut self.peers {
            peers.sort_unstable();
            peers.dedup();
        }
    }

    /// Adds a link, unless it is a loop or there already.
    pub(crate) fn link(&mut self, a: usize, b: usize) -> bool {
        let fresh = a != b && self.port(a, b).is_none();
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|_| fresh) {
            let port = self.peers[from].partition_point(|&peer| peer < to);
            self.peers[from].insert(port, to);
        }
        fresh
    }

    /// The neighbours of a process, in increasing order.
    #[inline]
    pub fn peers(&self, process: usize) -> &[usize] {
        &self.peers[process]
    }

    /// Where `peer` stands among the neighbours of `process`.
    #[inline]
    pub fn port(&self, process: usize, peer: usize) -> Option<usize> {
        self.peers[process].binary_search(&peer).ok()
    }

    /// Each link once, with its lesser end first.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let above = |(a, peers): (usize, &'_ Vec<usize>)| (a, peers.partition_point(|&b| b < a));
        self.peers
            .iter()
            .enumerate()
            .map(above)
            .flat_map(|(a, from)| self.peers[a][from..].iter().map(move |&b| (a, b)))
    }

    /// Fills `found` with what can be reached from `start` by the `usable` links, nearest first, and `hops` with
    /// how far each is. Only processes whose `hops` are `usize::MAX` are entered.
    pub(crate) fn explore(
        &self,
        start: usize,
        usable: impl Fn(usize, usize) -> bool,
        hops: &mut [usize],
        found: &mut Vec<usize>,
    ) {
        found.clear();
        found.push(start);
        hops[start] = 0;
        let mut next = 0;
        while let Some(&process) = found.get(next) {
            next += 1;
            for &peer in &self.peers[process] {
                if hops[peer] == usize::MAX && usable(process, peer) {
                    hops[peer] = hops[process] + 1;
                    found.push(peer);
                }
            }
        }
    }

    /// Finds the hops from `start` to each process, and returns the most.
    fn survey(&self, start: usize, hops: &mut Vec<usize>, found: &mut Vec<usize>) -> usize {
        hops.clear();
        hops.resize(self.peers.len(), usize::MAX);
        self.explore(start, |_, _| true, hops, found);
        found.last().map_or(0, |&farthest| hops[farthest])
    }

    /// The hops from `start` to each process; `usize::MAX` where there is no way.
    pub fn distances(&self, start: usize) -> Vec<usize> {
        let mut hops = Vec::new();
        self.survey(start, &mut hops, &mut Vec::new());
        hops
    }

    pub(crate) fn is_connected(&self, Survey { hops, found, .. }: &mut Survey) -> bool {
        self.survey(0, hops, found);
        found.len() == self.peers.len()
    }

    /// The most hops between two processes of a connected graph, or an upper bound where finding that would take long.
    ///
    /// On a large random graph the exact value needs a search from nearly every process, which is quadratic in N.
    pub(crate) fn diameter_bound(&self, Survey { hops, found, bounds }: &mut Survey) -> usize {
        let n = self.peers.len();
        // On these the bounds below never close.
        if self.peers.iter().all(|peers| peers.len() == 2) || self.peers.iter().all(|peers| peers.len() == n - 1) {
            return self.survey(0, hops, found);
        }
        // Each search bounds every eccentricity (Takes, Kosters 2011). Central and outlying starts take turns.
        let (mut diameter, mut start) = (0, 0);
        bounds.clear();
        bounds.resize(n, (0, usize::MAX));
        let size = n + self.peers.iter().map(Vec::len).sum::<usize>();
        for turn in 0..(SEARCH_BUDGET / size).max(MIN_SEARCHES) {
            let eccentricity = self.survey(start, hops, found);
            diameter = diameter.max(eccentricity);
            for ((low, high), &hops) in bounds.iter_mut().zip(&*hops) {
                *low = hops.max(eccentricity.saturating_sub(hops)).max(*low);
                *high = eccentricity.saturating_add(hops).min(*high);
            }
            start = (0..n).max_by_key(|&process| bounds[process].1).unwrap_or(0);
            if bounds[start].1 <= diameter {
                return diameter;
            }
            if turn % 2 == 1 {
                start = (0..n).filter(|&p| bounds[p].0 < bounds[p].1).min_by_key(|&p| bounds[p].0).unwrap_or(start);
            }
        }
        bounds.iter().map(|&(_, high)| high).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, below};

    #[test]
    fn a_large_random_graph_gets_a_bound_that_is_near() {
        let graph = crate::graph::topology::Topology::Random(6.0).any_graph(100_000);
        let at_least = (0..20).flat_map(|start| graph.distances(99_999 - start)).max().unwrap();
        assert!((at_least..=3 * at_least / 2).contains(&graph.diameter_bound(&mut Survey::default())));
    }

    #[test]
    fn the_diameter_is_the_greatest_distance() {
        let (mut rng, mut graph) = (Streams::new(1, "graph").block(0), Graph::default());
        for n in (2..40).cycle().take(400) {
            let mut pick = |bound: usize| below(&mut rng, bound as u64) as usize;
            let extra = pick(2 * n);
            let links: Vec<_> = (1..n + extra).map(|a| if a < n { (a, pick(a)) } else { (pick(n), pick(n)) }).collect();
            graph.rebuild(n, links);
            assert_eq!(
                Some(graph.diameter_bound(&mut Survey::default())),
                (0..n).flat_map(|start| graph.distances(start)).max()
            );
        }
    }
}
