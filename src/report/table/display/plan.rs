//! The table of what a run would do.

use super::display_table::DisplayTable;
use super::shared_values::take_constant_columns;
use crate::model::{Point, SIZE};
use crate::sweep::{ColumnType, Table};

/// One point of a run.
pub(crate) struct PlanLine<'a> {
    pub point: &'a Point,
    /// The trials, unless the point is exact.
    pub trials: Option<u64>,
    /// A guess at its time, in words.
    pub time: String,
}

/// A table with a line for each point of a run.
pub(crate) fn plan(lines: &[PlanLine<'_>]) -> DisplayTable {
    let mut table = Table::of_parameters_and_values(lines, |line| line.point);
    let mut display = DisplayTable::new(take_constant_columns(&mut table, Some(SIZE)), table);
    let table = &mut display.table;
    table.add("trials", ColumnType::Whole, lines, |line| line.trials);
    table.add("time", ColumnType::Real, lines, |line| line.time.as_str());
    display
}
