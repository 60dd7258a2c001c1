//! The brief label on the line of a claim, and the sentence about it in the caption.

use std::collections::BTreeSet;

use super::curve::nearly_equal;
use crate::model::{Assertion, Claim, Formula, Point, Relation};
use crate::report::claim_text::{published, short_source};
use crate::report::digits::significant;
use crate::report::figure::data::PlotData;
use crate::report::figure::series::SeriesSet;

/// The significant digits of a constant on a line. The caption has more.
const LABEL_DIGITS: usize = 3;

/// A longer formula, or a longer label of series, is left to the caption.
const MAX_FORMULA_LENGTH: usize = 24;
const MAX_SCOPE_LENGTH: usize = 24;

/// The caption names the series that a claim applies to if there are at most this many, and otherwise counts them.
const MAX_NAMED_SERIES: usize = 3;

/// A claim that has been drawn.
pub struct DrawnClaim<'a> {
    pub claim: &'a Claim,
    /// The series that it applies to.
    pub series: BTreeSet<usize>,
    /// Whether it has several lines in one panel.
    pub has_several_lines: bool,
}

impl DrawnClaim<'_> {
    /// Such as `bound 0.114 N² (full)`. The constant is rounded, so a word stands in place of a sign such as ≤.
    pub fn label(&self, data: &PlotData<'_>, all: &SeriesSet) -> String {
        let kind = match self.claim.assertion {
            Assertion::Mean(Relation::AtMost, _) => "bound",
            Assertion::Mean(Relation::AtLeast, _) => "lower bound",
            Assertion::Limit(Relation::Equals, ..) => "limit",
            Assertion::Limit(Relation::AtMost, ..) => "limit at most",
            Assertion::Limit(Relation::AtLeast, ..) => "limit at least",
            _ => "formula",
        };
        let formula = self.claim.formula().map(|formula| self.brief_formula(data, formula));
        let formula = formula.filter(|text| text.chars().count() <= MAX_FORMULA_LENGTH);
        let mut label = format!("{kind} {}", formula.as_ref().unwrap_or(&self.claim.id));
        // A study's own claim has its name as both.
        let Claim { id, statement, .. } = self.claim;
        if id == statement && formula.is_some() && id.chars().count() <= MAX_SCOPE_LENGTH {
            label = format!("{id}: {label}");
        }
        if self.series.len() < all.count() {
            let scope = all.common_label(&self.series).filter(|scope| scope.chars().count() <= MAX_SCOPE_LENGTH);
            label += &format!(" ({})", scope.as_deref().unwrap_or("some series"));
        }
        label
    }

    /// A formula with its constant rounded. A unit such as N²/4D is shortened to N² if it comes to that in all the rows.
    fn brief_formula(&self, data: &PlotData<'_>, formula: &Formula) -> String {
        let is_square = |point: &Point| nearly_equal(formula.unit_at(point), (point.n() as f64).powi(2));
        let mut covered = data.design.rows().filter(|row| self.claim.scope(&row.point).has_value());
        let is_plain_square = formula.unit.starts_with("N²") && covered.all(|row| is_square(&row.point));
        let unit = if is_plain_square && data.scale.column().is_none() { "N²" } else { &formula.unit };
        if formula.constant == 1.0 && !unit.is_empty() {
            return unit.to_owned();
        }
        format!("{} {unit}", significant(formula.constant, LABEL_DIGITS)).trim_end().to_owned()
    }

    /// What the claim with this `label` says, and who says so.
    pub fn sentence(&self, label: &str, all: &SeriesSet) -> String {
        let Claim { id, statement, source, .. } = self.claim;
        let name = if label.contains(id) && id != statement { format!(" ({id})") } else { String::new() };
        let mut sentence = format!("{statement}{name}: mean {}", published(self.claim));
        if !source.is_empty() {
            sentence += &format!(" [{}]", short_source(source));
        }
        if self.series.len() < all.count() {
            sentence += &format!(", for {}", self.name_series(all));
        }
        if self.has_several_lines {
            sentence += ", with a line for each of its values";
        }
        sentence + "."
    }

    /// The labels of its series, or their number if they are many.
    fn name_series(&self, all: &SeriesSet) -> String {
        if let Some(label) = all.common_label(&self.series) {
            return label;
        }
        if self.series.len() > MAX_NAMED_SERIES {
            return format!("{} of the series", self.series.len());
        }
        Vec::from_iter(self.series.iter().map(|&index| all.series[index].label.as_str())).join(" and ")
    }
}
