//! The two forms that every table has: one for programs and one for people.

use super::display::{self, DisplayTable};
use crate::analysis::{Judgement, SeriesFit};
use crate::sweep::{Row, RowColumns, Table};

/// A table in pieces with the same columns, of which there is at least one.
pub type Pieces<'a> = Box<dyn Iterator<Item = Table> + 'a>;

/// Something that can be shown as a table. Each form is made only when it is asked for.
pub trait Forms: Sync {
    /// Every column, at full precision.
    fn full(&self) -> Pieces<'_>;

    /// The columns that vary, with the digits that the errors justify.
    fn short(&self) -> DisplayTable;
}

impl Forms for Vec<Row> {
    fn full(&self) -> Pieces<'_> {
        Box::new(RowColumns::pieces(self))
    }

    fn short(&self) -> DisplayTable {
        display::summary(self)
    }
}

impl Forms for Vec<SeriesFit> {
    fn full(&self) -> Pieces<'_> {
        Box::new(std::iter::once(SeriesFit::table(self)))
    }

    fn short(&self) -> DisplayTable {
        display::fits(self)
    }
}

impl Forms for Vec<Judgement> {
    fn full(&self) -> Pieces<'_> {
        Box::new(std::iter::once(Judgement::table(self)))
    }

    fn short(&self) -> DisplayTable {
        display::claims(self)
    }
}
