//! The answer that some findings give, in a sentence or two.
//!
//! If a protocol has headline bounds, the answer sets the measured constants beside those. Otherwise it says what the
//! searches found, how the main measure grows, or how large it is. This file chooses the sentences, and `population`
//! words what they say of many rows.

mod population;

use std::collections::HashSet;

use super::claim_text::short_source;
use super::digits::significant;
use crate::analysis::{Findings, Judgement, SearchCurves, SeriesFit, Verdict};
use crate::model::{Formula, SIZE, TIME};
use crate::stats::Law;
use crate::sweep::Row;
use population::{Finding, Population, listed};

/// The digits of a published constant.
const PUBLISHED_DIGITS: usize = 6;

/// The sentences of the answer. There are none if no row has a mean.
pub fn answer(findings: &Findings) -> Vec<String> {
    let curves = SearchCurves::new(&findings.optima);
    let mut rows: Vec<&Row> = findings.rows.iter().filter(|row| curves.search_through(row).is_none()).collect();
    if rows.is_empty() {
        return Vec::from_iter(describe_optima(&findings.optima));
    }
    let mut sentences = beside_headlines(findings);
    if sentences.is_empty() {
        sentences.extend(describe_optima(&findings.optima));
    }
    let answered: Vec<_> = headlines(findings).into_iter().filter_map(|bound| bound.protocol.as_deref()).collect();
    rows.retain(|row| !answered.contains(&row.point.description().id()));
    sentences.extend(describe_main_measure(findings, rows));
    sentences
}

/// The headline bounds that have been tested.
fn headlines(findings: &Findings) -> Vec<&Judgement> {
    let is_tested = |judgement: &&Judgement| judgement.claim.headline.is_some() && judgement.decisive.is_some();
    findings.judgements.iter().filter(is_tested).collect()
}

/// For each protocol with headline bounds that apply, what was measured, and then a sentence on those bounds.
pub fn beside_headlines(findings: &Findings) -> Vec<String> {
    let mut sentences = Vec::new();
    for bounds in headlines(findings).chunk_by(|bound, next| bound.protocol == next.protocol) {
        let measured = describe_constants(findings, bounds[0]).unwrap_or_default();
        if !measured.is_empty() {
            sentences.extend(measured);
            sentences.push(describe_bounds(bounds));
        }
    }
    sentences
}

/// What was measured in the unit of a headline `bound`: the fitted constants, and the means that those would hide.
fn describe_constants(findings: &Findings, bound: &Judgement) -> Option<Vec<String>> {
    let (formula, law) = bound.claim.formula().zip(bound.claim.headline)?;
    let unit = &formula.unit;
    let rows: Vec<&Row> = findings.rows.iter().filter(|row| bound.value_at(row).is_some()).collect();
    let population = Population::new(&rows)?;

    // A parameter that depends on N could change the unit from one size to the next.
    let is_covered = |SeriesFit { fit, row, .. }: &&SeriesFit| {
        fit.law == law && !row.point.has_expressions() && bound.value_at(row).is_some()
    };
    let factor = |fit: &SeriesFit| law.at(fit.row.point.n() as f64) / formula.unit_at(&fit.row.point);
    let fits = findings.fits.iter().filter(is_covered);
    let constants: Vec<Finding<'_>> = fits.filter_map(|fit| Finding::of_fit(fit, factor(fit))).collect();

    let fitted: HashSet<String> = constants.iter().map(|constant| series_of(constant.row)).collect();
    let unfitted = rows.iter().filter(|row| !fitted.contains(&series_of(row)));
    let mut means: Vec<_> = unfitted.filter_map(|row| Finding::of_row(row, formula.unit_at(&row.point))).collect();
    if constants.is_empty() {
        let values = population.describe(&means, &[], "points")?;
        return Some(vec![format!("{} is c {unit}, where c {values}.", population.subject())]);
    }
    let mut sentences = vec![describe_growth(&population, &constants, unit)?];
    means.retain(|mean| constants.iter().all(|constant| mean.low > constant.high));
    if let Some(values) = population.describe(&means, &[], "points") {
        sentences.push(format!("Some points without such a fit lie higher: there c {values}."));
    }
    Some(sentences)
}

/// What the rows of one series over the size have in common.
fn series_of(row: &Row) -> String {
    row.point.command_at_sizes(SIZE, None)
}

fn describe_growth(population: &Population<'_>, constants: &[Finding<'_>], unit: &str) -> Option<String> {
    let growth = if unit.is_empty() { "tends to a constant c".to_owned() } else { format!("grows as c {unit}") };
    let constants = population.describe(constants, &[SIZE], "series")?;
    Some(format!("{} {growth}, where the fitted c {constants}.", population.subject()))
}

/// How `time` or else the first measure grows, if one law fits all its series, and otherwise how large it is.
fn describe_main_measure(findings: &Findings, mut rows: Vec<&Row>) -> Option<String> {
    let main = *rows.iter().find(|row| row.measure == TIME).or(rows.first())?;
    rows.retain(|row| row.measure == main.measure);
    let population = Population::new(&rows)?;

    let series: HashSet<String> = rows.iter().map(|row| series_of(row)).collect();
    let is_meant = |fit: &&SeriesFit| fit.row.measure == main.measure && series.contains(&series_of(&fit.row));
    let fits: Vec<&SeriesFit> = findings.fits.iter().filter(is_meant).collect();
    let law = fits.first().map_or(Law::Bounded, |first| first.fit.law);
    let constants: Vec<_> =
        fits.iter().filter(|fit| fit.fit.law == law).filter_map(|fit| Finding::of_fit(fit, 1.0)).collect();
    if constants.len() == fits.len() && constants.len() >= series.len() {
        return describe_growth(&population, &constants, &Formula::of_law(1.0, law).unit);
    }
    let means: Vec<_> = rows.iter().filter_map(|row| Finding::of_row(row, 1.0)).collect();
    Some(format!("{} {}.", population.subject(), population.describe(&means, &[], "points")?))
}

/// The best values that the searches like the first one found.
fn describe_optima(optima: &[Row]) -> Option<String> {
    let first = optima.first()?.search()?;
    let is_best = |row: &&Row| {
        let rank = row.search_rank.as_ref().filter(|rank| rank.best);
        rank.is_some_and(|rank| rank.search.over == first.over && rank.search.measure == first.measure)
    };
    let rows: Vec<&Row> = optima.iter().filter(is_best).collect();
    let population = Population::new(&rows)?.without(&first.over);
    let best: Vec<_> = rows.iter().filter_map(|row| Finding::of_parameter(row, &first.over)).collect();
    let values = population.describe(&best, &[&first.over], "minima")?;
    Some(format!("{} was least where {} {values}.", population.subject(), first.over))
}

/// The sentence on some published bounds, from the tightest to the loosest.
fn describe_bounds(bounds: &[&Judgement]) -> String {
    let constant = |bound: &Judgement| bound.claim.formula().map_or(f64::NAN, |formula| formula.constant);
    let mut bounds = bounds.to_vec();
    bounds.sort_by(|a, b| constant(a).total_cmp(&constant(b)));
    let describe = |bound: &&Judgement| {
        let value = significant(constant(bound), PUBLISHED_DIGITS);
        let source = short_source(&bound.claim.source);
        format!("c {} {value} [{source}] {}", bound.claim.assertion.sign(), outcome(bound.verdict))
    };
    format!("Of the published bounds, {}.", listed(bounds.iter().map(describe).collect()))
}

/// A verdict as the predicate of a sentence.
pub(super) fn outcome(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::Consistent => "is consistent with the data",
        Verdict::Violated => "is violated",
        Verdict::Undecided => "has no verdict",
        Verdict::NotApplicable => "could not be tested",
    }
}
