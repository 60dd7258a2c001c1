//! Herman's self-stabilizing token ring (1990).
//!
//! Each of an odd number of processes has a bit, and holds a token when its bit equals its
//! predecessor's. Tokens move clockwise at random, and two that meet vanish, until one is left.

mod claims;
mod stepper;

use crate::error::InputError;
use crate::model::{
    Cell, Choice, Derived, Description, Domain, Kernel, Measure, Number, Observer, Outcome, Parameter, Point, Protocol,
    SIZE, TIME, Trial,
};
use crate::ring::{Engine, Motion, Plan, RingKernel, Start};
use crate::stats::Tally;

/// A trial outlasts this many crossing times with a probability below 10⁻⁴⁰.
const LONGEST: f64 = 64.0;

/// Herman's ring at one point.
#[derive(Clone, Debug)]
pub struct Herman {
    n: u32,
    /// Continuous time runs at rate 1, and is scaled by `rate` afterwards.
    motion: Motion,
    rate: Number,
    start: Start,
    d: Option<f64>,
}

impl Herman {
    /// The tuned kernel with `engine` in use wherever it can be, for tests and benchmarks of that engine.
    pub fn kernel_preferring(&self, engine: Engine) -> impl Kernel {
        RingKernel::new(
            Plan::preferring(engine, self.lane_motion(), self.n, self.start.most_tokens(self.n)),
            &self.start,
        )
    }

    /// With a fair coin, a holder that draws a new bit passes its token on every second step.
    fn lane_motion(&self) -> Motion {
        match self.motion {
            Motion::Bit(r) if r == Number::fraction(1, 2) => Motion::Pass(r),
            motion => motion,
        }
    }

    fn plan(&self) -> Plan {
        Plan::new(self.lane_motion(), self.n, self.start.most_tokens(self.n))
    }
}

/// About how many ticks a token takes to wander across a good part of the ring.
fn crossing_time(n: u32, motion: Motion) -> f64 {
    (f64::from(n) / 5.0).powi(2) / motion.diffusion() * motion.ticks_per_unit() as f64
}

/// The D of the published formulas: r(1 − r), or the rate. `bit` has one only where it agrees with `pass`.
fn diffusion(point: &Point) -> Option<f64> {
    if point.is("schedule", "async") {
        return Some(point.number("rate").to_f64());
    }
    let r = point.number("r");
    (point.is("variant", "pass") || r == Number::fraction(1, 2)).then(|| Motion::Pass(r).diffusion())
}

impl Protocol for Herman {
    type Scratch = stepper::Ring;

    fn describe() -> Description {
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
        Description {
            name: "herman",
            summary: "Herman's self-stabilizing token ring",
            stream_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "processes on the ring", Domain::Whole { least: 3, most: 2_000_001, odd: true }),
                Parameter::new("schedule", "who acts when", Domain::Choices(schedules)).or("sync"),
                Parameter::new("variant", "what a holder does", Domain::Choices(variants)).or("pass"),
                Parameter::new(
                    "r",
                    "the chance that a holder passes its token, or for bit that it draws 0",
                    Domain::Probability,
                )
                .or("0.5")
                .only_with("schedule", &["sync"]),
                Parameter::new("rate", "moves of each token in a unit of time", Domain::Positive)
                    .or("1")
                    .only_with("schedule", &["async"]),
                Parameter::new("start", "the first configuration", Domain::Choices(Start::choices())).or("equilateral"),
            ],
            measures: vec![Measure {
                growth: claims::growth,
                ..Measure::new(TIME, "steps, or continuous time, until one token is left")
            }],
            derived: vec![Derived {
                name: "d",
                help: "the D of the published formulas: r(1 − r), or the rate",
                numeric: true,
            }],
            claims: claims::published(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as u32;
        let start = point.value("start");
        let start = Start::new(start, n).map_err(|problem| InputError::setting("start", start, problem))?;
        let longest = |motion: Motion| LONGEST * crossing_time(n, motion);
        let (motion, rate) = if point.is("schedule", "async") {
            let room = (Tally::MAX as f64 / longest(Motion::Continuous(1))) as u64;
            (Motion::Continuous(1 << room.ilog2().min(40)), point.number("rate"))
        } else {
            (if point.is("variant", "bit") { Motion::Bit } else { Motion::Pass }(point.number("r")), Number::ONE)
        };
        if longest(motion) > Tally::MAX as f64 {
            let problem = format!(
                "on a ring of {n} a trial could outlast the 2^63 steps that can be counted; use an r nearer 0.5 or a smaller n"
            );
            return Err(InputError::setting("r", point.value("r"), problem));
        }
        let herman = Self { n, motion, rate, start, d: diffusion(point) };
        if matches!(herman.lane_motion(), Motion::Bit(_)) && n > Plan::MOST_BIT_PROCESSES {
            let most = Plan::MOST_BIT_PROCESSES;
            return Err(InputError::setting(
                SIZE,
                n,
                format!("variant bit with a biased coin takes at most {most} processes; use fewer, or variant pass"),
            ));
        }
        Ok(herman)
    }

    fn trial<O: Observer>(&self, ring: &mut stepper::Ring, trial: &mut Trial<'_, O>) -> Outcome {
        ring.stabilize(self.n, self.motion, &self.start, trial)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(RingKernel::new(self.plan(), &self.start)))
    }

    fn block_size(&self) -> usize {
        self.plan().block_size()
    }

    fn ticks_per_unit(&self, _: usize) -> [Number; 2] {
        [self.rate, Number::whole(self.motion.ticks_per_unit())]
    }

    fn is_certain(&self, _: usize) -> bool {
        self.start.most_tokens(self.n) == 1
    }

    fn tail_scale(&self, _: usize) -> f64 {
        crossing_time(self.n, self.motion)
    }

    fn derived(&self) -> Vec<Cell> {
        vec![self.d.into()]
    }
}
