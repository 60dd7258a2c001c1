//! The top of a report: any unsafe trials, the answer, and whether any claim is violated.

use maud::{Markup, html};

use super::terms::Terms;
use crate::analysis::{Findings, Judgement, Verdict};
use crate::report::answer::{answer, outcome};
use crate::report::digits::count;
use crate::sweep::Row;

/// With more claims of the user's own than this, the opening leaves them to their table.
const MAX_OWN_CLAIMS: usize = 3;

pub fn section(findings: &Findings, terms: &mut Terms<'_>) -> Markup {
    // Each point has one row for the mean of its first measure.
    let points: Vec<&Row> = findings.rows.iter().filter(|row| row.is_first_mean() && row.is_sampled()).collect();
    let unsafe_points: Vec<&Row> = points.iter().copied().filter(|row| row.violations > Some(0)).collect();
    let is_watched = points.iter().any(|row| row.violations.is_some());
    let judgements: Vec<&Judgement> =
        findings.judgements.iter().filter(|judgement| judgement.is_worth_showing()).collect();
    let answer = answer(findings).join(" ");
    let own_claims = describe_own_claims(&judgements);
    html! {
        @if !unsafe_points.is_empty() { (unsafe_trials(&unsafe_points)) }
        @if !answer.is_empty() { p.lead #answer { (answer) } }
        p.lead {
            strong { (headline(&judgements, unsafe_points.is_empty())) }
            (own_claims)
            @if is_watched && unsafe_points.is_empty() { " No trial broke a safety property." }
        }
        (terms.in_text(&format!("{answer}{own_claims}")))
    }
}

/// A sentence on each of the user's own claims that is not violated, each after a space, unless they are many.
fn describe_own_claims(judgements: &[&Judgement]) -> String {
    let own = judgements.iter().filter(|judgement| judgement.is_users_own() && judgement.verdict != Verdict::Violated);
    let sentences: Vec<_> = own.map(|own| format!(" \"{}\" {}.", own.claim.statement, outcome(own.verdict))).collect();
    if sentences.len() <= MAX_OWN_CLAIMS { sentences.concat() } else { String::new() }
}

fn unsafe_trials(points: &[&Row]) -> Markup {
    let violations = points.iter().filter_map(|row| row.violations).map(u128::from).sum();
    let trials = points.iter().map(|row| u128::from(row.trials)).sum();
    html! {
        p.lead.unsafe {
            strong { "The safety property was broken" }
            " in " (count(violations)) " of the " (count(trials)) " trials at "
            @if let [only] = points { (only.point) } @else { (points.len()) " points, such as " (points[0].point) }
            ". " a href="#results" { "Results" } " has the counts, and the commands that replay such trials."
        }
    }
}

fn headline(judgements: &[&Judgement], is_safe: bool) -> String {
    let with = |verdict: Verdict| judgements.iter().filter(move |judgement| judgement.verdict == verdict);
    let violated: Vec<String> =
        with(Verdict::Violated).map(|judgement| format!("\"{}\"", judgement.claim.statement)).collect();
    match &violated[..] {
        _ if judgements.is_empty() => "No claim applies to these points.".to_owned(),
        [only] => format!("A claim is violated: {only}."),
        [first, ..] => format!("{} claims are violated, among them {first}.", violated.len()),
        [] if with(Verdict::NotApplicable).next().is_some() => {
            "No claim is violated, but not all could be tested.".to_owned()
        }
        [] if is_safe => "No claim is violated.".to_owned(),
        [] => "No claim about a mean is violated.".to_owned(),
    }
}
