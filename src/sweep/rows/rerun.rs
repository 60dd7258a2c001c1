//! The commands that give some rows again.

use std::collections::{BTreeMap, BTreeSet};

use super::row::Row;
use crate::model::SIZE;

/// Rows that one command gives, since they differ only in their size.
struct Group<'a> {
    example: &'a Row,
    sizes: BTreeSet<u64>,
}

/// The command that gives a row at a list of `sizes`.
fn command_at(row: &Row, sizes: &str) -> String {
    match row.search() {
        Some(search) => search.command(&row.point, &row.sampling, sizes),
        None => row.sampling.full_command(&row.point.command_at_sizes(sizes, None)),
    }
}

/// One command for each set of points that differ only in their size.
pub fn commands<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<String> {
    let mut groups = BTreeMap::new();
    for row in rows {
        // Rows belong together if their commands agree with a placeholder for the sizes.
        let group = groups.entry(command_at(row, SIZE)).or_insert(Group { example: row, sizes: BTreeSet::new() });
        group.sizes.insert(row.point.n());
    }
    let command = |group: Group<'_>| {
        let sizes: Vec<_> = group.sizes.iter().map(u64::to_string).collect();
        format!("selfstab {}", command_at(group.example, &sizes.join(",")))
    };
    groups.into_values().map(command).collect()
}
