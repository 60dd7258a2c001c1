//! The columns of published values in a pivot table.
//!
//! Each column of the grid gets one beside it. A formula that holds for a whole line is written once in that line, and
//! one that holds for a whole column is written once in its name. Otherwise each cell has its own.

use std::collections::BTreeSet;

use super::grid::{Grid, GridColumn};
use super::published::Published;
use crate::sweep::{ColumnType, Row, Table};

/// What the claims say of each cell of a grid.
pub struct PublishedColumns<'a> {
    /// The word for these columns in their names.
    name: &'a str,
    /// For each column of the grid, what is published for each line.
    columns: Vec<Vec<Option<Published>>>,
    /// The formula of each line, if the formulas are written by line.
    line_formulas: Option<Vec<Option<String>>>,
}

impl<'a> PublishedColumns<'a> {
    pub fn new(grid: &Grid<'_>, name: &'a str, published_at: impl Fn(&Row) -> Option<Published>) -> Self {
        let published_in =
            |column: &GridColumn<'_>| column.entries.iter().map(|&entry| published_at(entry?.row)).collect();
        let columns: Vec<Vec<_>> = grid.columns.iter().map(published_in).collect();
        Self { name, line_formulas: line_formulas(&columns), columns }
    }

    /// Adds a column with the formula of each line, if the formulas are written by line.
    pub fn add_line_formulas(&self, table: &mut Table) {
        if let Some(formulas) = &self.line_formulas {
            table.add(self.name, ColumnType::Text, formulas, Option::as_deref);
        }
    }

    /// Adds the published values for the grid's column that has this `index` and `label`, if it has any.
    pub fn add_beside(&self, table: &mut Table, index: usize, label: &str) {
        let cells = &self.columns[index];
        let formulas = distinct_formulas(cells);
        let Some(first_formula) = formulas.first() else { return };

        let name = format!("{label}, {}", self.name);
        let value = |cell: &Option<Published>| Some(cell.as_ref()?.value.clone());
        if self.line_formulas.is_some() {
            table.add(&name, ColumnType::Text, cells, value);
        } else if formulas.len() == 1 && cells.len() > 1 {
            table.add(&format!("{name}: {first_formula}"), ColumnType::Text, cells, value);
        } else {
            table.add(&name, ColumnType::Text, cells, |cell| Some(cell.as_ref()?.formula_and_value.as_str()));
        }
    }
}

/// The formula of each line, if several columns have published values and no line has two formulas.
fn line_formulas(columns: &[Vec<Option<Published>>]) -> Option<Vec<Option<String>>> {
    let columns_with_values = columns.iter().filter(|cells| cells.iter().any(Option::is_some)).count();
    if columns_with_values < 2 {
        return None;
    }
    let mut formula_of_line = Vec::new();
    for line in 0..columns[0].len() {
        let formulas = distinct_formulas(columns.iter().map(|cells| &cells[line]));
        if formulas.len() > 1 {
            return None;
        }
        formula_of_line.push(formulas.first().map(|&formula| formula.to_owned()));
    }
    Some(formula_of_line)
}

fn distinct_formulas<'a>(cells: impl IntoIterator<Item = &'a Option<Published>>) -> BTreeSet<&'a str> {
    cells.into_iter().flatten().map(|published| published.formula.as_str()).collect()
}
