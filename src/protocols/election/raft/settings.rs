//! Raft's own parameters.

use super::Raft;
use crate::error::InputError;
use crate::model::{Choice, Domain, Fallback, Number, Parameter, Point, Value};
use crate::network::{self, Election, Resilience, Setup};
use crate::protocols::election::quorum::{fewest_rivals, majority};

/// The parameters at one point, with times in ticks.
pub struct Settings {
    /// The shortest and the longest.
    pub timeout: [u64; 2],
    pub heartbeat: u64,
    pub pre_vote: bool,
    pub check_quorum: bool,
    pub rest: u64,
    pub resilience: Resilience,
}

pub fn parameters() -> [Parameter; 4] {
    let variants = vec![
        Choice::new("basic", "a server that times out begins a term"),
        Choice::new("pre-vote", "it first asks whether a majority has no leader"),
    ];
    let checks = vec![
        Choice::new("off", "a leader stays until it hears of a later term"),
        Choice::new("on", "it also steps down if no majority answers it, and its followers vote for no other"),
    ];
    let timeout = Parameter::new(
        "timeout",
        "the range of the election timeout, by default 10 to 10 + max(10, N) mean delays",
        Domain::Other("A/B, for a time that is uniform from A to B", parse_timeout),
    );
    [
        Parameter::variant("how a term begins", variants).or("basic"),
        Parameter::new("check-quorum", "CheckQuorum, with leader stickiness", Domain::Choices(checks)).or("off"),
        Parameter { search_grid: Some(timeouts_to_search), ..timeout.otherwise(Fallback::Absent) },
        Parameter::new(
            "heartbeat",
            "the time between heartbeats, by default half the shortest timeout",
            Domain::Positive,
        )
        .otherwise(Fallback::Absent),
    ]
}

/// Timeouts from T to 2T, as the dissertation advises, with T from a little over a round trip to far more.
fn timeouts_to_search(point: &Point) -> Vec<Value> {
    let Ok(setup) = Setup::new(point, Raft::NEEDS) else { return Vec::new() };
    let timeout = |delays: f64| {
        let shortest: Number = format!("{:.1e}", delays * setup.units(setup.typical_delay())).parse().ok()?;
        Some(Value::Choice("".to_owned(), vec![shortest, shortest.plus(shortest)?]))
    };
    [2.2, 2.6, 3.2, 4.0, 5.0, 7.0, 10.0, 15.0, 22.0, 33.0, 50.0].into_iter().filter_map(timeout).collect()
}

fn parse_timeout(text: &str) -> Result<Value, String> {
    let ends = text.split('/').map(str::parse).collect::<Result<Vec<Number>, _>>().unwrap_or_default();
    match ends[..] {
        [a, b] if a.min(b) <= Number::ZERO => Err("a timeout is above 0; write one like 150/300".to_owned()),
        [a, b] if a > b => Err(format!("the shortest timeout comes first; write {b}/{a}")),
        [_, _] => Ok(Value::Choice("".to_owned(), ends)),
        _ => Err("a timeout is drawn from a range A/B; write one like 150/300, or 150/150 for a fixed one".to_owned()),
    }
}

impl Settings {
    pub fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let timeout = match point.get("timeout").map(Value::arguments) {
            Some(&[a, b]) => [setup.ticks("timeout", a)?, setup.ticks("timeout", b)?],
            // In a narrower range, so many servers of a large cluster stand at once that none gets a majority.
            _ => [10, 10 + point.n().max(10)].map(|delays| delays * setup.delay.mean()),
        };
        let heartbeat = setup.time(point, "heartbeat")?.unwrap_or(timeout[0] / 2);
        // After a fault, every server gets the time to notice. Whole heartbeats make the phase of a crash uniform.
        let rest = timeout[usize::from(!network::is_reliable(point))].next_multiple_of(heartbeat);
        // After a failed term, the next begins with the earliest timeout of those that stand.
        let setback = timeout[0] + (timeout[1] - timeout[0]) / (fewest_rivals(point) + 1);
        let resilience = Resilience::by_retrying(majority(point), setback);
        Ok(Self {
            timeout,
            heartbeat,
            pre_vote: point.is("variant", "pre-vote"),
            check_quorum: point.is("check-quorum", "on"),
            rest,
            resilience,
        })
    }
}
