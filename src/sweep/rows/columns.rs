//! The columns of the result table.

use super::row::{Quantiles, Row};
use super::search::Search;
use super::table::ColumnType::{Real, Text, Whole};
use super::table::{ArgumentColumn, ParameterColumn, Table};
use crate::model::{Exact, Statistic};
use crate::stats::Interval;

/// A long table is made and written in pieces of this many rows, so that it need not be in memory at once.
const ROWS_AT_ONCE: usize = 1 << 12;

/// The columns that some rows need, so that each piece of their table has the same.
pub struct RowColumns {
    /// The protocol, its parameters and its derived columns.
    descriptive: Vec<ParameterColumn>,
    arguments: Vec<ArgumentColumn>,
    has_searches: bool,
}

impl RowColumns {
    /// The columns that `rows` need.
    pub fn of(rows: &[Row]) -> Self {
        let points = || rows.iter().map(|row| &*row.point);
        let mut descriptive = ParameterColumn::all(points());
        for derived in points().flat_map(|point| &point.description().derived) {
            if descriptive.iter().all(|column| column.name != derived.name) {
                let kind = if derived.numeric { Real } else { Text };
                descriptive.push(ParameterColumn { name: derived.name.clone(), kind });
            }
        }
        let has_searches = rows.iter().any(|row| row.search_rank.is_some());
        Self { descriptive, arguments: ArgumentColumn::all(points()), has_searches }
    }

    /// The table of `rows`, in pieces. Without any rows there is one empty piece, which still has the headings.
    pub fn pieces(rows: &[Row]) -> impl Iterator<Item = Table> {
        let columns = Self::of(rows);
        let pieces = rows.chunks(ROWS_AT_ONCE).chain(rows.is_empty().then_some(rows));
        pieces.map(move |piece| columns.table(piece))
    }

    /// The table of `rows`, which are among those that it was made for, with every column at full precision.
    pub fn table(&self, rows: &[Row]) -> Table {
        let mut table = Table::default();
        for column in &self.descriptive {
            table.add(&column.name, column.kind, rows, |row| row.cell(&column.name));
        }
        add_results(&mut table, rows);
        if self.has_searches {
            add_search_ranks(&mut table, rows);
        }
        table.add("row_key", Whole, rows, Row::key);
        add_statistics(&mut table, rows);
        for column in &self.arguments {
            table.add(&column.name(), Real, rows, |row| column.value(&row.point));
        }
        table
    }
}

/// What only a sampled row has. Its interval is found once, for both of its limits.
#[derive(Clone, Copy)]
struct Sampled<'a> {
    row: &'a Row,
    interval: Option<Interval>,
}

fn add_results(table: &mut Table, rows: &[Row]) {
    let sampled: Vec<Option<Sampled<'_>>> =
        rows.iter().map(|row| row.is_sampled().then(|| Sampled { row, interval: row.interval() })).collect();
    table.add("measure", Text, rows, |row| row.measure.as_str());
    table.add("trials", Whole, &sampled, |&sampled| Some(sampled?.row.trials));
    table.add("censor_at", Real, &sampled, |&sampled| Some(sampled?.row.sampling.censor_at?.to_f64()));
    table.add("censored", Whole, &sampled, |&sampled| Some(sampled?.row.censored));
    table.add("violations", Whole, rows, |row| row.violations);
    table.add("mean", Real, rows, Row::mean);
    table.add("std_dev", Real, rows, Row::std_dev);
    table.add("std_error", Real, rows, Row::std_error);
    table.add("ci_low", Real, &sampled, |&sampled| Some(sampled?.interval?.low));
    table.add("ci_high", Real, &sampled, |&sampled| sampled?.interval?.high);
    table.add("confidence", Real, &sampled, |&sampled| Some(sampled?.row.sampling.confidence));
    for (index, name) in Quantiles::COLUMNS.into_iter().enumerate() {
        table.add(name, Real, rows, |row| row.quantiles.values()[index]);
    }
    table.add("mean_over_n2", Real, rows, Row::mean_over_n2);
    table.add("exact", Real, rows, Row::exact_digits);
    table.add("seed", Whole, &sampled, |&sampled| Some(sampled?.row.sampling.seed));
    table.add("exact_error", Real, rows, |row| row.exact.map(Exact::bound));
    table.add("skewness", Real, rows, |row| Some(row.moments().filter(|moments| moments.std_dev > 0.0)?.skewness));
    table.add("tail_scale", Real, rows, |row| Some(row.moments()?.tail_scale));
    table.add("point", Text, rows, |row| row.point.key());
    table.add("settings", Text, rows, |row| row.sampling.to_string());
    table.add("replay", Text, rows, Row::replay);
}

fn add_search_ranks(table: &mut Table, rows: &[Row]) {
    table.add("optimum", Text, rows, Row::optimum);
    table.add("over", Text, rows, |row| row.search().map(|search| search.over.as_str()));
    table.add("searched", Text, rows, |row| {
        row.search().map(|search| if search.is_of_whole_range() { Search::WHOLE_RANGE } else { "given values" })
    });
    table.add("searched_values", Text, rows, |row| row.search()?.values.as_deref());
}

/// The parts of a label such as `time<=20` or `time:q0.99`.
fn add_statistics(table: &mut Table, rows: &[Row]) {
    table.add("base_measure", Text, rows, |row| row.base_measure().name.as_str());
    table.add("within_time", Real, rows, |row| {
        if let Statistic::Within(time) = row.statistic { Some(time.to_f64()) } else { None }
    });
    table.add("beyond_time", Real, rows, |row| {
        if let Statistic::Beyond(time) = row.statistic { Some(time.to_f64()) } else { None }
    });
    table.add("quantile_level", Real, rows, |row| {
        if let Statistic::Quantile(level) = row.statistic { Some(level.to_f64()) } else { None }
    });
}
