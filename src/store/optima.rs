//! The results of searches that have no records: those of format 1, and those of a folder that lost its parts.
//!
//! In format 1 a search left nothing but its table. That is copied among the parts before the table is written again.

use std::path::{Path, PathBuf};

use super::frame::decode;
use super::part::PARTS;
use super::{read_rows, replace};
use crate::error::{Error, Result};
use crate::model::Registry;
use crate::random::digest;
use crate::sweep::Row;

const TABLE: &str = "optima.parquet";

/// How the name of a copy begins.
const COPY: &str = "optima-";

/// The tables of a folder's searches that have no records.
pub struct EarlierOptima<'a> {
    /// The result folder.
    pub folder: &'a Path,
}

impl EarlierOptima<'_> {
    fn copies(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.join(PARTS)).into_iter().flatten().flatten();
        let is_copy = |name: &str| name.starts_with(COPY) && name.ends_with(".parquet");
        let copies = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_copy));
        let mut paths: Vec<PathBuf> = copies.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    /// The folder's table, if it is of format 1.
    fn table_of_format_1(&self) -> Option<PathBuf> {
        let path = self.folder.join(TABLE);
        let table = decode(std::fs::read(&path).ok()?).ok()?;
        (table.column("optimum").is_some() && table.column("searched_values").is_none()).then_some(path)
    }

    fn all(&self) -> impl Iterator<Item = PathBuf> {
        self.copies().into_iter().chain(self.table_of_format_1())
    }

    /// Whether there are any.
    pub fn exist(&self) -> bool {
        self.all().next().is_some()
    }

    /// Copies them among the parts of a folder, which may be the same.
    pub fn copy_into(&self, folder: &Path) -> Result<()> {
        for path in self.all() {
            let bytes = std::fs::read(&path)
                .map_err(|cause| Error::failed(format!("cannot read {}: {cause}", path.display())))?;
            let parts = folder.join(PARTS);
            let copy = parts.join(format!("{COPY}{}.parquet", digest(&bytes)));
            if !copy.exists() {
                std::fs::create_dir_all(&parts).map_err(|cause| Error::writing(&parts, cause))?;
                replace(&copy, &bytes)?;
            }
        }
        Ok(())
    }

    /// Adds their rows to the `optima` that have records, except where the same search has been made again.
    /// A folder that has `lost_parts` has its own table read too.
    pub fn add_to(&self, optima: &mut Vec<Row>, registry: &Registry, lost_parts: bool) -> Result<()> {
        let own_table = Some(self.folder.join(TABLE)).filter(|path| lost_parts && path.exists());
        for path in self.all().chain(own_table) {
            let mut rows = read_rows(registry, &path)?;
            rows.retain(|row| !optima.iter().any(|known| supersedes(known, row)));
            optima.extend(rows);
        }
        Ok(())
    }
}

/// Whether a `known` row comes from the same search as an `earlier` one, with no fewer trials.
fn supersedes(known: &Row, earlier: &Row) -> bool {
    // Format 1 did not store the values that a search was given, so only the same result shows that it is the same.
    let lacks_values = earlier.search().is_some_and(|search| search.values.as_deref() == Some(""));
    let is_same = known.compare_searches(earlier).is_eq() || lacks_values && known.compare_places(earlier).is_eq();
    is_same && known.trials >= earlier.trials
}
