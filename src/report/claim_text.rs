//! How tables and figures name a claim, and write its formula and its source.

use super::digits::{percent, significant};
use crate::error::suggestion;
use crate::model::{Assertion, Claim, Formula, Relation};

/// A smaller tolerance only allows for rounding, and is not shown.
const MAX_UNSTATED_TOLERANCE: f64 = 1e-6;

/// Finds the claim with this id among those that have a formula.
///
/// The error gives the remedy, which may be one of the `keywords` that the caller takes in place of an id.
pub(super) fn find_claim<'a>(id: &str, claims: &'a [Claim], keywords: &[&str]) -> Result<&'a Claim, String> {
    let with_formula = || claims.iter().filter(|claim| claim.formula().is_some());
    with_formula().find(|claim| claim.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
        let known = with_formula().map(|claim| claim.id.as_str()).chain(keywords.iter().copied());
        format!("no claim with a value is named {id}; {}", suggestion(id, known))
    })
}

/// What a claim says of the mean, such as `≤ 0.64 N²` or `O(N log N)`.
pub fn published(claim: &Claim) -> String {
    match &claim.assertion {
        Assertion::Growth(law) => format!("O({law})"),
        Assertion::Exact => "ratio = 1".to_owned(),
        Assertion::Optimum { says, .. } => says.clone(),
        Assertion::Mean(Relation::Equals, formula) => format_formula("=", formula),
        Assertion::Mean(_, formula) | Assertion::Limit(_, formula, _) => {
            format_formula(claim.assertion.sign(), formula)
        }
    }
}

fn format_formula(sign: &str, formula: &Formula) -> String {
    let mut parts = vec![sign.to_owned()];
    if formula.constant != 1.0 || formula.unit.is_empty() {
        parts.push(significant(formula.constant, 6));
    }
    if !formula.unit.is_empty() {
        parts.push(formula.unit.clone());
    }
    if formula.tolerance > MAX_UNSTATED_TOLERANCE {
        parts.push(format!("± {}", percent(formula.tolerance)));
    }
    parts.join(" ")
}

/// The works that a source names, with `et al.` for each that has more than two authors.
pub(super) fn short_source(source: &str) -> String {
    let works: Vec<_> = source.split("; ").map(short_citation).collect();
    works.join("; ")
}

fn short_citation(work: &str) -> String {
    let authors: Vec<_> = work.split(", ").collect();
    match work.rsplit_once(' ') {
        Some((_, year)) if authors.len() > 2 && year.parse::<u16>().is_ok() => format!("{} et al. {year}", authors[0]),
        _ => work.to_owned(),
    }
}
