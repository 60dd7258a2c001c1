//! The table of fitted growth laws, with a line for each series.

use super::display_table::{Content, DisplayTable, Layout};
use super::shared_values::{state_confidence, take_constant_columns};
use crate::analysis::{Quality, SeriesFit};
use crate::report::digits::{significant, with_limits};
use crate::stats::Law;
use crate::sweep::ColumnType;

/// The columns that a narrow terminal can do without.
const OPTIONAL_COLUMNS: [&str; 6] =
    ["lower-order terms", "exponent of the sampled range", "best law", "tolerance", "χ²/dof", "N used"];

/// The table of some fits.
pub fn fits(fits: &[SeriesFit]) -> DisplayTable {
    let mut table = SeriesFit::identify(fits);
    let shared = take_constant_columns(&mut table, None);
    let layout =
        Layout { key_columns: table.columns.len(), optional_columns: &OPTIONAL_COLUMNS, content: Content::Numbers };
    let confidences: Vec<_> = fits.iter().map(|series| series.if_sampled(series.row.sampling.confidence)).collect();
    let mut heading = match state_confidence(&mut table, &confidences) {
        Some(confidence) => format!("Fits, with {confidence} intervals"),
        None if confidences.iter().all(Option::is_none) => "Fits to exact values".to_owned(),
        None => "Fits".to_owned(),
    };
    if !shared.is_empty() {
        heading += &format!(": {shared}");
    }

    table.add("law", ColumnType::Text, fits, |series| law_name(series.fit.law));
    table.add("constant", ColumnType::Real, fits, constant);
    table.add("N used", ColumnType::Real, fits, |SeriesFit { fit, .. }| {
        format!("{}..{}", fit.smallest_size(), fit.largest_size())
    });
    table.add_unless_empty("χ²/dof", ColumnType::Real, fits, |series| {
        series.if_sampled(format!("{:.1}/{}", series.fit.chi_squared, series.fit.degrees_of_freedom))
    });
    table.add_unless_empty("tolerance", ColumnType::Real, fits, |series| Some(format!("{:e}", series.tolerance?)));
    table.add_unless_empty("exponent of the sampled range", ColumnType::Real, fits, exponent);
    table.add_unless_empty("best law", ColumnType::Text, fits, |series| series.best.map(law_name));
    table.add_unless_empty("lower-order terms", ColumnType::Text, fits, lower_order_terms);
    DisplayTable { heading, table, notes: notes(fits), layout }
}

fn law_name(law: Law) -> String {
    if law == Law::Bounded { "bounded".to_owned() } else { law.to_string() }
}

/// The leading constant with its interval, or the reason that it cannot be trusted.
fn constant(series: &SeriesFit) -> String {
    match series.interval() {
        Some(interval) => with_limits(Some(series.fit.leading.value), interval),
        None if series.quality == Quality::Poor => "poor fit".to_owned(),
        None => "unclear".to_owned(),
    }
}

fn exponent(series: &SeriesFit) -> Option<String> {
    let exponent = series.exponent?;
    let value = with_limits(Some(exponent.power.value), series.exponent_interval()?);
    Some(format!("{value} over {}..{}", exponent.smallest_size, exponent.largest_size))
}

/// The terms after the leading one, if that can be trusted.
fn lower_order_terms(series: &SeriesFit) -> Option<String> {
    series.interval().is_some().then(|| series.lower_order(|value| significant(value, 2)))
}

fn notes(fits: &[SeriesFit]) -> Vec<String> {
    let mut notes = Vec::new();
    if fits.iter().any(|series| series.quality == Quality::Unclear) {
        notes.push(
            "Where the constant is unclear, the law fits, \
             but neither the protocol nor the data say that it is the right one."
                .to_owned(),
        );
    }
    if fits.iter().any(|series| series.tolerance.is_some()) {
        notes.push(
            "Exact values are fitted to within a relative tolerance. Their intervals allow for that, \
             and for the terms that the fit lacks."
                .to_owned(),
        );
    }
    let has_logarithm = |law: Law| law.log_power != 0.0;
    if fits.iter().any(|series| has_logarithm(series.fit.law) || series.best.is_some_and(has_logarithm)) {
        notes.push("log is the natural logarithm.".to_owned());
    }
    notes
}
