//! A table with a column for each value of a parameter.

use std::collections::BTreeSet;

use super::display::{self, DisplayTable};
use super::forms::{Forms, Pieces};
use super::published::{Published, Selection};
use crate::error::{InputError, suggestion};
use crate::model::{Cell, Claim, Description};
use crate::report::digits::{exactly, percent, significant, to_error};
use crate::report::factors::{Design, Entry, Factor, Group, group_by, names};
use crate::report::{Scale, warnings};
use crate::stats::Law;
use crate::sweep::{Column, ColumnType, Row, RowColumns, Table};

/// More columns than this are no table for anyone.
const MAX_COLUMNS: usize = 1000;

const FULL_DIGITS: usize = 15;
const SHORT_DIGITS: usize = 5;

/// The columns of the result table that are in the unit of their measure, and so can be scaled.
const WITH_UNIT: [&str; 12] = [
    "mean",
    "exact",
    "ci_low",
    "ci_high",
    "median",
    "p90",
    "p99",
    "max",
    "std_dev",
    "std_error",
    "exact_error",
    "tail_scale",
];

/// How a table of result rows is laid out. By default there is a line for each.
#[derive(Clone, Debug, Default)]
pub struct TableSpec {
    down: Vec<String>,
    across: Vec<String>,
    value: Option<String>,
    scale: Option<Scale>,
    published: Selection,
}

impl TableSpec {
    /// The name, placeholder and meaning of each setting.
    pub const SETTINGS: [(&str, &str, &str); 5] = [
        ("rows", "COLUMNS", "Give each value of these a line"),
        ("cols", "COLUMNS", "Give each value of these a column"),
        ("value", "COLUMN", "What the cells show, such as median or exact [default: mean]"),
        ("scale", "LAW", Scale::HELP),
        ("published", "ID", "Put a published formula and its value beside each column [default: the tightest]"),
    ];

    /// Reads one of the [`Layout::SETTINGS`], which can name the columns of these `protocols` and these `claims`.
    pub fn set(
        &mut self,
        name: &str,
        text: &str,
        protocols: &[&Description],
        claims: &[Claim],
    ) -> Result<(), InputError> {
        let refuse = |problem: String| InputError::setting(name, text, problem);
        let columns = || {
            text.split(',').map(|name| names::find_column(name, protocols)).collect::<Result<_, _>>().map_err(refuse)
        };
        match name {
            "rows" => self.down = columns()?,
            "published" => self.published = Selection::parse(text, claims).map_err(refuse)?,
            "scale" => self.scale = Some(Scale::parse(text, protocols).map_err(refuse)?),
            "cols" => self.across = columns()?,
            _ => {
                let (table, value) = (Row::table(&[]), text.trim().to_lowercase().replace('-', "_"));
                let remedy = || suggestion(text, table.columns.iter().map(|column| &column.name));
                table
                    .column(&value)
                    .ok_or_else(|| refuse(format!("the result table has no such column; {}", remedy())))?;
                self.value = Some(value);
            }
        }
        let lacks_unit = self.value.as_deref().filter(|value| !WITH_UNIT.contains(value));
        if let Some(value) = lacks_unit.filter(|_| self.scale.is_some()) {
            return Err(refuse(format!("{value} is not in the unit of the measure; leave out the scale or the value")));
        }
        let named = self.named();
        let twice = (1..named.len()).find(|&index| named[..index].contains(&named[index]));
        twice.map_or(Ok(()), |index| Err(refuse(format!("rows and cols name {} twice; name it once", named[index]))))
    }

    fn named(&self) -> Vec<&str> {
        self.down.iter().chain(&self.across).map(String::as_str).collect()
    }

    /// Lays out some rows.
    pub fn arrange<'a>(&'a self, rows: &'a [Row]) -> Result<Arranged<'a>, InputError> {
        let is_plain =
            self.named().is_empty() && self.value.is_none() && self.scale.is_none() && self.published.is_none();
        let pivot = if is_plain { None } else { Some(Pivot::new(rows, self)?) };
        Ok(Arranged { rows, pivot })
    }
}

/// Rows in a layout.
pub struct Arranged<'a> {
    rows: &'a [Row],
    pivot: Option<Pivot<'a>>,
}

impl<'a> Arranged<'a> {
    /// A line for each row.
    pub fn plain(rows: &'a [Row]) -> Self {
        Self { rows, pivot: None }
    }
}

impl Forms for Arranged<'_> {
    fn full(&self) -> Pieces<'_> {
        match &self.pivot {
            Some(pivot) => Box::new(std::iter::once(pivot.full())),
            None => Box::new(RowColumns::pieces(self.rows)),
        }
    }

    fn short(&self) -> DisplayTable {
        match &self.pivot {
            Some(pivot) => pivot.short(),
            None => DisplayTable { notes: warnings(self.rows), ..display::summary(self.rows) },
        }
    }
}

/// Result rows, laid out in lines and columns. No cell averages anything: what else varies gets lines of its own.
struct Pivot<'a> {
    factors: Design<'a>,
    /// The factors that head the lines.
    stubs: Vec<String>,
    /// For each line, one of its entries.
    lines: Vec<usize>,
    /// For each column, its label and its entry in each line.
    columns: Vec<(String, Vec<Option<usize>>)>,
    /// The column of the result table to show, if not the mean.
    value: Option<Column>,
    scale: Option<Scale>,
    published: &'a Selection,
}

impl<'a> Pivot<'a> {
    /// If the layout names only lines or only columns, the other takes all else that varies.
    fn new(rows: &'a [Row], layout: &'a TableSpec) -> Result<Self, InputError> {
        let named = layout.named();
        let (value, scale) = match layout.value.as_deref() {
            Some("mean_over_n2") => (None, Some(Law::Square.into())),
            value => (value, layout.scale.clone()),
        };
        let factors = Design::new(Entry::all(rows).collect(), &named);
        let chosen = |names: &[String]| names.iter().filter_map(|name| factors.factor(name)).collect::<Vec<_>>();
        let (mut stubs, mut heads) = (chosen(&layout.down), chosen(&layout.across));
        if heads.is_empty() && !stubs.is_empty() {
            heads = factors.varying_except(&named);
        } else {
            stubs.splice(0..0, factors.varying_except(&named));
        }

        let entries = 0..factors.entries.len();
        let unnamed = match heads.iter().map(|factor| factor.name.as_str()).collect::<Vec<_>>() {
            names if names.is_empty() => {
                scale.clone().unwrap_or_default().label(value.unwrap_or("mean"), &factors.protocols)
            }
            names => format!("no {}", names.join(", ")),
        };
        let (lines, heads) = (group_by(entries.clone(), &stubs), group_by(entries.clone(), &heads));
        if heads.len() > MAX_COLUMNS {
            let problem = format!("the table would have {} columns; use --cols for what has few values", heads.len());
            return Err(InputError::new(problem));
        }
        let mut line_of = vec![0; entries.len()];
        (0..)
            .zip(&lines)
            .for_each(|(line, Group { entries, .. })| entries.iter().for_each(|&entry| line_of[entry] = line));
        let column = |Group { label, entries }| {
            let mut cells = vec![None; lines.len()];
            entries.into_iter().for_each(|entry| cells[line_of[entry]] = Some(entry));
            (if label.is_empty() { unnamed.clone() } else { label }, cells)
        };
        Ok(Self {
            stubs: stubs.iter().map(|factor| factor.name.clone()).collect(),
            columns: heads.into_iter().map(column).collect(),
            lines: lines.iter().map(|line| line.entries[0]).collect(),
            value: value.filter(|&name| name != "mean").and_then(|name| Row::table(rows).column(name).cloned()),
            scale,
            published: &layout.published,
            factors,
        })
    }

    /// What a row's values are divided by. A probability has no unit to scale, and so no cell in a scaled table.
    fn divisor(&self, row: &Row) -> Option<f64> {
        match &self.scale {
            Some(scale) => scale.at(row).filter(|_| !row.is_probability()),
            None => Some(1.0),
        }
    }

    /// The cell of the row at a place, at full precision.
    fn cell(&self, place: usize, row: &Row) -> Cell {
        let cell = self.value.as_ref().map_or(row.mean().into(), |value| value.cells[place].clone());
        match self.scale {
            Some(_) => cell.number().zip(self.divisor(row)).map(|(value, divisor)| value / divisor).into(),
            None => cell,
        }
    }

    /// The table at full precision.
    fn full(&self) -> Table {
        self.table(FULL_DIGITS, |place, row| self.cell(place, row))
    }

    /// The table with the digits that the errors justify.
    fn short(&self) -> DisplayTable {
        let estimate = |row: &Row| estimate(row, self.divisor(row)?);
        let table = self.table(SHORT_DIGITS, |place, row| match self.cell(place, row) {
            _ if self.value.is_none() => estimate(row).into(),
            Cell::Real(value) => significant(value, 4).into(),
            cell => cell,
        });
        let rows = || self.factors.entries.iter().map(|entry| entry.row);
        let measure = rows().next().filter(|_| self.factors.factor("measure").is_none()).map(|row| row.measure.clone());
        let what = self.value.as_ref().map_or("mean", |value| &value.name);
        let what = measure.map_or(what.to_owned(), |measure| format!("{what} of {measure}"));
        let heading = self.factors.shared.iter().cloned().chain([self
            .scale
            .clone()
            .unwrap_or_default()
            .label(&what, &self.factors.protocols)]);
        let sampled = rows().find(|row| row.is_sampled()).filter(|_| self.value.is_none());
        let note = |row: &Row| {
            let level = if self.factors.factor("confidence").is_some() {
                "confidence".to_owned()
            } else {
                percent(row.sampling.confidence)
            };
            let one_sided = rows().filter_map(estimate).any(|cell| cell.contains(['≥', '≤']));
            format!(
                "± is the longer side of the {level} interval{}.",
                if one_sided { "; a measured ≥ or ≤ is its only limit" } else { "" }
            )
        };
        let mut notes: Vec<String> = sampled.map(note).into_iter().collect();
        if rows().any(|row| self.divisor(row).is_none()) {
            notes.push("A cell is empty where it is a probability, or the scale has no value there.".to_owned());
        }
        DisplayTable { heading: heading.collect::<Vec<_>>().join(", "), table, notes }
    }

    /// Published values get so many `digits`.
    fn table(&self, digits: usize, cell: impl Fn(usize, &Row) -> Cell) -> Table {
        let mut table = Table::default();
        for factor in self.stubs.iter().filter_map(|name| self.factors.factor(name)) {
            table.add(&factor.name, kind(factor), &self.lines, |&entry| factor.levels[entry].cell());
        }
        let said = |entry: &Option<usize>| {
            let row = self.factors.entries[(*entry)?].row;
            self.published.of(row, self.divisor(row)?, digits)
        };
        // Claims are about means, whatever the cells show.
        let shows_means = self.value.as_ref().is_none_or(|value| value.name == "exact");
        let published = if shows_means { "published" } else { "published mean" };
        let said: Vec<Vec<_>> = self.columns.iter().map(|(_, entries)| entries.iter().map(said).collect()).collect();
        // A formula that holds for a whole line, or a whole column, stands once.
        let lines: Vec<_> =
            (0..self.lines.len()).map(|line| formulas(said.iter().map(|column| &column[line]))).collect();
        let by_line = said.iter().filter(|column| column.iter().any(Option::is_some)).count() > 1
            && lines.iter().all(|line| line.len() <= 1);
        if by_line {
            table.add(published, ColumnType::Text, &lines, |line| line.first().copied());
        }
        for ((label, entries), said) in self.columns.iter().zip(&said) {
            table.add(label, self.value.as_ref().map_or(ColumnType::Real, |value| value.kind), entries, |entry| {
                entry.map(|entry| self.factors.entries[entry]).map(|entry| cell(entry.row_index, entry.row))
            });
            let value = |said: &Option<Published>| said.as_ref().map(|said| said.value.clone());
            match Vec::from_iter(formulas(said.iter()))[..] {
                [] => {}
                _ if by_line => table.add(&format!("{label}, {published}"), ColumnType::Text, said, value),
                [formula] if said.len() > 1 => {
                    table.add(&format!("{label}, {published}: {formula}"), ColumnType::Text, said, value)
                }
                _ => table.add(&format!("{label}, {published}"), ColumnType::Text, said, |said| {
                    said.as_ref().map(|said| said.both.as_str())
                }),
            }
        }
        table
    }
}

fn kind(factor: &Factor) -> ColumnType {
    let kinds = factor.distinct().into_iter().map(|level| match level.cell() {
        Cell::Empty | Cell::Whole(_) => ColumnType::Whole,
        Cell::Real(_) => ColumnType::Real,
        Cell::Text(_) => ColumnType::Text,
    });
    kinds.max().unwrap_or(ColumnType::Text)
}

fn formulas<'a>(said: impl Iterator<Item = &'a Option<Published>>) -> BTreeSet<&'a str> {
    said.flatten().map(|said| said.formula.as_str()).collect()
}

/// A mean and its interval over `divisor`, in one short cell.
fn estimate(row: &Row, divisor: f64) -> Option<String> {
    if !row.is_sampled() {
        return row.exact.map(|exact| exactly(exact.times(1.0 / divisor), 8));
    }
    let interval = row.interval()?.map(|limit| limit / divisor);
    Some(match (row.mean().map(|mean| mean / divisor), interval.high) {
        (Some(mean), Some(high)) if high == interval.low => significant(mean, 8),
        (None | Some(0.0), Some(high)) if interval.low == 0.0 => format!("≤ {}", significant(high, 2)),
        (Some(mean), Some(high)) => {
            let reach = (high - mean).max(mean - interval.low);
            format!("{} ± {}", to_error(mean, reach), to_error(reach, reach))
        }
        (Some(mean), None) => {
            let [mean, low] = [mean, interval.low].map(|value| to_error(value, mean - interval.low));
            format!("{mean} (≥ {low})")
        }
        (None, _) => format!("≥ {}", significant(interval.low, 4)),
    })
}
