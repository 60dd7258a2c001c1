//! The events of one trial, kept so that each form of trace can go through them.

use std::fmt::{self, Debug, Display};

use super::overtaking::Overtaking;
use crate::model::{Event, Number, OwnedEvent};
use crate::report::digits::significant;

/// Up to this many processes, a line of text has room for a character for each.
pub const MAX_PROCESSES_IN_LINE: usize = 120;

/// The events of a trial, or as many as there was room for. All its times are in the protocol's unit.
pub struct Recording {
    /// The number of processes, counting any server.
    pub n: usize,
    /// The command that asks for this trial.
    pub command: String,
    /// In the order of time. Those before the `start` are the ones that are still in effect then.
    pub entries: Vec<RecordedEvent>,
    /// In the order of time. Each is among the entries too.
    pub overtakings: Vec<Overtaking>,
    pub start: f64,
    pub end: f64,
    /// How the trial ended, or why the recording did.
    pub ending: String,
    pub clock: Clock,
}

/// An event and its time.
pub struct RecordedEvent {
    pub time: f64,
    pub event: OwnedEvent,
}

impl Recording {
    /// Calls `see` with each event and its time.
    pub fn for_each(&self, mut see: impl FnMut(f64, Event<'_>)) {
        for entry in &self.entries {
            entry.event.show(|event| see(entry.time, event));
        }
    }

    /// Whether some event passes a test.
    pub fn any(&self, test: impl Fn(Event<'_>) -> bool) -> bool {
        let mut found = false;
        self.for_each(|_, event| found |= test(event));
        found
    }
}

/// Converts the ticks of a trial's events to the protocol's unit of time.
#[derive(Clone, Copy)]
pub struct Clock {
    pub ticks_per_unit: [Number; 2],
}

impl Clock {
    pub fn time(self, ticks: u64) -> f64 {
        Number::units(ticks, self.ticks_per_unit)
    }
}

/// Prints a time or another measure with the digits that a reader can use: at least four, and three after the point.
pub struct Rounded(pub f64);

impl Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = 4 + self.0.max(1.0).log10() as usize;
        f.pad(&significant(self.0, digits))
    }
}

/// A message as a trace shows it: `Bid { round: 1 }` becomes `Bid(round 1)`.
pub fn format_message(message: &dyn Debug) -> String {
    format!("{message:?}").replace(" { ", "(").replace(" }", ")").replace(": ", " ")
}

/// The states of the processes, as one digit or letter each.
pub fn format_states(states: &[u8]) -> String {
    states.iter().filter_map(|&state| char::from_digit(state.into(), 32)).collect()
}

pub fn format_bits(bits: &[bool]) -> String {
    bits.iter().map(|&bit| if bit { '1' } else { '0' }).collect()
}
