//! The DIMACS formats for colouring and for shortest paths: `p edge N M`, and then `e A B` or `a A B WEIGHT`.

use super::{Listing, numbered_lines};

/// The words of each line that is not a comment.
fn statements(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let words = numbered_lines(text).map(|(line, text)| (line, Vec::from_iter(text.split_whitespace())));
    words.filter(|(_, words)| words[0] != "c" && !words[0].starts_with(['#', '%']))
}

/// The counts of processes and links, if the words are a problem line.
fn counts(words: &[&str]) -> Option<[u64; 2]> {
    let ["p", _, processes, links] = words else { return None };
    Some([processes.parse().ok()?, links.parse().ok()?])
}

pub fn is_dimacs(text: &str) -> bool {
    statements(text).next().is_some_and(|(_, words)| counts(&words).is_some())
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let mut statements = statements(text);
    let problem = statements.next().and_then(|(_, words)| counts(&words));
    let [processes, links] = problem.ok_or("a DIMACS file begins with its counts; add a line such as: p edge 6 8")?;
    let mut listing = Listing::numbered(processes, "DIMACS")?;
    for (line, words) in statements {
        match words[0] {
            "e" | "a" => listing.add_numbered(line, &words[1..])?,
            // These describe single processes.
            "n" | "v" => {}
            _ => return Err(format!("line {line} is not a link; write one like: e 1 2")),
        }
    }
    // Some files count each link in both directions.
    let found = listing.links.len() as u64;
    if found < links && 2 * found != links {
        return Err(format!("this file declares {links} links and has {found}; copy it again, or mend the count"));
    }
    Ok(listing)
}
