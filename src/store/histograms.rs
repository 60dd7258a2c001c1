//! Writing `histograms.parquet`, which has a row for each cell of each histogram.
//!
//! It refers to the summary's rows by their index and their key. Repeating the parameters in millions of rows would
//! take longer than writing all the other files.

use std::io::Write;
use std::iter::repeat_n;

use rayon::prelude::*;

use super::archive::Archive;
use super::parquet::{Chunk, ParquetWriter};
use super::table::cannot_write;
use crate::error::Result;
use crate::sweep::{Distribution, Row};

/// How many of the summary's rows have their histograms read together.
const ROWS_PER_BATCH: usize = 128;

/// A row group is written once it has this many cells.
const CELLS_PER_GROUP: usize = 1 << 18;

/// Writes the histograms of the summary's `rows` as Parquet.
pub fn write_histograms(out: impl Write + Send, archive: &Archive, rows: &[Row]) -> Result<()> {
    let mut writer = ParquetWriter::new(out);
    let mut filling = RowGroup::default();
    // A full group is written while the next batch is read. This one is empty if no group is waiting.
    let mut full = RowGroup::default();
    for (batch_index, batch) in rows.chunks(ROWS_PER_BATCH).enumerate() {
        let (written, read) = rayon::join(
            || std::mem::take(&mut full).write(&mut writer),
            || filling.add_rows(archive, batch, batch_index * ROWS_PER_BATCH),
        );
        written?;
        read?;
        if filling.row.len() >= CELLS_PER_GROUP {
            full = std::mem::take(&mut filling);
        }
    }
    full.write(&mut writer)?;
    filling.write(&mut writer)?;
    writer.finish().map_err(cannot_write)
}

/// Consecutive rows of the file, with a field for each column.
#[derive(Default)]
struct RowGroup {
    row: Vec<u32>,
    low: Vec<f64>,
    high: Vec<f64>,
    count: Vec<u64>,
    row_key: Vec<u64>,
}

impl RowGroup {
    /// Adds the histograms of `rows`, of which the first has `first_index` in the summary.
    fn add_rows(&mut self, archive: &Archive, rows: &[Row], first_index: usize) -> Result<()> {
        let by_request: Vec<Vec<Distribution>> =
            rows.par_chunk_by(Row::has_same_request).map(|rows| archive.distributions(rows)).collect::<Result<_>>()?;
        let histograms = by_request.iter().flatten();
        for (offset, (row, histogram)) in rows.iter().zip(histograms).enumerate() {
            self.add_histogram(first_index + offset, row.key(), histogram);
        }
        Ok(())
    }

    fn add_histogram(&mut self, row_index: usize, row_key: u64, histogram: &Distribution) {
        let cells = &histogram.cells;
        self.row.extend(repeat_n(row_index as u32, cells.len()));
        self.low.extend(cells.iter().map(|cell| cell.low));
        self.high.extend(cells.iter().map(|cell| cell.high));
        self.count.extend(cells.iter().map(|cell| cell.count));
        self.row_key.extend(repeat_n(row_key, cells.len()));
    }

    /// Writes the group. An empty one adds no rows, but still gives the file its columns.
    fn write(self, writer: &mut ParquetWriter<impl Write + Send>) -> Result<()> {
        let chunks = [
            Chunk::of_u32("row", self.row.into_iter().map(Some)),
            Chunk::of_f64("low", self.low.into_iter().map(Some)),
            Chunk::of_f64("high", self.high.into_iter().map(Some)),
            Chunk::of_u64("count", self.count.into_iter().map(Some)),
            Chunk::of_u64("row_key", self.row_key.into_iter().map(Some)),
        ];
        writer.write(&chunks).map_err(cannot_write)
    }
}
