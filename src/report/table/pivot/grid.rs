//! Giving each entry its cell in a pivot table.
//!
//! No cell averages anything, so every factor that varies goes either down the lines or across the columns.

use super::spec::TableSpec;
use crate::error::InputError;
use crate::model::Cell;
use crate::report::factors::{Design, Entry, Factor, Group, group_by};
use crate::sweep::{Column, ColumnType};

/// A table with more columns than this is of no use to anyone.
const MAX_COLUMNS: usize = 1000;

/// The lines and the columns of a pivot table, before its cells are filled.
pub struct Grid<'a> {
    /// The columns on the left, which say what each line is about.
    pub line_headings: Vec<Column>,
    pub columns: Vec<GridColumn<'a>>,
}

pub struct GridColumn<'a> {
    pub label: String,
    /// The entry in each line, where there is one.
    pub entries: Vec<Option<Entry<'a>>>,
}

impl<'a> Grid<'a> {
    /// Lays out the entries of a design. If no factor goes across, the one column has the `sole_label`.
    pub fn new(design: &Design<'a>, spec: &TableSpec, sole_label: &str) -> Result<Self, InputError> {
        let factors_of = |names: &[String]| names.iter().filter_map(|name| design.factor(name)).collect();
        let mut down: Vec<&Factor> = factors_of(&spec.down);
        let mut across: Vec<&Factor> = factors_of(&spec.across);
        // The factors that were not named go down, unless only lines were named.
        let unnamed = design.varying_except(&spec.named_columns());
        if across.is_empty() && !down.is_empty() {
            across = unnamed;
        } else {
            down = [unnamed, down].concat();
        }

        let lines = group_by(0..design.entries.len(), &down);
        let groups = group_by(0..design.entries.len(), &across);
        if groups.len() > MAX_COLUMNS {
            let problem = format!("the table would have {} columns; use --cols for what has few values", groups.len());
            return Err(InputError::new(problem));
        }
        let line_of_entry = Group::index_of_each_entry(&lines);
        let mut columns = Vec::new();
        for group in groups {
            let mut entries = vec![None; lines.len()];
            for entry in group.entries {
                entries[line_of_entry[&entry]] = Some(design.entries[entry]);
            }
            let label = if across.is_empty() { sole_label.to_owned() } else { column_label(group.label, &across) };
            columns.push(GridColumn { label, entries });
        }
        Ok(Self { line_headings: down.iter().map(|factor| line_heading(factor, &lines)).collect(), columns })
    }
}

/// The label of a column. That of its group is empty if none of the factors that go `across` applies to its entries.
fn column_label(group_label: String, across: &[&Factor]) -> String {
    if !group_label.is_empty() {
        return group_label;
    }
    let names: Vec<_> = across.iter().map(|factor| factor.name.as_str()).collect();
    format!("no {}", names.join(", "))
}

/// A column with the level of a factor in each line.
fn line_heading(factor: &Factor, lines: &[Group]) -> Column {
    let cells = lines.iter().map(|line| factor.levels[line.entries[0]].cell()).collect();
    Column { name: factor.name.clone(), kind: column_type(factor), cells }
}

/// The narrowest type that holds all the levels of a factor.
fn column_type(factor: &Factor) -> ColumnType {
    let types = factor.distinct().into_iter().map(|level| match level.cell() {
        Cell::Empty | Cell::Whole(_) => ColumnType::Whole,
        Cell::Real(_) => ColumnType::Real,
        Cell::Text(_) => ColumnType::Text,
    });
    types.max().unwrap_or(ColumnType::Text)
}
