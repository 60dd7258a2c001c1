//! What a study found, and the files that hold it.

use rayon::prelude::*;

use super::Study;
use crate::error::Result;
use crate::report::Markup;
use crate::report::short::{self, Short};
use crate::store::{Encoding, encode};
use crate::sweep::{Judgement, Row, SeriesFit, Table, Verdict};

const ENDINGS: [&str; 3] = ["csv", "parquet", "md"];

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
        let of_rows = |rows| (Row::table(rows), Short { notes: short::warnings(rows), ..short::summary(rows) });
        match name {
            "summary" => of_rows(&self.rows),
            "optima" => of_rows(&self.optima),
            "fits" => (SeriesFit::table(&self.fits), short::fits(&self.fits)),
            _ => (Judgement::table(&self.judgements), short::claims(&self.judgements)),
        }
    }
}

impl Study {
    fn table_names(&self) -> impl Iterator<Item = &'static str> {
        let (points, searches) = (!self.jobs.is_empty(), !self.searches.is_empty());
        [("summary", points), ("fits", points), ("optima", searches), ("claims", true)]
            .into_iter()
            .filter(|table| table.1)
            .map(|table| table.0)
    }

    /// What its files will hold: a command for each point or search, and its trial count.
    pub fn results(&self) -> Vec<(String, u64)> {
        let points = self.jobs.iter().map(|job| (job.command(), job.sampling.trials));
        points.chain(self.searches.iter().map(|search| search.result())).collect()
    }

    /// The names of the files that it writes.
    pub fn file_names(&self) -> Vec<String> {
        let tables = self.table_names().flat_map(|table| ENDINGS.map(|ending| format!("{table}.{ending}")));
        tables.chain(self.figures.iter().flat_map(|figure| &figure.files).map(|(name, _)| name.clone())).collect()
    }

    /// The name and the bytes of each table's files.
    pub fn table_files(&self, findings: &Findings) -> Result<Vec<(String, Vec<u8>)>> {
        let mut contents = Vec::new();
        for (full, short) in self.table_names().map(|name| findings.table(name)) {
            let title = if self.title.is_empty() {
                String::new()
            } else {
                format!("# {}\n\n", Markup::Markdown.escape(&self.title))
            };
            let page = title + &short.render(Markup::Markdown);
            contents.extend([encode(&full, Encoding::Csv)?, encode(&full, Encoding::Parquet)?, page.into_bytes()]);
        }
        Ok(self.file_names().into_iter().zip(contents).collect())
    }

    /// The name and the bytes of each figure's files.
    pub fn figure_files(&self, findings: &Findings) -> Result<Vec<(String, Vec<u8>)>> {
        let draw = |figure: &super::Figure| {
            let image = figure.plot.draw(&findings.rows)?;
            figure
                .files
                .iter()
                .map(|(name, ending)| Ok((name.clone(), image.encode(ending)?)))
                .collect::<Result<Vec<_>>>()
        };
        Ok(self.figures.par_iter().map(draw).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
