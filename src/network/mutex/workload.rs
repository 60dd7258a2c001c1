//! Who asks for the critical section, and when.

use crate::error::InputError;
use crate::model::{Domain, Fallback, Measure, MeasureKind, Number, Parameter, Point, Value};
use crate::network::{Setup, World};
use crate::random::{below, exponential};

/// Where these stand among the measures. All but `messages` are times.
pub const RESPONSE_TIME: usize = 0;
pub const MESSAGES: usize = 1;

/// The rounds that are measured, by default.
const USUAL_ROUNDS: u64 = 4;

/// A round has room for this many times the entries that a token's holder can make while a request is on its way.
const BURSTS: f64 = 5.0;

/// At a rate only some exits are handovers, and the average of a mere few would be biased. So a round has this many entries.
const FEWEST_AT_A_RATE: f64 = 16.0;

/// Where faults can prolong a trial, its messages for each entry are no multiple of anything, and are kept this much finer.
const FINER: u64 = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// One request at a time, from a random site, after a pause in which all messages arrive.
    Low,
    /// Each site asks again as it leaves.
    High,
    /// Each site asks again after an exponential time with this mean, in ticks.
    Thinking(f64),
}

/// The requests at one point.
#[derive(Clone, Debug)]
pub struct Workload {
    pub load: Load,
    /// The ticks in the critical section.
    pub stay: u64,
    pub warm_up: u64,
    pub entries: u64,
    /// The entries after which a site that has yet to enter is taken to starve.
    pub patience: u64,
    /// The ticks in one message over the measured entries.
    pub fineness: u64,
}

fn parse_load(text: &str) -> Result<Value, String> {
    match ["low", "high"].into_iter().find(|name| name.eq_ignore_ascii_case(text)) {
        Some(name) => Ok(Value::Choice(name.to_owned(), Vec::new())),
        None => Domain::Positive
            .parse(text)
            .map_err(|_| "a load is low, high or a rate above 0; write one like 0.05".to_owned()),
    }
}

impl Workload {
    pub fn parameters() -> [Parameter; 4] {
        let count = |least| Domain::Whole { least, most: 1_000_000_000, odd: false };
        let loads = "low (one request at a time), high (a site asks again as it leaves), or the rate at which an idle site asks";
        [
            Parameter::new("load", "how often sites ask", Domain::Other(loads, parse_load)).or("high"),
            Parameter::new("cs-time", "the time in the critical section", Domain::Positive).or("0.1"),
            Parameter::new("entries", "entries that a trial measures, by default 4 rounds", count(1))
                .otherwise(Fallback::Absent),
            Parameter::new("warm-up", "rounds that are left out once all sites have entered; a round is N entries, or a multiple where that is too few", count(1)).or("2"),
        ]
    }

    /// The first is a time, which gives traces their unit.
    pub fn measures() -> Vec<Measure> {
        vec![
            Measure::new("response_time", "the time from a request until its site leaves, in the unit of the delay"),
            Measure::new("messages", "messages for each entry"),
            Measure::new("sync_delay", "the time from an exit until the next entry, when a site is waiting"),
            Measure {
                kind: MeasureKind::Rate,
                ..Measure::new("throughput", "entries in a unit of time, except at low load")
            },
        ]
    }

    /// `reenters` says whether a site can enter again and again before it hears of a request.
    pub fn new(point: &Point, setup: &Setup, reenters: bool) -> Result<Self, InputError> {
        let load = match point.value("load").number() {
            Some(rate) => {
                let ticks = Number::ONE.over(rate).and_then(|pause| setup.ticks("load", pause).ok());
                let problem = "this rate is too far from one request in a delay for the clock; use low or high";
                Load::Thinking(ticks.ok_or_else(|| InputError::setting("load", rate, problem))? as f64)
            }
            None if point.is("load", "low") => Load::Low,
            None => Load::High,
        };
        let (stay, n) = (setup.ticks("cs-time", point.number("cs-time"))?, point.n());
        let turn = stay as f64 + if let Load::Thinking(mean) = load { mean } else { 0.0 };
        let burst = if reenters && load != Load::Low { setup.delay.mean() as f64 / turn } else { 0.0 };
        let least = if let Load::Thinking(_) = load { FEWEST_AT_A_RATE } else { 0.0 };
        let round = n * (least.max(BURSTS * burst) / n as f64).ceil().clamp(1.0, 1e8) as u64;
        Ok(Self {
            load,
            stay,
            warm_up: point.whole("warm-up").saturating_mul(round),
            entries: point.get("entries").map_or(USUAL_ROUNDS * round, |_| point.whole("entries")),
            patience: 50 * n + (4.0 * n as f64 * setup.delay.longest() as f64 / turn).min(1e8) as u64,
            fineness: if setup.faults.is_empty() { 1 } else { FINER },
        })
    }

    /// The further events that an entry is allowed, since a token may go round while all sites think.
    pub fn idle_events(&self, setup: &Setup) -> u64 {
        let Load::Thinking(mean) = self.load else { return 0 };
        (30.0 * mean / setup.delay.mean() as f64).min(1e8) as u64
    }

    /// About how many entries a trial has.
    pub fn length(&self) -> u64 {
        self.warm_up.saturating_add(self.entries)
    }

    /// The ticks in a unit of the measure at `index`.
    pub fn ticks_per_unit(&self, index: usize, setup: &Setup) -> [Number; 2] {
        if index == MESSAGES { [self.entries, self.fineness].map(Number::whole) } else { setup.delay.ticks_per_unit() }
    }

    /// The ticks until an idle site asks, unless sites take turns.
    pub fn pause(&self, world: &mut World) -> Option<u64> {
        match self.load {
            Load::Low => None,
            Load::High => Some(0),
            Load::Thinking(mean) => Some((mean * exponential(world.rng())) as u64),
        }
    }
}

/// A random live site.
pub fn any_site(world: &mut World) -> Option<usize> {
    let (first, n) = (world.setup.first_site, world.n());
    (first..n).any(|site| world.is_up(site)).then(|| {
        loop {
            let site = first + below(world.rng(), (n - first) as u64) as usize;
            if world.is_up(site) {
                break site;
            }
        }
    })
}
