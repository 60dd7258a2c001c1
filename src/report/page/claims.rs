//! The section of a report that says what became of each claim.

use maud::{Markup, html};

use super::download::csv_link;
use super::tables;
use super::terms::{Terms, VERDICTS};
use crate::analysis::{Findings, Judgement, Verdict};
use crate::report::TableForms;
use crate::report::table::display;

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
