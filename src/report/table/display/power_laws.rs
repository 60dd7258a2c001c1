//! The table of power laws in time, with a line for each course.

use super::display_table::DisplayTable;
use super::shared_values::state_confidence;
use super::summary::identify_rows;
use crate::analysis::PowerLaw;
use crate::report::digits::{significant, with_limits};
use crate::sweep::ColumnType::{Real, Text};
use crate::sweep::Row;

const NOTE: &str = "Over these times the mean is close to the constant times t to the exponent, which is the slope \
                    between their ends on logarithmic axes.";

/// The table of some power laws.
pub fn power_laws(laws: &[PowerLaw]) -> DisplayTable {
    let rows: Vec<Row> = laws.iter().map(|law| law.row.clone()).collect();
    let DisplayTable { heading: shared, mut table, layout, .. } = identify_rows(&rows);
    let confidences: Vec<_> = rows.iter().map(|row| row.is_sampled().then_some(row.sampling.confidence)).collect();
    let mut heading = match state_confidence(&mut table, &confidences) {
        Some(confidence) => format!("Power laws in time, with {confidence} intervals"),
        None => "Power laws in time".to_owned(),
    };
    if !shared.is_empty() {
        heading += &format!(": {shared}");
    }
    table.add("measure", Text, &rows, |row| row.base_measure().name.as_str());
    table.add("exponent", Real, laws, |law| {
        if law.row.is_sampled() { with_limits(Some(law.exponent), law.interval) } else { significant(law.exponent, 4) }
    });
    table.add("constant", Real, laws, |law| significant(law.constant, 3));
    table.add("t used", Real, laws, |law| format!("{}..{}", law.first_time, law.last_time));
    DisplayTable { heading, table, notes: vec![NOTE.to_owned()], layout }
}
