//! Which published bounds a reader can do without, since tighter ones cover the same points.

use rayon::prelude::*;

use super::{Judgement, Verdict};
use crate::model::{Assertion, Relation, Scope};
use crate::sweep::Row;

impl Judgement {
    /// Those of some `judgements` on these `rows` that matter, and how many others apply.
    ///
    /// A published bound does not matter if neither it nor a tighter one for all its points is violated, unless it is a
    /// headline of its protocol.
    pub fn that_matter(judgements: &[Self], rows: &[Row]) -> (Vec<Self>, usize) {
        let is_superseded = |judgement: &Self| {
            let can_go = judgement.is_borne_out() && !judgement.is_users_own() && judgement.claim.headline.is_none();
            can_go && judgements.iter().any(|other| other.is_borne_out() && other.is_tighter_than(judgement, rows))
        };
        let (superseded, kept): (Vec<_>, Vec<_>) = judgements.par_iter().cloned().partition(is_superseded);
        (kept, superseded.len())
    }

    fn is_borne_out(&self) -> bool {
        matches!(self.verdict, Verdict::Holds | Verdict::Consistent)
    }

    /// Whether it is a tighter bound than `other` at each of the `rows` that `other` covers.
    fn is_tighter_than(&self, other: &Self, rows: &[Row]) -> bool {
        let sign = match (&self.claim.assertion, &other.claim.assertion) {
            (Assertion::Mean(Relation::AtMost, _), Assertion::Mean(Relation::AtMost, _)) => 1.0,
            (Assertion::Mean(Relation::AtLeast, _), Assertion::Mean(Relation::AtLeast, _)) => -1.0,
            _ => return false,
        };
        let is_tighter_at = |row: &Row| match other.value_at(row) {
            Some(theirs) => self.value_at(row).is_some_and(|ours| sign * ours < sign * theirs),
            None => true,
        };
        self.protocol == other.protocol && rows.iter().all(is_tighter_at)
    }

    /// The value of its formula at a row, if it covers that.
    pub(crate) fn value_at(&self, row: &Row) -> Option<f64> {
        let is_of_protocol = self.protocol.as_deref().is_none_or(|id| id == row.point.description().id());
        if !is_of_protocol || self.claim.measure != row.measure || self.claim.scope(&row.point) != Scope::Inside {
            return None;
        }
        let formula = self.claim.formula()?;
        Some(formula.constant * formula.unit_at(&row.point))
    }
}
