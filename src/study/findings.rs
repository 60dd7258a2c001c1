//! What a study found, and the files that hold it.

use rayon::prelude::*;

use super::{Output, Study};
use crate::error::Result;
use crate::report::Markup;
use crate::report::figure::Plot;
use crate::report::short::{self, Short};
use crate::store::{Encoding, encode};
use crate::sweep::{Filter, Judgement, Row, SeriesFit, Table, Verdict};

/// The results of a study.
pub struct Findings {
    /// A row for each point and measure.
    pub rows: Vec<Row>,
    /// The minima that the searches found.
    pub optima: Vec<Row>,
    /// A fit for each series that has enough sizes.
    pub fits: Vec<SeriesFit>,
    /// A verdict on each claim.
    pub judgements: Vec<Judgement>,
}

impl Findings {
    /// The claims that the samples refute.
    pub fn violated(&self) -> impl Iterator<Item = &Judgement> {
        self.judgements.iter().filter(|judgement| judgement.verdict == Verdict::Violated)
    }

    /// The full and the short form of the named table.
    fn table(&self, name: &str) -> (Table, Short) {
        match name {
            "summary" => forms(&self.rows),
            "optima" => forms(&self.optima),
            "fits" => (SeriesFit::table(&self.fits), short::fits(&self.fits)),
            _ => (Judgement::table(&self.judgements), short::claims(&self.judgements)),
        }
    }
}

fn forms(rows: &[Row]) -> (Table, Short) {
    rayon::join(|| Row::table(rows), || Short { notes: short::warnings(rows), ..short::summary(rows) })
}

impl Study {
    /// The file endings that choose a table's format.
    pub(super) const TABLE_ENDINGS: [&str; 5] = ["csv", "parquet", "md", "json", "tex"];

    /// The tables that it always writes, each with its files.
    fn usual_tables(&self) -> Vec<Output<&'static str>> {
        let names = ["summary", "fits", "claims"].into_iter().chain((!self.searches.is_empty()).then_some("optima"));
        let files =
            |name| Self::TABLE_ENDINGS[..3].iter().map(|&ending| (format!("{name}.{ending}"), ending)).collect();
        names.map(|name| Output { files: files(name), content: name }).collect()
    }

    /// A text that tells each of its searches from any other, and its trial count.
    pub(super) fn search_results(&self) -> impl Iterator<Item = (String, u64)> {
        self.searches.iter().map(|search| search.result())
    }

    /// The names of its tables', figures' and histograms' files.
    pub(super) fn file_names(&self) -> Vec<String> {
        let (usual, tables, figures) = (
            self.usual_tables(),
            self.tables.iter().map(|table| &table.files),
            self.figures.iter().map(|figure| &figure.files),
        );
        usual
            .iter()
            .map(|table| &table.files)
            .chain(tables)
            .chain(figures)
            .flatten()
            .map(|(name, _)| name.clone())
            .chain([super::folder::HISTOGRAMS.to_owned()])
            .collect()
    }

    /// The name and the bytes of each table's files.
    pub(super) fn table_files(&self, findings: &Findings) -> Result<Vec<(String, Vec<u8>)>> {
        let title = if self.title.is_empty() {
            String::new()
        } else {
            format!("# {}\n\n", Markup::Markdown.escape(&self.title))
        };
        let write = |files: &[(String, &str)], (full, short): (Table, Short)| {
            let bytes = |ending| match ending {
                "csv" => encode(&full, Encoding::Csv),
                "json" => encode(&full, Encoding::Json),
                "parquet" => encode(&full, Encoding::Parquet),
                "tex" => Ok(short.render(Markup::Latex).into_bytes()),
                _ => Ok((title.clone() + &short.render(Markup::Markdown)).into_bytes()),
            };
            files.par_iter().map(|(name, ending)| Ok((name.clone(), bytes(*ending)?))).collect::<Result<Vec<_>>>()
        };
        let chosen = |filter: &Filter| {
            findings.rows.iter().filter(|row| filter.admits_row(row, true)).cloned().collect::<Vec<_>>()
        };
        let usual = self.usual_tables().into_par_iter().map(|table| write(&table.files, findings.table(table.content)));
        let own = self.tables.par_iter().map(|table| write(&table.files, forms(&chosen(&table.content))));
        Ok(usual.chain(own).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The name and the bytes of each figure's files.
    pub(super) fn figure_files(&self, findings: &Findings) -> Result<Vec<(String, Vec<u8>)>> {
        let draw = |figure: &Output<Plot>| {
            let image = figure.content.draw(&findings.rows)?;
            figure
                .files
                .iter()
                .map(|(name, ending)| Ok((name.clone(), image.encode(ending)?)))
                .collect::<Result<Vec<_>>>()
        };
        Ok(self.figures.par_iter().map(draw).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
