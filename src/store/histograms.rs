//! The table of all histograms, with a row for each cell.

use std::io::Write;

use polars::prelude::{DataFrame, Float64Chunked, IntoColumn, UInt32Chunked, UInt64Chunked};
use rayon::prelude::*;

use super::Archive;
use super::parquet::ParquetStream;
use crate::error::{Error, Result};
use crate::sweep::{Distribution, Row};

/// So many rows have their histograms read at once.
const ROWS_AT_ONCE: usize = 128;

/// A row group is written once it has so many cells.
const CELLS_PER_GROUP: usize = 1 << 18;

/// The columns of some cells. Repeating the parameters in millions of rows would take longer than all the other files.
#[derive(Default)]
struct Cells {
    row: Vec<u32>,
    low: Vec<f64>,
    high: Vec<f64>,
    count: Vec<u64>,
    row_key: Vec<u64>,
}

impl Cells {
    /// Adds the cells of some rows, of which the first has the place `first` in the summary.
    fn add_rows(&mut self, archive: &Archive, rows: &[Row], first: usize) -> Result<()> {
        let of_requests = rows.par_chunk_by(Row::has_same_request).map(|rows| archive.distributions(rows));
        let histograms: Vec<Vec<Distribution>> = of_requests.collect::<Result<_>>()?;
        for ((place, row), histogram) in (first..).zip(rows).zip(histograms.iter().flatten()) {
            self.add(place, row.key(), histogram);
        }
        Ok(())
    }

    fn add(&mut self, place: usize, key: u64, histogram: &Distribution) {
        let cells = &histogram.cells;
        self.row.extend(std::iter::repeat_n(place as u32, cells.len()));
        self.low.extend(cells.iter().map(|cell| cell.0));
        self.high.extend(cells.iter().map(|cell| cell.1));
        self.count.extend(cells.iter().map(|cell| cell.2));
        self.row_key.extend(std::iter::repeat_n(key, cells.len()));
    }

    fn into_frame(self) -> Result<DataFrame> {
        let height = self.row.len();
        let columns = vec![
            UInt32Chunked::from_vec("row".into(), self.row).into_column(),
            Float64Chunked::from_vec("low".into(), self.low).into_column(),
            Float64Chunked::from_vec("high".into(), self.high).into_column(),
            UInt64Chunked::from_vec("count".into(), self.count).into_column(),
            UInt64Chunked::from_vec("row_key".into(), self.row_key).into_column(),
        ];
        DataFrame::new(height, columns).map_err(|cause| Error::failed(format!("cannot write the histograms: {cause}")))
    }
}

/// Writes the histograms of the summary's `rows` as Parquet.
pub fn write_histograms(out: impl Write + Send, archive: &Archive, rows: &[Row]) -> Result<()> {
    let mut stream = ParquetStream::new(out);
    let mut cells = Cells::default();
    let mut full_group: Option<Cells> = None;
    for (batch, first) in rows.chunks(ROWS_AT_ONCE).zip((0..).step_by(ROWS_AT_ONCE)) {
        let write = || full_group.take().map_or(Ok(()), |cells| stream.write(&cells.into_frame()?));
        let (written, read) = rayon::join(write, || cells.add_rows(archive, batch, first));
        written.and(read)?;
        if cells.row.len() >= CELLS_PER_GROUP {
            full_group = Some(std::mem::take(&mut cells));
        }
    }
    full_group.map_or(Ok(()), |cells| stream.write(&cells.into_frame()?))?;
    stream.write(&cells.into_frame()?)?;
    stream.finish()
}
