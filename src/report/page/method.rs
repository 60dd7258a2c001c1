//! The section of a report that says what was measured, and how the numbers and the verdicts came about.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use crate::analysis::{FALSE_ALARMS, Findings, Judgement, Verdict};
use crate::model::{Description, ProtocolLabels};
use crate::report::digits::{count, percent};
use crate::sweep::Row;

pub fn section(Findings { rows, judgements, .. }: &Findings, protocols: &[&Description]) -> Markup {
    let labels = ProtocolLabels::of(protocols.iter().map(|protocol| protocol.id()));
    let works = cited_works(judgements);
    html! {
        @for protocol in protocols {
            p { strong { (labels.label(protocol.id())) } ": " (protocol.summary) "." }
        }
        ul {
            (sampling_items(rows))
            li {
                "Exact values come from formulas or Markov chains, "
                "and show only the digits that their error bound supports."
            }
            li {
                "A fit is weighted, and drops the smallest sizes until the law fits. "
                "Its interval allows for the lower-order terms that it lacks."
            }
            li {
                "The intervals that judge the claims are widened, so that the whole report has a chance of at most "
                (percent(FALSE_ALARMS)) " to call any true claim violated."
            }
        }
        @if !works.is_empty() {
            p.note { "Sources: " (distinct_list(works.iter().map(|work| format!("[{work}]")))) "." }
        }
    }
}

/// The list items about the trials, if there were any.
fn sampling_items(rows: &[Row]) -> Markup {
    // The rows of one run at one point share their trials, so one row stands for them all.
    let mut row_of_run = BTreeMap::new();
    for row in rows.iter().filter(|row| row.is_sampled()) {
        row_of_run.insert((row.point.key(), row.run()), row);
    }
    if row_of_run.is_empty() {
        return html! {};
    }
    let trials = row_of_run.values().map(|row| u128::from(row.trials)).sum();
    let seeds = distinct_list(row_of_run.values().map(|row| row.sampling.seed.to_string()));
    let coverages = distinct_list(row_of_run.values().map(|row| percent(row.sampling.confidence)));
    html! {
        li {
            "There are " (count(trials)) " independent trials at " (row_of_run.len()) " point(s), "
            "with seed " (seeds) ". "
            "They follow the protocol's rules, and use none of the formulas that they are compared with."
        }
        li {
            "Intervals have a coverage of " (coverages) ". "
            "For a mean it is Student's interval, corrected for skew, and has no upper limit where a few trials "
            "dominate the variance or a trial can stall. For a probability it is Clopper and Pearson's."
        }
        li {
            "A trial that is cut short is censored. It is never dropped or averaged in, so only a lower limit remains."
        }
    }
}

/// The publications behind those of the protocols' claims that were tested.
fn cited_works(judgements: &[Judgement]) -> Vec<&str> {
    let mut works = Vec::new();
    for judgement in judgements {
        let is_users_own = judgement.protocol.is_none();
        if judgement.verdict != Verdict::NotApplicable && !is_users_own {
            works.extend(judgement.claim.source.split("; "));
        }
    }
    works.retain(|work| !work.starts_with("computed") && !work.starts_with("derived"));
    works
}

/// Some texts in order, each once, with commas between them.
fn distinct_list(texts: impl Iterator<Item = String>) -> String {
    let distinct: BTreeSet<String> = texts.collect();
    Vec::from_iter(distinct).join(", ")
}
