//! Result rows as a table, either pivoted or with a line for each.

use super::pivot_table::PivotTable;
use super::spec::TableSpec;
use crate::error::InputError;
use crate::report::table::display::{self, DisplayTable};
use crate::report::table::forms::{TableForms, TablePieces};
use crate::sweep::{Row, RowColumns};

/// Result rows that have been laid out as a table.
pub struct ArrangedRows<'a> {
    rows: &'a [Row],
    /// Without this, each row has a line.
    pivot: Option<PivotTable<'a>>,
}

impl TableSpec {
    /// Lays out some rows.
    pub fn arrange<'a>(&'a self, rows: &'a [Row]) -> Result<ArrangedRows<'a>, InputError> {
        if self.is_plain() {
            return Ok(ArrangedRows::plain(rows));
        }
        Ok(ArrangedRows { rows, pivot: Some(PivotTable::new(rows, self)?) })
    }
}

impl<'a> ArrangedRows<'a> {
    /// Gives each row a line.
    pub(crate) fn plain(rows: &'a [Row]) -> Self {
        Self { rows, pivot: None }
    }
}

impl TableForms for ArrangedRows<'_> {
    fn full(&self) -> TablePieces<'_> {
        match &self.pivot {
            Some(pivot) => Box::new(std::iter::once(pivot.full())),
            None => Box::new(RowColumns::pieces(self.rows)),
        }
    }

    fn short(&self) -> DisplayTable {
        match &self.pivot {
            Some(pivot) => pivot.short(),
            None => display::summary_with_warnings(self.rows),
        }
    }
}
