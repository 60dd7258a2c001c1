//! Who asks for the critical section and when, and how many entries a trial has.
//!
//! Lengths are counted in *rounds*. A round is N entries, or a multiple of N where that would be too few to be typical.

use crate::error::InputError;
use crate::model::{Domain, Fallback, Number, Parameter, Point, Value};
use crate::network::config::setup::Setup;
use crate::random::{Stream, exponential};

pub const LOAD: &str = "load";
pub const CS_TIME: &str = "cs-time";
pub const ENTRIES: &str = "entries";
pub const WARM_UP: &str = "warm-up";

/// The two values of `--load` that are not rates.
pub const LOW: &str = "low";
pub const HIGH: &str = "high";

/// The rounds that are measured, by default.
const DEFAULT_ROUNDS: u64 = 4;

/// A round has room for this many *bursts*: the entries that a token's holder makes while a request is on its way.
const BURSTS_PER_ROUND: f64 = 5.0;

/// At a rate only some exits are handovers, and the mean of a mere few would be biased. So a round has this many
/// entries.
const MIN_ROUND_AT_A_RATE: f64 = 16.0;

/// A site is taken to starve after this many entries for each site, plus those of [`PATIENCE_IN_DELAYS`].
const PATIENCE_IN_ENTRIES: u64 = 50;

/// The longest delays for which a first request may be on its way, while every site enters as often as it can.
const PATIENCE_IN_DELAYS: f64 = 4.0;

/// The events that are allowed for each mean delay of thinking, in which an idle token may go round.
const IDLE_EVENTS_PER_DELAY: f64 = 30.0;

/// A limit on the counts that come from a ratio of times, which keeps extreme settings from overflowing them.
const MAX_DERIVED_COUNT: f64 = 1e8;

/// Where faults can prolong a trial, its messages for each entry are no multiple of anything, and are kept this much
/// finer.
const MESSAGE_RESOLUTION_WITH_FAULTS: u64 = 1 << 10;

/// How often sites ask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// One request at a time, from a random site, after a pause in which all messages arrive.
    Low,
    /// Each site asks again as it leaves.
    High,
    /// Each site asks again after it has thought for an exponential time with this mean, in ticks.
    Rate { mean_think_time: f64 },
}

impl Load {
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let Some(rate) = point.value(LOAD).number() else {
            return Ok(if point.is(LOAD, LOW) { Self::Low } else { Self::High });
        };
        match Number::ONE.over(rate).and_then(|think_time| setup.to_ticks(LOAD, think_time).ok()) {
            Some(ticks) => Ok(Self::Rate { mean_think_time: ticks as f64 }),
            None => {
                let problem = "this rate is too far from one request in a delay for the clock; use low or high";
                Err(InputError::setting(LOAD, rate, problem))
            }
        }
    }

    /// The mean ticks for which a site thinks before it asks again, which are 0 unless it asks at a rate.
    fn mean_think_time(self) -> f64 {
        match self {
            Self::Rate { mean_think_time } => mean_think_time,
            Self::Low | Self::High => 0.0,
        }
    }

    /// Draws the ticks until an idle site asks. There are none at low load, where sites take turns instead.
    pub fn draw_think_time(self, rng: &mut Stream) -> Option<u64> {
        match self {
            Self::Low => None,
            Self::High => Some(0),
            Self::Rate { mean_think_time } => Some((mean_think_time * exponential(rng)) as u64),
        }
    }
}

fn parse_load(text: &str) -> Result<Value, String> {
    if let Some(name) = [LOW, HIGH].into_iter().find(|name| name.eq_ignore_ascii_case(text)) {
        return Ok(Value::Choice(name.to_owned(), Vec::new()));
    }
    Domain::Positive.parse(text).map_err(|_| "a load is low, high or a rate above 0; write one like 0.05".to_owned())
}

/// The requests at one point.
#[derive(Clone, Debug)]
pub struct Workload {
    pub load: Load,
    /// The ticks that a site stays in the critical section.
    pub cs_time: u64,
    /// The entries that are left out, once every site has entered.
    pub warm_up_entries: u64,
    /// The entries that are measured. With faults, a trial may measure a multiple of these.
    pub measured_entries: u64,
    /// The entries after which a site that has yet to enter is taken to starve.
    pub starvation_limit: u64,
    /// What the messages of the measured entries are multiplied by, to give the ticks of that measure.
    pub message_resolution: u64,
}

impl Workload {
    pub fn parameters() -> [Parameter; 4] {
        let count = Domain::Whole { least: 1, most: 1_000_000_000, odd: false };
        let loads = "low (one request at a time), high (a site asks again as it leaves), or the rate at which an idle site asks";
        let warm_up_help = "rounds that are left out once all sites have entered; a round is N entries, or a multiple where that is too few";
        [
            Parameter::new(LOAD, "how often sites ask", Domain::Other(loads, parse_load)).or(HIGH),
            Parameter::new(CS_TIME, "the time in the critical section", Domain::Positive)
                .titled("time in the critical section")
                .or("0.1"),
            Parameter::new(ENTRIES, "entries that a trial measures, by default 4 rounds", count.clone())
                .otherwise(Fallback::Absent),
            Parameter::new(WARM_UP, warm_up_help, count).or("2"),
        ]
    }

    /// `reenters` says whether a site can enter again and again before it hears of a request.
    pub fn new(point: &Point, setup: &Setup, reenters: bool) -> Result<Self, InputError> {
        let n = point.n();
        let load = Load::new(point, setup)?;
        let cs_time = setup.to_ticks(CS_TIME, point.number(CS_TIME))?;
        // The mean ticks from one entry of a site to its next, if it never has to wait.
        let cycle_time = cs_time as f64 + load.mean_think_time();

        let has_bursts = reenters && load != Load::Low;
        let burst = if has_bursts { setup.delay.mean() as f64 / cycle_time } else { 0.0 };
        let round = entries_per_round(n, load, burst);
        let entries_while_asking = PATIENCE_IN_DELAYS * n as f64 * setup.delay.longest() as f64 / cycle_time;
        Ok(Self {
            load,
            cs_time,
            warm_up_entries: point.whole(WARM_UP).saturating_mul(round),
            measured_entries: if point.get(ENTRIES).is_some() { point.whole(ENTRIES) } else { DEFAULT_ROUNDS * round },
            starvation_limit: PATIENCE_IN_ENTRIES * n + entries_while_asking.min(MAX_DERIVED_COUNT) as u64,
            message_resolution: if setup.faults.is_empty() { 1 } else { MESSAGE_RESOLUTION_WITH_FAULTS },
        })
    }

    /// The further events that an entry is allowed, since a token may go round while all sites think.
    pub fn idle_events(&self, setup: &Setup) -> u64 {
        let events = IDLE_EVENTS_PER_DELAY * self.load.mean_think_time() / setup.delay.mean() as f64;
        events.min(MAX_DERIVED_COUNT) as u64
    }

    /// About how many entries a trial has.
    pub fn total_entries(&self) -> u64 {
        self.warm_up_entries.saturating_add(self.measured_entries)
    }
}

/// The least multiple of `n` that is long enough for a round, given the entries in one burst.
fn entries_per_round(n: u64, load: Load, burst: f64) -> u64 {
    let mut min_entries = BURSTS_PER_ROUND * burst;
    if let Load::Rate { .. } = load {
        min_entries = min_entries.max(MIN_ROUND_AT_A_RATE);
    }
    let entries_per_site = (min_entries / n as f64).ceil().clamp(1.0, MAX_DERIVED_COUNT);
    n * entries_per_site as u64
}
