//! Telling the header of a table from its links.
//!
//! A header with usual names for both ends, such as `source` and `target`, is known by those, and may stand below some
//! lines of titles. A header with other names must be the first line, and is known by how it differs from the rest.

use super::record::{Record, column, counts_rows, is_number};
use crate::graph::file::headings;

/// A header is looked for below at most this many lines of titles.
const MAX_TITLE_LINES: usize = 5;

/// The index of the record that is a header with usual names for both ends, if there is one.
pub fn find_with_usual_names(records: &[Record]) -> Option<usize> {
    (0..records.len()).take(MAX_TITLE_LINES + 1).find(|&index| has_usual_names(records, index))
}

fn has_usual_names(records: &[Record], index: usize) -> bool {
    let titles = &records[..index];
    let header = &records[index];
    let rows = &records[index + 1..];
    let Some(source) = header.fields.iter().find(|field| headings::is_source(field)) else { return false };
    let Some(target) = header.fields.iter().find(|field| headings::is_target(field)) else { return false };

    // Among processes that are called node3 and node4, the fields node1 and node2 are no headings.
    let stems = [stem(source), stem(target)];
    let mut other_fields = titles.iter().chain(rows).flat_map(|record| &record.fields);
    let is_link = other_fields.any(|field| stems.contains(&stem(field)));

    let has_link_above = titles.iter().any(|title| title.fields.iter().all(|field| is_number(field)));
    !is_link && !has_link_above
}

/// `name` in lower case, without any number at its end.
fn stem(name: &str) -> String {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase()
}

/// Whether the `first` record is a header, although it lacks the usual names. `rows` are the records below it.
/// If it could as well be a link, the table is refused.
pub fn has_unusual_names(first: &Record, rows: &[Record]) -> Result<bool, String> {
    let Some(second) = rows.first() else { return Ok(false) };
    let [left, right, ..] = &first.fields[..] else { return Ok(false) };

    // pandas puts an empty heading above its index, and R puts none above its row names.
    let has_pandas_index = left.is_empty();
    let has_r_row_names = second.width() == first.width() + 1
        && counts_rows(rows, 0)
        && !first.fields.iter().any(|field| is_number(field));
    if has_pandas_index || has_r_row_names {
        return Ok(true);
    }

    if first.width() != second.width() || looks_like_process(left, rows) || looks_like_process(right, rows) {
        return Ok(false);
    }
    let is_word_above_numbers = |index: usize| !is_number(first.field(index)) && column(rows, index).all(is_number);
    if (0..first.width()).any(is_word_above_numbers) {
        return Ok(true);
    }
    if first.width() == 2 {
        return Err(format!(
            "line {} could be a header or a link, since {left} and {right} occur nowhere else; \
             start a header with #, or move the link down",
            first.line
        ));
    }
    Ok(false)
}

/// Whether `name` is a number, or an end of one of the links in `rows`.
fn looks_like_process(name: &str, rows: &[Record]) -> bool {
    is_number(name) || rows.iter().any(|row| row.fields.iter().take(2).any(|end| end == name))
}
