//! The graphs that a result folder keeps, so that its trials can be replayed without the user's files.
//!
//! A small graph is spelled out in its point's key. A large one has only its digest there, and a file here.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Kept, write_keeping};
use crate::error::{Error, Result};
use crate::model::{CustomValue, Parameter, Point, SourceFile, Value};

/// The folder within a result folder.
pub(super) const GRAPHS: &str = "graphs";

/// The graphs of one result folder.
#[derive(Default)]
pub struct Graphs {
    folder: PathBuf,
    /// Each graph is read once for each parameter that has it.
    restored: Mutex<HashMap<(String, String), Option<Value>>>,
}

fn kept_file(value: &Value) -> Option<&SourceFile> {
    value.custom()?.source_file.as_ref()
}

impl Graphs {
    /// Those of the result folder `folder`.
    pub fn of(folder: &Path) -> Self {
        Self { folder: folder.join(GRAPHS), ..Self::default() }
    }

    /// Keeps the large graphs of some points. It returns any files that had been altered, and were moved away.
    pub fn keep<'a>(&self, points: impl Iterator<Item = &'a Point>) -> Result<Vec<Kept>> {
        let files = points.flat_map(Point::settings).filter_map(|(_, value)| kept_file(value));
        let by_name: BTreeMap<_, _> = files.filter_map(|file| Some((&file.name, file.contents.as_ref()?))).collect();
        by_name
            .into_iter()
            .filter_map(|(name, contents)| self.write(name.as_ref(), contents.as_bytes()).transpose())
            .collect()
    }

    /// Adds those of another folder that this one lacks.
    pub fn take_in(&self, other: &Self) -> Result<()> {
        for entry in std::fs::read_dir(&other.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|ending| ending == "dot") && !self.folder.join(entry.file_name()).exists() {
                let contents = std::fs::read(&path)
                    .map_err(|cause| Error::failed(format!("cannot read {}: {cause}", path.display())))?;
                self.write(entry.file_name().as_ref(), &contents)?;
            }
        }
        Ok(())
    }

    fn write(&self, name: &Path, contents: &[u8]) -> Result<Option<Kept>> {
        write_keeping(&self.folder.with_file_name(""), &self.folder.join(name), contents)
    }

    /// A point that was read from its key, with the graph in place of each digest whose file is here.
    pub fn restore(&self, mut point: Point) -> Point {
        let restored = |(parameter, value): (&Parameter, &Value)| {
            let name = &kept_file(value)?.name;
            let mut known = self.restored.lock().unwrap_or_else(PoisonError::into_inner);
            let graph =
                known.entry((parameter.name.clone(), name.clone())).or_insert_with(|| self.read(parameter, name));
            // A file that has been altered is another graph.
            Some((parameter.name.clone(), graph.clone().filter(|graph| graph == value)?))
        };
        for (name, graph) in Vec::from_iter(point.settings().filter_map(restored)) {
            point = point.with(&name, &graph);
        }
        point
    }

    /// The graph in a file, which commands ask for in a way that holds wherever the folder is moved.
    fn read(&self, parameter: &Parameter, name: &str) -> Option<Value> {
        let value = parameter.domain.parse(&format!("file:{}", self.folder.join(name).to_str()?)).ok()?;
        let typed = kept_file(&value)?.inline.clone().unwrap_or_else(|| format!("file:{GRAPHS}/{name}"));
        Some(CustomValue { typed: Some(typed), ..value.custom()?.clone() }.into())
    }
}
