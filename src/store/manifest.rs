//! The manifest: the list of the files that selfstab wrote in a folder, and of the results that its tables hold.
//!
//! It is a text file with a heading and three kinds of line:
//!
//! ```text
//! selfstab results
//! file NAME
//! digest DIGEST NAME
//! trials COUNT COMMAND
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::archive::Archive;
use super::atomic::write_atomically;
use super::disk::folder_of;
use crate::error::Result;

pub(super) const MANIFEST_FILE: &str = "manifest.txt";
const HEADING: &str = "selfstab results";

/// A list of finished results. Each is known by the command that asks for it, and has a trial count.
#[derive(Default)]
pub struct ResultList {
    /// The entries are sorted by command, and no two have the same.
    entries: Vec<ResultEntry>,
}

pub(super) struct ResultEntry {
    /// The command, without its trial count.
    pub command: Box<str>,
    /// The trial count; 0 for exact values.
    pub trials: u64,
}

impl ResultList {
    /// Of the entries with one command, this keeps the one with the most trials.
    pub(super) fn new(mut entries: Vec<ResultEntry>) -> Self {
        entries.sort_unstable_by(|a, b| a.command.cmp(&b.command).then(b.trials.cmp(&a.trials)));
        entries.dedup_by(|later, earlier| later.command == earlier.command);
        Self { entries }
    }

    /// Whether the list has `command` with at least this many trials.
    pub(super) fn covers(&self, command: &str, trials: u64) -> bool {
        let index = self.entries.binary_search_by(|entry| (*entry.command).cmp(command));
        index.is_ok_and(|index| self.entries[index].trials >= trials)
    }
}

/// What a folder's manifest says.
#[derive(Default)]
pub struct Manifest {
    /// For each file, the digests of the contents that selfstab has given it lately. Format 1 has only the names.
    /// A manifest that exists lists itself too, without a digest.
    files: BTreeMap<String, BTreeSet<String>>,
    /// The `trials` lines, which stay text since there can be a million.
    result_lines: String,
}

impl Manifest {
    /// Reads the manifest of a folder. It is empty if there is none, or if the file of that name is someone else's.
    pub fn read(folder: &Path) -> Self {
        let mut manifest = Self::default();
        let text = std::fs::read_to_string(folder.join(MANIFEST_FILE)).unwrap_or_default();
        let mut lines = text.lines();
        if lines.next() != Some(HEADING) {
            return manifest;
        }
        manifest.list_itself();
        for line in lines {
            manifest.add_line(line);
        }
        manifest
    }

    /// Takes in one line of the file. A line of an unknown kind is ignored.
    fn add_line(&mut self, line: &str) {
        if let Some(name) = line.strip_prefix("file ") {
            self.files.entry(name.to_owned()).or_default();
        } else if let Some((digest, name)) = line.strip_prefix("digest ").and_then(|rest| rest.split_once(' ')) {
            self.files.entry(name.to_owned()).or_default().insert(digest.to_owned());
        } else if line.starts_with("trials ") {
            self.result_lines.push_str(line);
            self.result_lines.push('\n');
        }
    }

    pub(super) fn write(&mut self, folder: &Path) -> Result<()> {
        self.list_itself();
        let mut text = format!("{HEADING}\n");
        for (name, digests) in &self.files {
            text += &format!("file {name}\n");
            for digest in digests {
                text += &format!("digest {digest} {name}\n");
            }
        }
        text += &self.result_lines;
        write_atomically(&folder.join(MANIFEST_FILE), text.as_bytes())
    }

    /// Whether `path` is that of a result folder's manifest.
    pub fn is_at(path: &Path) -> bool {
        let folder = folder_of(path);
        let has_the_name = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST_FILE));
        has_the_name && (Archive::exists_in(folder) || Self::read(folder).exists())
    }

    /// Whether it was read from a file, or has been written to one.
    pub(super) fn exists(&self) -> bool {
        self.lists(MANIFEST_FILE)
    }

    fn list_itself(&mut self) {
        self.set_digests(MANIFEST_FILE, BTreeSet::new());
    }

    /// Whether selfstab has written a file of this name.
    pub(super) fn lists(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// The names of the files that it lists, apart from its own.
    pub(super) fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|name| *name != MANIFEST_FILE)
    }

    /// Whether selfstab has lately given the file `name` the contents with this digest.
    pub(super) fn has_digest(&self, name: &str, digest: &str) -> bool {
        self.files.get(name).is_some_and(|digests| digests.contains(digest))
    }

    pub(super) fn set_digests(&mut self, name: &str, digests: BTreeSet<String>) {
        self.files.insert(name.to_owned(), digests);
    }

    /// Keeps the names of the files, but no longer vouches for their contents.
    pub(super) fn forget_digests(&mut self) {
        for digests in self.files.values_mut() {
            digests.clear();
        }
    }

    pub(super) fn set_results(&mut self, results: ResultList) {
        self.result_lines = String::new();
        for ResultEntry { command, trials } in results.entries {
            self.result_lines += &format!("trials {trials} {command}\n");
        }
    }

    /// The commands for the summary's results that `results` lack, as when the tables were copied without the parts.
    pub fn results_missing_from(&self, results: &ResultList) -> impl Iterator<Item = String> {
        self.summary_results().filter(|&(command, trials)| !results.covers(command, trials)).map(|(command, trials)| {
            if trials > 0 { format!("{command} --trials {trials}") } else { command.to_owned() }
        })
    }

    /// Whether the summary is known to hold nothing beyond `results`.
    pub fn is_covered_by(&self, results: &ResultList) -> bool {
        let lists_results = self.summary_results().next().is_some();
        lists_results && self.results_missing_from(results).next().is_none()
    }

    /// The command and the trial count of each result in the summary.
    fn summary_results(&self) -> impl Iterator<Item = (&str, u64)> {
        let results = self.result_lines.lines().filter_map(|line| {
            let (trials, command) = line.strip_prefix("trials ")?.split_once(' ')?;
            Some((command, trials.parse().ok()?))
        });
        // Format 1 lists its searches here too.
        results.filter(|(command, _)| !command.starts_with("optimize"))
    }
}
