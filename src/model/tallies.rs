//! The tallies of all the measures of one point.

use super::{Description, Measure, MeasureKind, Outcome, TIME};
use crate::stats::Tally;

/// Where trials are recorded. It applies the cut, so that every kernel censors alike.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Tallies {
    measures: Vec<Tally>,
    time: Option<usize>,
    cut: u64,
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "crate::is_default"))]
    violations: u64,
    /// The first plain trial that broke the safety property, and the first that was censored.
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "crate::is_default"))]
    first_bad: [Option<u64>; 2],
}

impl Tallies {
    /// Empty tallies. The `cut` applies to `time`, and the `limits` to each duration. Both are in the ticks of `time`.
    pub fn new(description: &Description, cut: Option<u64>, limits: &[u64]) -> Self {
        let time = description.measure(TIME);
        let tally = |measure: &Measure| Tally::new(if measure.kind == MeasureKind::Duration { limits } else { &[] });
        let cut = cut.unwrap_or(u64::MAX).min(Tally::MAX);
        Self {
            measures: description.measures.iter().map(tally).collect(),
            time,
            cut,
            violations: 0,
            first_bad: [None; 2],
        }
    }

    /// The time, in ticks, beyond which a trial is censored.
    pub fn cut(&self) -> u64 {
        self.cut
    }

    /// A trial as it is counted: censored, if its time lies beyond the cut.
    #[inline]
    pub fn after_cut(&self, mut outcome: Outcome) -> Outcome {
        if let Some(time) = self.time {
            outcome.cut_short(time, self.cut);
        }
        outcome
    }

    /// Records one trial.
    #[inline]
    pub fn record(&mut self, outcome: Outcome) {
        self.add(&self.after_cut(outcome));
    }

    /// Records the plain trial of this number, which can be replayed.
    #[inline]
    pub(super) fn record_numbered(&mut self, trial: u64, outcome: Outcome) {
        let outcome = self.after_cut(outcome);
        if outcome.is_violated() || outcome.is_censored() {
            self.note_bad([outcome.is_violated(), outcome.is_censored()].map(|bad| bad.then_some(trial)));
        }
        self.add(&outcome);
    }

    #[inline]
    fn add(&mut self, outcome: &Outcome) {
        self.violations += u64::from(outcome.is_violated());
        for (index, tally) in self.measures.iter_mut().enumerate() {
            match outcome.value(index) {
                Some(value) if outcome.is_censored_at(index) => tally.censor(value),
                Some(value) => tally.add(value),
                None => {}
            }
        }
    }

    fn note_bad(&mut self, trials: [Option<u64>; 2]) {
        self.first_bad
            .iter_mut()
            .zip(trials)
            .for_each(|(first, trial)| *first = first.iter().copied().chain(trial).min());
    }

    /// The first trial that broke the safety property, or else that was censored, if it can be replayed.
    pub fn first_bad(&self) -> Option<u64> {
        self.first_bad[0].or(self.first_bad[1])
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
        self.note_bad(other.first_bad);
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
