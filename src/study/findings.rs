//! What a study found, and the files that hold it.

use rayon::prelude::*;

use super::Study;
use crate::error::Result;
use crate::report::Markup;
use crate::report::short::{self, Short};
use crate::store::{Encoding, encode};
use crate::sweep::{Judgement, Row, SeriesFit, Table, Verdict};

const TABLES: [&str; 3] = ["summary", "fits", "claims"];
const ENDINGS: [&str; 3] = ["csv", "parquet", "md"];

/// The results of a study.
pub struct Findings {
    /// A row for each point and measure.
    pub rows: Vec<Row>,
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

    /// The full and the short form of each of the [`TABLES`].
    fn tables(&self) -> [(Table, Short); 3] {
        [
            (Row::table(&self.rows), Short { notes: short::warnings(&self.rows), ..short::summary(&self.rows) }),
            (SeriesFit::table(&self.fits), short::fits(&self.fits)),
            (Judgement::table(&self.judgements), short::claims(&self.judgements)),
        ]
    }
}

impl Study {
    /// The names of the files that it writes.
    pub fn file_names(&self) -> Vec<String> {
        let tables = TABLES.iter().flat_map(|table| ENDINGS.map(|ending| format!("{table}.{ending}")));
        tables.chain(self.figures.iter().flat_map(|figure| &figure.files).map(|(name, _)| name.clone())).collect()
    }

    /// The name and the bytes of each table's files.
    pub fn table_files(&self, findings: &Findings) -> Result<Vec<(String, Vec<u8>)>> {
        let mut contents = Vec::new();
        for (full, short) in findings.tables() {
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
