//! The table of results, with a line for each row.

use super::display_table::DisplayTable;
use super::shared_values::{state_confidence, take_constant_columns};
use crate::model::{Exact, Statistic};
use crate::report::digits::{error_of, exact_value, limits, significant, to_error};
use crate::report::factors::Level;
use crate::report::warnings;
use crate::stats::{Interval, Law};
use crate::sweep::{ColumnType, Row, Search, Table};

/// A tally counts larger values than this in cells of several values, so a quantile among them is approximate.
const MAX_PRECISE_QUANTILE: f64 = 4096.0;

/// The columns that a narrow terminal can do without.
const OPTIONAL_COLUMNS: [&str; 4] = ["max", "p99", "median", "std dev"];

/// A row, with its interval worked out once for all the columns that need it.
struct Line<'a> {
    row: &'a Row,
    /// The confidence interval, if the row is sampled and has one.
    interval: Option<Interval>,
}

/// The table of some result rows. It has only the columns that say something about these.
pub fn summary(rows: &[Row]) -> DisplayTable {
    let mut display = identify_rows(rows);
    display.table.add_unless_empty("measure", ColumnType::Text, rows, |row| row.measure.as_str());
    display.end_keys();
    display.layout.optional_columns = &OPTIONAL_COLUMNS;
    let table = &mut display.table;
    table.add_unless_empty("time value", ColumnType::Real, rows, |row| {
        Some(row.time_expression.as_ref().and(row.statistic.time())?.to_string())
    });
    add_estimate_columns(table, rows);
    add_spread_columns(table, rows);
    add_failure_columns(table, rows);
    add_search_columns(table, rows);
    add_derived_text_columns(table, rows);
    display
}

/// The parameters and the settings that tell some rows apart, under a heading with those that they share.
pub fn identify_rows(rows: &[Row]) -> DisplayTable {
    let mut table = Table::of_parameters_and_values(rows, |row| &row.point);
    add_run_columns(&mut table, rows);
    // The parameter that a search varied is its answer, even if that is the same in every line.
    let searched_parameter = rows.iter().find_map(Row::search).map(|search| search.over.as_str());
    let heading = take_constant_columns(&mut table, searched_parameter);
    DisplayTable::new(heading, table)
}

/// The [`summary`] of some rows, with their [`warnings()`] as its notes.
pub fn summary_with_warnings(rows: &[Row]) -> DisplayTable {
    DisplayTable { notes: warnings(rows), ..summary(rows) }
}

/// Adds the settings of the run, which an exact row does not have.
fn add_run_columns(table: &mut Table, rows: &[Row]) {
    let sampled: Vec<Option<&Row>> = rows.iter().map(|row| row.is_sampled().then_some(row)).collect();
    table.add("trials", ColumnType::Whole, &sampled, |&row| Some(row?.trials));
    table.add("seed", ColumnType::Whole, &sampled, |&row| Some(row?.sampling.seed));
    let mut name_of_cut = "censor-at";
    if sampled.iter().flatten().any(|row| row.sampling.cut_expression().is_some()) {
        table.add(name_of_cut, ColumnType::Text, rows, |row| Level::of(row, "censor_at").cell());
        name_of_cut = "censor-at value";
    }
    table.add(name_of_cut, ColumnType::Real, &sampled, |&row| Some(row?.sampling.censor_at?.to_f64()));
}

/// Adds the mean, its interval and its exact value, and the mean over N² if any row grows at that rate.
fn add_estimate_columns(table: &mut Table, rows: &[Row]) {
    let lines: Vec<Line<'_>> = rows.iter().map(Line::new).collect();
    table.add_unless_empty("mean", ColumnType::Real, &lines, Line::mean);

    let confidences: Vec<_> = rows.iter().map(|row| row.is_sampled().then_some(row.sampling.confidence)).collect();
    let interval_name = match state_confidence(table, &confidences) {
        Some(confidence) => format!("{confidence} interval"),
        None => "interval".to_owned(),
    };
    table.add_unless_empty(&interval_name, ColumnType::Real, &lines, Line::limits);
    table.add_unless_empty("exact", ColumnType::Real, &lines, Line::exact);
    if rows.iter().filter_map(Row::growth).any(|growth| growth.law == Law::Square) {
        table.add_unless_empty("mean/N²", ColumnType::Real, &lines, Line::mean_over_n_squared);
    }
}

impl<'a> Line<'a> {
    fn new(row: &'a Row) -> Self {
        // The lower limit of a mean that dead ends make infinite would only count how long those trials lasted.
        let is_estimate = row.is_sampled() && !row.has_endless_trial();
        Self { row, interval: if is_estimate { row.interval() } else { None } }
    }

    /// The error that decides how many digits the estimate gets.
    fn error(&self) -> Option<f64> {
        Some(error_of(self.row.mean(), self.interval?))
    }

    fn mean(&self) -> Option<String> {
        if self.row.has_endless_trial() {
            return Some(exact_value(Exact::sure(f64::INFINITY), 1));
        }
        Some(to_error(self.row.mean()?, self.error()?))
    }

    fn limits(&self) -> Option<String> {
        Some(limits(self.interval?, self.error()?))
    }

    /// The exact value. Beside an estimate it gets fewer digits, and is left out if it is only a bound.
    fn exact(&self) -> Option<String> {
        let exact = self.row.exact?;
        if !self.row.is_sampled() {
            return Some(exact_value(exact, 12));
        }
        exact.digits().is_some().then(|| exact_value(exact, 7))
    }

    fn mean_over_n_squared(&self) -> Option<String> {
        if self.row.statistic != Statistic::Mean || self.row.is_probability() {
            return None;
        }
        let n = self.row.point.n() as f64;
        match self.error() {
            Some(error) => Some(to_error(self.row.mean_over_n2()?, error / n.powi(2))),
            None => Some(exact_value(self.row.exact?.times(n.powi(-2)), 8)),
        }
    }
}

/// Adds the standard deviation and the quantiles.
fn add_spread_columns(table: &mut Table, rows: &[Row]) {
    table.add_unless_empty("std dev", ColumnType::Real, rows, |row| {
        // In the long run it is the spread of the trials' estimates, which says nothing of the protocol.
        if row.statistic != Statistic::Mean || row.is_of_long_run() {
            return None;
        }
        Some(significant(row.std_dev()?, spread_digits(row)))
    });
    table.add_unless_empty("median", ColumnType::Real, rows, |row| Some(format_quantile(row, row.quantiles.median?)));
    table.add_unless_empty("p99", ColumnType::Real, rows, |row| Some(format_quantile(row, row.quantiles.p99?)));
    table.add_unless_empty("max", ColumnType::Real, rows, |row| Some(format_quantile(row, row.quantiles.max?)));
}

/// The significant digits of a row's standard deviation and quantiles.
fn spread_digits(row: &Row) -> usize {
    if row.is_sampled() { 3 } else { 8 }
}

fn format_quantile(row: &Row, value: f64) -> String {
    let is_approximate = row.is_sampled() && value > MAX_PRECISE_QUANTILE && Some(value) != row.quantiles.max;
    if is_approximate { to_error(value, value / 10.0) } else { significant(value, spread_digits(row)) }
}

/// Adds the counts of censored trials, dead ends and unsafe trials, each unless it is zero throughout.
fn add_failure_columns(table: &mut Table, rows: &[Row]) {
    if rows.iter().any(|row| row.censored > 0) {
        table.add("censored", ColumnType::Whole, rows, |row| row.censored);
    }
    if rows.iter().any(|row| row.dead_ends > 0) {
        table.add("dead ends", ColumnType::Whole, rows, |row| row.dead_ends);
    }
    if rows.iter().any(|row| row.violations.is_some_and(|count| count > 0)) {
        table.add("violations", ColumnType::Whole, rows, |row| row.violations);
    }
}

/// Adds each row's standing in its search, and what was searched if the rows differ in that.
fn add_search_columns(table: &mut Table, rows: &[Row]) {
    table.add_unless_empty("optimum", ColumnType::Text, rows, Row::optimum);
    let first_search = rows.iter().find_map(Row::search);
    if rows.iter().any(|row| row.search() != first_search) {
        table.add_unless_empty("searched", ColumnType::Text, rows, |row| row.search().map(describe_search));
    }
}

/// The parameter that a search varied, and over which values.
fn describe_search(search: &Search) -> String {
    let Some(values) = &search.values else { return search.over.clone() };
    let values: Vec<&str> = values.split(',').collect();
    match values[..] {
        [first, .., last] => format!("{} from {} values, {first} to {last}", search.over, values.len()),
        _ => format!("{} from given values", search.over),
    }
}

/// Adds the protocols' derived columns of text, in the order in which the protocols come.
fn add_derived_text_columns(table: &mut Table, rows: &[Row]) {
    let same_protocol = |row: &Row, next: &Row| row.point.description().name == next.point.description().name;
    for protocol in rows.chunk_by(same_protocol).map(|rows| rows[0].point.description()) {
        for column in &protocol.derived {
            if !column.numeric && table.column(&column.name).is_none() {
                table.add_unless_empty(&column.name, ColumnType::Text, rows, |row| row.cell(&column.name));
            }
        }
    }
}
