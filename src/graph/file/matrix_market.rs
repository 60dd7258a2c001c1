//! The Matrix Market format, in which each entry of a square matrix is a link.

use super::{Listing, numbered_lines};

pub fn parse(text: &str) -> Result<Listing, String> {
    let banner = numbered_lines(text).next().map_or(String::new(), |(_, line)| line.to_lowercase());
    if banner.contains(" array") || banner.contains(" complex") {
        return Err("this Matrix Market file is dense or complex; write it in the real coordinate form".to_owned());
    }
    let lines = numbered_lines(text).filter(|(_, line)| !line.trim_start().starts_with(['%', '#']));
    let mut lines = lines.map(|(line, text)| (line, Vec::from_iter(text.split_whitespace())));
    let counts =
        lines.next().and_then(|(_, words)| words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>());
    let Some(&[rows, columns, entries]) = counts.as_deref() else {
        return Err(
            "a Matrix Market file begins with its rows, columns and entries; add a line such as: 6 6 8".to_owned()
        );
    };
    if rows != columns {
        return Err(format!("this matrix has {rows} rows and {columns} columns; the matrix of a graph is square"));
    }
    let mut listing = Listing::numbered(rows, "Matrix Market")?;
    for (line, words) in lines {
        listing.add_numbered(line, &words)?;
    }
    if listing.links.len() as u64 != entries {
        let found = listing.links.len();
        return Err(format!("this file declares {entries} entries and has {found}; copy it again, or mend the count"));
    }
    Ok(listing)
}
