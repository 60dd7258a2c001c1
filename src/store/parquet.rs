//! Reading Parquet, and writing Parquet that every reader takes: R's arrow, old and new pyarrow, DuckDB and polars.
//!
//! The files are flat tables with nullable columns of unsigned integers, doubles or text. A file is a sequence of
//! *row groups*, each with a chunk of every column. A chunk stores only the values that are not null, and for each
//! row a *definition level*, which says whether the row has a value.

use std::io::Write;
use std::panic::{self, UnwindSafe};
use std::sync::{Arc, Once};

use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType, LogicalType, Repetition, Type as PhysicalType};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnDescriptor, Type as SchemaNode};

use crate::model::Cell;
use crate::sweep::{Column, ColumnType, Table};

/// The definition level of a row without a value.
const NULL: i16 = 0;

/// The definition level of a row with a value, in a nullable column.
const NOT_NULL: i16 = 1;

/// The most rows that are decoded in one call. A damaged file may claim any number of rows.
const ROWS_PER_READ: usize = 1 << 14;

/// One column of one row group, ready to be written.
pub(super) struct Chunk<'a> {
    name: &'a str,
    definition_levels: Vec<i16>,
    values: Values,
}

/// The values that are not null. Parquet stores an unsigned integer as the signed one with the same bits.
enum Values {
    U32(Vec<i32>),
    U64(Vec<i64>),
    F64(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl<'a> Chunk<'a> {
    pub fn of_u32(name: &'a str, cells: impl Iterator<Item = Option<u32>>) -> Self {
        Self::new(name, cells.map(|cell| cell.map(u32::cast_signed)), Values::U32)
    }

    pub fn of_u64(name: &'a str, cells: impl Iterator<Item = Option<u64>>) -> Self {
        Self::new(name, cells.map(|cell| cell.map(u64::cast_signed)), Values::U64)
    }

    pub fn of_f64(name: &'a str, cells: impl Iterator<Item = Option<f64>>) -> Self {
        Self::new(name, cells, Values::F64)
    }

    pub fn of_text(name: &'a str, cells: impl Iterator<Item = Option<impl Into<String>>>) -> Self {
        let cells = cells.map(|cell| cell.map(|text| ByteArray::from(text.into().into_bytes())));
        Self::new(name, cells, Values::Text)
    }

    fn new<T>(name: &'a str, cells: impl Iterator<Item = Option<T>>, variant: fn(Vec<T>) -> Values) -> Self {
        let (height, _) = cells.size_hint();
        let mut definition_levels = Vec::with_capacity(height);
        let mut values = Vec::with_capacity(height);
        for cell in cells {
            match cell {
                Some(value) => {
                    definition_levels.push(NOT_NULL);
                    values.push(value);
                }
                None => definition_levels.push(NULL),
            }
        }
        Self { name, definition_levels, values: variant(values) }
    }

    fn is_empty(&self) -> bool {
        self.definition_levels.is_empty()
    }

    /// The column's entry in the file's schema.
    fn schema_node(&self) -> Result<Arc<SchemaNode>> {
        let unsigned = |bits| Some(LogicalType::integer(bits, false));
        let (physical_type, logical_type) = match self.values {
            Values::U32(_) => (PhysicalType::INT32, unsigned(32)),
            Values::U64(_) => (PhysicalType::INT64, unsigned(64)),
            Values::F64(_) => (PhysicalType::DOUBLE, None),
            Values::Text(_) => (PhysicalType::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let node = SchemaNode::primitive_type_builder(self.name, physical_type)
            .with_logical_type(logical_type)
            .with_repetition(Repetition::OPTIONAL)
            .build()?;
        Ok(Arc::new(node))
    }

    fn write(&self, mut column: SerializedColumnWriter<'_>) -> Result<()> {
        let levels = Some(self.definition_levels.as_slice());
        match &self.values {
            Values::U32(values) => column.typed::<Int32Type>().write_batch(values, levels, None)?,
            Values::U64(values) => column.typed::<Int64Type>().write_batch(values, levels, None)?,
            Values::F64(values) => column.typed::<DoubleType>().write_batch(values, levels, None)?,
            Values::Text(values) => column.typed::<ByteArrayType>().write_batch(values, levels, None)?,
        };
        column.close()
    }
}

/// Writes a Parquet file one row group at a time.
pub(super) struct ParquetWriter<W: Write + Send> {
    /// The output, until the first row group shows what the columns are.
    out: Option<W>,
    /// The file, from then on.
    file: Option<SerializedFileWriter<W>>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out: Some(out), file: None }
    }

    /// Appends a row group. Every group must have the columns of the first, which may have no rows.
    pub fn write(&mut self, chunks: &[Chunk<'_>]) -> Result<()> {
        if let Some(out) = self.out.take() {
            self.file = Some(begin_file(out, chunks)?);
        }
        if chunks.iter().all(Chunk::is_empty) {
            return Ok(());
        }
        let file = self.file.as_mut().ok_or_else(|| malformed("the file could not be begun"))?;
        let mut group = file.next_row_group()?;
        for chunk in chunks {
            let column = group.next_column()?.ok_or_else(|| malformed("a row group has too many columns"))?;
            chunk.write(column)?;
        }
        group.close()?;
        Ok(())
    }

    /// Writes the footer, without which the file cannot be read.
    pub fn finish(self) -> Result<()> {
        if let Some(file) = self.file {
            file.close()?;
        }
        Ok(())
    }
}

/// Begins a file with the columns of `chunks`.
fn begin_file<W: Write + Send>(out: W, chunks: &[Chunk<'_>]) -> Result<SerializedFileWriter<W>> {
    let columns = chunks.iter().map(Chunk::schema_node).collect::<Result<_>>()?;
    let schema = SchemaNode::group_type_builder("root").with_fields(columns).build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        // Finding a dictionary for each column takes longer, and compression does nearly as well.
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .build();
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
}

/// Reads a file as a table. Columns of a type that a [`Table`] cannot hold are left out.
pub(super) fn read_table(bytes: Vec<u8>) -> Result<Table> {
    // The `parquet` crate returns an error for most damage, but panics on some, such as a page that ends within a value.
    catch_panic_quietly(|| decode_table(bytes)).unwrap_or_else(|| Err(malformed("the file is damaged")))
}

/// Returns `None` if `work` panics, and keeps that panic's message from being printed. Other panics print as usual.
fn catch_panic_quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local! {
        static IS_QUIET: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    }
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(|| {
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                usual_hook(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let outcome = panic::catch_unwind(work);
    IS_QUIET.set(false);
    outcome.ok()
}

fn decode_table(bytes: Vec<u8>) -> Result<Table> {
    let file = SerializedFileReader::new(Bytes::from(bytes))?;
    let schema = file.metadata().file_metadata().schema_descr();
    let groups = (0..file.num_row_groups()).map(|index| file.get_row_group(index)).collect::<Result<Vec<_>>>()?;
    let mut table = Table::default();
    for (index, descriptor) in schema.columns().iter().enumerate() {
        let Some(kind) = column_type(descriptor) else { continue };
        let mut cells = Vec::new();
        for group in &groups {
            cells.extend(read_chunk(&**group, index, kind)?);
        }
        table.columns.push(Column { name: descriptor.name().to_owned(), kind, cells });
    }
    Ok(table)
}

/// The type that a stored column has in a [`Table`], if it can have one.
fn column_type(descriptor: &ColumnDescriptor) -> Option<ColumnType> {
    let is_nested = descriptor.path().parts().len() > 1 || descriptor.max_rep_level() > 0;
    if is_nested {
        return None;
    }
    match (descriptor.physical_type(), descriptor.converted_type()) {
        (PhysicalType::INT64, ConvertedType::UINT_64) => Some(ColumnType::Whole),
        (PhysicalType::DOUBLE, _) => Some(ColumnType::Real),
        (PhysicalType::BYTE_ARRAY, ConvertedType::UTF8) => Some(ColumnType::Text),
        _ => None,
    }
}

/// The cells of one column of a row group. There is one for each of the group's rows.
fn read_chunk(group: &dyn RowGroupReader, column: usize, kind: ColumnType) -> Result<Vec<Cell>> {
    let cells = match kind {
        ColumnType::Whole => read_cells::<Int64Type>(group, column, |value| Ok(value.cast_unsigned().into()))?,
        ColumnType::Real => read_cells::<DoubleType>(group, column, |value| Ok(value.into()))?,
        ColumnType::Text => read_cells::<ByteArrayType>(group, column, |value| Ok(value.as_utf8()?.into()))?,
    };
    if i64::try_from(cells.len()) != Ok(group.metadata().num_rows()) {
        return Err(malformed("the columns differ in length"));
    }
    Ok(cells)
}

/// Decodes a chunk whose values have the physical type `T`, and puts its nulls back in.
fn read_cells<T: DataType>(
    group: &dyn RowGroupReader,
    column: usize,
    to_cell: fn(T::T) -> Result<Cell>,
) -> Result<Vec<Cell>> {
    let mut reader = get_typed_column_reader::<T>(group.get_column_reader(column)?);
    let mut cells = Vec::new();
    loop {
        let mut levels = Vec::new();
        let mut values = Vec::new();
        let (rows, _, _) = reader.read_records(ROWS_PER_READ, Some(&mut levels), None, &mut values)?;
        if rows == 0 {
            return Ok(cells);
        }
        // A column that is not nullable stores no levels.
        levels.resize(rows, NOT_NULL);
        let mut values = values.into_iter();
        for level in levels {
            if level == NULL {
                cells.push(Cell::Empty);
            } else {
                let value = values.next().ok_or_else(|| malformed("a column lacks some of its values"))?;
                cells.push(to_cell(value)?);
            }
        }
    }
}

fn malformed(problem: &str) -> ParquetError {
    ParquetError::General(problem.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_of(groups: &[&[Chunk<'_>]]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = ParquetWriter::new(&mut bytes);
        for chunks in groups {
            writer.write(chunks).unwrap();
        }
        writer.finish().unwrap();
        bytes
    }

    fn odd_values() -> [Chunk<'static>; 4] {
        [
            Chunk::of_u64("whole", [Some(u64::MAX), None, Some(0)].into_iter()),
            Chunk::of_u32("narrow", [Some(1), Some(2), None].into_iter()),
            Chunk::of_f64("real", [None, Some(f64::INFINITY), Some(5e-324)].into_iter()),
            Chunk::of_text("text", [Some(""), None, Some("é")].into_iter()),
        ]
    }

    #[test]
    fn odd_values_and_nulls_come_back_from_several_row_groups() {
        let table = read_table(file_of(&[&odd_values(), &odd_values()])).unwrap();
        let assert_has_twice = |name, cells: [Cell; 3]| {
            assert_eq!(table.column(name).unwrap().cells, [cells.clone(), cells].concat());
        };
        assert_has_twice("whole", [u64::MAX.into(), Cell::Empty, Cell::Whole(0)]);
        assert_has_twice("real", [Cell::Empty, f64::INFINITY.into(), 5e-324.into()]);
        assert_has_twice("text", ["".into(), Cell::Empty, "é".into()]);
        assert!(table.column("narrow").is_none());
    }

    #[test]
    fn a_long_column_comes_back_whole() {
        let cells = || (0..3 * ROWS_PER_READ as u64).map(|row| (row % 7 != 0).then_some(row));
        let table = read_table(file_of(&[&[Chunk::of_u64("whole", cells())]])).unwrap();
        assert!(table.columns[0].cells.iter().cloned().eq(cells().map(Cell::from)));
    }

    #[test]
    fn a_table_without_rows_keeps_its_columns() {
        let table = read_table(file_of(&[&[Chunk::of_f64("real", std::iter::empty())]])).unwrap();
        assert_eq!(table.columns, [Column { name: "real".to_owned(), kind: ColumnType::Real, cells: Vec::new() }]);
    }

    #[test]
    fn a_damaged_file_is_refused_or_has_columns_of_one_length() {
        let sound = file_of(&[&odd_values()]);
        for index in 0..sound.len() {
            assert!(read_table(sound[..index].to_vec()).is_err());
            for bit in 0..u8::BITS {
                let mut damaged = sound.clone();
                damaged[index] ^= 1 << bit;
                if let Ok(table) = read_table(damaged) {
                    assert!(table.columns.iter().all(|column| column.cells.len() == table.height()));
                }
            }
        }
    }
}
