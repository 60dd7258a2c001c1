//! Rows that differ only in their size.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::model::{Fallback, Parameter, Point, SIZE, Statistic};
use crate::stats::{Observation, Trend};
use crate::sweep::Row;

/// Exact values have no errors by which to weigh them, or to judge a fit. So each is given a *tolerance*, a share of
/// itself that stands for the terms that a fit lacks. These are tried in turn, until the law fits.
pub(super) const TOLERANCES: [f64; 6] = [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, WIDEST_TOLERANCE];

/// This is about the error of a million trials. With a wider one, wrong laws would fit too.
pub(super) const WIDEST_TOLERANCE: f64 = 1e-3;

/// One measure at several sizes, with everything else the same.
#[derive(Clone, Debug)]
pub struct Series<'a> {
    /// The rows, by increasing size.
    pub rows: Vec<&'a Row>,
    /// Whether the parameters that default to the size, such as a number of ids, grow with it here.
    pub follows_size: bool,
}

/// Whether a point has parameters that default to the size, and all of them equal it.
fn can_follow_size(point: &Point) -> bool {
    let mut followers = point.settings().filter(|(parameter, _)| parameter.fallback == Fallback::Size).peekable();
    followers.peek().is_some() && followers.all(|(parameter, _)| point.follows_size(parameter))
}

/// The exact value of a row as a fit takes it, unless that is zero or lost in its error.
fn exact_observation(row: &Row, tolerance: f64) -> Option<Observation> {
    let exact = row.exact.filter(|exact| exact.value.abs() > exact.error)?;
    Some(Observation { n: row.point.n(), mean: exact.value, std_error: exact.error.max(tolerance * exact.value.abs()) })
}

impl<'a> Series<'a> {
    /// Sorts the means into series, in the order of their first rows. A series is either sampled or exact.
    pub fn group(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        let mut indices = HashMap::new();
        let mut add = |row: &'a Row, follows_size: bool| {
            let varies =
                |parameter: &Parameter| parameter.name == SIZE || follows_size && parameter.fallback == Fallback::Size;
            let fixed = row.point.written_settings().filter(|(parameter, _)| !varies(parameter));
            let fixed: Vec<_> = fixed.map(|(parameter, value)| (&parameter.name, value)).collect();
            let identity = (row.point.description().id(), &row.measure, row.run(), fixed);
            let index = *indices.entry(identity).or_insert_with(|| {
                all.push(Self { rows: Vec::new(), follows_size });
                all.len() - 1
            });
            all[index].rows.push(row);
        };
        for row in rows.into_iter().filter(|row| matches!(row.statistic, Statistic::Mean | Statistic::At(_))) {
            // With 8 ids, N = 8 belongs both to the series with 8 ids and to that with N ids.
            add(row, false);
            if can_follow_size(&row.point) {
                add(row, true);
            }
        }
        for series in &mut all {
            // Rows of one size and seed share their first trials, so only the one with the most counts as evidence.
            series.rows.sort_by_key(|row| (row.point.n(), Reverse(row.trials)));
            series.rows.dedup_by_key(|row| row.point.n());
        }
        all
    }

    /// The row with the largest size.
    pub fn largest(&self) -> &'a Row {
        self.rows[self.rows.len() - 1]
    }

    /// The first row whose mean is known to be infinite.
    pub(crate) fn first_infinite(&self) -> Option<&'a Row> {
        self.rows.iter().copied().find(|row| row.is_infinite())
    }

    /// Whether it rests on trials.
    pub fn is_sampled(&self) -> bool {
        self.rows[0].is_sampled()
    }

    /// Its trend, for exact values at the tolerance of its own fit.
    pub(crate) fn trend(&self) -> Trend {
        let tolerance = if self.is_sampled() { None } else { self.fit(None).and_then(|fit| fit.tolerance) };
        self.trend_within(tolerance.unwrap_or(WIDEST_TOLERANCE))
    }

    /// The means that have an honest standard error or are exact, and what the protocol says of their growth.
    ///
    /// There are none if any mean is infinite. Exact values reach only small sizes, so the others may be infinite too.
    pub(super) fn trend_within(&self, tolerance: f64) -> Trend {
        // A law for N ids is not that of 8 ids, although it is declared at N = 8.
        let declared =
            self.largest().growth().filter(|growth| self.rows.iter().all(|row| row.growth().as_ref() == Some(growth)));
        let rows = if self.first_infinite().is_some() { &[] } else { &self.rows[..] };
        let observe = |row: &&Row| if row.is_sampled() { row.observation() } else { exact_observation(row, tolerance) };
        Trend::new(rows.iter().filter_map(observe).collect(), declared)
    }

    /// The series' parameters as a command would give them.
    pub(crate) fn label(&self) -> String {
        let largest = &self.largest().point;
        largest.command_at_sizes(&format!("{}..{}", self.rows[0].point.n(), largest.n()), None)
    }
}
