//! A graph in one word, as it follows `edges:`.
//!
//! Slashes separate the items. An item is a link such as `0-1`, a link with a weight such as `0-1=2.5`, or a process
//! alone.

use super::EdgeList;
use crate::graph::file::{Link, Listing, finite_number};

/// Reads a graph. In a later message about one of its links, the number of the item stands for a line.
pub fn parse(word: &str) -> Result<Listing, String> {
    let mut listing = Listing::default();
    for (line, item) in (1..).zip(word.split('/')) {
        let not_a_link = || format!("{item:?} is not a link; write one like 0-1, or 0-1=2.5 with a weight");
        let (ends, weight) = match item.split_once('=') {
            Some((ends, weight)) => (ends, Some(finite_number(weight).ok_or_else(not_a_link)?)),
            None => (item, None),
        };
        let names: Vec<&str> = ends.split('-').map(str::trim).collect();
        if names.contains(&"") {
            return Err(not_a_link());
        }
        match names[..] {
            [process] if weight.is_none() => listing.processes.push(process.to_owned()),
            [from, to] => listing.links.push(Link::new(line, from, to, weight)),
            _ => return Err(not_a_link()),
        }
    }
    Ok(listing)
}

/// Writes a graph, with numbers for its processes. Equal graphs give the same word.
pub fn format(list: &EdgeList) -> String {
    let mut items = Vec::new();
    for ((a, b), weight) in &list.links {
        items.push(match weight {
            Some(weight) => format!("{a}-{b}={weight}"),
            None => format!("{a}-{b}"),
        });
    }
    items.extend(list.isolated_processes().map(|process| process.to_string()));
    items.join("/")
}
