//! The contents of a pivot table: its cells, its heading and its notes.

use super::grid::{Grid, GridColumn};
use super::published::ClaimChoice;
use super::published_columns::PublishedColumns;
use super::spec::TableSpec;
use crate::analysis::Estimate;
use crate::error::InputError;
use crate::model::Cell;
use crate::report::Scale;
use crate::report::comparison::Comparison;
use crate::report::digits::{estimate_text, shared_confidence, significant};
use crate::report::factors::{Design, Entry};
use crate::report::table::display::DisplayTable;
use crate::stats::Law;
use crate::sweep::{AT_TIME, Column, ColumnType, Row, Table};

/// The significant digits of published values, in the table for programs and in that for people.
const FULL_PUBLISHED_DIGITS: usize = 15;
const SHORT_PUBLISHED_DIGITS: usize = 5;

/// The name of a column of ratios.
const RATIO: &str = "ratio";

/// Result rows, laid out in lines and columns.
pub struct PivotTable<'a> {
    design: Design<'a>,
    grid: Grid<'a>,
    /// The column of the result table that the cells show. Without it, they show the means with their intervals.
    value: Option<Column>,
    scale: Option<Scale>,
    published: Option<&'a ClaimChoice>,
    /// With this, the cells show ratios. It has a pair for each row.
    pub comparison: Option<Comparison<'a>>,
}

impl<'a> PivotTable<'a> {
    pub fn new(rows: &'a [Row], spec: &'a TableSpec, comparison: Option<Comparison<'a>>) -> Result<Self, InputError> {
        let mut value_name = spec.value.as_deref().unwrap_or("mean");
        let mut scale = spec.scale.clone();
        if value_name == "mean_over_n2" {
            // As a scaled mean, it gets its interval too.
            value_name = "mean";
            scale = Some(Law::Square.into());
        }
        let mut entries: Vec<Entry<'a>> = Entry::all(rows).collect();
        let mut named_columns = spec.named_columns();
        if named_columns.contains(&AT_TIME) {
            entries.retain(|entry| entry.row.course_time().is_some());
            if entries.is_empty() {
                return Err(InputError::new("none of these rows has a time; run with --at, or change rows and cols"));
            }
        }
        if let Some(comparison) = &comparison {
            entries.retain(|entry| comparison.pairs[entry.row_index].ratio.is_some());
            named_columns.extend(comparison.matched_columns.iter().map(String::as_str));
        }
        let design = Design::new(entries, &named_columns);
        let sole_label =
            if comparison.is_some() { RATIO.to_owned() } else { scaled_label(value_name, scale.as_ref(), &design) };
        let grid = Grid::new(&design, spec, &sole_label)?;
        let value = if value_name == "mean" { None } else { Row::table(rows).column(value_name).cloned() };
        Ok(Self { design, grid, value, scale, published: spec.published.as_ref(), comparison })
    }

    /// The table at full precision.
    pub fn full(&self) -> Table {
        if self.comparison.is_some() {
            return self.full_ratios();
        }
        self.table(FULL_PUBLISHED_DIGITS, |entry| self.full_cell(entry))
    }

    /// The table of ratios at full precision. Each column has those of its limits beside it, unless it is of exact values.
    fn full_ratios(&self) -> Table {
        let mut table = Table { columns: self.grid.line_headings.clone() };
        for GridColumn { label, entries } in &self.grid.columns {
            let name = if label == RATIO { label.clone() } else { format!("{label}, {RATIO}") };
            table.add(&name, ColumnType::Real, entries, |entry| entry.map(|entry| self.full_cell(entry)));
            if self.value.is_none() {
                let intervals: Vec<_> = entries.iter().map(|&entry| Some(self.estimate(entry?)?.interval)).collect();
                table.add(&format!("{name}_low"), ColumnType::Real, &intervals, |&interval| Some(interval?.low));
                table.add(&format!("{name}_high"), ColumnType::Real, &intervals, |&interval| interval?.high);
            }
        }
        table
    }

    /// The table with the digits that the errors justify.
    pub fn short(&self) -> DisplayTable {
        let table = self.table(SHORT_PUBLISHED_DIGITS, |entry| self.short_cell(entry));
        let mut notes = Vec::from_iter(self.interval_note());
        if self.design.rows().any(Row::is_infinite) {
            notes.push("∞ is exact: a run may never stabilize.".to_owned());
        }
        if self.design.rows().any(|row| self.divisor(row).is_none()) {
            notes.push("A cell is empty where it is a probability, or the scale has no value there.".to_owned());
        }
        if let Some(comparison) = &self.comparison {
            notes.extend(comparison.notes().into_iter().chain(comparison.omissions()));
        }
        let keys = Table { columns: self.grid.line_headings.clone() };
        DisplayTable { table, notes, ..DisplayTable::new(self.heading(), keys) }
    }

    /// The table in which `cell_of` fills the cells, with any published values to the given number of digits.
    fn table(&self, published_digits: usize, cell_of: impl Fn(Entry<'_>) -> Cell) -> Table {
        // Claims are about means, whatever the cells show.
        let shows_means = self.value.as_ref().is_none_or(|value| value.name == "exact");
        let published_name = if shows_means { "published" } else { "published mean" };
        let published = PublishedColumns::new(&self.grid, published_name, |row| {
            self.published?.at(row, self.divisor(row)?, published_digits)
        });

        let cell_type = self.value.as_ref().map_or(ColumnType::Real, |value| value.kind);
        let mut table = Table { columns: self.grid.line_headings.clone() };
        published.add_line_formulas(&mut table);
        for (index, GridColumn { label, entries }) in self.grid.columns.iter().enumerate() {
            table.add(label, cell_type, entries, |entry| entry.map(&cell_of));
            published.add_beside(&mut table, index, label);
        }
        table
    }

    /// What a row's values are divided by. A probability has no unit to scale, and so no cell in a scaled table.
    fn divisor(&self, row: &Row) -> Option<f64> {
        match &self.scale {
            Some(_) if row.is_probability() => None,
            Some(scale) => scale.at(row),
            None => Some(1.0),
        }
    }

    fn full_cell(&self, entry: Entry<'_>) -> Cell {
        if self.comparison.is_some() {
            let ratio = self.estimate(entry);
            return ratio
                .and_then(|ratio| if self.value.is_some() { ratio.exact?.digits() } else { ratio.value })
                .into();
        }
        let cell = match &self.value {
            Some(column) => column.cells[entry.row_index].clone(),
            None if entry.row.is_infinite() => f64::INFINITY.into(),
            None => entry.row.mean().into(),
        };
        if self.scale.is_none() {
            return cell;
        }
        match (cell.number(), self.divisor(entry.row)) {
            (Some(value), Some(divisor)) => (value / divisor).into(),
            _ => Cell::Empty,
        }
    }

    fn short_cell(&self, entry: Entry<'_>) -> Cell {
        if self.value.is_none() {
            return self.estimate(entry).and_then(estimate_text).into();
        }
        match self.full_cell(entry) {
            Cell::Real(value) => significant(value, 4).into(),
            cell => cell,
        }
    }

    /// An entry's ratio to its baseline if there is a comparison, and otherwise its scaled mean.
    fn estimate(&self, entry: Entry<'_>) -> Option<Estimate> {
        match &self.comparison {
            Some(comparison) => comparison.pairs[entry.row_index].ratio,
            None => Some(Estimate::of(entry.row)?.over(self.divisor(entry.row)?)),
        }
    }

    /// What all rows share, and what the cells show, as in `herman, r = 0.5, mean of time / N²`.
    fn heading(&self) -> String {
        let mut quantity = self.value.as_ref().map_or("mean", |value| &value.name).to_owned();
        if self.design.factor("measure").is_none()
            && let Some(row) = self.design.rows().next()
        {
            quantity += &format!(" of {}", self.design.measure_name(row));
        }
        let mut parts = self.design.shared.clone();
        parts.push(match &self.comparison {
            Some(comparison) => comparison.label(&quantity),
            None => scaled_label(&quantity, self.scale.as_ref(), &self.design),
        });
        parts.join(", ")
    }

    /// The note that explains the intervals, if the cells have any.
    fn interval_note(&self) -> Option<String> {
        if self.value.is_some() {
            return None;
        }
        let estimates: Vec<Estimate> = self.design.entries.iter().filter_map(|&entry| self.estimate(entry)).collect();
        if !estimates.iter().any(Estimate::is_sampled) {
            return None;
        }
        let confidence = shared_confidence(estimates.iter().copied()).unwrap_or_else(|| "confidence".to_owned());
        let mut note = format!("± is the longer side of the {confidence} interval");
        if !estimates.iter().all(Estimate::has_interval) {
            note += ", and ? where too few trials differ to give one";
        }
        if estimates.into_iter().filter_map(estimate_text).any(|cell| cell.contains(['≥', '≤'])) {
            note += "; a measured ≥ or ≤ is its only limit";
        }
        Some(note + ".")
    }
}

/// The label of a `quantity` that is divided by the `scale`, if there is one.
fn scaled_label(quantity: &str, scale: Option<&Scale>, design: &Design<'_>) -> String {
    match scale {
        Some(scale) => scale.label(quantity, &design.protocols),
        None => quantity.to_owned(),
    }
}
