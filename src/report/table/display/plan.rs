//! The table of what a run would do.

use super::display_table::DisplayTable;
use super::shared_values::take_constant_columns;
use crate::model::{Point, SIZE};
use crate::sweep::{ColumnType, Table};

/// A table with a line for each point of a run, given with its trials and a guess at its time.
pub fn plan(lines: &[(&Point, Option<u64>, String)]) -> DisplayTable {
    let points = lines.iter().map(|&(point, _, _)| point);
    let mut table = Table::of_parameters(points, lines, |(point, _, _), column| point.cell(&[], column));
    let heading = take_constant_columns(&mut table, Some(SIZE));
    table.add("trials", ColumnType::Whole, lines, |&(_, trials, _)| trials);
    table.add("time", ColumnType::Real, lines, |(_, _, time)| time.as_str());
    DisplayTable::new(heading, table)
}
