//! Links that save a file which the page holds.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::report::TablePieces;
use crate::store::{Encoding, encode};

/// The most rows of a table or of a figure that a page holds. The result folder has them all.
pub const MAX_ROWS: usize = 5000;

/// An address that has the `bytes` of a file in it.
pub fn data_address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A link with a `text` that saves some `bytes` under a `file_name`.
pub fn link(text: &str, file_name: &str, bytes: &[u8]) -> Markup {
    html! { " " a download=(file_name) href=(data_address("application/octet-stream", bytes)) { (text) } }
}

/// A link that saves a table of so many `rows` as CSV, at full precision. There is none for too long a table.
pub fn csv_link<'a>(name: &str, rows: usize, table: impl FnOnce() -> TablePieces<'a>) -> Markup {
    let bytes = (rows <= MAX_ROWS).then(|| encode(table(), Encoding::Csv).ok()).flatten();
    html! { @if let Some(bytes) = bytes { (link("data (CSV)", &format!("{name}.csv"), &bytes)) } }
}
