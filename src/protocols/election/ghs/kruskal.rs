//! Kruskal's minimum spanning tree, against which each trial is checked.

use std::cell::RefCell;

use crate::graph::Weight;
use crate::network::World;

thread_local! {
    /// The links and each process's parent in a forest of sets, kept so that a trial allocates nothing.
    static BUFFERS: RefCell<(Vec<Weight>, Vec<usize>)> = RefCell::default();
}

/// Whether the ports of processes that `is_branch` accepts are exactly both ends of the tree's links.
pub(super) fn agrees(world: &mut World, is_branch: impl Fn(usize, usize) -> bool) -> bool {
    BUFFERS.with_borrow_mut(|(links, parents)| {
        links.clear();
        links.extend(world.graph().links().map(|(a, b)| Weight(0, a as u32, b as u32)));
        links.iter_mut().for_each(|link| *link = world.weight(link.1 as usize, link.2 as usize));
        links.sort_unstable();
        parents.clear();
        parents.extend(0..world.n());
        let is_chosen = |end, other| world.graph().port(end, other).is_some_and(|port| is_branch(end, port));
        links.iter().map(|&Weight(_, a, b)| (a as usize, b as usize)).all(|(a, b)| {
            let [first, second] = [a, b].map(|end| root(parents, end));
            parents[first] = second;
            [is_chosen(a, b), is_chosen(b, a)] == [first != second; 2]
        })
    })
}

fn root(parents: &mut [usize], mut process: usize) -> usize {
    while parents[process] != process {
        parents[process] = parents[parents[process]];
        process = parents[process];
    }
    process
}
