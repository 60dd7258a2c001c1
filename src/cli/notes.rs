//! What the user is told beside the tables.

use super::{Ending, output};
use crate::report::table::display;
use crate::report::warnings;
use crate::store::Kept;
use crate::study::{Findings, Report};

/// What the printed tables may not show, and how the command ends.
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

    pub fn tell(self) -> Ending {
        self.lines.iter().for_each(|line| output::message(line));
        if self.violated.is_empty() { Ending::Done } else { Ending::ClaimViolated }
    }
}

/// Says which of a folder's files were moved, and which were not brought up to date.
pub fn mention_files(report: &Report) {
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

pub fn mention_kept(files: &[Kept]) {
    let Some(first) = files.first() else { return };
    let names = Vec::from_iter(files.iter().map(|file| file.path.file_name().unwrap_or_default().to_string_lossy()));
    output::message(&format!(
        "note: some files were moved before new ones were written, in case they hold edits or results of their own; {} now has {}",
        first.path.with_file_name("").display(),
        names.join(", ")
    ));
}

/// Says that so many points have exact values that their protocol has since corrected.
pub fn mention_outdated(count: usize) {
    if count > 0 {
        output::message(&format!(
            "note: {count} point(s) have exact values from an earlier solver; run them into this folder again, which samples nothing"
        ));
    }
}

/// Says what a folder has already of some points, given the share of each that is `missing`.
pub fn mention_earlier_work(missing: &[f64], folder: &std::path::Path) {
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
