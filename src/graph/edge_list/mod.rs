//! A user's own graph, from a file or from the command line.
//!
//! An [`EdgeList`] depends on the graph alone, not on the file's name or layout, so neither changes a sample.
//! This file brings what a file lists into that standard form. `inline.rs` reads and writes a graph as one word, and
//! `value.rs` makes it the value of a parameter.

mod inline;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

pub(super) use value::AS_TOPOLOGY;
pub use value::{AS_DELAYS, AS_DELAYS_WITH_SERVER, choices};

use super::adjacency::Graph;
use super::file::{Link, Listing};
use super::search::UNREACHED;

/// A graph whose processes are numbered from 0 in the order of their names, without loops or repeated links.
#[derive(Clone, Debug)]
pub struct EdgeList {
    /// What the file calls each process.
    pub names: Vec<String>,
    /// The weight of each link, by its lesser end and its greater end. Either all links have a weight or none has.
    pub links: BTreeMap<(usize, usize), Option<f64>>,
    /// Why the links have no weights although the file may mean them to, with the remedy.
    pub weight_doubt: Option<String>,
    /// How many links from a process to itself were listed.
    dropped_loops: usize,
    /// How many links were listed again, in either direction.
    dropped_repeats: usize,
}

impl EdgeList {
    /// Numbers the processes of a `listing`, and drops its loops and repeated links.
    fn new(listing: &Listing) -> Result<Self, String> {
        let names = sorted_names(listing);
        let number_of = |name: &str| names.partition_point(|other| *other < ProcessName::new(name));

        let mut links = BTreeMap::new();
        let mut dropped_loops = 0;
        let mut first_has_weight = None;
        for Link { line, from, to, weight } in &listing.links {
            let a = number_of(from);
            let b = number_of(to);
            if a == b {
                dropped_loops += 1;
                continue;
            }
            let needs_weight = *first_has_weight.get_or_insert(weight.is_some());
            if weight.is_some() != needs_weight {
                return Err(format!(
                    "line {line} differs from the first link in having a weight or not; give all a weight, or none"
                ));
            }
            let earlier_weight = links.insert((a.min(b), a.max(b)), *weight);
            if earlier_weight.is_some_and(|earlier| earlier != *weight) {
                return Err(format!(
                    "line {line} repeats a link with another weight; links have no direction, so keep one"
                ));
            }
        }
        if links.is_empty() {
            return Err("there is no link here; write two processes on each line, such as 0 1".to_owned());
        }
        Ok(Self {
            names: names.iter().map(ProcessName::to_string).collect(),
            weight_doubt: listing.weight_doubt.clone(),
            dropped_loops,
            dropped_repeats: listing.links.len() - dropped_loops - links.len(),
            links,
        })
    }

    /// The links as lists of neighbours, without their weights.
    pub fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        graph.rebuild(self.names.len(), self.links.keys().copied());
        graph
    }

    /// Refuses a disconnected graph, and names a process that cannot be reached from the first.
    pub(super) fn validate_connected(&self) -> Result<(), String> {
        let distances = self.graph().distances(0);
        let Some(unreached) = distances.iter().position(|&hops| hops == UNREACHED) else { return Ok(()) };
        Err(format!(
            "this graph is disconnected: no path leads from {} to {}; add a link",
            self.names[0], self.names[unreached]
        ))
    }

    /// Refuses a graph that is not a tree, and says why.
    pub(super) fn validate_tree(&self) -> Result<(), String> {
        self.validate_connected()?;
        let links_in_tree = self.names.len() - 1;
        if self.links.len() > links_in_tree {
            return Err(format!("this graph has a cycle; remove {} link(s)", self.links.len() - links_in_tree));
        }
        Ok(())
    }

    fn has_weights(&self) -> bool {
        self.links.values().any(Option::is_some)
    }

    /// Replaces each weight by its rank among the distinct weights, counted from 0.
    fn rank_weights(&mut self) {
        let mut distinct: Vec<f64> = self.links.values().flatten().copied().collect();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        for weight in self.links.values_mut().flatten() {
            *weight = distinct.partition_point(|other| other < weight) as f64;
        }
    }

    /// The processes that have no link.
    fn isolated_processes(&self) -> impl Iterator<Item = usize> {
        let mut is_linked = vec![false; self.names.len()];
        for &(a, b) in self.links.keys() {
            is_linked[a] = true;
            is_linked[b] = true;
        }
        (0..self.names.len()).filter(move |&process| !is_linked[process])
    }
}

/// The name of a process. Whole numbers sort as numbers, and before all words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ProcessName<'a> {
    Number(u64),
    Word(&'a str),
}

impl<'a> ProcessName<'a> {
    /// Reads a name. The texts 7, 07 and 7.0 are one process.
    fn new(text: &'a str) -> Self {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits.parse().map_or(Self::Word(text), Self::Number)
    }
}

impl Display for ProcessName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Word(word) => f.write_str(word),
        }
    }
}

/// The names of all processes that a listing declares or links, each once, in order.
fn sorted_names(listing: &Listing) -> Vec<ProcessName<'_>> {
    let ends = listing.links.iter().flat_map(|link| [&link.from, &link.to]);
    let names: BTreeSet<_> = ends.chain(&listing.processes).map(|text| ProcessName::new(text)).collect();
    names.into_iter().collect()
}
