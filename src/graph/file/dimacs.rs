//! The DIMACS formats for colouring and for shortest paths.
//!
//! ```text
//! c A comment. The problem line has the counts of processes and links.
//! p edge 3 2
//! e 1 2
//! e 2 3
//! ```
//!
//! For shortest paths, a link is written `a FROM TO WEIGHT`.

use super::listing::Listing;
use super::text::{Line, nonblank_lines};

/// What the problem line declares.
struct Counts {
    processes: u64,
    links: u64,
}

impl Counts {
    /// The counts in `line`, if it is a problem line.
    fn parse(line: Line<'_>) -> Option<Self> {
        let ["p", _problem, processes, links] = line.words()[..] else { return None };
        Some(Self { processes: processes.parse().ok()?, links: links.parse().ok()? })
    }
}

pub fn recognizes(text: &str) -> bool {
    statements(text).next().and_then(Counts::parse).is_some()
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let mut statements = statements(text);
    let Some(declared) = statements.next().and_then(Counts::parse) else {
        return Err("a DIMACS file begins with its counts; add a line such as: p edge 6 8".to_owned());
    };
    let mut listing = Listing::with_numbered_processes(declared.processes, "DIMACS")?;
    for line in statements {
        match &line.words()[..] {
            ["e" | "a", link @ ..] => listing.add_numbered_link(line.number, link)?,
            // These describe single processes.
            ["n" | "v", ..] => {}
            _ => return Err(format!("line {} is not a link; write one like: e 1 2", line.number)),
        }
    }

    let found = listing.links.len() as u64;
    // Some files count each link in both directions.
    if found < declared.links && 2 * found != declared.links {
        return Err(format!(
            "this file declares {} links and has {found}; copy it again, or mend the count",
            declared.links
        ));
    }
    Ok(listing)
}

/// The lines that are not comments.
fn statements(text: &str) -> impl Iterator<Item = Line<'_>> {
    nonblank_lines(text).filter(|line| {
        let first_word = line.text.split_whitespace().next().unwrap_or_default();
        first_word != "c" && !first_word.starts_with(['#', '%'])
    })
}
