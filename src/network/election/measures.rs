//! What a trial of an election measures.
//!
//! The measures come in this order: `time` and `messages`; `failover`, if the protocol replaces a lost leader; the
//! protocol's own; and `elections` and `leaderless`, if it takes a `--duration`.

use crate::model::{Description, Domain, Fallback, Measure, MeasureKind, Outcome, Parameter, TIME};

/// The parameter that keeps a trial going after its first election.
pub const DURATION: &str = "duration";

/// The most measures that an election can add to the standard ones.
pub const MAX_OWN_MEASURES: usize = 3;

const MESSAGES: &str = "messages";
const FAILOVER: &str = "failover";
const ELECTIONS: &str = "elections";
const LEADERLESS: &str = "leaderless";

/// What one of an election's measures stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Time,
    Messages,
    Failover,
    /// The elections within the `--duration`.
    Elections,
    /// The time without a working leader, within a `--duration` of the given number of ticks.
    Leaderless {
        duration: u64,
    },
    /// A count that the protocol itself has declared.
    Own,
}

impl Quantity {
    /// What a measure stands for, at a point that has this `--duration` in ticks.
    pub fn of(measure: &Measure, duration: Option<u64>) -> Self {
        match (measure.name.as_str(), duration) {
            (TIME, _) => Self::Time,
            (MESSAGES, _) => Self::Messages,
            (FAILOVER, _) => Self::Failover,
            (ELECTIONS, Some(_)) => Self::Elections,
            (LEADERLESS, Some(duration)) => Self::Leaderless { duration },
            _ => Self::Own,
        }
    }
}

/// The measures that come before the protocol's own.
pub fn standard_measures(has_failover: bool) -> Vec<Measure> {
    let mut measures = vec![
        Measure::new(TIME, "the time until the first election is decided, in the unit of the delay")
            .titled("election time"),
        Measure::new(MESSAGES, "messages sent until then, so without any announcement"),
    ];
    if has_failover {
        let help = "the time from a fault that leaves no working leader, such as crash:leader, until there is one";
        measures.push(Measure { kind: MeasureKind::Duration, ..Measure::new(FAILOVER, help).titled("failover time") });
    }
    measures
}

/// Adds `--duration` and its measures, unless the election uses one of those names for something of its own.
pub fn declare_duration(description: &mut Description) {
    let is_name_taken = description.parameter(DURATION).is_some()
        || description.measure(ELECTIONS).is_some()
        || description.measure(LEADERLESS).is_some();
    if is_name_taken {
        return;
    }
    let help = "the time to run on after the first election, which adds the measures elections and leaderless";
    description.parameters.push(Parameter::new(DURATION, help, Domain::Positive).otherwise(Fallback::Absent));
    description.measures.extend(duration_measures());
}

fn duration_measures() -> [Measure; 2] {
    [
        Measure::new(ELECTIONS, "with --duration, the elections won after the first"),
        Measure::new(LEADERLESS, "with --duration, the share of that time without a working leader")
            .titled("share of time without a leader"),
    ]
}

/// Whether [`declare_duration`] has added to a description.
pub fn has_duration(description: &Description) -> bool {
    description.measures.last().is_some_and(|measure| measure.name == LEADERLESS)
}

/// How many measures lie between the standard ones and those that [`declare_duration`] has added.
pub fn count_own_before_duration(description: &Description, has_failover: bool) -> usize {
    description.measures.len() - standard_measures(has_failover).len() - duration_measures().len()
}

/// A measure that is known, or that had reached some value when the trial ended.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub value: u64,
    /// Whether the value is only a lower bound.
    pub is_censored: bool,
}

impl Reading {
    /// Nothing is known, except that the value is not negative.
    pub const UNKNOWN: Self = Self { value: 0, is_censored: true };
}

/// The monitor's measures of a trial that has ended.
pub struct Readings {
    pub time: Reading,
    pub messages: Reading,
    /// It is `None` if the trial never lost its leader.
    pub failover: Option<Reading>,
    /// It is `None` without a `--duration`.
    pub window: Option<WindowReadings>,
}

/// The measures of a `--duration`.
#[derive(Clone, Copy)]
pub struct WindowReadings {
    pub elections: Reading,
    pub leaderless: Reading,
}

impl Readings {
    /// Puts these and the protocol's own counts in the order of the declaration.
    #[inline]
    pub fn to_outcome(&self, has_failover: bool, own_counts: &[Option<u64>]) -> Outcome {
        let standard = [Some(self.time), Some(self.messages)];
        let failover = has_failover.then_some(self.failover);
        // The protocol counts until the first election is decided, so its counts are censored if the time is.
        let own = own_counts.iter().map(|count| count.map(|value| Reading { value, ..self.time }));
        let window = self.window.iter().flat_map(|window| [Some(window.elections), Some(window.leaderless)]);
        let readings = standard.into_iter().chain(failover).chain(own).chain(window);
        Outcome::each(readings.map(|reading| reading.map(|reading| (reading.value, reading.is_censored))))
    }
}
