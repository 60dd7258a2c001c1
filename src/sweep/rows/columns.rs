//! The columns of the result table.

use super::row::{Quantiles, Row};
use super::search::Search;
use super::table::{ArgumentColumn, ColumnType, ParameterColumn, Table};
use crate::model::{Exact, Statistic};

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
    /// Those of some rows.
    pub fn of(rows: &[Row]) -> Self {
        let points = || rows.iter().map(|row| &*row.point);
        let mut descriptive = ParameterColumn::all(points());
        for derived in points().flat_map(|point| &point.description().derived) {
            if descriptive.iter().all(|column| column.name != derived.name) {
                let kind = if derived.numeric { ColumnType::Real } else { ColumnType::Text };
                descriptive.push(ParameterColumn { name: derived.name.clone(), kind });
            }
        }
        let has_searches = rows.iter().any(|row| row.search_rank.is_some());
        Self { descriptive, arguments: ArgumentColumn::all(points()), has_searches }
    }

    /// The table of some rows in pieces, of which there is at least one.
    pub fn pieces(rows: &[Row]) -> impl Iterator<Item = Table> {
        let columns = Self::of(rows);
        let pieces = rows.chunks(ROWS_AT_ONCE).chain(rows.is_empty().then_some(rows));
        pieces.map(move |piece| columns.table(piece))
    }

    /// The table of some of the rows, with every column at full precision.
    pub fn table(&self, rows: &[Row]) -> Table {
        let mut table = Table::default();
        for column in &self.descriptive {
            table.add(&column.name, column.kind, rows, |row| row.cell(&column.name));
        }
        add_results(&mut table, rows);
        if self.has_searches {
            add_standings(&mut table, rows);
        }
        table.add("row_key", ColumnType::Whole, rows, Row::key);
        add_statistics(&mut table, rows);
        for column in &self.arguments {
            table.add(&column.name(), ColumnType::Real, rows, |row| column.value(&row.point));
        }
        table
    }
}

fn add_results(table: &mut Table, rows: &[Row]) {
    table.add("measure", ColumnType::Text, rows, |row| row.measure.as_str());
    let sampled: Vec<_> = rows.iter().map(|row| row.is_sampled().then(|| (row, row.interval()))).collect();
    table.add("trials", ColumnType::Whole, &sampled, |row| row.map(|(row, _)| row.trials));
    table.add("censor_at", ColumnType::Real, &sampled, |row| {
        row.and_then(|(row, _)| row.sampling.censor_at).map(|cut| cut.to_f64())
    });
    table.add("censored", ColumnType::Whole, &sampled, |row| row.map(|(row, _)| row.censored));
    table.add("violations", ColumnType::Whole, rows, |row| row.violations);
    table.add("mean", ColumnType::Real, rows, Row::mean);
    table.add("std_dev", ColumnType::Real, rows, Row::std_dev);
    table.add("std_error", ColumnType::Real, rows, Row::std_error);
    table.add("ci_low", ColumnType::Real, &sampled, |row| Some(row.as_ref()?.1?.low));
    table.add("ci_high", ColumnType::Real, &sampled, |row| row.as_ref()?.1?.high);
    table.add("confidence", ColumnType::Real, &sampled, |row| row.map(|(row, _)| row.sampling.confidence));
    for (index, name) in Quantiles::COLUMNS.into_iter().enumerate() {
        table.add(name, ColumnType::Real, rows, |row| row.quantiles.values()[index]);
    }
    table.add("mean_over_n2", ColumnType::Real, rows, Row::mean_over_n2);
    table.add("exact", ColumnType::Real, rows, Row::exact_digits);
    table.add("seed", ColumnType::Whole, &sampled, |row| row.map(|(row, _)| row.sampling.seed));
    table.add("exact_error", ColumnType::Real, rows, |row| row.exact.map(Exact::bound));
    table.add("skewness", ColumnType::Real, rows, |row| row.moments().filter(|m| m.std_dev > 0.0).map(|m| m.skewness));
    table.add("tail_scale", ColumnType::Real, rows, |row| row.moments().map(|moments| moments.tail_scale));
    table.add("point", ColumnType::Text, rows, |row| row.point.key());
    table.add("settings", ColumnType::Text, rows, |row| row.sampling.to_string());
    table.add("replay", ColumnType::Text, rows, Row::replay);
}

fn add_standings(table: &mut Table, rows: &[Row]) {
    table.add("optimum", ColumnType::Text, rows, Row::optimum);
    table.add("over", ColumnType::Text, rows, |row| row.search().map(|search| search.over.as_str()));
    table.add("searched", ColumnType::Text, rows, |row| {
        row.search().map(|search| if search.is_of_whole_range() { Search::WHOLE_RANGE } else { "given values" })
    });
    table.add("searched_values", ColumnType::Text, rows, |row| row.search()?.values.as_deref());
}

/// The parts of a label such as `time<=20` or `time:q0.99`.
fn add_statistics(table: &mut Table, rows: &[Row]) {
    table.add("base_measure", ColumnType::Text, rows, |row| row.base_measure().name.as_str());
    table.add("within_time", ColumnType::Real, rows, |row| {
        if let Statistic::Within(time) = row.statistic { Some(time.to_f64()) } else { None }
    });
    table.add("beyond_time", ColumnType::Real, rows, |row| {
        if let Statistic::Beyond(time) = row.statistic { Some(time.to_f64()) } else { None }
    });
    table.add("quantile_level", ColumnType::Real, rows, |row| {
        if let Statistic::Quantile(level) = row.statistic { Some(level.to_f64()) } else { None }
    });
}
