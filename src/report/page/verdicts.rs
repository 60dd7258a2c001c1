//! The first section of a report: whether a safety property was broken, and what became of each claim.

use maud::{Markup, html};

use crate::analysis::{Judgement, Verdict};
use crate::report::html::{self, TableStyle};
use crate::report::table::display;
use crate::sweep::Row;

/// The order in which the verdicts are counted.
const VERDICTS: [Verdict; 5] =
    [Verdict::Violated, Verdict::Holds, Verdict::Consistent, Verdict::Undecided, Verdict::NotApplicable];

pub fn section(judgements: &[Judgement], rows: &[Row], optima: &[Row]) -> Markup {
    let mut shown = judgements.to_vec();
    shown.retain(Judgement::is_worth_showing);
    // The violated claims come first.
    shown.sort_by_key(|judgement| judgement.verdict != Verdict::Violated);

    // Each point has one row for the mean of its first measure.
    let points = rows.iter().chain(optima).filter(|row| row.is_first_mean());
    let violations: Vec<u64> = points.filter_map(|row| row.violations).filter(|&count| count > 0).collect();
    let is_safe = violations.is_empty();
    html! {
        @if !is_safe {
            p.lead {
                strong { "The safety property was broken" }
                " in " (violations.iter().sum::<u64>()) " trial(s) at " (violations.len()) " point(s); "
                "see the column violations under Results."
            }
        }
        @if shown.is_empty() {
            p.lead { "No claim applies to these points." }
        } @else {
            p.lead { strong { (headline(&shown, is_safe)) } " (" (counts(&shown)) ")" }
            (html::table(&display::claims(&shown), TableStyle::Cards))
        }
    }
}

fn headline(judgements: &[Judgement], is_safe: bool) -> &'static str {
    if count(judgements, Verdict::Violated) > 0 {
        "A claim is violated."
    } else if count(judgements, Verdict::NotApplicable) > 0 {
        "A claim of the study matches no point. No other is violated."
    } else if is_safe {
        "No claim is violated."
    } else {
        "No claim about a mean is violated."
    }
}

/// How often each verdict occurs, as in `holds: 3, consistent: 1`.
fn counts(judgements: &[Judgement]) -> String {
    let mut counts = Vec::new();
    for verdict in VERDICTS {
        let count = count(judgements, verdict);
        if count > 0 {
            counts.push(format!("{verdict}: {count}"));
        }
    }
    counts.join(", ")
}

fn count(judgements: &[Judgement], verdict: Verdict) -> usize {
    judgements.iter().filter(|judgement| judgement.verdict == verdict).count()
}
