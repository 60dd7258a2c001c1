//! The tables, figures and report that a study writes into its folder.
//!
//! Each file is first written as a *draft* under another name, and all the drafts are committed together.

use std::path::Path;

use rayon::prelude::*;

use crate::analysis::Findings;
use crate::error::{Error, Result};
use crate::model::Claim;
use crate::report::figure::{Material, Plot, PlotKind};
use crate::report::page::{PageFigure, PageTable, ReportPage};
use crate::report::table::Caption;
use crate::report::table::pivot::ArrangedRows;
use crate::report::{Markup, TableForms};
use crate::store::{Archive, Draft, Encoding, FolderWriter, TableWriter, write_histograms};
use crate::study::{FigureRequest, OutputFile, Study, TableRequest};
use crate::sweep::{Distribution, Row};

pub(super) const HISTOGRAMS: &str = "histograms.parquet";

/// The name of a folder's report.
pub(crate) const REPORT: &str = "report.html";

/// The name under which a folder keeps the last study that was run into it.
pub(super) const STUDY_COPY: &str = "last-study.toml";

/// What is written only for a study that was read from a file.
pub(in crate::study) const FILES_OF_STUDY_FILE: [&str; 2] = [STUDY_COPY, REPORT];

/// A figure that a folder gets unasked.
struct DefaultFigure {
    name: &'static str,
    kind: PlotKind,
}

/// The file endings that choose a table's format.
pub(in crate::study) const TABLE_ENDINGS: [&str; 5] = ["csv", "parquet", "md", "json", "tex"];

impl OutputFile {
    /// The format of a table that programs read, if this is one.
    fn encoding(&self) -> Option<Encoding> {
        match self.ending {
            "csv" => Some(Encoding::Csv),
            "json" => Some(Encoding::Json),
            "parquet" => Some(Encoding::Parquet),
            _ => None,
        }
    }

    /// The format of a table that people read, if this is one.
    fn markup(&self) -> Option<Markup> {
        match self.ending {
            "md" => Some(Markup::Markdown),
            "tex" => Some(Markup::Latex),
            _ => None,
        }
    }
}

/// The files of one of the tables that every folder has.
fn usual_files(table: &str) -> [OutputFile; 3] {
    ["csv", "parquet", "md"].map(|ending| OutputFile { name: format!("{table}.{ending}"), ending })
}

/// Drafts those of a table's `outputs` that programs read. Each piece of the table is made once for all of them.
fn draft_full(files: &FolderWriter, outputs: &[OutputFile], table: &dyn TableForms) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    let mut encodings = Vec::new();
    for output in outputs {
        if let Some(encoding) = output.encoding() {
            drafts.push(files.draft(&output.name)?);
            encodings.push(encoding);
        }
    }
    if drafts.is_empty() {
        return Ok(drafts);
    }
    let mut writers: Vec<_> =
        drafts.iter_mut().zip(encodings).map(|(draft, encoding)| TableWriter::new(draft, encoding)).collect();
    for piece in table.full() {
        writers.par_iter_mut().try_for_each(|writer| writer.write(&piece))?;
    }
    writers.into_iter().try_for_each(TableWriter::finish)?;
    Ok(drafts)
}

/// Drafts the histograms, and the summary's files for programs.
///
/// The histograms take longest, so they stay as they are if they are intact and the summary is the same.
/// They are committed first, so that a new summary never vouches for old ones.
pub(super) fn draft_long_tables(files: &FolderWriter, archive: &Archive, rows: &[Row]) -> Result<Vec<Draft>> {
    let draft_summary = || draft_full(files, &usual_files("summary"), &ArrangedRows::plain(rows));
    let draft_histograms = || {
        let mut draft = files.draft(HISTOGRAMS)?;
        write_histograms(&mut draft, archive, rows).map(|()| draft)
    };
    if !files.is_intact(HISTOGRAMS) {
        let (histograms, summary) = rayon::join(draft_histograms, draft_summary);
        return Ok([histograms?].into_iter().chain(summary?).collect());
    }
    let mut drafts = draft_summary()?;
    let summary_csv = &mut drafts[0];
    if !files.changes_nothing(summary_csv) {
        drafts.insert(0, draft_histograms()?);
    }
    Ok(drafts)
}

impl Study {
    /// The names of all the files that it writes.
    pub(super) fn file_names(&self) -> Vec<String> {
        let mut names = self.table_and_figure_names();
        if self.file.is_some() {
            names.extend(FILES_OF_STUDY_FILE.map(str::to_owned));
        }
        names.extend(self.default_figure().map(|figure| figure.name.to_owned()));
        names
    }

    /// The figure that answers its question, if it has no file to ask for figures and is about a course or a search.
    fn default_figure(&self) -> Option<DefaultFigure> {
        if self.file.is_some() {
            None
        } else if !self.searches.is_empty() {
            Some(DefaultFigure { name: "search.png", kind: PlotKind::Search })
        } else {
            let has_course = self.jobs.iter().any(|job| job.sampling.at.len() > 1);
            has_course.then_some(DefaultFigure { name: "course.png", kind: PlotKind::Course })
        }
    }

    /// Drafts its default figure. Nobody has asked for that, so it is left out if the folder's rows do not fit into one.
    pub(super) fn draft_default_figure(&self, files: &FolderWriter, findings: &Findings) -> Result<Option<Draft>> {
        let Some(DefaultFigure { name, kind }) = self.default_figure() else { return Ok(None) };
        let command = format!("selfstab plot DIR --kind {}", kind.name());
        let claims = self.all_claims(findings.rows.iter().map(|row| &*row.point));
        let material = self.material(findings, &claims, &|_| Distribution::default());
        let Ok(image) = Plot::new().kind(kind).draw(Material { command: &command, ..material }) else {
            return Ok(None);
        };
        files.draft_of(name, &image.encode("png")?).map(Some)
    }

    /// The names of the files of its tables and figures.
    pub(in crate::study) fn table_and_figure_names(&self) -> Vec<String> {
        let mut usual_tables = vec!["summary", "fits", "claims"];
        if !self.searches.is_empty() {
            usual_tables.push("optima");
        }
        let mut outputs: Vec<OutputFile> = usual_tables.into_iter().flat_map(usual_files).collect();
        outputs.extend(self.tables.iter().flat_map(|table| table.files.clone()));
        outputs.extend(self.figures.iter().flat_map(|figure| figure.files.clone()));
        outputs.into_iter().map(|output| output.name).chain([HISTOGRAMS.to_owned()]).collect()
    }

    /// Drafts those of a table's `outputs` that people read. Without a title of its own, it has the study's.
    fn draft_short(
        &self,
        files: &FolderWriter,
        outputs: &[OutputFile],
        table: &dyn TableForms,
        caption: &Caption,
    ) -> Result<Vec<Draft>> {
        let mut caption = caption.clone();
        if caption.title.is_empty() {
            caption.title.clone_from(&self.title);
        }
        let mut drafts = Vec::new();
        for output in outputs {
            if let Some(markup) = output.markup() {
                let text = table.short().captioned(&caption.clone().or_labelled(output.stem()), markup);
                drafts.push(files.draft_of(&output.name, text.as_bytes())?);
            }
        }
        Ok(drafts)
    }

    /// Drafts all the `outputs` of a table.
    fn draft_table(
        &self,
        files: &FolderWriter,
        outputs: &[OutputFile],
        table: &dyn TableForms,
        caption: &Caption,
    ) -> Result<Vec<Draft>> {
        let mut drafts = draft_full(files, outputs, table)?;
        drafts.extend(self.draft_short(files, outputs, table, caption)?);
        Ok(drafts)
    }

    /// Drafts the summary's file for people and any optima. `with_analysis` adds the fits and the claims.
    pub(super) fn draft_usual_tables(
        &self,
        files: &FolderWriter,
        findings: &Findings,
        with_analysis: bool,
    ) -> Result<Vec<Draft>> {
        let optima = ArrangedRows::plain(&findings.optima);
        let mut tables: Vec<(&str, &dyn TableForms)> = Vec::new();
        if with_analysis {
            tables.push(("fits", &findings.fits));
            tables.push(("claims", &findings.judgements));
        }
        if !findings.optima.is_empty() {
            tables.push(("optima", &optima));
        }
        let caption = &Caption::default();
        let draft = |(name, table)| self.draft_table(files, &usual_files(name), table, caption);
        let (summary, others) = rayon::join(
            || self.draft_short(files, &usual_files("summary"), &ArrangedRows::plain(&findings.rows), caption),
            || tables.into_par_iter().map(draft).collect::<Result<Vec<_>>>(),
        );
        Ok(summary?.into_iter().chain(others?.into_iter().flatten()).collect())
    }

    /// Drafts what a study file adds to the usual tables: its own tables and figures, its report, and its copy.
    pub(super) fn draft_requested_files(
        &self,
        files: &FolderWriter,
        findings: &Findings,
        archive: &Archive,
    ) -> Result<Vec<Draft>> {
        let Some(study_file) = &self.file else { return Ok(Vec::new()) };
        let mut drafts = Vec::new();
        for table in &self.tables {
            let rows = table.rows_among(findings);
            drafts.extend(self.draft_table(
                files,
                &table.files,
                &table.spec.arrange(&rows, &findings.rows)?,
                &table.caption,
            )?);
        }

        let claims = self.all_claims(findings.rows.iter().map(|row| &*row.point));
        let distribution = |row: &Row| archive.distribution(row);
        let draft_figure = |figure: &FigureRequest| -> Result<Vec<Draft>> {
            let image =
                figure.plot.draw(self.material(findings, &claims, &distribution)).map_err(|error| match error {
                    Error::Input(error) => error.at(format!("the figure {}", figure.files[0].name)).into(),
                    other => other,
                })?;
            figure.files.par_iter().map(|output| files.draft_of(&output.name, &image.encode(output.ending)?)).collect()
        };
        let figures: Vec<Vec<Draft>> = self.figures.par_iter().map(draft_figure).collect::<Result<_>>()?;
        drafts.extend(figures.into_iter().flatten());

        drafts.push(files.draft_of(REPORT, self.page(findings, &distribution).as_bytes())?);
        drafts.push(files.draft_of(STUDY_COPY, study_file.text.as_bytes())?);
        for (path, bytes) in study_file.inputs.copies_for(Path::new(STUDY_COPY)) {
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
        Material { rows: &findings.rows, optima: &findings.optima, distribution, claims, command: &self.command }
    }

    /// The report on its findings, as HTML. `distribution` gives the histogram behind a row.
    pub(super) fn page(&self, findings: &Findings, distribution: &(dyn Fn(&Row) -> Distribution + Sync)) -> String {
        let claims = self.all_claims(findings.rows.iter().map(|row| &*row.point));
        let rows_of_tables: Vec<Vec<Row>> = self.tables.iter().map(|table| table.rows_among(findings)).collect();
        let tables = self.tables.iter().zip(&rows_of_tables).map(|(table, rows)| PageTable {
            name: table.files[0].stem(),
            caption: &table.caption,
            rows: table.spec.arrange(rows, &findings.rows),
        });
        let figure =
            |figure: &FigureRequest| PageFigure { name: figure.files[0].stem().to_owned(), plot: figure.plot.clone() };
        let page = ReportPage {
            title: &self.title,
            findings,
            material: self.material(findings, &claims, distribution),
            figures: self.figures.iter().map(figure).collect(),
            tables: tables.collect(),
            has_tables_first: self.file.as_ref().is_some_and(|file| file.has_tables_first),
            rerun: &self.rerun_script(findings),
        };
        page.html()
    }
}

impl TableRequest {
    fn rows_among(&self, findings: &Findings) -> Vec<Row> {
        findings.rows.iter().filter(|row| self.filter.admits_row(row, true)).cloned().collect()
    }
}
