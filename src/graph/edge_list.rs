//! A graph from a user's file or from the command line, as the value of a parameter.
//!
//! The value depends on the graph alone, not on the file's name or layout, so neither changes a sample.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::Graph;
use super::file::{self, Link, Listing};
use crate::input::read_text;
use crate::model::{Arguments, Choice, CustomValue, SourceFile, Value};
use crate::random::digest;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A graph of more links than this is known by its digest.
const MAX_LINKS_IN_KEY: usize = 40;

/// A command that replays a trial spells out up to this many links, so that it needs no file.
const MAX_LINKS_IN_COMMAND: usize = 2000;

const DIGEST_DIGITS: usize = 16;

/// The weights are those of a spanning tree, so only their order matters.
pub const AS_TOPOLOGY: u8 = 0;
/// The weights are delays.
pub const AS_DELAYS: u8 = 1;
/// The same, and the first process is a server that N does not count.
pub const AS_DELAYS_WITH_SERVER: u8 = 2;

#[derive(Clone, Debug)]
pub struct EdgeList {
    /// What the file calls each process.
    pub names: Vec<String>,
    /// Each link, with its lesser end first, and its weight if the file gives weights.
    pub links: BTreeMap<(usize, usize), Option<f64>>,
    /// Why the links have no weights although the file may mean them to, with the remedy.
    pub weight_doubt: Option<String>,
    dropped_loops: usize,
    dropped_repeats: usize,
}

/// The two ways to give a graph that is used for a `PURPOSE`: [`AS_TOPOLOGY`] and so on.
pub fn choices<const PURPOSE: u8>(help: &'static str) -> [Choice; 2] {
    [
        Choice::new("file", help).with(Arguments::Other("PATH", read_file::<PURPOSE>)),
        Choice::new("edges", "the same in one word, with =W after a link for its weight")
            .with(Arguments::Other("A-B/C-D", read_inline::<PURPOSE>)),
    ]
}

/// The value of `file:PATH`. An error gives the rule and the remedy.
fn read_file<const PURPOSE: u8>(path: &str) -> Result<Value, String> {
    file::check_is_text(Path::new(path))?;
    let text = read_text(path, "graph file", MAX_FILE_BYTES, "use a smaller graph")?;
    let listing = file::parse(Path::new(path), &text)?;
    let list = EdgeList::new(&listing)?;
    let weights = if list.links.values().all(Option::is_none) { ", without weights" } else { "" };
    let summary = format!(
        "Read {} processes and {} links from {path}: {}{weights}.",
        list.names.len(),
        list.links.len(),
        listing.origin
    );
    let mut text = list.into_text(PURPOSE)?;
    text.remarks.insert(0, summary);
    Ok(CustomValue { typed: Some(format!("file:{path}")), ..text }.into())
}

/// The value of `edges:0-1/1-2`, or of the digest that stands for a long list in stored results.
fn read_inline<const PURPOSE: u8>(text: &str) -> Result<Value, String> {
    if text.len() == DIGEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let kept = SourceFile { name: format!("{text}.dot"), contents: None, inline: None };
        return Ok(CustomValue { source_file: Some(kept), ..CustomValue::new(format!("edges:{text}")) }.into());
    }
    let mut listing = Listing::default();
    for (line, item) in (1..).zip(text.split('/')) {
        let not_a_link = || format!("{item:?} is not a link; write one like 0-1, or 0-1=2.5 with a weight");
        let (ends, weight) = item.split_once('=').map_or((item, None), |(ends, weight)| (ends, Some(weight)));
        let weight = weight.map(|text| file::finite_number(text).ok_or_else(not_a_link)).transpose()?;
        match Vec::from_iter(ends.split('-').map(str::trim))[..] {
            [alone] if !alone.is_empty() && weight.is_none() => listing.processes.push(alone.to_owned()),
            [a, b] if !a.is_empty() && !b.is_empty() => {
                listing.links.push(Link { line, ends: [a, b].map(str::to_owned), weight });
            }
            _ => return Err(not_a_link()),
        }
    }
    Ok(EdgeList::new(&listing)?.into_text(PURPOSE)?.into())
}

/// Whole numbers sort as numbers and before words, and 7, 07 and 7.0 are one process.
fn name(field: &str) -> Result<u64, &str> {
    field.strip_suffix(".0").unwrap_or(field).parse().map_err(|_| field)
}

impl EdgeList {
    /// Numbers the processes in the order of their names, and drops loops and repeated links.
    fn new(listing: &Listing) -> Result<Self, String> {
        let all_names = listing.links.iter().flat_map(|link| &link.ends).chain(&listing.processes);
        let names = Vec::from_iter(all_names.map(|field| name(field)).collect::<BTreeSet<_>>());
        let mut links = BTreeMap::new();
        let mut dropped_loops = 0;
        let mut is_weighted = None;
        for Link { line, ends, weight } in &listing.links {
            let [a, b] = ends.each_ref().map(|end| names.partition_point(|other| *other < name(end)));
            if a == b {
                dropped_loops += 1;
            } else if *is_weighted.get_or_insert(weight.is_some()) != weight.is_some() {
                return Err(format!(
                    "line {line} differs from the first link in having a weight or not; give all a weight, or none"
                ));
            } else if *links.entry((a.min(b), a.max(b))).or_insert(*weight) != *weight {
                return Err(format!(
                    "line {line} repeats a link with another weight; links have no direction, so keep one"
                ));
            }
        }
        if links.is_empty() {
            return Err("there is no link here; write two processes on each line, such as 0 1".to_owned());
        }
        Ok(Self {
            names: names.into_iter().map(|name| name.map_or_else(str::to_owned, |number| number.to_string())).collect(),
            weight_doubt: listing.weight_doubt.clone(),
            dropped_loops,
            dropped_repeats: listing.links.len() - dropped_loops - links.len(),
            links,
        })
    }

    /// Replaces each weight by its place among the different weights.
    fn rank_weights(&mut self) {
        let mut weights: Vec<f64> = self.links.values().flatten().copied().collect();
        weights.sort_by(f64::total_cmp);
        weights.dedup();
        for weight in self.links.values_mut().flatten() {
            *weight = weights.partition_point(|other| other < weight) as f64;
        }
    }

    /// The processes that have no link.
    fn isolated(&self) -> impl Iterator<Item = usize> {
        let mut is_linked = vec![false; self.names.len()];
        for &(a, b) in self.links.keys() {
            is_linked[a] = true;
            is_linked[b] = true;
        }
        (0..self.names.len()).filter(move |&process| !is_linked[process])
    }

    /// As `edges:` takes it.
    fn in_one_word(&self) -> String {
        let link = |(&(a, b), weight): (&(usize, usize), &Option<f64>)| match weight {
            Some(weight) => format!("{a}-{b}={weight}"),
            None => format!("{a}-{b}"),
        };
        Vec::from_iter(self.links.iter().map(link).chain(self.isolated().map(|process| process.to_string()))).join("/")
    }

    /// As a DOT file.
    fn as_dot(&self) -> String {
        let link = |(&(a, b), weight): (&(usize, usize), &Option<f64>)| match weight {
            Some(weight) => format!("{a} -- {b} [weight={weight}]\n"),
            None => format!("{a} -- {b}\n"),
        };
        let statements = self.links.iter().map(link).chain(self.isolated().map(|process| format!("{process}\n")));
        format!("graph {{\n{}}}\n", statements.collect::<String>())
    }

    fn into_text(mut self, purpose: u8) -> Result<CustomValue, String> {
        if purpose == AS_TOPOLOGY {
            self.rank_weights();
        } else if !self.links.values().all(|weight| weight.is_some_and(|delay| delay > 0.0)) {
            return Err(self
                .weight_doubt
                .unwrap_or_else(|| "every link needs a delay above 0; give each as its weight".to_owned()));
        }
        let word = self.in_one_word();
        let in_full = format!("edges:{word}");
        let mut text = CustomValue::new(in_full.clone());
        if self.links.len() > MAX_LINKS_IN_KEY || self.names.len() > 2 * MAX_LINKS_IN_KEY {
            let digest = &digest(word.as_bytes())[..DIGEST_DIGITS];
            let is_short = self.links.len().max(self.names.len()) <= MAX_LINKS_IN_COMMAND;
            text.canonical = format!("edges:{digest}");
            text.source_file = Some(SourceFile {
                name: format!("{digest}.dot"),
                contents: Some(self.as_dot().into()),
                inline: is_short.then(|| in_full.clone()),
            });
        }
        if self.dropped_loops > 0 {
            text.remarks.push(format!("note: dropped {} link(s) from a process to itself", self.dropped_loops));
        }
        if self.dropped_repeats > 0 {
            text.remarks.push(format!(
                "note: dropped {} repeated link(s), since links have no direction",
                self.dropped_repeats
            ));
        }
        text.typed = Some(in_full);
        text.size = Some(self.names.len() as u64 - u64::from(purpose == AS_DELAYS_WITH_SERVER));
        text.content = Some(Arc::new(Arc::new(self)));
        Ok(text)
    }

    /// The graph that a parameter's `value` gives. The error gives the rule and the remedy.
    pub fn of(value: &Value) -> Result<&Arc<Self>, String> {
        value.content().ok_or_else(|| {
            "this digest only names a graph; give its file, as file:PATH. A result folder keeps it under graphs"
                .to_owned()
        })
    }

    pub fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        graph.rebuild(self.names.len(), self.links.keys().copied());
        graph
    }

    /// Names a process that cannot be reached from the first, or says why a connected graph is no tree.
    pub fn validate(&self, must_be_tree: bool) -> Option<String> {
        match self.graph().distances(0).iter().position(|&hops| hops == usize::MAX) {
            Some(apart) => Some(format!(
                "this graph is disconnected: no path leads from {} to {}; add a link",
                self.names[0], self.names[apart]
            )),
            None if must_be_tree && self.links.len() >= self.names.len() => {
                Some(format!("this graph has a cycle; remove {} link(s)", self.links.len() + 1 - self.names.len()))
            }
            None => None,
        }
    }
}
