//! Checks the tree that a trial has built against Kruskal's algorithm.
//!
//! That algorithm takes the links from the lightest up, and keeps each one that joins two components.

use std::cell::RefCell;

use crate::graph::Weight;
use crate::network::World;

thread_local! {
    /// The check's memory is kept between trials, so that a trial allocates nothing.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

#[derive(Default)]
struct Buffers {
    /// The weight of each link, which also names its ends.
    links: Vec<Weight>,
    components: UnionFind,
}

/// Whether the branches are exactly the links of the minimum spanning tree, at both ends of every link.
/// `is_branch` is given a process and one of its ports.
pub(super) fn is_minimum_spanning_tree(world: &mut World, is_branch: impl Fn(usize, usize) -> bool) -> bool {
    BUFFERS.with_borrow_mut(|Buffers { links, components }| {
        list_links_by_weight(world, links);
        components.reset(world.n());
        let has_branch_to = |end, other| world.graph().port(end, other).is_some_and(|port| is_branch(end, port));
        links.iter().all(|&link| {
            let (a, b) = ends(link);
            let is_in_tree = components.join(a, b);
            has_branch_to(a, b) == is_in_tree && has_branch_to(b, a) == is_in_tree
        })
    })
}

/// Fills `links` with the links of the graph, the lightest first.
fn list_links_by_weight(world: &mut World, links: &mut Vec<Weight>) {
    // Weighing a link needs the world mutably, so all the ends are listed first.
    links.clear();
    links.extend(world.graph().links().map(|(a, b)| Weight(0, a as u32, b as u32)));
    for link in links.iter_mut() {
        let (a, b) = ends(*link);
        *link = world.weight(a, b);
    }
    links.sort_unstable();
}

fn ends(Weight(_, a, b): Weight) -> (usize, usize) {
    (a as usize, b as usize)
}

/// Disjoint sets of processes, each kept as a tree.
#[derive(Default)]
struct UnionFind {
    /// The parent of each process. A root is its own parent.
    parents: Vec<usize>,
}

impl UnionFind {
    /// Puts each of `n` processes in a set of its own.
    fn reset(&mut self, n: usize) {
        self.parents.clear();
        self.parents.extend(0..n);
    }

    /// Joins the sets of two processes, and returns whether those were different sets.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let root_of_a = self.root(a);
        let root_of_b = self.root(b);
        self.parents[root_of_a] = root_of_b;
        root_of_a != root_of_b
    }

    /// Finds the root of a process's set, and halves the path to it on the way.
    fn root(&mut self, mut process: usize) -> usize {
        while self.parents[process] != process {
            let grandparent = self.parents[self.parents[process]];
            self.parents[process] = grandparent;
            process = grandparent;
        }
        process
    }
}
