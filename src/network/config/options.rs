//! The network's simple parameters, and a point's values for them with their types.

use super::delay::{DELAY, Delay};
use super::link_delays::LINK_DELAYS;
use super::timeline::{FAULTS, Fault};
use crate::error::InputError;
use crate::model::{Choice, Domain, Fallback, Number, Parameter, Point, Value};

pub const CRASHED: &str = "crashed";
pub const HEARTBEAT: &str = "heartbeat";
pub const SUSPECT_AFTER: &str = "suspect-after";
const LINKS: &str = "links";
const REORDERING: &str = "reordering";
const LOSS: &str = "loss";
const DUPLICATION: &str = "duplication";
const DRIFT: &str = "drift";
const MAX_EVENTS: &str = "max-events";

/// The geometric topology declares these two.
const SPEED: &str = "speed";
const TRAVEL: &str = "travel";

/// The most processes in a network.
pub const MAX_PROCESSES: u64 = 1_000_000;

/// The most that a trial's cap on events can be.
pub const MAX_EVENT_CAP: u64 = 50_000_000_000;

/// The parameters for what can go wrong from the start of a trial on.
pub fn unreliability_parameters() -> [Parameter; 4] {
    let orders = vec![
        Choice::new("fifo", "no message overtakes another on its link"),
        Choice::new(REORDERING, "each message takes its own delay"),
    ];
    let crashed_help = "processes that are down at the start, those with the highest ids";
    [
        Parameter::new(LINKS, "whether messages keep their order", Domain::Choices(orders)).or("fifo"),
        Parameter::new(LOSS, "the chance that a message is lost", Domain::Share).titled("probability of loss").or("0"),
        Parameter::new(DUPLICATION, "the chance that a message arrives twice", Domain::Share)
            .titled("probability of duplication")
            .or("0"),
        Parameter::new(CRASHED, crashed_help, Domain::Whole { least: 0, most: MAX_PROCESSES, odd: false })
            .titled("crashed processes")
            .or("0"),
    ]
}

pub fn drift_parameter() -> Parameter {
    Parameter::new(DRIFT, "the most by which a clock's rate differs from 1", Domain::Share)
        .titled("clock drift")
        .or("0")
}

pub fn detector_parameters() -> [Parameter; 2] {
    let heartbeat_help =
        "the time between heartbeats, by default 2 mean delays, or a quarter of the longest if that is more";
    let suspect_help = "the silence that makes a process suspect, by default 2 heartbeats and the longest delay";
    [
        Parameter::new(HEARTBEAT, heartbeat_help, Domain::Positive).otherwise(Fallback::Absent),
        Parameter::new(SUSPECT_AFTER, suspect_help, Domain::Positive).otherwise(Fallback::Absent),
    ]
}

pub fn event_cap_parameter() -> Parameter {
    let help = "events after which a trial is censored, by default 20,000 + 1,000 N + 10 N (N + links)";
    let domain = Domain::Whole { least: 1, most: MAX_EVENT_CAP, odd: false };
    Parameter::cap(MAX_EVENTS, help, domain).otherwise(Fallback::Absent)
}

/// How the processes of a geometric topology move.
#[derive(Clone, Copy, Debug)]
pub struct Mobility {
    /// The radio ranges that a process travels in one move.
    pub speed: f64,
    /// How many moves there are. One happens in each mean delay.
    pub moves: u64,
}

/// A point's values for the network's parameters.
///
/// A parameter that the point lacks reads as on a network where nothing goes wrong.
#[derive(Clone, Copy)]
pub struct Options<'a>(&'a Point);

impl<'a> Options<'a> {
    pub fn at(point: &'a Point) -> Self {
        Self(point)
    }

    /// The law of the delays, if the point has one.
    pub fn delay(self) -> Result<Option<Delay>, InputError> {
        self.0.get(DELAY).map(Delay::new).transpose()
    }

    /// Whether the delays differ by link.
    pub fn has_link_delays(self) -> bool {
        self.0.get(LINK_DELAYS).is_some()
    }

    /// Whether a message waits for the one before it on its link.
    pub fn is_fifo(self) -> bool {
        !self.0.is(LINKS, REORDERING)
    }

    /// The chance that a message is lost, unless it is 0.
    pub fn loss(self) -> Option<Number> {
        self.positive(LOSS)
    }

    /// The chance that a message arrives twice, unless it is 0.
    pub fn duplication(self) -> Option<Number> {
        self.positive(DUPLICATION)
    }

    /// The most by which a clock's rate differs from 1, unless it is 0.
    pub fn drift(self) -> Option<Number> {
        self.positive(DRIFT)
    }

    /// How many processes are down at the start.
    pub fn crashed(self) -> u64 {
        self.positive(CRASHED).and_then(Number::as_whole).unwrap_or(0)
    }

    /// The faults of the timeline, in order.
    pub fn faults(self) -> &'a [Fault] {
        self.0.get(FAULTS).and_then(Value::content::<Vec<Fault>>).map_or(&[], Vec::as_slice)
    }

    /// How the processes move, if they do.
    pub fn motion(self) -> Option<Mobility> {
        let speed = self.positive(SPEED)?.to_f64();
        let moves = self.positive(TRAVEL)?.as_whole()?;
        Some(Mobility { speed, moves })
    }

    /// The cap on a trial's events, if the user has set one.
    pub fn event_cap(self) -> Option<u64> {
        self.positive(MAX_EVENTS)?.as_whole()
    }

    fn positive(self, name: &str) -> Option<Number> {
        self.0.get(name)?.number().filter(|&number| number > Number::ZERO)
    }
}
