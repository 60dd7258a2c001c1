//! Saying in a few words what was found for many rows.

use std::collections::HashMap;

use crate::analysis::{Estimate, SeriesFit};
use crate::model::Number;
use crate::report::digits::{estimate_text, value_and_error};
use crate::report::factors::titles::measure_title;
use crate::report::factors::{Design, Entry, group_by};
use crate::sweep::Row;

/// With more findings than this, a sentence gives only the extremes.
const MAX_LISTED: usize = 3;

/// A number that was found for a series or a point.
pub struct Finding<'a> {
    /// The row that stands for the series or the point.
    pub row: &'a Row,
    text: String,
    pub low: f64,
    /// It is infinite if there is no upper limit.
    pub high: f64,
}

impl<'a> Finding<'a> {
    /// The leading constant of a fit times a `factor`, if it can be trusted.
    pub fn of_fit(fit: &'a SeriesFit, factor: f64) -> Option<Self> {
        let interval = fit.interval()?.map(|limit| limit * factor);
        let value = factor * fit.fit.leading.value;
        let text = value_and_error(value, value - interval.low);
        Some(Self { row: &fit.row, text, low: interval.low, high: interval.high? })
    }

    /// The estimate of a row over a `divisor`, if it has one.
    pub fn of_row(row: &'a Row, divisor: f64) -> Option<Self> {
        let estimate = Estimate::of(row)?.over(divisor);
        let high = estimate.interval.high.unwrap_or(f64::INFINITY);
        Some(Self { row, text: estimate_text(estimate)?, low: estimate.interval.low, high })
    }

    /// The value of one of a row's parameters. One that has several numbers is ordered by the first.
    pub fn of_parameter(row: &'a Row, parameter: &str) -> Option<Self> {
        let value = row.point.get(parameter)?;
        let number = value.number().or(value.arguments().first().copied()).map_or(0.0, Number::to_f64);
        Some(Self { row, text: value.to_string(), low: number, high: number })
    }
}

/// All the rows that a sentence is about. A finding is named by what tells its row from the others, whether or not
/// those have findings too.
pub struct Population<'a> {
    design: Design<'a>,
    /// The entry of each point, by its key.
    entries: HashMap<String, usize>,
}

impl<'a> Population<'a> {
    /// The population of some `rows` of one measure, if there are any.
    pub fn new(rows: &[&'a Row]) -> Option<Self> {
        let entries = rows.iter().enumerate().map(|(row_index, &row)| Entry { row_index, row });
        let design = (!rows.is_empty()).then(|| Design::new(entries.collect(), &[]))?;
        let mut entries = HashMap::new();
        for (entry, row) in design.rows().enumerate() {
            entries.entry(row.point.written_key()).or_insert(entry);
        }
        Some(Self { design, entries })
    }

    /// The same, with no mention of a `parameter` that all rows share.
    pub fn without(mut self, parameter: &str) -> Self {
        self.design.shared.retain(|label| !label.starts_with(&format!("{parameter} = ")));
        self
    }

    /// Such as `For herman (sync, r = 0.5), the mean stabilization time`.
    pub fn subject(&self) -> String {
        let mut shared = self.design.shared.clone();
        let name = match self.design.protocols.len() {
            1 if !shared.is_empty() => shared.remove(0),
            count => format!("these {count} protocols"),
        };
        let rows = Vec::from_iter(self.design.rows());
        for label in &mut shared {
            let Some((parameter, _)) = label.split_once(" = ") else { continue };
            let rows_with_it = rows.iter().filter(|row| row.point.get(parameter).is_some()).count();
            if (1..rows.len()).contains(&rows_with_it) {
                label.push_str(" where it applies");
            }
        }
        let conditions = if shared.is_empty() { String::new() } else { format!(" ({})", shared.join(", ")) };
        let is_plain_mean = rows[0].measure == rows[0].base_measure().name;
        let quantity = if is_plain_mean { format!("mean {}", measure_title(&rows)) } else { rows[0].measure.clone() };
        format!("For {name}{conditions}, the {quantity}")
    }

    /// The predicate of a sentence about some `findings`, if there are any. Their labels leave out the `ignored` columns.
    pub fn describe(&self, findings: &[Finding<'_>], ignored: &[&str], plural: &str) -> Option<String> {
        let factors = self.design.varying_except(ignored);
        let describe = |finding: &Finding<'_>| {
            let entry = self.entries.get(&finding.row.point.written_key()).copied();
            match group_by(entry, &factors).pop().filter(|group| !group.label.is_empty()) {
                Some(group) => format!("{} ({})", finding.text, group.label),
                None => finding.text.clone(),
            }
        };
        // The limits choose the extremes, so that a noisy value does not stand for all.
        let highest = findings.iter().max_by(|a, b| a.low.total_cmp(&b.low))?;
        let lowest = findings.iter().min_by(|a, b| a.high.total_cmp(&b.high))?;
        let count = findings.len();
        Some(if count <= MAX_LISTED {
            format!("is {}", listed(findings.iter().map(describe).collect()))
        } else if lowest.high < highest.low {
            format!("reaches {} among {count} {plural}, and is as low as {}", describe(highest), describe(lowest))
        } else if findings.iter().all(|finding| finding.high.is_finite()) {
            let most_precise = findings.iter().min_by(|a, b| (a.high - a.low).total_cmp(&(b.high - b.low)))?;
            format!("is {}, from which the other {} {plural} cannot be told apart", describe(most_precise), count - 1)
        } else {
            format!("reaches {} among {count} {plural}, not all of which have an upper limit", describe(highest))
        })
    }
}

/// Some phrases with commas between them, and `and` before the last.
pub fn listed(mut phrases: Vec<String>) -> String {
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) }
}
