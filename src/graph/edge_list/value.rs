//! A user's graph as the value of a parameter, which is given as `file:PATH` or as `edges:WORD`.
//!
//! The canonical text of the value goes into a point's key. For a small graph that is `edges:` and the whole graph in
//! one word. For a large one it is `edges:` and a digest of that word, and a result folder keeps the graph as a file.

use std::path::Path;
use std::sync::Arc;

use super::{EdgeList, inline};
use crate::graph::file;
use crate::input::read_text;
use crate::model::{Arguments, Choice, CustomValue, SourceFile, Value};
use crate::random::digest;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A graph with more links than this is known by its digest.
const MAX_LINKS_IN_KEY: usize = 40;

/// A graph with more processes than this is known by its digest too, even if few of them have a link.
const MAX_PROCESSES_IN_KEY: usize = 2 * MAX_LINKS_IN_KEY;

/// A command that replays a trial lists up to this many links or processes, so that it needs no file.
const MAX_ITEMS_IN_COMMAND: usize = 2000;

const DIGEST_DIGITS: usize = 16;

// What a graph is used for. A choice's parser is a plain function, which can learn that only from a const parameter,
// and such a parameter cannot be an enum.

/// The graph is a topology. Its weights serve to find a spanning tree, so only their order matters.
pub const AS_TOPOLOGY: u8 = 0;
/// The weights of the graph are the delays of its links.
pub const AS_DELAYS: u8 = 1;
/// The weights are delays, and the first process is a server that N does not count.
pub const AS_DELAYS_WITH_SERVER: u8 = 2;

/// The two ways to give a graph. Its `PURPOSE` is [`AS_TOPOLOGY`], [`AS_DELAYS`] or [`AS_DELAYS_WITH_SERVER`].
pub fn choices<const PURPOSE: u8>(file_help: &'static str) -> [Choice; 2] {
    let inline_help = "the same in one word, with =W after a link for its weight";
    [
        Choice::new("file", file_help).with(Arguments::Other("PATH", |path| read_file(path, PURPOSE))),
        Choice::new("edges", inline_help).with(Arguments::Other("A-B/C-D", |word| read_inline(word, PURPOSE))),
    ]
}

/// The value of `file:PATH`. An error gives the rule and the remedy.
fn read_file(path: &str, purpose: u8) -> Result<Value, String> {
    file::refuse_binary(Path::new(path))?;
    let text = read_text(path, "graph file", MAX_FILE_BYTES, "use a smaller graph")?;
    let listing = file::parse(Path::new(path), &text)?;
    let list = EdgeList::new(&listing)?;
    let summary = format!(
        "Read {} processes and {} links from {path}: {}{}.",
        list.names.len(),
        list.links.len(),
        listing.origin,
        if list.has_weights() { "" } else { ", without weights" }
    );

    let mut value = list.into_value(purpose)?;
    value.remarks.insert(0, summary);
    value.typed = Some(format!("file:{path}"));
    Ok(value.into())
}

/// The value of `edges:WORD`, where the word is a graph or the digest of one.
fn read_inline(word: &str, purpose: u8) -> Result<Value, String> {
    let is_digest = word.len() == DIGEST_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_digest {
        // This value has no graph in it. It serves to find stored results.
        return Ok(value_of_digest(word, None, None).into());
    }
    let list = EdgeList::new(&inline::parse(word)?)?;
    Ok(list.into_value(purpose)?.into())
}

/// A value that is known by its `digest`. The other arguments are those of its [`SourceFile`].
fn value_of_digest(digest: &str, contents: Option<Arc<str>>, inline: Option<String>) -> CustomValue {
    let mut value = CustomValue::new(format!("edges:{digest}"));
    value.source_file = Some(SourceFile { name: format!("{digest}.dot"), contents, inline });
    value
}

impl EdgeList {
    /// The graph that a parameter's `value` holds. The error gives the rule and the remedy.
    pub fn from_value(value: &Value) -> Result<&Arc<Self>, String> {
        value.content().ok_or_else(|| {
            "this digest only names a graph; give its file, as file:PATH. A result folder keeps it under graphs"
                .to_owned()
        })
    }

    fn into_value(mut self, purpose: u8) -> Result<CustomValue, String> {
        if purpose == AS_TOPOLOGY {
            self.rank_weights();
        } else {
            self.validate_delays()?;
        }

        let word = inline::format(&self);
        let in_full = format!("edges:{word}");
        let mut value = if self.fits_in_key() {
            CustomValue::new(in_full.clone())
        } else {
            let digest = &digest(word.as_bytes())[..DIGEST_DIGITS];
            let inline = self.fits_in_command().then(|| in_full.clone());
            value_of_digest(digest, Some(self.to_dot().into()), inline)
        };
        let servers = u64::from(purpose == AS_DELAYS_WITH_SERVER);
        value.size = Some(self.names.len() as u64 - servers);
        value.typed = Some(in_full);
        value.remarks = self.notes_on_dropped_links();
        // The value holds an `Arc` of the list, so that a topology can share it.
        value.content = Some(Arc::new(Arc::new(self)));
        Ok(value)
    }

    /// Refuses weights that cannot be delays.
    fn validate_delays(&self) -> Result<(), String> {
        if self.links.values().all(|weight| weight.is_some_and(|delay| delay > 0.0)) {
            return Ok(());
        }
        let problem =
            self.weight_doubt.as_deref().unwrap_or("every link needs a delay above 0; give each as its weight");
        Err(problem.to_owned())
    }

    fn fits_in_key(&self) -> bool {
        self.links.len() <= MAX_LINKS_IN_KEY && self.names.len() <= MAX_PROCESSES_IN_KEY
    }

    fn fits_in_command(&self) -> bool {
        self.links.len() <= MAX_ITEMS_IN_COMMAND && self.names.len() <= MAX_ITEMS_IN_COMMAND
    }

    fn notes_on_dropped_links(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.dropped_loops > 0 {
            notes.push(format!("note: dropped {} link(s) from a process to itself", self.dropped_loops));
        }
        if self.dropped_repeats > 0 {
            notes.push(format!(
                "note: dropped {} repeated link(s), since links have no direction",
                self.dropped_repeats
            ));
        }
        notes
    }

    /// The DOT file that a result folder keeps for the graph.
    fn to_dot(&self) -> String {
        let mut lines = vec!["graph {".to_owned()];
        for ((a, b), weight) in &self.links {
            lines.push(match weight {
                Some(weight) => format!("{a} -- {b} [weight={weight}]"),
                None => format!("{a} -- {b}"),
            });
        }
        lines.extend(self.isolated_processes().map(|process| process.to_string()));
        lines.join("\n") + "\n}\n"
    }
}
