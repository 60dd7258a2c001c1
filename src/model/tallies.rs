//! The tallies of all the measures of one point.

use super::{Description, Outcome, TIME};
use crate::stats::Tally;

/// Where trials are recorded. It applies the cut, so that every kernel censors alike.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Tallies {
    measures: Vec<Tally>,
    time: Option<usize>,
    cut: u64,
    violations: u64,
}

impl Tallies {
    /// Empty tallies. The `cut` and the `limits` apply to `time`, and are in its ticks.
    pub fn new(description: &Description, cut: Option<u64>, limits: &[u64]) -> Self {
        let time = description.measure(TIME);
        let tally = |index| Tally::new(if Some(index) == time { limits } else { &[] });
        let cut = cut.unwrap_or(u64::MAX).min(Tally::MAX);
        Self { measures: (0..description.measures.len()).map(tally).collect(), time, cut, violations: 0 }
    }

    /// The time, in ticks, beyond which a trial is censored.
    pub fn cut(&self) -> u64 {
        self.cut
    }

    /// Records one trial.
    #[inline]
    pub fn record(&mut self, mut outcome: Outcome) {
        if let Some(time) = self.time.and_then(|index| outcome.values[index].as_mut())
            && *time > self.cut
        {
            (*time, outcome.censored) = (self.cut, true);
        }
        self.violations += u64::from(outcome.violated);
        for (tally, value) in self.measures.iter_mut().zip(outcome.values) {
            match value {
                Some(value) if outcome.censored => tally.censor(value),
                Some(value) => tally.add(value),
                None => {}
            }
        }
    }

    /// Records trials that measured nothing but their time. Any time beyond the cut stands for a censored trial.
    ///
    /// # Panics
    /// If the protocol has no `time`.
    pub fn record_times(&mut self, times: &[u64]) {
        self.measures[self.time.expect("the protocol measures time")].add_all(times, self.cut);
    }

    /// Adds other trials of the same point.
    pub fn merge(&mut self, other: &Self) {
        self.measures.iter_mut().zip(&other.measures).for_each(|(ours, theirs)| ours.merge(theirs));
        self.violations += other.violations;
    }

    /// A tally for each measure, in the order of the declaration.
    pub fn measures(&self) -> &[Tally] {
        &self.measures
    }

    /// How many trials broke the safety property.
    pub fn violations(&self) -> u64 {
        self.violations
    }
}
