//! What a study found.

use crate::analysis::{Judgement, SeriesFit, Verdict};
use crate::sweep::Row;

/// The results of a study.
#[derive(Default)]
pub struct Findings {
    /// A row for each point and measure.
    pub rows: Vec<Row>,
    /// The minima that the searches found.
    pub optima: Vec<Row>,
    /// A fit for each series that has enough sizes.
    pub fits: Vec<SeriesFit>,
    /// A verdict on each claim.
    pub judgements: Vec<Judgement>,
}

impl Findings {
    /// The claims that the samples refute.
    pub fn violated(&self) -> impl Iterator<Item = &Judgement> {
        self.judgements.iter().filter(|judgement| judgement.verdict == Verdict::Violated)
    }
}
