//! What a protocol asks of the network, and the parameters that follow from that.

use super::delay::Delay;
use super::ids::{IdOrder, Starters};
use super::link_delays::LinkDelays;
use super::timeline;
use crate::graph::{Shape, Topology};
use crate::model::{Choice, Domain, Fallback, Parameter, SIZE};

/// The most processes in a network.
const MAX_PROCESSES: u64 = 1_000_000;

/// The most processes that are all linked to each other.
const MAX_IN_CLIQUE: u64 = 2000;

/// The most that a trial's cap on events can be.
pub(crate) const MAX_EVENTS: u64 = 50_000_000_000;

/// What a protocol asks of the network.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub(crate) shape: Shape,
    pub(crate) ids: bool,
    pub(crate) starters: bool,
    pub(crate) timers: bool,
    pub(crate) detector: bool,
    pub(crate) failover: bool,
    pub(crate) server: bool,
}

impl Needs {
    /// A graph of this shape, whose processes have ids and any of which may start.
    pub const fn on(shape: Shape) -> Self {
        Self { shape, ids: true, starters: true, timers: false, detector: false, failover: false, server: false }
    }

    /// The processes do not use their ids.
    #[must_use]
    pub const fn anonymous(self) -> Self {
        Self { ids: false, ..self }
    }

    /// All processes start.
    #[must_use]
    pub const fn all_starting(self) -> Self {
        Self { starters: false, ..self }
    }

    /// The processes set timers, on clocks that may drift.
    #[must_use]
    pub const fn with_timers(self) -> Self {
        Self { timers: true, ..self }
    }

    /// The processes set timers, and [watch](super::Context::watch) each other's heartbeats.
    #[must_use]
    pub const fn with_detector(self) -> Self {
        Self { detector: true, ..self.with_timers() }
    }

    /// A leader that fails is replaced, and the measure `failover` says how soon.
    #[must_use]
    pub const fn with_failover(self) -> Self {
        Self { failover: true, ..self }
    }

    /// On the complete graph, process 0 serves the others, which are numbered 1 to N. `--crashed` spares it.
    #[must_use]
    pub const fn with_server(self) -> Self {
        Self { server: true, ..self.anonymous() }
    }

    /// The size, which is the first parameter.
    pub fn size(self) -> Parameter {
        let most = if self.shape == Shape::Complete { MAX_IN_CLIQUE } else { MAX_PROCESSES };
        Parameter::new(SIZE, "number of processes", Domain::Whole { least: 2, most, odd: false })
    }

    /// The network's other parameters.
    pub fn parameters(self) -> Vec<Parameter> {
        let count = |least, most| Domain::Whole { least, most, odd: false };
        let choices = |all: &[(&'static str, &'static str)]| {
            Domain::Choices(all.iter().map(|(name, help)| Choice::new(name, help)).collect())
        };
        let links =
            [("fifo", "no message overtakes another on its link"), ("reordering", "each message takes its own delay")];
        let faults = Domain::Other("none, or a timeline such as crash:leader@50+restart@80", timeline::parse);
        let time = |name, help| Parameter::new(name, help, Domain::Positive).otherwise(Fallback::Absent);
        let starters = Parameter::new("starters", "processes that start by themselves", count(1, MAX_PROCESSES))
            .otherwise(Fallback::Size);
        let optional = [
            (self.ids, IdOrder::parameter()),
            (self.starters && self.ids, Starters::parameter()),
            (self.starters && self.ids, starters.clone().only_with("starter-ids", &["any", "lowest", "highest"])),
            (self.starters && !self.ids, starters),
            (true, Delay::parameter()),
            (true, LinkDelays::parameter(self)),
            (true, Parameter::new("links", "whether messages keep their order", choices(&links)).or("fifo")),
            (true, Parameter::new("loss", "the chance that a message is lost", Domain::Share).or("0")),
            (true, Parameter::new("duplication", "the chance that a message arrives twice", Domain::Share).or("0")),
            (
                true,
                Parameter::new(
                    "crashed",
                    "processes that are down at the start, those with the highest ids",
                    count(0, MAX_PROCESSES),
                )
                .or("0"),
            ),
            (true, Parameter::new("faults", "what befalls the processes, and when", faults).or("none")),
            (
                self.timers,
                Parameter::new("drift", "the most by which a clock's rate differs from 1", Domain::Share).or("0"),
            ),
            (
                self.detector,
                time(
                    "heartbeat",
                    "the time between heartbeats, by default 2 mean delays, or a quarter of the longest if that is more",
                ),
            ),
            (
                self.detector,
                time(
                    "suspect-after",
                    "the silence that makes a process suspect, by default 2 heartbeats and the longest delay",
                ),
            ),
            (
                true,
                Parameter::cap(
                    "max-events",
                    "events after which a trial is censored, by default 20,000 + 1,000 N + 10 N (N + links)",
                    count(1, MAX_EVENTS),
                )
                .otherwise(Fallback::Absent),
            ),
        ];
        Topology::parameters(self.shape)
            .into_iter()
            .chain(optional.into_iter().filter(|(wanted, _)| *wanted).map(|(_, one)| one))
            .collect()
    }
}
