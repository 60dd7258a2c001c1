//! What the user is told beside the tables.

use std::path::Path;

use super::{Status, output};
use crate::analysis::Findings;
use crate::report::table::display;
use crate::report::warnings;
use crate::store::KeptFile;
use crate::study::FolderReport;

/// The notes that end a command: what its tables may not show, and which claims are violated.
pub struct Conclusion {
    lines: Vec<String>,
    /// The ids of the claims that are violated.
    violated: Vec<String>,
}

impl Conclusion {
    pub fn of(findings: &Findings) -> Self {
        let notes = [&findings.rows, &findings.optima].into_iter().flat_map(|rows| warnings(rows));
        let mut lines = Vec::from_iter(notes.map(|note| format!("note: {note}")));
        for judgement in findings.violated() {
            let claim = &judgement.claim;
            let at = judgement.decisive.as_ref().map_or("", |test| &test.at);
            lines.push(format!("violated: {:?} ({}) at {at}", claim.statement, display::published(claim)));
        }
        Self { lines, violated: findings.violated().map(|judgement| judgement.claim.id.clone()).collect() }
    }

    /// Says which claims are violated only together with the other points of a folder.
    pub fn mention_further_violations(&self, of_folder: &Findings) {
        for judgement in of_folder.violated().filter(|judgement| !self.violated.contains(&judgement.claim.id)) {
            let statement = &judgement.claim.statement;
            output::message(&format!(
                "note: with the folder's other points, {statement:?} is violated; see claims.md there"
            ));
        }
    }

    /// Prints the notes, and gives the command's status.
    pub fn tell(self) -> Status {
        for line in &self.lines {
            output::message(line);
        }
        if self.violated.is_empty() { Status::Done } else { Status::ClaimViolated }
    }
}

/// Says which of a folder's files were moved, and which were not brought up to date.
pub fn mention_files(report: &FolderReport) {
    mention_outdated(report.outdated);
    mention_kept(&report.kept);
    if let Some(error) = &report.unread_study {
        output::message(&format!(
            "note: the fits and the claims were left as they were, since the folder's study cannot be read: {error}"
        ));
    }
    if !report.stale.is_empty() {
        let names = report.stale.join(", ");
        output::message(&format!("note: {names} came from another command, and may be out of date; run that again"));
    }
}

/// Says which files were moved out of the way.
pub fn mention_kept(files: &[KeptFile]) {
    let Some(first) = files.first() else { return };
    let names = Vec::from_iter(files.iter().map(|file| file.path.file_name().unwrap_or_default().to_string_lossy()));
    output::message(&format!(
        "note: some files were moved before new ones were written, in case they hold edits or results of their own; {} now has {}",
        first.path.with_file_name("").display(),
        names.join(", ")
    ));
}

/// Says that `count` points have exact values that their protocol has since corrected.
pub fn mention_outdated(count: usize) {
    if count > 0 {
        output::message(&format!(
            "note: {count} point(s) have exact values from an earlier solver; run them into this folder again, which samples nothing"
        ));
    }
}

/// Says what a folder has already of some points, given the share of each that is `missing`.
pub fn mention_earlier_work(missing: &[f64], folder: &Path) {
    let finished = missing.iter().filter(|&&share| share == 0.0).count();
    let begun = missing.iter().filter(|&&share| share < 1.0).count();
    if begun > 0 {
        let partly = if begun > finished { format!(", and {} more in part", begun - finished) } else { String::new() };
        output::message(&format!(
            "{} has {finished} of the {} point(s) already{partly}.",
            folder.display(),
            missing.len()
        ));
    }
}
