//! An adjacency matrix in a table. An entry that is empty or 0 is no link.

use super::records::Record;
use super::table::{column, decimal_weight};
use super::{Link, Listing, finite_number};

/// Where the entries of a matrix stand among the records of a table.
struct Layout<'a> {
    processes: Vec<String>,
    rows: &'a [Record],
    /// 1 if each row begins with its name, and else 0.
    first_entry: usize,
}

impl<'a> Layout<'a> {
    /// The layout of a table that has a row and a column for each process, if the records are one.
    fn of(records: &'a [Record]) -> Result<Option<Self>, String> {
        let [header, rows @ ..] = records else { return Ok(None) };
        let numbers = |count: usize| (0..count).map(|number| number.to_string()).collect();
        let bare = Self { processes: numbers(records.len()), rows: records, first_entry: 0 };
        if records.len() >= 3 && bare.is_square() && bare.has_no_loops() && !bare.entry(0, 0).is_empty() {
            let doubt = "these three lines could be links or a matrix; add a header, or name the rows and columns";
            return if records.len() == 3 { Err(doubt.to_owned()) } else { Ok(Some(bare)) };
        }

        let labels = &header.fields[header.fields.len().saturating_sub(rows.len())..];
        if rows.len() < 2 || labels.len() != rows.len() || header.fields.len() > rows.len() + 1 {
            return Ok(None);
        }
        let named = Self { processes: column(rows, 0).map(str::to_owned).collect(), rows, first_entry: 1 };
        let is_surely_header = header.fields[0].is_empty() || labels.iter().all(|label| finite_number(label).is_none());
        if named.processes == labels && (is_surely_header || named.has_no_loops()) {
            return Ok(Some(named));
        }
        // R heads the columns V1, V2 and so on, and pandas can leave out the names of the rows.
        let unnamed = Self { processes: labels.to_vec(), rows, first_entry: 0 };
        let is_matrix = |layout: &Self| layout.is_square() && layout.has_no_loops() && layout.is_symmetric();
        Ok([named, unnamed].into_iter().find(|layout| rows.len() >= 3 && is_matrix(layout)))
    }

    fn entry(&self, row: usize, column: usize) -> &str {
        self.rows[row].fields.get(self.first_entry + column).map_or("", String::as_str)
    }

    fn is_square(&self) -> bool {
        self.rows.iter().all(|row| row.fields.len() == self.first_entry + self.rows.len())
    }

    fn has_no_loops(&self) -> bool {
        let mut diagonal = (0..self.rows.len()).map(|process| self.entry(process, process));
        diagonal.all(|entry| entry.is_empty() || finite_number(entry) == Some(0.0))
    }

    fn is_symmetric(&self) -> bool {
        (0..self.rows.len()).all(|a| (0..a).all(|b| self.entry(a, b) == self.entry(b, a)))
    }
}

/// The links of the records, if they are a matrix.
pub fn parse(records: &[Record]) -> Result<Option<Listing>, String> {
    let Some(Layout { processes, rows, first_entry }) = Layout::of(records)? else { return Ok(None) };
    let mut links = Vec::new();
    for (row, from) in rows.iter().zip(&processes) {
        for (entry, to) in row.fields[first_entry..].iter().zip(&processes).filter(|(entry, _)| !entry.is_empty()) {
            let weight = decimal_weight(row.line, entry)?;
            if weight != 0.0 {
                links.push(Link { line: row.line, ends: [from, to].map(String::clone), weight: Some(weight) });
            }
        }
    }
    // Entries that are all 1 say only which links there are.
    let is_weighted = links.iter().any(|link| link.weight != Some(1.0));
    if !is_weighted {
        links.iter_mut().for_each(|link| link.weight = None);
    }
    let origin = format!("a matrix{}", if is_weighted { " of weights" } else { "" });
    Ok(Some(Listing { processes, links, origin, weight_doubt: None }))
}
