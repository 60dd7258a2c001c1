//! An adjacency matrix in a table. An entry that is empty or 0 is no link, and any other is the weight of one.
//!
//! A matrix comes in three layouts:
//!
//! ```text
//! bare         named rows     header only
//!              ,a,b,c,d       a,b,c,d
//! 0,1,0,0      a,0,1,0,0      0,1,0,0
//! 1,0,1,0      b,1,0,1,0      1,0,1,0
//! 0,1,0,1      c,0,1,0,1      0,1,0,1
//! 0,0,1,0      d,0,0,1,0      0,0,1,0
//! ```
//!
//! A short list of links can have the same shape, so a table must also look like a matrix in its entries.

use super::record::{Record, column, parse_weight_field};
use crate::graph::file::listing::{Link, Listing};
use crate::graph::file::text::finite_number;

/// A link has up to this many fields. A smaller table is never taken for a matrix by its entries alone.
const FIELDS_IN_LINK: usize = 3;

/// The links of the `records`, if they are a matrix.
pub fn parse(records: &[Record]) -> Result<Option<Listing>, String> {
    let matrix = Matrix::bare(records)?.or_else(|| Matrix::below_header(records));
    matrix.map(Matrix::into_listing).transpose()
}

/// One way to see the records of a table as a matrix.
struct Matrix<'a> {
    /// The names of the rows, which are also those of the columns.
    processes: Vec<String>,
    rows: &'a [Record],
    /// Whether each row has its name before its entries.
    has_row_names: bool,
}

impl<'a> Matrix<'a> {
    /// The matrix without any names that the `records` are, if they are one.
    fn bare(records: &'a [Record]) -> Result<Option<Self>, String> {
        if records.len() < FIELDS_IN_LINK {
            return Ok(None);
        }
        let processes = (0..records.len()).map(|number| number.to_string()).collect();
        let matrix = Self { processes, rows: records, has_row_names: false };
        // An empty first field is the corner of a header.
        if !matrix.is_square() || !matrix.has_no_loops() || matrix.entry(0, 0).is_empty() {
            return Ok(None);
        }
        if records.len() == FIELDS_IN_LINK {
            return Err(
                "these three lines could be links or a matrix; add a header, or name the rows and columns".to_owned()
            );
        }
        Ok(Some(matrix))
    }

    /// The matrix with a header that the `records` are, if they are one.
    fn below_header(records: &'a [Record]) -> Option<Self> {
        let [header, rows @ ..] = records else { return None };
        if rows.len() < 2 {
            return None;
        }
        // The header has a name for each column, and perhaps a corner above the names of the rows.
        let column_names = if header.width() == rows.len() {
            &header.fields[..]
        } else if header.width() == rows.len() + 1 {
            &header.fields[1..]
        } else {
            return None;
        };

        let row_names = column(rows, 0).map(str::to_owned).collect();
        let named = Self { processes: row_names, rows, has_row_names: true };
        let is_surely_header =
            header.field(0).is_empty() || column_names.iter().all(|name| finite_number(name).is_none());
        if named.processes == column_names && (is_surely_header || named.has_no_loops()) {
            return Some(named);
        }

        // The names of the rows and columns can differ, as when R heads the columns V1, V2 and so on.
        if named.has_entries_of_undirected_graph() {
            return Some(named);
        }
        // pandas can leave out the names of the rows.
        let header_only = Self { processes: column_names.to_vec(), rows, has_row_names: false };
        header_only.has_entries_of_undirected_graph().then_some(header_only)
    }

    fn into_listing(self) -> Result<Listing, String> {
        let mut links = Vec::new();
        for (row, source) in self.rows.iter().zip(&self.processes) {
            for (entry, target) in row.fields[self.first_entry()..].iter().zip(&self.processes) {
                if entry.is_empty() {
                    continue;
                }
                let weight = parse_weight_field(row.line, entry)?;
                if weight != 0.0 {
                    links.push(Link::new(row.line, source, target, Some(weight)));
                }
            }
        }

        // Entries that are all 1 say only which links there are.
        let is_weighted = links.iter().any(|link| link.weight != Some(1.0));
        if !is_weighted {
            for link in &mut links {
                link.weight = None;
            }
        }
        let origin = if is_weighted { "a matrix of weights" } else { "a matrix" };
        Ok(Listing { processes: self.processes, links, origin: origin.to_owned(), weight_doubt: None })
    }

    /// The index of the field at which the entries of a row begin.
    fn first_entry(&self) -> usize {
        usize::from(self.has_row_names)
    }

    fn entry(&self, row: usize, column: usize) -> &str {
        self.rows[row].field(self.first_entry() + column)
    }

    /// Whether the entries alone show that this is a matrix.
    fn has_entries_of_undirected_graph(&self) -> bool {
        self.rows.len() >= FIELDS_IN_LINK && self.is_square() && self.has_no_loops() && self.is_symmetric()
    }

    fn is_square(&self) -> bool {
        self.rows.iter().all(|row| row.width() == self.first_entry() + self.rows.len())
    }

    fn has_no_loops(&self) -> bool {
        let mut diagonal = (0..self.rows.len()).map(|process| self.entry(process, process));
        diagonal.all(|entry| entry.is_empty() || finite_number(entry) == Some(0.0))
    }

    fn is_symmetric(&self) -> bool {
        (0..self.rows.len()).all(|a| (0..a).all(|b| self.entry(a, b) == self.entry(b, a)))
    }
}
