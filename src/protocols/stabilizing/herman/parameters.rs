//! The parameters of Herman's ring, and the motion of the tokens that they describe.

use crate::error::InputError;
use crate::model::{Choice, Domain, Fallback, Number, Parameter, Point, SIZE};
use crate::stats::Tally;
use crate::tokens::{Motion, Start, extremes};

const MAX_PROCESSES: u64 = 2_000_001;

/// A trial outlasts this many [crossing times](crossing_time) with a probability below 10⁻⁴⁰.
const MAX_CROSSINGS: f64 = 64.0;

/// A unit of continuous time has at most 2 to this power ticks.
const MAX_TICK_BITS: u32 = 40;

pub(super) fn declare() -> Vec<Parameter> {
    let odd_from = |min| Domain::Whole { least: min, most: MAX_PROCESSES, odd: true };
    let schedules = vec![
        Choice::new("sync", "all holders act at once, step by step"),
        Choice::new("async", "each token moves on its own, in continuous time"),
    ];
    let variants = vec![
        Choice::new("pass", "a holder inverts its bit, which passes the token"),
        Choice::new(
            "bit",
            "a holder draws a new bit and the others copy their predecessor, as in Herman's paper and PRISM",
        )
        .only_with("schedule", &["sync"]),
    ];
    let counts = vec![Choice::new("moves", "the moves too")];
    let mut parameters = vec![
        Parameter::new(SIZE, "processes on the ring", odd_from(3)).titled("ring size N"),
        Parameter::new("schedule", "who acts when", Domain::Choices(schedules)).or("sync"),
        Parameter::variant("what a holder does", variants).or("pass"),
        Parameter::new(
            "r",
            "the chance that a holder passes its token, or for bit that it draws 0",
            Domain::Probability,
        )
        .titled("coin bias r")
        .titled_with("variant", &["pass"], "passing probability r")
        .or("0.5")
        .only_with("schedule", &["sync"]),
        Parameter::new("rate", "moves of each token in a unit of time", Domain::Positive)
            .titled("passing rate")
            .or("1")
            .only_with("schedule", &["async"]),
    ];
    parameters.extend(extremes::parameters(Start::choices(), odd_from(1)));
    let count = Parameter::new("count", "what else is measured", Domain::Choices(counts));
    parameters.push(count.otherwise(Fallback::Absent));
    parameters
}

/// How the tokens move at a point. Continuous time runs at rate 1.
pub(super) fn motion(point: &Point) -> Motion {
    if point.is("schedule", "async") {
        // The ticks are as fine as they can be while the longest trial can still be counted.
        let max_ticks_per_unit = (Tally::MAX as f64 / max_duration(point, Motion::Continuous(1))) as u64;
        Motion::Continuous(1 << max_ticks_per_unit.ilog2().min(MAX_TICK_BITS))
    } else if point.is("variant", "bit") {
        Motion::Bit(point.number("r"))
    } else {
        Motion::Pass(point.number("r"))
    }
}

/// The simplest motion under which the tokens move in the same way.
///
/// With a fair coin, a holder that draws a new bit passes its token with probability 1/2, so `bit` is `pass`.
pub(super) fn simplified(motion: Motion) -> Motion {
    match motion {
        Motion::Bit(r) if r == Number::fraction(1, 2) => Motion::Pass(r),
        motion => motion,
    }
}

/// The D of the published formulas: r(1 − r), or the rate. `bit` has one only where it agrees with `pass`.
pub(super) fn diffusion(point: &Point) -> Option<f64> {
    if point.is("schedule", "async") {
        return Some(point.number("rate").to_f64());
    }
    match simplified(motion(point)) {
        passing @ Motion::Pass(_) => Some(passing.diffusion()),
        _ => None,
    }
}

/// About how many ticks a token takes to wander a fifth of the way round the ring.
pub(super) fn crossing_time(n: u32, motion: Motion) -> f64 {
    (f64::from(n) / 5.0).powi(2) / motion.diffusion() * motion.ticks_per_unit() as f64
}

/// The ticks that a trial practically never outlasts.
fn max_duration(point: &Point, motion: Motion) -> f64 {
    MAX_CROSSINGS * crossing_time(point.n() as u32, motion)
}

/// Checks that the time of any trial can be counted.
pub(super) fn validate_duration(point: &Point, motion: Motion) -> Result<(), InputError> {
    if max_duration(point, motion) > Tally::MAX as f64 {
        let problem = format!(
            "on a ring of {} a trial could outlast the 2^63 steps that can be counted; \
             use an r nearer 0.5 or a smaller n",
            point.n()
        );
        return Err(InputError::setting("r", point.value("r"), problem));
    }
    Ok(())
}
