//! Tables at full precision, through polars.

use std::io::Write;

use polars::prelude::{Column, CsvWriter, DataFrame, DataType, ParquetReader, PolarsResult, SerReader, SerWriter};
use serde::{Serialize, Serializer};

use super::parquet::ParquetStream;
use crate::error::{Error, Result};
use crate::model::Cell;
use crate::sweep::{ColumnType, Table};

/// A format that programs read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Comma-separated values.
    Csv,
    /// An array with an object for each row.
    Json,
    /// Apache Parquet.
    Parquet,
}

/// The bytes of a table that comes in pieces, which have the same columns.
pub fn encode(pieces: impl IntoIterator<Item = Table>, encoding: Encoding) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(&mut bytes, encoding);
    pieces.into_iter().try_for_each(|piece| writer.write(&piece))?;
    writer.finish().map(|()| bytes)
}

/// Writes a table piece by piece.
pub struct TableWriter<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Csv { out: W, has_header: bool },
    Json { out: W, has_lines: bool },
    Parquet(Box<ParquetStream<W>>),
}

pub(super) fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot write a table: {cause}"))
}

impl<W: Write> TableWriter<W> {
    /// A writer into `out`.
    pub fn new(out: W, encoding: Encoding) -> Self {
        Self(match encoding {
            Encoding::Csv => Sink::Csv { out, has_header: false },
            Encoding::Json => Sink::Json { out, has_lines: false },
            Encoding::Parquet => Sink::Parquet(Box::new(ParquetStream::new(out))),
        })
    }

    /// Writes the next piece.
    pub fn write(&mut self, piece: &Table) -> Result<()> {
        match &mut self.0 {
            Sink::Csv { out, has_header } => {
                let mut writer = CsvWriter::new(out).include_header(!std::mem::replace(has_header, true));
                frame(piece, Encoding::Csv).and_then(|mut frame| writer.finish(&mut frame)).map_err(failure)
            }
            Sink::Json { out, has_lines } => (0..piece.height()).try_for_each(|line| {
                out.write_all(if std::mem::replace(has_lines, true) { b"," } else { b"[" }).map_err(failure)?;
                serde_json::to_writer(&mut *out, &Object(piece, line)).map_err(failure)
            }),
            Sink::Parquet(stream) => stream.write(&frame(piece, Encoding::Parquet).map_err(failure)?),
        }
    }

    /// Ends the table.
    pub fn finish(self) -> Result<()> {
        match self.0 {
            Sink::Csv { .. } => Ok(()),
            Sink::Json { mut out, has_lines } => {
                out.write_all(if has_lines { b"]\n" } else { b"[]\n" }).map_err(failure)
            }
            Sink::Parquet(stream) => stream.finish(),
        }
    }
}

/// One line of a table.
struct Object<'a>(&'a Table, usize);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.columns.iter().map(|column| {
            let value: serde_json::Value = match (&column.cells[self.1], column.kind) {
                (&Cell::Whole(count), ColumnType::Whole) => count.into(),
                (cell, ColumnType::Text) => Some(cell.to_string()).filter(|text| !text.is_empty()).into(),
                (cell, _) => cell.number().into(),
            };
            (&column.name, value)
        }))
    }
}

/// The table that [`encode`] wrote as Parquet.
pub(super) fn decode(bytes: Vec<u8>) -> std::result::Result<Table, String> {
    let read = || {
        let mut reader = ParquetReader::new(std::io::Cursor::new(bytes));
        // Reading some other types panics, with the features of polars that are built here.
        let ours = |field: &polars::prelude::ArrowField| {
            use polars::prelude::ArrowDataType::{Float64, LargeUtf8, UInt64, Utf8View};
            matches!(field.dtype(), Float64 | UInt64 | LargeUtf8 | Utf8View)
        };
        let names =
            reader.schema()?.iter_values().filter(|field| ours(field)).map(|field| field.name.to_string()).collect();
        let frame = reader.with_columns(Some(names)).finish()?;
        let column = |column: &Column| {
            let (kind, cells) = match column.dtype() {
                DataType::UInt64 => (ColumnType::Whole, column.u64()?.iter().map(Cell::from).collect()),
                DataType::Float64 => (ColumnType::Real, column.f64()?.iter().map(Cell::from).collect()),
                _ => (ColumnType::Text, column.str()?.iter().map(Cell::from).collect()),
            };
            Ok(crate::sweep::Column { name: column.name().to_string(), kind, cells })
        };
        Ok(Table { columns: frame.columns().iter().map(column).collect::<PolarsResult<_>>()? })
    };
    read().map_err(|cause: polars::prelude::PolarsError| cause.to_string())
}

fn frame(table: &Table, encoding: Encoding) -> PolarsResult<DataFrame> {
    let whole = |cell: &Cell| if let Cell::Whole(value) = *cell { Some(value) } else { None };
    let text = |cell: &Cell| match cell {
        Cell::Empty => None,
        // A spreadsheet would run this as a formula.
        Cell::Text(text) if encoding == Encoding::Csv && text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
            Some(format!("'{text}"))
        }
        cell => Some(cell.to_string()).filter(|text| !text.is_empty()),
    };
    let columns = table.columns.iter().map(|column| {
        let (name, cells) = (column.name.as_str().into(), column.cells.iter());
        match column.kind {
            ColumnType::Whole => Column::new(name, cells.map(whole).collect::<Vec<_>>()),
            ColumnType::Real => Column::new(name, cells.map(Cell::number).collect::<Vec<_>>()),
            ColumnType::Text => Column::new(name, cells.map(text).collect::<Vec<_>>()),
        }
    });
    DataFrame::new(table.height(), columns.collect())
}
