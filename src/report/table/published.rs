//! What a claim says of one row, for a table to put beside it.

use super::display;
use crate::model::{Assertion, Claim, Relation, Scope, switch};
use crate::report::claim_text::find_claim;
use crate::report::digits::significant;
use crate::sweep::Row;

/// Which claim a table shows beside each row.
#[derive(Clone, Debug, Default)]
pub(crate) enum Selection {
    #[default]
    None,
    /// Of the protocol's claims, an equality, or else the least upper bound, or else the greatest lower bound.
    Tightest,
    Named(Claim),
}

/// What a claim says of a row.
pub(crate) struct Published {
    /// The formula, with any remark in brackets.
    pub formula: String,
    /// Its value at the row, in the unit of the cell.
    pub value: String,
    pub both: String,
}

impl Selection {
    /// Reads `true`, `false` or the id of one of the `claims`. The error gives the remedy.
    pub fn parse(text: &str, claims: &[Claim]) -> Result<Self, String> {
        match switch(text) {
            Ok(true) => Ok(Self::Tightest),
            Ok(false) => Ok(Self::None),
            Err(_) => find_claim(text, claims, &[]).cloned().map(Self::Named),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// What the chosen claim says of a row whose cell is divided by `divisor`, to so many `digits`.
    pub fn of(&self, row: &Row, divisor: f64, digits: usize) -> Option<Published> {
        let claim = match self {
            Self::None => return None,
            Self::Tightest => tightest(row)?,
            Self::Named(claim) => claim,
        };
        let value = significant(value_at(claim, row)? / divisor, digits);
        let said = display::published(claim);
        let said = said.trim_start_matches("= ");
        let remark = claim.statement.find(" (").map_or("", |at| &claim.statement[at..]);
        let both = match divisor {
            1.0 if said == value => format!("{said}{remark}"),
            1.0 => format!("{said} = {value}{remark}"),
            _ => format!("{value}, from {said}{remark}"),
        };
        Some(Published { formula: format!("{said}{remark}"), value, both })
    }
}

/// The value of a claim's formula at a row that the claim covers.
fn value_at(claim: &Claim, row: &Row) -> Option<f64> {
    let covers = claim.measure == row.measure && claim.scope(&row.point) == Scope::Inside;
    claim.formula().filter(|_| covers).map(|formula| formula.constant * formula.unit_at(&row.point))
}

fn tightest(row: &Row) -> Option<&Claim> {
    let looseness = |claim: &Claim| {
        let value = value_at(claim, row)?;
        match &claim.assertion {
            Assertion::Mean(Relation::Equals, formula) => Some([0.0, formula.tolerance]),
            Assertion::Mean(Relation::AtMost, _) => Some([1.0, value]),
            Assertion::Mean(Relation::AtLeast, _) => Some([2.0, -value]),
            _ => None,
        }
    };
    let ranked = row.point.description().claims.iter().filter_map(|claim| Some((looseness(claim)?, claim)));
    ranked.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, claim)| claim)
}
