//! Reading a graph from a file.
//!
//! The file's first words decide its format, or else its ending does. A file of no other format is a table.
//! Every reader gives a [`Listing`], and every error is a message with the rule and the remedy.
//!
//! | file | job |
//! | --- | --- |
//! | `listing.rs` | [`Listing`], the processes and links as a file gives them. |
//! | `dimacs.rs`, `dot/`, `graphml.rs`, `matrix_market.rs` | One format each. |
//! | `table/` | CSV, TSV and plain text, with a link on each line or an adjacency matrix. |
//! | `unsupported.rs` | The formats that are refused by name. |
//! | `headings.rs` | What columns and attributes are usually called. |
//! | `text.rs` | Lines and numbers, as several formats need them. |

mod dimacs;
mod dot;
mod graphml;
mod headings;
mod listing;
mod matrix_market;
mod table;
mod text;
mod unsupported;

use std::path::Path;

pub use listing::{Link, Listing};
pub use text::finite_number;

/// A format that can be read.
struct Format {
    /// Tells whether a text begins like a file of this format.
    recognizes: fn(&str) -> bool,
    /// The endings of its files, in lower case.
    endings: &'static [&'static str],
    parse: fn(&str) -> Result<Listing, String>,
}

/// The first of these that recognizes a text reads it.
const FORMATS: &[Format] = &[
    Format { recognizes: matrix_market::recognizes, endings: &["mtx"], parse: matrix_market::parse },
    Format { recognizes: graphml::recognizes, endings: &["graphml", "xml"], parse: graphml::parse },
    Format { recognizes: dot::recognizes, endings: &["dot", "gv"], parse: dot::parse },
    Format { recognizes: dimacs::recognizes, endings: &["col", "clq", "dimacs"], parse: dimacs::parse },
];

/// Refuses a file whose ending shows that it is not text, so that it need not be opened.
pub fn refuse_binary(path: &Path) -> Result<(), String> {
    unsupported::refuse_binary(&ending(path))
}

/// Reads the `text` of the file at `path`.
pub fn parse(path: &Path, text: &str) -> Result<Listing, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(format) = FORMATS.iter().find(|format| (format.recognizes)(&text)) {
        return (format.parse)(&text);
    }
    let ending = ending(path);
    unsupported::refuse_text(&ending, &text)?;
    match FORMATS.iter().find(|format| format.endings.contains(&ending.as_str())) {
        Some(format) => (format.parse)(&text),
        None => table::parse(&text),
    }
}

/// The ending of a file's name, in lower case and without its dot.
fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
