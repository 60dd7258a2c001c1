//! Writes what is claimed of an election into its declaration: formulas for its means, and how they grow with N.

use crate::model::{Assertion, Claim, Description, Formula, Point, Relation};
use crate::stats::Growth;

/// The source of a claim that follows from the rules, and is not taken from a publication.
pub(super) const DERIVED: &str = "derived";

/// The parts of a [`Claim`] which says that the mean of `measure` stands in `relation` to `formula`.
pub(super) struct MeanClaim {
    pub id: &'static str,
    pub statement: &'static str,
    pub source: &'static str,
    pub measure: &'static str,
    pub relation: Relation,
    pub formula: Formula,
}

impl MeanClaim {
    /// Makes the claim, for the points that meet `condition`.
    pub fn only_if(self, condition: impl Fn(&Point) -> bool + Send + Sync + 'static) -> Claim {
        let assertion = Assertion::Mean(self.relation, self.formula);
        Claim::new(self.id, self.statement, self.source, assertion).about(self.measure).only_if(condition)
    }
}

/// A formula that has a value only at some points. The condition of its claim must leave out the other points.
pub(super) fn partial_formula(written: &str, value: fn(&Point) -> Option<f64>) -> Formula {
    Formula::new(1.0, written, move |point| value(point).unwrap_or(f64::NAN))
}

/// A formula that is a plain number, for a claim about a single setting.
pub(super) fn constant_formula(value: f64) -> Formula {
    Formula::new(value, "", |_| 1.0)
}

/// Declares how the mean of a measure is expected to grow with N.
pub(super) fn set_growth(description: &mut Description, measure: &str, growth: fn(&Point) -> Option<Growth>) {
    let index = description.measure(measure).expect("the measure is declared before its growth");
    description.measures[index].growth = growth;
}
