//! The table of a comparison, with a line for each row.

use super::display::{DisplayTable, identify_rows, state_confidence};
use super::forms::TablePieces;
use crate::analysis::Estimate;
use crate::model::Exact;
use crate::report::comparison::{Comparison, Pair};
use crate::report::digits::{error_of, estimate_text, exact_value, limits, significant, to_error};
use crate::report::factors::Level;
use crate::report::warnings;
use crate::sweep::ColumnType::{Real, Text, Whole};
use crate::sweep::{Row, RowColumns, Table};

/// The significant digits of an exact ratio, and of an exact change in percent.
const EXACT_RATIO_DIGITS: usize = 8;
const EXACT_CHANGE_DIGITS: usize = 4;

/// The result table of the compared `rows`, with further columns for the ratios and the baselines.
pub fn full<'a>(rows: &'a [Row], comparison: &'a Comparison<'a>) -> TablePieces<'a> {
    let mut unwritten = &comparison.pairs[..];
    Box::new(RowColumns::pieces(rows).map(move |mut table| {
        let (pairs, rest) = unwritten.split_at(table.height());
        unwritten = rest;
        for mut column in ratio_columns(pairs, &comparison.baseline_label).columns {
            // A protocol file may have a parameter of the same name.
            while table.column(&column.name).is_some() {
                column.name.insert_str(0, "mean_");
            }
            table.columns.push(column);
        }
        table
    }))
}

fn ratio_columns(pairs: &[Pair<'_>], baseline_label: &str) -> Table {
    let mut table = Table::default();
    table.add("ratio", Real, pairs, |pair| pair.ratio?.value);
    table.add("ratio_low", Real, pairs, |pair| Some(pair.ratio?.interval.low));
    table.add("ratio_high", Real, pairs, |pair| pair.ratio?.interval.high);
    table.add("ratio_confidence", Real, pairs, |pair| pair.ratio?.confidence);
    table.add("ratio_exact", Real, pairs, |pair| pair.ratio?.exact?.digits());
    table.add("relative_to", Text, pairs, |_| baseline_label);
    table.add("baseline_mean", Real, pairs, |pair| pair.baseline?.mean());
    table.add("baseline_point", Text, pairs, |pair| Some(pair.baseline?.point.written_key()));
    table.add("baseline_row_key", Whole, pairs, |pair| pair.baseline.map(Row::key));
    table
}

/// The table of the compared `rows` for people.
pub fn short(rows: &[Row], comparison: &Comparison<'_>) -> DisplayTable {
    let pairs = &comparison.pairs;
    let DisplayTable { heading: shared, mut table, mut layout, .. } = identify_rows(rows);
    for column in &comparison.matched_columns {
        table.add_unless_empty(column, Real, rows, |row| Level::of(row, column).cell());
    }
    table.add("measure", Text, rows, |row| row.measure.as_str());
    layout.key_columns = table.columns.len();
    layout.optional_columns = &["baseline", "exact ratio", "mean"];
    table.add("mean", Real, rows, |row| estimate_text(Estimate::of(row)?));
    table.add("baseline", Real, pairs, |pair| estimate_text(Estimate::of(pair.baseline?)?));
    table.add("ratio", Real, pairs, |pair| ratio_text(pair.ratio?));

    let sampled: Vec<Option<Estimate>> = pairs.iter().map(|pair| pair.ratio.filter(Estimate::is_sampled)).collect();
    let confidences: Vec<_> = sampled.iter().map(|&ratio| ratio?.confidence).collect();
    let interval_name = match state_confidence(&mut table, &confidences) {
        Some(confidence) => format!("{confidence} interval"),
        None => "interval".to_owned(),
    };
    table.add_unless_empty(&interval_name, Real, &sampled, |&ratio| interval_text(ratio?));
    table.add_unless_empty("change", Real, pairs, |pair| change_text(pair.ratio?));
    table.add_unless_empty("exact ratio", Real, &sampled, |&ratio| {
        ratio?.exact.filter(|exact| exact.digits().is_some()).map(|exact| exact_value(exact, EXACT_RATIO_DIGITS))
    });

    let mut notes = Vec::new();
    if sampled.iter().any(Option::is_some) {
        notes.push("± is the longer side of an interval.".to_owned());
    }
    notes.extend(comparison.notes().into_iter().chain(comparison.omissions()).chain(warnings(rows)));
    let mut heading = format!("Ratios to {}", comparison.baseline_label);
    if !shared.is_empty() {
        heading += &format!(": {shared}");
    }
    DisplayTable { heading, table, notes, layout }
}

fn ratio_text(ratio: Estimate) -> Option<String> {
    if !ratio.is_sampled() {
        return estimate_text(ratio);
    }
    Some(to_error(ratio.value?, error_of(ratio.value, ratio.interval)))
}

/// The limits of a sampled ratio, unless it is certain.
fn interval_text(ratio: Estimate) -> Option<String> {
    let interval = ratio.interval;
    let is_certain = ratio.is_infinite() || interval.high == Some(interval.low);
    (!is_certain).then(|| limits(interval, error_of(ratio.value, interval)))
}

/// How far a value lies above or below its baseline, such as `-20.1% ± 1.0`.
fn change_text(ratio: Estimate) -> Option<String> {
    let value = ratio.value.filter(|value| value.is_finite())?;
    let high = ratio.interval.high?;
    let change = 100.0 * (value - 1.0);
    let error = 100.0 * (high - value).max(value - ratio.interval.low);
    let sign = if change > 0.0 { "+" } else { "" };
    if ratio.is_sampled() && error > 0.0 {
        return Some(format!("{sign}{}% ± {}", to_error(change, error), to_error(error, error)));
    }
    // A change that is lost in the error of two exact values has no digits, and counts as none.
    let digits = Exact { value: change, error }.rounded(EXACT_CHANGE_DIGITS).filter(|&change| change != 0.0);
    Some(digits.map_or("0%".to_owned(), |change| format!("{sign}{}%", significant(change, EXACT_CHANGE_DIGITS))))
}
