//! What is known beforehand of an election's time and messages.

use crate::model::{Exact, Point, Statistic, TIME};
use crate::network;

/// A number of messages, or of delays one after another.
#[derive(Clone, Copy)]
pub enum Count {
    Always(f64),
    OnAverage(f64),
}

/// The counts that are known at one point.
pub struct KnownCosts {
    pub time: Option<Known>,
    pub messages: Option<Known>,
    /// Whether every trial is the same, whatever it costs.
    pub is_fixed: bool,
}

/// The mean of a measure, and whether every trial has just that value.
#[derive(Clone, Copy)]
pub struct Known {
    pub mean: Exact,
    pub certain: bool,
}

impl Known {
    pub fn always(mean: Exact) -> Self {
        Self { mean, certain: true }
    }
}

impl KnownCosts {
    pub fn new(point: &Point, delays: Option<Count>, messages: Option<Count>) -> Self {
        let known = |count| match count {
            Count::Always(mean) => Known::always(Exact::sure(mean)),
            // It may be a sum of N terms.
            Count::OnAverage(mean) => {
                Known { mean: Exact::relative(mean, (point.n() + 2) as f64 * f64::EPSILON), certain: false }
            }
        };
        let time = delays.map(known).map(|delays| Known {
            mean: delays.mean.times(network::mean_delay(point)),
            certain: delays.certain && point.is("delay", "const"),
        });
        Self { time, messages: messages.map(known), is_fixed: false }
    }

    /// The same for a protocol that has no chance of its own, and whose graph has none.
    pub fn without_chance(point: &Point, delays: Option<Count>, messages: Option<Count>) -> Self {
        Self { is_fixed: network::is_fixed_instance(point), ..Self::new(point, delays, messages) }
    }

    fn of(&self, measure: &str) -> Option<Known> {
        match measure {
            TIME => self.time,
            "messages" => self.messages,
            _ => None,
        }
    }

    pub fn is_certain(&self, measure: &str) -> bool {
        self.is_fixed || self.of(measure).is_some_and(|known| known.certain)
    }

    pub fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.of(measure).filter(|_| statistic == Statistic::Mean).map(|known| known.mean)
    }
}

/// How many processes are up at the start.
pub fn live(point: &Point) -> u64 {
    point.n().saturating_sub(point.whole("crashed"))
}

/// How many processes start.
pub fn starters(point: &Point) -> u64 {
    network::starter_count(point).min(live(point))
}
