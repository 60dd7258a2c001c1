//! What a trial of mutual exclusion measures. Each value is a mean over the trial's measured entries.

use crate::model::{Measure, MeasureKind, Outcome};

/// One of the measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    ResponseTime,
    Messages,
    SyncDelay,
    Throughput,
}

impl Quantity {
    /// In the order of the declaration. The first is a time, which gives traces their unit.
    pub const ALL: [Self; 4] = [Self::ResponseTime, Self::Messages, Self::SyncDelay, Self::Throughput];

    pub fn measure(self) -> Measure {
        match self {
            Self::ResponseTime => {
                Measure::new("response_time", "the time from a request until its site leaves, in the unit of the delay")
            }
            Self::Messages => Measure::new("messages", "messages for each entry").titled("messages per entry"),
            Self::SyncDelay => {
                Measure::new("sync_delay", "the time from an exit until the next entry, when a site is waiting")
                    .titled("synchronization delay")
            }
            Self::Throughput => Measure {
                kind: MeasureKind::Rate,
                ..Measure::new("throughput", "entries in a unit of time, except at low load")
            },
        }
    }
}

/// The measures of one trial, each in its own ticks.
pub struct Readings {
    pub response_time: u64,
    pub messages: u64,
    /// It is `None` if no site was waiting at any exit.
    pub sync_delay: Option<u64>,
    /// The throughput is one over the mean of this. It is `None` at low load.
    pub time_per_entry: Option<u64>,
}

impl Readings {
    /// Lower bounds for a trial whose entries did not all happen. Nothing is known but that a mean is not negative.
    pub fn lower_bounds(is_low_load: bool) -> Self {
        let unless_low_load = if is_low_load { None } else { Some(0) };
        Self { response_time: 0, messages: 0, sync_delay: unless_low_load, time_per_entry: unless_low_load }
    }

    pub fn to_outcome(&self) -> Outcome {
        Outcome::settled(Quantity::ALL.map(|quantity| match quantity {
            Quantity::ResponseTime => Some(self.response_time),
            Quantity::Messages => Some(self.messages),
            Quantity::SyncDelay => self.sync_delay,
            Quantity::Throughput => self.time_per_entry,
        }))
    }
}
