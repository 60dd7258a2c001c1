//! The coordinate form of the Matrix Market format, in which each entry of a square matrix is a link.
//!
//! ```text
//! %%MatrixMarket matrix coordinate real symmetric
//! % The size line has the counts of rows, columns and entries.
//! 3 3 2
//! 2 1 2.5
//! 3 2 0.1
//! ```

use super::listing::Listing;
use super::text::{Line, lowercase_beginning, nonblank_lines};

/// What the size line declares.
struct Size {
    rows: u64,
    columns: u64,
    entries: u64,
}

impl Size {
    /// The size in `line`, if it is a size line.
    fn parse(line: Line<'_>) -> Option<Self> {
        let [rows, columns, entries] = line.words()[..] else { return None };
        Some(Self { rows: rows.parse().ok()?, columns: columns.parse().ok()?, entries: entries.parse().ok()? })
    }
}

pub fn recognizes(text: &str) -> bool {
    lowercase_beginning(text).trim_start_matches('%').starts_with("matrixmarket")
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let banner = nonblank_lines(text).next().map_or(String::new(), |line| line.text.to_lowercase());
    if banner.contains(" array") || banner.contains(" complex") {
        return Err("this Matrix Market file is dense or complex; write it in the real coordinate form".to_owned());
    }

    let mut lines = nonblank_lines(text).filter(|line| !line.text.trim_start().starts_with(['%', '#']));
    let Some(Size { rows, columns, entries }) = lines.next().and_then(Size::parse) else {
        return Err(
            "a Matrix Market file begins with its rows, columns and entries; add a line such as: 6 6 8".to_owned()
        );
    };
    if rows != columns {
        return Err(format!("this matrix has {rows} rows and {columns} columns; the matrix of a graph is square"));
    }

    let mut listing = Listing::with_numbered_processes(rows, "Matrix Market")?;
    for line in lines {
        listing.add_numbered_link(line.number, &line.words())?;
    }
    let found = listing.links.len() as u64;
    if found != entries {
        return Err(format!("this file declares {entries} entries and has {found}; copy it again, or mend the count"));
    }
    Ok(listing)
}
