//! The fields of one line of a table, and questions about fields and columns.

use crate::graph::file::text::{finite_number, parse_weight};

/// One line of a table.
#[derive(Debug)]
pub struct Record {
    /// Its number in the file, counted from 1.
    pub line: usize,
    /// Its fields, of which there is at least one. Empty fields at the end are left out.
    pub fields: Vec<String>,
}

impl Record {
    /// The field in the column at `index`, which is empty if the line ends before it.
    pub fn field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", String::as_str)
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }
}

/// The fields in the column at `index`.
pub fn column(rows: &[Record], index: usize) -> impl Iterator<Item = &str> {
    rows.iter().map(move |row| row.field(index))
}

/// Whether the column at `index` counts the rows, from 0 or from 1.
pub fn counts_rows(rows: &[Record], index: usize) -> bool {
    let counts_from = |first: usize| column(rows, index).zip(first..).all(|(field, count)| field.parse() == Ok(count));
    counts_from(0) || counts_from(1)
}

/// Whether `field` is a number, with a decimal point or a decimal comma.
pub fn is_number(field: &str) -> bool {
    finite_number(&field.replace(',', ".")).is_some()
}

/// Reads a weight that may have a decimal comma. The number of its `line` is for the message.
pub fn parse_weight_field(line: usize, field: &str) -> Result<f64, String> {
    let could_be_thousands = field.split_once(',').is_some_and(|(before, after)| after.len() == 3 && before != "0");
    if could_be_thousands {
        return Err(format!(
            "line {line} has the weight {field}, whose comma could mark decimals or thousands; \
             write it with a point or without the comma"
        ));
    }
    parse_weight(line, &field.replace(',', "."))
}
