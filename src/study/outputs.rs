//! The tables, figures and report that a study writes into its folder.

use std::path::Path;

use rayon::prelude::*;

use super::stored::STUDY_COPY;
use super::{Findings, Output, Study};
use crate::error::Result;
use crate::model::Claim;
use crate::report::figure::{Material, Plot};
use crate::report::page::Page;
use crate::report::table::pivot::Arranged;
use crate::report::{Forms, Markup};
use crate::store::{Archive, Draft, Encoding, Files, TableWriter, write_histograms};
use crate::sweep::{Distribution, Row};

pub(super) const HISTOGRAMS: &str = "histograms.parquet";

/// The name of a folder's report.
pub const REPORT: &str = "report.html";

/// The name of a file, and its ending.
type FileName = (String, &'static str);

/// The files of one of the tables that every folder has.
fn usual_files(table: &str) -> Vec<FileName> {
    ["csv", "parquet", "md"].map(|ending| (format!("{table}.{ending}"), ending)).into()
}

/// Drafts those of a table's files that programs read. Each piece of the table is made once for all of them.
fn draft_full(files: &Files, names: &[FileName], table: &dyn Forms) -> Result<Vec<Draft>> {
    let encoding = |ending| match ending {
        "csv" => Some(Encoding::Csv),
        "json" => Some(Encoding::Json),
        "parquet" => Some(Encoding::Parquet),
        _ => None,
    };
    let wanted = Vec::from_iter(names.iter().filter_map(|(name, ending)| Some((name, encoding(*ending)?))));
    let mut drafts = wanted.iter().map(|(name, _)| files.draft(name)).collect::<Result<Vec<_>>>()?;
    let writers = drafts.iter_mut().zip(&wanted).map(|(draft, (_, encoding))| TableWriter::new(draft, *encoding));
    let mut writers = Vec::from_iter(writers);
    if !writers.is_empty() {
        for piece in table.full() {
            writers.par_iter_mut().try_for_each(|writer| writer.write(&piece))?;
        }
    }
    writers.into_iter().try_for_each(TableWriter::finish)?;
    Ok(drafts)
}

/// Drafts the histograms, and the summary's files for programs.
///
/// The histograms take longest, so they stay as they are if they are intact and the summary is the same.
/// They get their name first, so that a new summary never vouches for old ones.
pub(super) fn draft_long_tables(files: &Files, archive: &Archive, rows: &[Row]) -> Result<Vec<Draft>> {
    let draft_summary = || draft_full(files, &usual_files("summary"), &Arranged::plain(rows));
    let draft_histograms = || {
        let mut draft = files.draft(HISTOGRAMS)?;
        write_histograms(&mut draft, archive, rows).map(|()| draft)
    };
    if !files.is_intact(HISTOGRAMS) {
        let (histograms, summary) = rayon::join(draft_histograms, draft_summary);
        return Ok([histograms?].into_iter().chain(summary?).collect());
    }
    let mut drafts = draft_summary()?;
    if !files.changes_nothing(&mut drafts[0]) {
        drafts.insert(0, draft_histograms()?);
    }
    Ok(drafts)
}

impl Study {
    /// The file endings that choose a table's format.
    pub(super) const TABLE_ENDINGS: [&str; 5] = ["csv", "parquet", "md", "json", "tex"];

    /// The names of the files that it writes.
    pub(super) fn file_names(&self) -> Vec<String> {
        let usual = ["summary", "fits", "claims"].into_iter().chain((!self.searches.is_empty()).then_some("optima"));
        let tables = self.tables.iter().flat_map(|table| table.files.clone());
        let figures = self.figures.iter().flat_map(|figure| figure.files.clone());
        let mut names = Vec::from_iter(usual.flat_map(usual_files).chain(tables).chain(figures).map(|(name, _)| name));
        names.push(HISTOGRAMS.to_owned());
        if !self.text.is_empty() {
            names.extend([STUDY_COPY, REPORT].map(str::to_owned));
        }
        names
    }

    /// Drafts those of a table's files that people read.
    fn draft_short(&self, files: &Files, names: &[FileName], table: &dyn Forms) -> Result<Vec<Draft>> {
        let markup = |ending| match ending {
            "md" => Some(Markup::Markdown),
            "tex" => Some(Markup::Latex),
            _ => None,
        };
        let wanted = names.iter().filter_map(|(name, ending)| Some((name, markup(*ending)?)));
        wanted
            .map(|(name, markup)| files.draft_of(name, table.short().titled(&self.title, markup).as_bytes()))
            .collect()
    }

    /// Drafts all the files of a table.
    fn draft_table(&self, files: &Files, names: &[FileName], table: &dyn Forms) -> Result<Vec<Draft>> {
        let mut drafts = draft_full(files, names, table)?;
        drafts.extend(self.draft_short(files, names, table)?);
        Ok(drafts)
    }

    /// Drafts the summary's file for people, any optima, and if it `has_claims` also those and the fits.
    pub(super) fn draft_usual_tables(
        &self,
        files: &Files,
        findings: &Findings,
        has_claims: bool,
    ) -> Result<Vec<Draft>> {
        let optima = Arranged::plain(&findings.optima);
        let mut tables: Vec<(&str, &dyn Forms)> = Vec::new();
        if has_claims {
            tables.extend([("fits", &findings.fits as &dyn Forms), ("claims", &findings.judgements)]);
        }
        if !findings.optima.is_empty() {
            tables.push(("optima", &optima));
        }
        let draft = |(name, table)| self.draft_table(files, &usual_files(name), table);
        let (summary, others) = rayon::join(
            || self.draft_short(files, &usual_files("summary"), &Arranged::plain(&findings.rows)),
            || tables.into_par_iter().map(draft).collect::<Result<Vec<_>>>(),
        );
        Ok(summary?.into_iter().chain(others?.into_iter().flatten()).collect())
    }

    /// Drafts what a study file adds to the usual tables: its own tables and figures, its report, and its copy.
    pub(super) fn draft_own_files(&self, files: &Files, findings: &Findings, archive: &Archive) -> Result<Vec<Draft>> {
        if self.text.is_empty() {
            return Ok(Vec::new());
        }
        let mut drafts = Vec::new();
        for Output { files: names, content: (filter, layout) } in &self.tables {
            let rows = Vec::from_iter(findings.rows.iter().filter(|row| filter.admits_row(row, true)).cloned());
            drafts.extend(self.draft_table(files, names, &layout.arrange(&rows)?)?);
        }

        let claims = self.all_claims(findings.rows.iter().map(|row| &*row.point));
        let distribution = |row: &Row| archive.distribution(row);
        let draw = |figure: &Output<Plot>| {
            let image = figure.content.draw(self.material(findings, &claims, &distribution))?;
            figure.files.par_iter().map(|(name, ending)| files.draft_of(name, &image.encode(ending)?)).collect()
        };
        drafts.extend(self.figures.par_iter().map(draw).collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten());

        drafts.push(files.draft_of(REPORT, self.page(findings, &distribution).as_bytes())?);
        drafts.push(files.draft_of(STUDY_COPY, self.text.as_bytes())?);
        for (path, bytes) in self.inputs.copies_for(Path::new(STUDY_COPY)) {
            drafts.push(files.draft_of(&path.to_string_lossy(), bytes)?);
        }
        Ok(drafts)
    }

    fn material<'a>(
        &'a self,
        findings: &'a Findings,
        claims: &'a [Claim],
        distribution: &'a (dyn Fn(&Row) -> Distribution + Sync),
    ) -> Material<'a> {
        Material { rows: &findings.rows, distribution, claims, command: &self.command }
    }

    /// The report on its findings, as HTML. `distribution` finds that of a row.
    pub fn page(&self, findings: &Findings, distribution: &(dyn Fn(&Row) -> Distribution + Sync)) -> String {
        let claims = self.all_claims(findings.rows.iter().map(|row| &*row.point));
        let page = Page {
            title: &self.title,
            material: self.material(findings, &claims, distribution),
            plots: self.figures.iter().map(|figure| figure.content.clone()).collect(),
            optima: &findings.optima,
            fits: &findings.fits,
            judgements: &findings.judgements,
            study: &self.text,
        };
        page.html()
    }
}
