//! Stating once what all the lines of a table share, instead of in a column.

use std::collections::BTreeMap;

use crate::model::{Cell, DIGEST, ProtocolLabels, RulesPath};
use crate::report::digits::{cell_text, percent};
use crate::sweep::{Column, ColumnType, Table};

/// Removes the columns that are empty or constant, and returns the constants as in `herman, r = 0.5`.
///
/// A column is constant if it has one value in all the lines of the protocols that have it. One column can be `kept`.
pub fn take_constant_columns(table: &mut Table, kept: Option<&str>) -> String {
    label_protocols(table);
    let protocols: Vec<String> = match table.column("protocol") {
        Some(column) => column.cells.iter().map(Cell::to_string).collect(),
        None => Vec::new(),
    };
    let mut constants = Vec::new();
    let mut of_some_protocols = Vec::new();
    for column in std::mem::take(&mut table.columns) {
        let mut values = column.cells.iter().filter(|cell| **cell != Cell::Empty);
        let Some(first) = values.next() else { continue };
        let varies = values.any(|value| value != first) || has_gaps_within_a_protocol(&column, &protocols);
        if varies || kept == Some(&column.name) {
            table.columns.push(column);
        } else if column.name == "protocol" {
            constants.push(first.to_string());
        } else {
            let list = if column.cells.contains(&Cell::Empty) { &mut of_some_protocols } else { &mut constants };
            list.push(format!("{} = {}", column.name, cell_text(first)));
        }
    }
    if !of_some_protocols.is_empty() {
        constants.push(format!("and where they apply, {}", of_some_protocols.join(", ")));
    }
    constants.join(", ").trim_start_matches("and ").to_owned()
}

/// Removes the column of digests. Where a file has several versions, the column `protocol` then tells them apart.
fn label_protocols(table: &mut Table) {
    let Some(index) = table.columns.iter().position(|column| column.name == DIGEST) else { return };
    let digests = table.columns.remove(index).cells;
    let Some(protocols) = table.columns.iter_mut().find(|column| column.name == "protocol") else { return };
    let id = |(name, digest): (&Cell, Cell)| {
        let digest = (digest != Cell::Empty).then(|| digest.to_string());
        RulesPath { path: name.to_string(), digest }.to_string()
    };
    let ids: Vec<String> = protocols.cells.iter().zip(digests).map(id).collect();
    let labels = ProtocolLabels::of(ids.iter().map(String::as_str));
    protocols.cells = ids.iter().map(|id| labels.label(id).into()).collect();
}

/// Whether any protocol has lines with a value in the column, and lines without.
fn has_gaps_within_a_protocol(column: &Column, protocol_of_line: &[String]) -> bool {
    let mut first_is_empty = BTreeMap::new();
    for (line, cell) in column.cells.iter().enumerate() {
        let is_empty = *cell == Cell::Empty;
        if *first_is_empty.entry(protocol_of_line.get(line)).or_insert(is_empty) != is_empty {
            return true;
        }
    }
    false
}

/// Returns the confidence of the lines' intervals, as in `95%`, if they share one. If they differ, it adds a column.
pub fn state_confidence(table: &mut Table, confidence_of_line: &[Option<f64>]) -> Option<String> {
    let mut confidences = confidence_of_line.iter().flatten();
    let first = confidences.next()?;
    if confidences.all(|confidence| confidence == first) {
        return Some(percent(*first));
    }
    table.add("confidence", ColumnType::Real, confidence_of_line, |confidence| confidence.map(percent));
    None
}
