//! The shell script that makes a folder's results and its report again, starting from nothing.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::outputs::STUDY_COPY;
use crate::analysis::{Findings, SearchCurves};
use crate::model::{Point, RulesPath, protocols_of};
use crate::study::Study;
use crate::study::file::StudyFile;
use crate::study::shell::{quoted, write_file};
use crate::sweep::{Row, Sampling, commands};

/// The result folder that the script writes.
const FOLDER: &str = "results";

/// A larger file would swell the page, so the script only says where it is.
const MAX_FILE_BYTES: usize = 1 << 20;

/// What identifies a request for a point.
fn request(point: &Point, sampling: &Sampling) -> String {
    sampling.full_command(&point.written_key())
}

impl Study {
    /// The script for some `findings`, which may be more than its own.
    pub(super) fn rerun_script(&self, findings: &Findings) -> String {
        let curves = SearchCurves::new(&findings.optima);
        // Folders of format 1 did not store the values of their searches.
        let is_repeatable = |optimum: &&Row| optimum.search().is_some_and(|search| !search.has_unknown_values());
        let mut others: Vec<&Row> = findings.rows.iter().collect();
        // A search tries its points again.
        others.retain(|row| curves.search_through(row).is_none_or(|search| search.has_unknown_values()));
        others.extend(findings.optima.iter().filter(is_repeatable));

        // Options of its command may have changed what the file asks for. Then only the rows say what was run.
        let stored: HashSet<String> = findings.rows.iter().map(|row| request(&row.point, &row.sampling)).collect();
        let own: HashSet<String> = self.first_jobs().map(|job| request(&job.point, &job.sampling)).collect();
        let run_as_it_is = self.file.as_ref().filter(|_| own.is_subset(&stored));

        let mut lines = Vec::new();
        if let Some(file) = run_as_it_is {
            if !file.is_built_in {
                lines.extend(write_study(file, Path::new(&file.name)));
            }
            lines.push(format!("{} --out {FOLDER}", self.command));
            others.retain(|row| match row.search() {
                Some(_) => !self.searches.iter().any(|search| search.has_found(row)),
                None => !own.contains(&request(&row.point, &row.sampling)),
            });
        }
        lines.extend(inputs_of(&others).iter().map(|(path, text)| write_unless_large(path, text.as_bytes())));
        lines.extend(commands(others).iter().map(|command| format!("{command} --out {FOLDER}")));
        if let Some(file) = self.file.as_ref().filter(|_| run_as_it_is.is_none()) {
            // The report takes its claims, tables and figures from there.
            lines.extend(write_study(file, &Path::new(FOLDER).join(STUDY_COPY)));
        }
        let title = if self.title.is_empty() { String::new() } else { format!(" --title {}", quoted(&self.title)) };
        lines.push(format!("selfstab report {FOLDER}{title}\n"));
        lines.join("\n")
    }
}

/// The lines that write a study's file at `path`, and the copies of the files that it names.
fn write_study(file: &StudyFile, path: &Path) -> Vec<String> {
    let mut lines = vec![write_unless_large(path, file.text.as_bytes())];
    lines.extend(file.inputs.copies_for(path).iter().map(|(path, bytes)| write_unless_large(path, bytes)));
    lines
}

fn write_unless_large(path: &Path, bytes: &[u8]) -> String {
    if bytes.len() <= MAX_FILE_BYTES {
        return write_file(path, bytes);
    }
    let path = path.to_string_lossy().replace(char::is_control, " ");
    format!("# The file {path} is too large for this page. Copy it here from the result folder.")
}

/// The protocol files and the graphs that the commands for some `rows` name, each with its text.
fn inputs_of<'a>(rows: &[&'a Row]) -> BTreeMap<PathBuf, &'a str> {
    let mut files = BTreeMap::new();
    for protocol in protocols_of(rows.iter().map(|row| &*row.point)) {
        if let Some((version, text)) = RulesPath::parse(protocol.id()).zip(protocol.source.as_deref()) {
            files.insert(version.kept_in(Path::new("")), text);
        }
    }
    for value in rows.iter().flat_map(|row| row.point.values().flatten()) {
        let Some(file) = value.custom().and_then(|custom| custom.source_file.as_ref()) else { continue };
        if let Some(text) = file.contents.as_deref() {
            files.insert(file.path_in_result_folder().into(), text);
        }
    }
    files
}
