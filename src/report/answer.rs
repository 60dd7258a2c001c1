//! The answer that some findings give, in a sentence or two.
//!
//! If a protocol has headline bounds, the answer sets the measured constants beside those. Otherwise it says how the main
//! measure grows, or how large it is.

use super::claim_text::short_source;
use super::digits::{estimate_text, significant, value_and_error, with_limits};
use super::factors::titles::measure_title;
use super::factors::{Design, Entry, group_by};
use crate::analysis::{Estimate, Findings, Judgement, SeriesFit, Verdict};
use crate::model::{Formula, ProtocolLabels, SIZE, TIME, protocols_of};
use crate::stats::Law;
use crate::sweep::Row;

/// With more values than this, a sentence gives only the extremes.
const MAX_LISTED: usize = 3;

/// The digits of a published constant.
const PUBLISHED_DIGITS: usize = 6;

/// A number that was found for a series or a point.
struct Finding<'a> {
    /// The row that stands for the series or the point.
    row: &'a Row,
    text: String,
    low: f64,
    high: f64,
}

/// The sentences of the answer. There are none if no row has a mean.
pub fn answer(findings: &Findings) -> Vec<String> {
    let beside_headlines = beside_headlines(findings);
    if !beside_headlines.is_empty() {
        return beside_headlines;
    }
    let rows = if findings.optima.is_empty() { &findings.rows } else { &findings.optima };
    let Some(main) = rows.iter().find(|row| row.measure == TIME).or(rows.first()) else { return Vec::new() };
    let fits: Vec<&SeriesFit> = findings.fits.iter().filter(|fit| fit.row.measure == main.measure).collect();
    let has_one_law = fits.iter().all(|fit| fit.interval().is_some() && fit.fit.law == fits[0].fit.law);
    if !fits.is_empty() && has_one_law && findings.optima.is_empty() {
        let law = fits[0].fit.law;
        let constants: Vec<_> = fits.iter().filter_map(|fit| constant(fit, 1.0)).collect();
        return vec![describe_growth(&constants, &Formula::of_law(1.0, law).unit)];
    }
    Vec::from_iter(describe_values(rows.iter().filter(|row| row.measure == main.measure), !findings.optima.is_empty()))
}

/// For each protocol with headline bounds that apply, a sentence on what was measured and one on those bounds.
pub fn beside_headlines(findings: &Findings) -> Vec<String> {
    let is_tested = |judgement: &&Judgement| judgement.claim.headline.is_some() && judgement.decisive.is_some();
    let headlines: Vec<&Judgement> = findings.judgements.iter().filter(is_tested).collect();
    let mut sentences = Vec::new();
    for bounds in headlines.chunk_by(|bound, next| bound.protocol == next.protocol) {
        let Some((formula, law)) = bounds[0].claim.formula().zip(bounds[0].claim.headline) else { continue };
        let constants = constants_in_unit(findings, bounds[0], formula, law);
        if constants.is_empty() {
            sentences.extend(describe_decisive_test(findings, bounds[0], formula));
        } else {
            sentences.push(describe_growth(&constants, &formula.unit));
        }
        sentences.push(describe_bounds(bounds));
    }
    sentences
}

/// The constants of the fits of a `law` that a `bound` covers, in the unit of its `formula`.
fn constants_in_unit<'a>(findings: &'a Findings, bound: &Judgement, formula: &Formula, law: Law) -> Vec<Finding<'a>> {
    // A parameter that depends on N could change the unit from one size to the next.
    let is_covered = |SeriesFit { fit, row, .. }: &SeriesFit| {
        fit.law == law && !row.point.has_expressions() && bound.value_at(row).is_some()
    };
    let in_unit =
        |fit: &'a SeriesFit| constant(fit, law.at(fit.row.point.n() as f64) / formula.unit_at(&fit.row.point));
    findings.fits.iter().filter(|fit| is_covered(fit)).filter_map(in_unit).collect()
}

/// The leading constant of a fit times a `factor`, if it can be trusted.
fn constant(fit: &SeriesFit, factor: f64) -> Option<Finding<'_>> {
    let interval = fit.interval()?.map(|limit| limit * factor);
    let value = factor * fit.fit.leading.value;
    let text = value_and_error(value, value - interval.low);
    Some(Finding { row: &fit.row, text, low: interval.low, high: interval.high? })
}

/// Such as `For herman, the mean stabilization time`.
fn subject(rows: &[&Row]) -> String {
    let protocols = protocols_of(rows.iter().map(|row| &*row.point));
    let labels = ProtocolLabels::of(protocols.iter().map(|protocol| protocol.id()));
    let name = match protocols[..] {
        [only] => labels.label(only.id()),
        _ => format!("these {} protocols", protocols.len()),
    };
    let is_plain_mean = rows[0].measure == rows[0].base_measure().name;
    let quantity = if is_plain_mean { format!("mean {}", measure_title(rows)) } else { rows[0].measure.clone() };
    format!("For {name}, the {quantity}")
}

fn describe_growth(constants: &[Finding<'_>], unit: &str) -> String {
    let rows: Vec<&Row> = constants.iter().map(|constant| constant.row).collect();
    let growth = if unit.is_empty() { "tends to a constant c".to_owned() } else { format!("grows as c {unit}") };
    format!("{} {growth}, where the fitted c {}.", subject(&rows), describe_findings(constants, &[SIZE], "series"))
}

fn describe_values<'a>(rows: impl Iterator<Item = &'a Row>, are_minima: bool) -> Option<String> {
    let finding = |row: &'a Row| {
        let estimate = Estimate::of(row)?;
        let high = estimate.interval.high.unwrap_or(f64::INFINITY);
        Some(Finding { row, text: estimate_text(estimate)?, low: estimate.interval.low, high })
    };
    let values: Vec<Finding<'_>> = rows.filter_map(finding).collect();
    let rows: Vec<&Row> = values.iter().map(|value| value.row).collect();
    let place = if are_minima { " at the values that the searches list" } else { "" };
    (!values.is_empty()).then(|| format!("{}{place} {}.", subject(&rows), describe_findings(&values, &[], "points")))
}

/// Says what some findings are, each with the columns that tell it from the others, but for the `ignored` ones.
fn describe_findings(findings: &[Finding<'_>], ignored: &[&str], noun: &str) -> String {
    let entries = findings.iter().enumerate().map(|(row_index, finding)| Entry { row_index, row: finding.row });
    let design = Design::new(entries.collect(), &[]);
    let factors = design.varying_except(ignored);
    let finding = |entry: usize| &findings[design.entries[entry].row_index];
    let describe = |entry: usize| match group_by([entry], &factors).remove(0).label {
        label if label.is_empty() => finding(entry).text.clone(),
        label => format!("{} ({label})", finding(entry).text),
    };
    let all = 0..design.entries.len();
    if all.len() <= MAX_LISTED {
        return format!("is {}", listed(all.map(describe).collect()));
    }
    // The limits choose the extremes, so that a noisy value does not stand for all.
    let highest = all.clone().max_by(|&a, &b| finding(a).low.total_cmp(&finding(b).low)).unwrap_or(0);
    let lowest = all.clone().min_by(|&a, &b| finding(a).high.total_cmp(&finding(b).high)).unwrap_or(0);
    if finding(highest).low <= finding(lowest).high {
        let width = |entry: usize| finding(entry).high - finding(entry).low;
        let most_precise = all.clone().min_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
        return format!(
            "is {}, and the intervals of the other {} {noun} overlap with that",
            describe(most_precise),
            all.len() - 1
        );
    }
    format!("reaches {} among {} {noun}, and is as low as {}", describe(highest), all.len(), describe(lowest))
}

/// The sentence for a bound that has points but no fit: the mean where that comes closest to it.
fn describe_decisive_test(findings: &Findings, bound: &Judgement, formula: &Formula) -> Option<String> {
    let test = bound.decisive.as_ref()?;
    let row = findings.rows.iter().find(|row| bound.value_at(row).is_some())?;
    let value = with_limits(test.value, test.interval?);
    Some(format!("{} is c {}, where c reaches {value} at {}.", subject(&[row]), formula.unit, test.at))
}

/// The sentence on some published bounds, from the tightest to the loosest.
fn describe_bounds(bounds: &[&Judgement]) -> String {
    let constant = |bound: &Judgement| bound.claim.formula().map_or(f64::NAN, |formula| formula.constant);
    let mut bounds = bounds.to_vec();
    bounds.sort_by(|a, b| constant(a).total_cmp(&constant(b)));
    let describe = |bound: &&Judgement| {
        let outcome = match bound.verdict {
            Verdict::Holds => "holds",
            Verdict::Violated => "is violated",
            _ => "is consistent with the data",
        };
        let value = significant(constant(bound), PUBLISHED_DIGITS);
        format!("c {} {value} [{}] {outcome}", bound.claim.assertion.sign(), short_source(&bound.claim.source))
    };
    format!("Of the published bounds, {}.", listed(bounds.iter().map(describe).collect()))
}

/// Some phrases with commas between them, and `and` before the last.
fn listed(mut phrases: Vec<String>) -> String {
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) }
}
