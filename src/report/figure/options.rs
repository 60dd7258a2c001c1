//! The options that every kind of figure reads. Whatever is left open is chosen to suit the rows.

use super::range::AxisRange;
use crate::error::suggestion;
use crate::model::{Claim, Description};
use crate::report::Scale;
use crate::report::claim_text::find_claim;
use crate::report::comparison::ComparisonSpec;
use crate::report::factors::names::find_column;

/// Which columns go where, and how the values are shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    /// The column along the horizontal axis.
    pub x: Option<String>,
    /// The column along the vertical axis of a heat map.
    pub y: Option<String>,
    /// The columns whose values each get a series.
    pub by: Vec<String>,
    /// The columns whose values each get a panel.
    pub facet: Vec<String>,
    pub scale: Option<Scale>,
    pub comparison: ComparisonSpec,
    pub claims: ClaimSelection,
    pub log_x: Option<bool>,
    pub log_y: Option<bool>,
    pub x_range: AxisRange,
    pub y_range: AxisRange,
    /// The author's names for series, each as `LABEL=NAME`.
    pub names: Vec<String>,
    pub hidden: Vec<Part>,
}

/// A part of a figure that can be hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The exact values beside samples.
    Exact,
    /// The fitted laws and their constants.
    Fit,
    /// The lines of claims.
    Claims,
    /// The small print at the bottom.
    Note,
}

impl Part {
    const NAMED: [(&str, Self); 4] =
        [("exact", Self::Exact), ("fit", Self::Fit), ("claims", Self::Claims), ("note", Self::Note)];

    /// Reads a name. The error gives the remedy.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        find_named(text, &Self::NAMED, "part")
    }
}

/// Finds the thing that a `text` names, whatever its case and its spaces. The error gives the remedy.
pub(super) fn find_named<T: Copy>(text: &str, named: &[(&str, T)], noun: &str) -> Result<T, String> {
    let name = text.trim().to_lowercase().replace([' ', '_'], "-");
    let found = named.iter().find(|&&(known, _)| known == name).map(|&(_, thing)| thing);
    found.ok_or_else(|| format!("there is no such {noun}; {}", suggestion(text, named.iter().map(|&(name, _)| name))))
}

/// Which of the claims that apply to a figure's rows are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClaimSelection {
    /// All but the bounds that another improves on, and the lines that would repeat others or crowd the panel.
    #[default]
    Tightest,
    /// Every one.
    All,
    /// Those with these ids. An empty list draws none.
    Named(Vec<String>),
}

impl Options {
    pub fn hides(&self, part: Part) -> bool {
        self.hidden.contains(&part)
    }

    /// Whether the horizontal axis is logarithmic, if that was chosen or follows from its range.
    pub fn log_x(&self) -> Option<bool> {
        self.log_x.or(self.x_range.reaches_zero().then_some(false))
    }

    /// The same for the vertical axis.
    pub fn log_y(&self) -> Option<bool> {
        self.log_y.or(self.y_range.reaches_zero().then_some(false))
    }

    /// The columns that have been given an axis, panels or series.
    pub fn named_columns(&self) -> Vec<&str> {
        self.x.iter().chain(&self.y).chain(&self.facet).chain(&self.by).map(String::as_str).collect()
    }

    /// The columns without which a row cannot be shown.
    pub fn needed_columns(&self) -> impl Iterator<Item = &str> {
        let axes = self.x.iter().chain(&self.y).map(String::as_str);
        axes.chain(self.scale.as_ref().and_then(Scale::column))
    }

    /// Checks every name against the `protocols` and the `claims`, and writes it as they do.
    /// The error gives the remedy.
    pub fn resolve(&mut self, protocols: &[&Description], claims: &[Claim]) -> Result<(), String> {
        for name in self.x.iter_mut().chain(&mut self.y).chain(&mut self.facet).chain(&mut self.by) {
            *name = find_column(name, protocols).map_err(|problem| format!("{name}: {problem}"))?;
        }
        if let Some(scale) = self.scale.take() {
            self.scale = Some(scale.resolved(protocols).map_err(|problem| format!("the scale: {problem}"))?);
        }
        if let ClaimSelection::Named(ids) = &mut self.claims {
            for id in ids {
                *id = find_claim(id, claims, &[])?.id.clone();
            }
        }
        Ok(())
    }
}
