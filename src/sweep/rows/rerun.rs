//! The commands that give some rows again.

use std::collections::{BTreeMap, BTreeSet};

use super::row::Row;
use crate::model::SIZE;

/// One command for each set of points that differ only in their size.
pub fn commands<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<String> {
    let mut sizes = BTreeMap::<(String, String), BTreeSet<u64>>::new();
    for row in rows {
        let command = row.search_command().unwrap_or_else(|| row.sampling.full_command(&row.point.key())) + " ";
        if let Some((before, after)) = command.split_once(&format!("--{SIZE} {} ", row.point.n())) {
            sizes.entry((before.to_owned(), after.trim().replace("  ", " "))).or_default().insert(row.point.n());
        }
    }
    let command = |((before, after), sizes): ((String, String), BTreeSet<u64>)| {
        let sizes = sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        format!("selfstab {before}--{SIZE} {sizes} {after}").trim_end().to_owned()
    };
    sizes.into_iter().map(command).collect()
}
