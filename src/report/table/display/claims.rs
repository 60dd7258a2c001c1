//! The table of claims and their verdicts.
//!
//! A claim is tested at many points, but has one line. That shows its *decisive* test: for a bound the one that comes
//! closest to breaking it, and for an equality the most precise.

use super::display_table::{Content, DisplayTable, Layout};
use crate::analysis::{FALSE_ALARMS, Findings, Judgement, Test, Verdict};
use crate::model::{Assertion, Cell, Claim, Formula, ProtocolLabels, protocols_of};
use crate::report::claim_text::{published, short_source};
use crate::report::digits::{percent, significant, with_limits};
use crate::report::glossary::define_symbols;
use crate::sweep::{Column, ColumnType, Table};

/// The most exceptions of a claim that a note lists.
const MAX_LISTED_EXCEPTIONS: usize = 6;

/// The table of the claims that apply, and of all of the user's own.
pub fn claims(judgements: &[Judgement]) -> DisplayTable {
    let shown: Vec<&Judgement> = judgements.iter().filter(|judgement| judgement.is_worth_showing()).collect();
    let mut table = Table::default();
    // A version whose claims do not apply counts too, so that a verdict is never taken to be about that one.
    let labels = ProtocolLabels::of(judgements.iter().filter_map(|judgement| judgement.protocol.as_deref()));
    let has_versions = !labels.rival_versions().is_empty();
    if has_versions || has_several_authors(&shown) {
        table.add("protocol", ColumnType::Text, &shown, |judgement| Some(labels.label(judgement.protocol.as_ref()?)));
    }
    table.add("claim", ColumnType::Text, &shown, |judgement| judgement.claim.statement.as_str());
    table.add("source", ColumnType::Text, &shown, |judgement| short_source(&judgement.claim.source));
    table.columns.retain(has_values);
    let key_columns = table.columns.len();
    table.add("claimed", ColumnType::Text, &shown, |judgement| published_value(judgement));
    table.add("measured", ColumnType::Text, &shown, |judgement| measured_value(judgement));
    table.add("exact", ColumnType::Real, &shown, |judgement| exact_value(judgement));
    // Of the columns so far, only those that say something stay.
    table.columns.retain(has_values);
    table.add("verdict", ColumnType::Text, &shown, |judgement| judgement.verdict.to_string());
    table.add("tested at", ColumnType::Text, &shown, |judgement| test_count(judgement));
    table.add("shown at", ColumnType::Text, &shown, |judgement| decisive_point(judgement));

    let heading = format!(
        "Claims. A bound is shown where it comes closest to being broken, and an equality where it is measured best. \
         Intervals are widened to {} false alarms for the whole run.",
        percent(FALSE_ALARMS)
    );
    let layout = Layout { key_columns, optional_columns: &[], content: Content::Records };
    DisplayTable { heading, table, notes: notes(&shown), layout }
}

/// The table of the claims in some `findings`, without the published bounds that tighter ones make needless.
pub fn claims_that_matter(findings: &Findings) -> DisplayTable {
    let (judgements, superseded) = Judgement::that_matter(&findings.judgements, &findings.rows);
    let mut display = claims(&judgements);
    let formulas = display.table.column("claimed").into_iter().flat_map(|column| &column.cells);
    let formulas: String = formulas.map(|cell| format!("{cell} ")).collect();
    let symbols = define_symbols(&formulas, &protocols_of(findings.points())).join(" ");
    display.notes.splice(0..0, (!symbols.is_empty()).then_some(symbols));
    display.notes.extend(superseded_note(superseded, "A result folder has them in claims.md."));
    display
}

/// The note on a `count` of bounds that a table leaves out, if there are any. It ends with a `hint` on where they are.
pub fn superseded_note(count: usize, hint: &str) -> Option<String> {
    (count > 0).then(|| format!("Left out: {count} looser published bound(s), none of which is violated. {hint}"))
}

fn has_values(column: &Column) -> bool {
    column.cells.iter().any(|cell| *cell != Cell::Empty)
}

/// Whether some claims belong to different protocols, or some to a protocol and some to the user.
fn has_several_authors(judgements: &[&Judgement]) -> bool {
    let mut claims = judgements.iter().filter(|judgement| !matches!(judgement.claim.assertion, Assertion::Exact));
    claims.next().is_some_and(|first| claims.any(|judgement| judgement.protocol != first.protocol))
}

/// The formula of a claim that has no constant to measure, such as "= 3(N − 1)".
fn formula_without_constant(claim: &Claim) -> Option<&Formula> {
    match &claim.assertion {
        Assertion::Mean(_, formula) if formula.constant == 1.0 => Some(formula),
        _ => None,
    }
}

/// What a test's values are multiplied by to be shown.
///
/// A test has them in the claim's unit, to be compared with its constant. Without a constant, the means say more.
fn display_factor(claim: &Claim, test: &Test) -> f64 {
    if formula_without_constant(claim).is_some() { test.divisor() } else { 1.0 }
}

/// What a claim says. A formula that has symbols and no constant is followed by its value at the decisive test.
fn published_value(judgement: &Judgement) -> String {
    let text = published(&judgement.claim);
    let formula = formula_without_constant(&judgement.claim);
    let has_symbols = formula.is_some_and(|formula| formula.unit.contains(char::is_alphabetic));
    match judgement.decisive.as_ref().and_then(|test| test.unit) {
        Some(value) if has_symbols => format!("{text}, here {}", significant(value, 6)),
        _ => text,
    }
}

fn measured_value(judgement: &Judgement) -> Option<String> {
    let test = judgement.decisive.as_ref()?;
    if let Some(finding) = &test.found {
        return Some(finding.clone());
    }
    let factor = display_factor(&judgement.claim, test);
    let interval = test.interval?.map(|limit| limit * factor);
    Some(with_limits(test.value.map(|value| value * factor), interval))
}

fn exact_value(judgement: &Judgement) -> Option<String> {
    let test = judgement.decisive.as_ref()?;
    Some(significant(test.exact? * display_factor(&judgement.claim, test), 6))
}

/// At how many points or series a claim was tested, and at how many of them a consistent one holds.
fn test_count(judgement: &Judgement) -> Option<String> {
    let noun = match (&judgement.claim.assertion, judgement.tests) {
        (_, 0) => return None,
        (Assertion::Limit(..) | Assertion::Growth(_) | Assertion::Optimum { .. }, _) => "series",
        (Assertion::Exact, 1) => "value",
        (Assertion::Exact, _) => "values",
        (_, 1) => "point",
        _ => "points",
    };
    let mut text = format!("{} {noun}", judgement.tests);
    if judgement.verdict == Verdict::Consistent && judgement.tests > judgement.agreeing {
        text += &format!(", holds at {}", judgement.tests - judgement.agreeing);
    }
    Some(text)
}

/// The point of the decisive test, without the name of the claim's own protocol.
fn decisive_point(judgement: &Judgement) -> Option<&str> {
    let point = judgement.decisive.as_ref()?.at.as_str();
    let protocol = judgement.protocol.as_deref().unwrap_or_default();
    Some(point.strip_prefix(protocol).unwrap_or(point).trim())
}

/// What a reader must know beyond the lines of the table.
fn notes(judgements: &[&Judgement]) -> Vec<String> {
    let mut notes = Vec::new();
    for judgement in judgements {
        notes.extend(violation_note(judgement));
        notes.extend(exception_note(judgement));
        notes.extend(untestable_note(judgement));
    }
    if judgements.iter().any(|judgement| judgement.verdict == Verdict::NotApplicable && judgement.untestable == 0) {
        notes.push(
            "A claim is not applicable if no point meets its condition and has its measure, which may depend on --count or --corruption."
                .to_owned(),
        );
    }
    let mut consistent = judgements.iter().filter(|judgement| judgement.verdict == Verdict::Consistent);
    if let Some(point) = consistent.find_map(|judgement| judgement.open_at.as_ref()) {
        notes.push(format!("A bound cannot hold where the mean has no upper limit, as at {point}."));
    }
    if judgements.iter().any(|judgement| judgement.verdict == Verdict::Undecided) {
        notes.push(
            "A limit gets no verdict without a good fit, \
             and a growth law none unless the sizes reach 32 and span a factor of 4."
                .to_owned(),
        );
    }
    notes
}

fn violation_note(judgement: &Judgement) -> Option<String> {
    if judgement.verdict != Verdict::Violated {
        return None;
    }
    let mut note = format!("{} is violated at {}", claim_name(&judgement.claim), judgement.decisive.as_ref()?.at);
    if judgement.agreeing > 1 {
        note += &format!(", and in {} more of its {} tests", judgement.agreeing - 1, judgement.tests);
    }
    Some(note + ".")
}

fn exception_note(judgement: &Judgement) -> Option<String> {
    let exceptions = &judgement.exceptions;
    if exceptions.is_empty() {
        return None;
    }
    let (listed, unlisted) = exceptions.split_at(exceptions.len().min(MAX_LISTED_EXCEPTIONS));
    let mut note = format!("{} has exceptions: {}", claim_name(&judgement.claim), listed.join("; "));
    if !unlisted.is_empty() {
        note += &format!(" and {} more", unlisted.len());
    }
    Some(note + ".")
}

fn untestable_note(judgement: &Judgement) -> Option<String> {
    let count = judgement.untestable;
    let name = claim_name(&judgement.claim);
    (count > 0).then(|| {
        format!("{name} is not tested at {count} point(s), where it is undefined or depends on each trial's own graph.")
    })
}

fn claim_name(claim: &Claim) -> String {
    format!("\"{}\" ({})", claim.statement, short_source(&claim.source))
}
