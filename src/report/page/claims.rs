//! The section of a report that says what became of each claim.

use maud::{Markup, html};

use super::download::csv_link;
use super::tables;
use super::terms::Terms;
use crate::analysis::{Findings, Judgement, Verdict};
use crate::report::TableForms;
use crate::report::table::display;

/// What each verdict means, in the order in which they are explained.
const VERDICTS: [(Verdict, &str); 5] = [
    (Verdict::Violated, "an interval lies outside the claim"),
    (Verdict::Holds, "every interval lies inside the claim"),
    (Verdict::Consistent, "no interval lies outside the claim, but some reach across it, as they must for an equality"),
    (Verdict::Undecided, "the claim needs a good fit over more sizes"),
    (Verdict::NotApplicable, "no point meets the conditions of the claim"),
];

/// The section, if any claim applies. The bounds that tighter ones make needless are only in its file.
pub fn section(findings: &Findings, terms: &mut Terms<'_>) -> Option<Markup> {
    let (mut shown, superseded) = Judgement::that_matter(&findings.judgements, &findings.rows);
    // The violated claims come first.
    shown.sort_by_key(|judgement| judgement.verdict != Verdict::Violated);
    let mut table = display::claims(&shown);
    if table.table.height() == 0 {
        return None;
    }
    table.notes.extend(display::superseded_note(superseded, "The file below has them."));
    let occurs =
        |verdict: Verdict| shown.iter().any(|judgement| judgement.is_worth_showing() && judgement.verdict == verdict);
    Some(html! {
        p.terms {
            @for (verdict, meaning) in VERDICTS { @if occurs(verdict) { b { (verdict) } ": " (meaning) ". " } }
        }
        (tables::without_files(&table, terms))
        p.save { "Save:" (csv_link("claims", findings.judgements.len(), || findings.judgements.full())) }
    })
}
