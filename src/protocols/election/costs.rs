//! The costs of an election that are known without sampling, such as its time and its messages.
//!
//! A protocol fills in a [`KnownCosts`] when it is built, and answers `Election::exact` and `Election::is_certain`
//! from it. The rules never read it, so the samples stay independent evidence for its formulas.

use crate::model::{Exact, Point, Statistic};
use crate::network;

/// The measure that counts the messages of every election.
pub(super) const MESSAGES: &str = "messages";

/// The known value of one measure.
#[derive(Clone, Copy)]
pub(super) enum Cost {
    /// Every trial has this value.
    Always(Exact),
    /// Trials may differ, and this is their mean.
    OnAverage(Exact),
}

impl Cost {
    /// A count that is the same in every trial.
    pub fn count(count: f64) -> Self {
        Self::Always(Exact::sure(count))
    }

    /// The mean of a count. Its error allows for the rounding in a sum of N terms.
    pub fn mean_count(mean: f64, point: &Point) -> Self {
        let relative_error = (point.n() + 2) as f64 * f64::EPSILON;
        Self::OnAverage(Exact::relative(mean, relative_error))
    }

    /// Converts a count of messages that are sent one after another to the time that they take.
    pub fn times_delay(self, point: &Point) -> Self {
        let time = self.mean().times(network::mean_delay(point));
        match self {
            Self::Always(_) if point.is("delay", "const") => Self::Always(time),
            _ => Self::OnAverage(time),
        }
    }

    fn mean(self) -> Exact {
        match self {
            Self::Always(mean) | Self::OnAverage(mean) => mean,
        }
    }
}

/// A table of the costs that are known at one point. It is empty by default.
#[derive(Default)]
pub(super) struct KnownCosts {
    by_measure: Vec<(&'static str, Cost)>,
    /// Whether all trials are alike, which makes even a measure without a formula certain.
    is_fixed_instance: bool,
}

impl KnownCosts {
    /// An empty table for a protocol that draws no random numbers and whose graph is not random.
    /// Its trials are all alike at a point that is a [fixed instance](network::is_fixed_instance).
    pub fn of_deterministic_protocol(point: &Point) -> Self {
        Self { by_measure: Vec::new(), is_fixed_instance: network::is_fixed_instance(point) }
    }

    /// Records the cost of a measure that has none yet.
    pub fn add(&mut self, measure: &'static str, cost: Cost) {
        self.by_measure.push((measure, cost));
    }

    /// Whether a measure has the same value in every trial.
    pub fn is_certain(&self, measure: &str) -> bool {
        self.is_fixed_instance || matches!(self.get(measure), Some(Cost::Always(_)))
    }

    /// The exact value of a statistic. Only means are known.
    pub fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        if statistic != Statistic::Mean {
            return None;
        }
        self.get(measure).map(Cost::mean)
    }

    fn get(&self, measure: &str) -> Option<Cost> {
        self.by_measure.iter().find(|(name, _)| *name == measure).map(|&(_, cost)| cost)
    }
}
