//! Comparisons: each row's value as a ratio to that of a *baseline* row, as `--relative-to` asks.
//!
//! | file | what it does |
//! | --- | --- |
//! | `spec` | Holds the request, and reads it from text. |
//! | `condition` | Tells which rows can be baselines. |
//! | `matching` | Finds the one among those that goes with each row. |
//! | this file | Takes the ratios, and says what they are ratios to. |

mod condition;
mod matching;
mod spec;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::factors::Level;
use super::factors::names::symbol;
use crate::analysis::Estimate;
use crate::error::{InputError, shortened};
use crate::model::protocols_of;
use crate::sweep::Row;
use condition::BaselineCondition;
use matching::Matching;
pub(crate) use spec::ComparisonSpec;

/// Some rows, each compared with its baseline.
pub struct Comparison<'a> {
    /// One for each row, in their order.
    pub pairs: Vec<Pair<'a>>,
    /// What the baselines are, such as `r = 0.5`.
    pub baseline_label: String,
    /// The derived columns on which rows were matched.
    pub matched_columns: Vec<String>,
}

/// A row and its baseline.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub row: &'a Row,
    pub baseline: Option<&'a Row>,
    /// There is none without a baseline, or if that is zero or infinite.
    pub ratio: Option<Estimate>,
}

impl ComparisonSpec {
    /// Compares some `rows`, if a comparison was asked for. The baselines are among them, or else among the `others`.
    ///
    /// The `laid_out` columns are those that a table or a figure has been told to show.
    pub(super) fn compare<'a>(
        &self,
        rows: &[&'a Row],
        others: &'a [Row],
        laid_out: &[&str],
    ) -> Result<Option<Comparison<'a>>, InputError> {
        let points = rows.iter().copied().chain(others).map(|row| &*row.point);
        let Some(condition) = BaselineCondition::new(self, points)? else { return Ok(None) };
        let mut candidates: Vec<&Row> = rows.iter().copied().filter(|row| condition.is_met_by(row)).collect();
        if candidates.is_empty() {
            candidates.extend(others.iter().filter(|row| condition.is_met_by(row)));
        }
        if candidates.is_empty() {
            return Err(self.refuse("no row has this value; name one that was run"));
        }

        let mut matching = Matching::new(&condition, rows, &candidates, laid_out);
        let baselines = matching.baselines().map_err(|problem| self.refuse(problem))?;
        let pair = |(&row, baseline): (&&'a Row, Option<&'a Row>)| Pair {
            row,
            baseline,
            ratio: baseline.and_then(|baseline| Estimate::ratio(row, baseline)),
        };
        let pairs: Vec<Pair<'a>> = rows.par_iter().zip(baselines).map(pair).collect();
        self.require_a_ratio(&pairs, &condition)?;
        let baseline_label = baseline_label(&condition, &pairs, &matching.unmatched_parameters);
        Ok(Some(Comparison { pairs, baseline_label, matched_columns: Vec::from_iter(matching.matched_columns) }))
    }

    /// Refuses a comparison in which no row has a ratio, other than the baselines themselves.
    fn require_a_ratio(&self, pairs: &[Pair<'_>], condition: &BaselineCondition) -> Result<(), InputError> {
        let mut compared: Vec<&Pair<'_>> = pairs.iter().filter(|pair| !condition.is_met_by(pair.row)).collect();
        if compared.is_empty() {
            compared = pairs.iter().collect();
        }
        let Some(first) = compared.first() else { return Ok(()) };
        if compared.iter().any(|pair| pair.ratio.is_some()) {
            return Ok(());
        }
        if compared.iter().any(|pair| pair.baseline.is_some()) {
            return Err(self.refuse("each baseline is zero, infinite or unknown, so there is no ratio; name another"));
        }
        Err(self.refuse(format!(
            "no baseline agrees in all else with any row, such as {}; run such a point, or name the other columns in \
             which the baselines differ too",
            name_row(first.row)
        )))
    }
}

impl Comparison<'_> {
    /// The label of the ratios of a `quantity`, such as `mean time, as a ratio to r = 0.5`.
    pub fn label(&self, quantity: &str) -> String {
        format!("{quantity}, as a ratio to {}", self.baseline_label)
    }

    /// What a reader must know about how the ratios came about.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.matched_columns.is_empty() {
            let protocols = protocols_of(self.pairs.iter().map(|pair| &*pair.row.point));
            let symbols: Vec<_> = self.matched_columns.iter().map(|column| symbol(column, &protocols)).collect();
            notes.push(format!("Each baseline has the same {} as its row.", symbols.join(" and ")));
        }
        let is_correlated = |pair: &Pair<'_>| {
            let has_width = pair.ratio.is_some_and(|ratio| ratio.interval.high != Some(ratio.interval.low));
            has_width && pair.baseline.is_some_and(|baseline| pair.row.shares_trials_with(baseline))
        };
        if self.pairs.iter().any(is_correlated) {
            notes
                .push("Where a row and its baseline share trials, the interval allows for any correlation.".to_owned());
        }
        notes
    }

    /// A sentence for each reason that some rows have no ratio.
    pub fn omissions(&self) -> Vec<String> {
        let lacking = self.pairs.iter().filter(|pair| pair.ratio.is_none());
        let (unmatched, undefined): (Vec<&Pair<'_>>, _) = lacking.partition(|pair| pair.baseline.is_none());
        let sentence = |pairs: Vec<&Pair<'_>>, reason: &str| {
            Some(format!("No ratio for {} row(s) {reason}, such as {}.", pairs.len(), name_row(pairs.first()?.row)))
        };
        let sentences = [
            sentence(unmatched, "without a baseline"),
            sentence(undefined, "with an unknown value, or a baseline that may be zero or infinite"),
        ];
        sentences.into_iter().flatten().collect()
    }
}

/// The conditions on the baselines, and then the values that they all have in parameters that were not matched.
fn baseline_label(condition: &BaselineCondition, pairs: &[Pair<'_>], unmatched: &BTreeSet<String>) -> String {
    let baselines = || pairs.iter().filter_map(|pair| pair.baseline);
    let mut parts = condition.labels.clone();
    for parameter in unmatched {
        let levels: BTreeSet<Level> = baselines().map(|baseline| Level::of(baseline, parameter)).collect();
        if let Some(level) = levels.first().filter(|level| levels.len() == 1 && level.is_given()) {
            parts.push(format!("{parameter} = {level}"));
        }
    }
    parts.join(", ")
}

fn name_row(row: &Row) -> String {
    format!("{} of {}", row.measure, shortened(row.point.to_string()))
}
