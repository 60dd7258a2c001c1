//! The parameters of the bully election, and the waits that follow from them.

use crate::error::InputError;
use crate::model::{Choice, Domain, Fallback, Parameter, Point};
use crate::network::{Needs, Setup, Shape};

pub(super) const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();

/// The longest quiet period, in ticks. It leaves room to add and double such periods.
const MAX_QUIET_PERIOD: u64 = 1 << 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    Textbook,
    GarciaMolina,
    Broadcast,
}

/// The parameters at one point, with times in ticks.
pub(super) struct Settings {
    pub variant: Variant,
    /// How long a process waits for an answer.
    pub patience: u64,
    /// With `garcia-molina`, the time between a coordinator's checks on the others.
    pub check_every: u64,
    /// A time that is long enough for the slowest clock to suspect a leader, or to end an election.
    pub quiet_period: u64,
}

pub(super) fn parameters() -> [Parameter; 2] {
    let variants = vec![
        Choice::new("textbook", "a process asks those above it, and wins if none answers"),
        Choice::new("garcia-molina", "the same, but it halts those below it before it leads, as in the paper"),
        Choice::new("broadcast", "all claim the lead, and yield to a greater claim"),
    ];
    let patience_help = "the wait for an answer, by default the fewest whole mean delays that outlast any round trip";
    [
        Parameter::variant("how the greatest id is found", variants).or("textbook"),
        Parameter::new("patience", patience_help, Domain::Positive)
            .otherwise(Fallback::Absent)
            .only_with("variant", &["textbook", "garcia-molina"]),
    ]
}

impl Variant {
    pub fn at(point: &Point) -> Self {
        if point.is("variant", "garcia-molina") {
            Self::GarciaMolina
        } else if point.is("variant", "broadcast") {
            Self::Broadcast
        } else {
            Self::Textbook
        }
    }
}

impl Settings {
    pub fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let variant = Variant::at(point);
        let patience = setup.parameter_ticks(point, "patience")?.unwrap_or(default_patience(setup));

        let waits_per_election = if variant == Variant::GarciaMolina { 3 } else { 1 };
        let on_own_clock = setup.suspect_after + waits_per_election * patience;
        let slowest_clock_rate = 1.0 - setup.drift;
        let quiet_period = ((on_own_clock as f64 / slowest_clock_rate) as u64).min(MAX_QUIET_PERIOD);

        Ok(Self { variant, patience, check_every: setup.suspect_after, quiet_period })
    }
}

/// The fewest whole mean delays that outlast the longest round trip, in ticks.
fn default_patience(setup: &Setup) -> u64 {
    let mean_delay = setup.delay.mean();
    let longest_round_trip = 2 * setup.delay.longest();
    (longest_round_trip / mean_delay + 1) * mean_delay
}
