//! The graphs that a result folder keeps, so that its trials can be replayed without the user's files.
//!
//! A point's key lists the links of a small graph. A large graph has only its digest there, and a file here.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::atomic::write_creating_folder;
use super::disk::{paths_in, read_file};
use super::kept::{KeptFile, write_keeping};
use crate::error::Result;
use crate::model::{CustomValue, Parameter, Point, SourceFile, Value};

/// The graph files of one result folder.
#[derive(Default)]
pub(super) struct GraphFiles {
    result_folder: PathBuf,
    /// The files that have been read, with `None` for one that is missing or holds no graph.
    parsed: Mutex<HashMap<GraphUse, Option<Value>>>,
}

/// A graph file as the value of one parameter. Each parameter parses a file in its own way.
#[derive(PartialEq, Eq, Hash)]
struct GraphUse {
    parameter: String,
    file_name: String,
}

impl GraphFiles {
    /// The graphs of the result folder `folder`.
    pub fn of(folder: &Path) -> Self {
        Self { result_folder: folder.to_owned(), ..Self::default() }
    }

    /// Writes the large graphs of `points`. It returns any files that had been altered, and were moved away.
    pub fn save<'a>(&self, points: impl Iterator<Item = &'a Point>) -> Result<Vec<KeptFile>> {
        let mut contents_by_name = BTreeMap::new();
        for (_, value) in points.flat_map(Point::settings) {
            if let Some(file) = source_file(value)
                && let Some(contents) = &file.contents
            {
                contents_by_name.insert(&file.name, contents);
            }
        }
        let mut kept = Vec::new();
        for (name, contents) in contents_by_name {
            kept.extend(write_keeping(&self.result_folder, &self.folder().join(name), contents.as_bytes())?);
        }
        Ok(kept)
    }

    /// Copies the graphs of another result folder that this one lacks.
    pub fn merge_from(&self, other: &Self) -> Result<()> {
        for source in paths_in(&other.folder()) {
            let is_graph = source.extension().is_some_and(|extension| extension == "dot");
            let copy = self.folder().join(source.file_name().unwrap_or_default());
            if is_graph && !copy.exists() {
                write_creating_folder(&copy, &read_file(&source)?)?;
            }
        }
        Ok(())
    }

    /// Completes a point that was read from its key: each digest whose file is here is replaced by the graph.
    pub fn restore(&self, mut point: Point) -> Point {
        let mut graphs = Vec::new();
        for (parameter, value) in point.settings() {
            if let Some(graph) = self.graph_for(parameter, value) {
                graphs.push((parameter.name.clone(), graph));
            }
        }
        for (parameter_name, graph) in graphs {
            point = point.with(&parameter_name, &graph);
        }
        point
    }

    fn folder(&self) -> PathBuf {
        self.result_folder.join(SourceFile::FOLDER)
    }

    /// The graph that `value` stands for, if it is a digest and the graph's file is here.
    fn graph_for(&self, parameter: &Parameter, value: &Value) -> Option<Value> {
        let file_name = &source_file(value)?.name;
        let graph_use = GraphUse { parameter: parameter.name.clone(), file_name: file_name.clone() };
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let graph = parsed.entry(graph_use).or_insert_with(|| self.read(parameter, file_name));
        // A file that has been altered holds another graph.
        graph.clone().filter(|graph| graph == value)
    }

    /// Reads a graph. Commands that are printed for it will hold wherever the result folder is moved.
    fn read(&self, parameter: &Parameter, file_name: &str) -> Option<Value> {
        let path = self.folder().join(file_name);
        let value = parameter.domain.parse(&format!("file:{}", path.to_str()?)).ok()?;
        let file = source_file(&value)?;
        let typed = file.inline.clone().unwrap_or_else(|| format!("file:{}", file.path_in_result_folder()));
        Some(CustomValue { typed: Some(typed), ..value.custom()?.clone() }.into())
    }
}

fn source_file(value: &Value) -> Option<&SourceFile> {
    value.custom()?.source_file.as_ref()
}
