//! First lines that only count the processes and the links.
//!
//! A table may begin with one count, with two on a line each, or with two on one line. Numbers are taken for counts
//! only if they agree with the rest of the table.

use std::collections::BTreeSet;

use super::record::{Record, column};

/// The `records` without any counts at their start. A first line that could be counts or a link is refused.
pub fn skip(records: &[Record]) -> Result<&[Record], String> {
    let [first, rest @ ..] = records else { return Ok(records) };
    let Some(numbers) = whole_numbers(first) else { return Ok(records) };
    match numbers[..] {
        [count] => Ok(after_lone_count(count, rest).unwrap_or(records)),
        [processes, links] if are_counts_of(rest, processes, links) => {
            let remedy = match rest.first() {
                None => "put a header such as source,target above the link",
                Some(next) if next.width() == 2 => "start counts with #, or move the link down",
                // The links have more fields than two, so the first line is none of them.
                Some(_) => return Ok(rest),
            };
            Err(format!(
                "line {} could be a link, or say that there are {processes} processes and {links} links; {remedy}",
                first.line
            ))
        }
        _ => Ok(records),
    }
}

/// The links among the records that follow a line with the one number `count`, if that is a count.
/// The first of these records may be a second count.
fn after_lone_count(count: usize, following: &[Record]) -> Option<&[Record]> {
    if let [second, rows @ ..] = following
        && let Some(&[links]) = whole_numbers(second).as_deref()
    {
        return are_counts_of(rows, count, links).then_some(rows);
    }
    let counts_links_or_processes = count == following.len() || count == linked_processes(following);
    counts_links_or_processes.then_some(following)
}

/// Whether `rows` could list a graph with these numbers of `processes` and `links`.
/// Links may be listed in both directions, and a process may have none.
fn are_counts_of(rows: &[Record], processes: usize, links: usize) -> bool {
    let has_those_links = rows.len() == links || rows.len() == links.saturating_mul(2);
    has_those_links && processes >= linked_processes(rows)
}

/// The number of different names in the first two columns.
fn linked_processes(rows: &[Record]) -> usize {
    let names: BTreeSet<&str> = column(rows, 0).chain(column(rows, 1)).collect();
    names.len()
}

/// The fields of `record`, if all are whole numbers.
fn whole_numbers(record: &Record) -> Option<Vec<usize>> {
    record.fields.iter().map(|field| field.parse().ok()).collect()
}
