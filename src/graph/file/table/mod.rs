//! A table with a link on each line, as people, spreadsheets, pandas, R and networkx write it.
//!
//! Nothing in such a file says for sure which line is a header or which column is which, so the reader goes by what
//! is usual. Where two readings are both likely, it refuses the file and names both.
//!
//! | file | job |
//! | --- | --- |
//! | `split.rs` | Cuts the text into records. |
//! | `syntax.rs` | Finds the quotes, delimiters and comments in a line. |
//! | `networkx.rs` | Finds the weight among the attributes that networkx writes in braces. |
//! | `record.rs` | `Record`, the fields of one line, and questions about fields and columns. |
//! | `matrix.rs` | Reads a table that is an adjacency matrix instead. |
//! | `counts.rs` | Skips first lines that only count the processes and links. |
//! | `header.rs` | Finds the header, if there is one. |
//! | `columns.rs` | Decides which columns hold the ends and the weight, and reads the links from them. |

mod columns;
mod counts;
mod header;
mod matrix;
mod networkx;
mod record;
mod split;
mod syntax;

use columns::Columns;
use record::Record;

use super::listing::Listing;

pub fn parse(text: &str) -> Result<Listing, String> {
    let table = split::into_records(text)?;
    if let Some(listing) = matrix::parse(&table.records)? {
        return Ok(listing);
    }
    let is_konect = has_konect_banner(text)?;
    let records = counts::skip(&table.records)?;
    let mut listing = read_links(records, is_konect)?;
    listing.weight_doubt = table.weight_doubt.or(listing.weight_doubt);
    Ok(listing)
}

/// Reads `records` that are links, perhaps below a header.
fn read_links(records: &[Record], is_konect: bool) -> Result<Listing, String> {
    if let Some(index) = header::find_with_usual_names(records) {
        let rows = &records[index + 1..];
        return Columns::by_name(&records[index], rows).read(rows);
    }
    if let [first, rows @ ..] = records
        && header::has_unusual_names(first, rows)?
    {
        return Columns::by_order(first, rows)?.read(rows);
    }
    Columns::without_header(records, is_konect)?.read(records)
}

/// Whether the text begins like a file from the KONECT collection, with a comment such as `% sym unweighted`.
/// A bipartite one is refused.
fn has_konect_banner(text: &str) -> Result<bool, String> {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    if !first_line.starts_with('%') {
        return Ok(false);
    }
    match first_line.trim_start_matches('%').split_whitespace().next() {
        Some("sym" | "asym") => Ok(true),
        Some("bip") => {
            Err("this KONECT file numbers its two sides separately; give every process a name of its own".to_owned())
        }
        _ => Ok(false),
    }
}
