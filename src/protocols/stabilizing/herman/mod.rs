//! Herman's self-stabilizing token ring (1990).
//!
//! Each of an odd number of processes has a bit, and holds a token when its bit equals its
//! predecessor's. Tokens move clockwise at random, and two that meet vanish, until one is left.

mod claims;
mod exact;
mod formula;
mod moves;
mod search;
mod stepper;

use std::sync::Arc;

use self::exact::Question;
use self::search::Extreme;
use crate::error::{InputError, Result};
use crate::markov::Values;
use crate::model::{
    Cancel, Cell, Choice, Derived, Description, Domain, Exact, Fallback, Kernel, Measure, Number, Observer, Outcome,
    Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial, Value,
};
use crate::stats::Tally;
use crate::tokens::{Configuration, Engine, EnginePlan, Motion, RingKernel, Start};

/// A trial outlasts this many crossing times with a probability below 10⁻⁴⁰.
const LONGEST: f64 = 64.0;

/// Up to here the worst start of a ring with a D is searched for, which takes about a second.
const MAX_SEARCHED: u32 = 21;

const MAX_PROCESSES: u64 = 2_000_001;

/// Where `moves` stands among the measures.
const MOVES: usize = 1;

/// Herman's ring at one point.
#[derive(Clone)]
pub struct Herman {
    n: u32,
    /// Continuous time runs at rate 1, and is scaled by `rate` afterwards.
    motion: Motion,
    rate: Number,
    start: Start,
    d: Option<f64>,
    /// A search that [`Protocol::prepare`] has yet to make. Until then `start` only stands in.
    search: Option<Extreme>,
    /// How `worst` or `best` was turned into `start`.
    resolved_by: Option<&'static str>,
    /// The mean times from all starts, if a search has found them.
    means: Option<Arc<Values>>,
    counts_moves: bool,
}

impl Herman {
    /// The tuned kernel with `engine` in use wherever it can be, for tests of that engine.
    #[doc(hidden)]
    pub fn kernel_preferring(&self, engine: Engine) -> impl Kernel + use<> {
        RingKernel::new(
            EnginePlan::preferring(engine, self.lane_motion(), self.n, self.start.most_tokens(self.n)),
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

    /// About how often a token moves in a step, or in a unit of time at rate 1.
    fn pace(&self) -> f64 {
        if let Motion::Pass(r) | Motion::Bit(r) = self.motion { r.to_f64() } else { 1.0 }
    }

    fn question(&self) -> Question<'_> {
        Question { n: self.n, motion: self.lane_motion(), rate: self.rate.to_f64(), start: &self.start }
    }

    /// Settles on a start that is known to be the extreme one, or else on a search for it.
    fn choose(&mut self, extreme: Extreme, point: &Point) -> Result<(), String> {
        let (n, limit) = (self.n, exact::chain_limit(self.lane_motion(), self.n));
        let has_even_gaps = self.d.is_some() && extreme.worst && extreme.tokens.is_none_or(|tokens| tokens == 3);
        (self.start, self.resolved_by) = match (extreme.tokens, limit) {
            (Some(1), _) | (None, _) if extreme.tokens == Some(1) || !extreme.worst => {
                (Start::Spaced(1), Some("being stable"))
            }
            (tokens, limit) if has_even_gaps && (limit.is_some() || n > MAX_SEARCHED) => {
                // Only equal gaps attain the proved bound 4N²/27. Among three tokens, the formula abc/DN decides.
                let is_proved = n.is_multiple_of(3) || tokens.is_some();
                let reason = if is_proved { "theorem, not search" } else { "assumed; known by search up to N = 21" };
                (Start::Spaced(3), Some(reason))
            }
            (Some(tokens), Some(_)) if tokens == n && self.d.is_some() => {
                (Start::Spaced(n), Some("being the only one"))
            }
            (_, Some(limit)) => {
                let others = point.settings().filter(|(other, _)| !["start", "tokens"].contains(&other.name.as_str()));
                let others: String = others.map(|(other, value)| format!(" --{} {value}", other.name)).collect();
                let command = format!("selfstab run herman{others} --start spaced:{}", extreme.tokens.unwrap_or(3));
                return Err(format!("this needs a search of all starts, and {limit}; name a start, as in: {command}"));
            }
            (tokens, None) => {
                self.search = Some(extreme);
                (Start::Spaced(tokens.unwrap_or(3)), Some("search of all starts"))
            }
        };
        Ok(())
    }

    /// The start as a value that asks for it.
    fn resolved_start(&self) -> Option<Value> {
        let ring: Configuration =
            self.start.fixed(self.n).filter(|_| self.resolved_by.is_some() && self.search.is_none())?;
        Some(match self.lane_motion() {
            Motion::Bit(_) if self.means.is_some() => Value::Bits("bits".to_owned(), ring.bits(self.n).collect()),
            _ if ring.tokens.len() == self.n as usize => Value::Choice("full".to_owned(), Vec::new()),
            _ => Value::Choice(
                "tokens".to_owned(),
                ring.tokens.iter().map(|token| Number::whole((token - ring.tokens[0]).into())).collect(),
            ),
        })
    }

    fn plan(&self) -> EnginePlan {
        EnginePlan::new(self.lane_motion(), self.n, self.start.most_tokens(self.n))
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
        let extremes = [
            Choice::new("worst", "the start with the greatest mean time"),
            Choice::new("best", "the start with the least mean time"),
        ];
        let counts = vec![Choice::new("moves", "the moves too, for which no step can be skipped")];
        let starts = Start::choices().into_iter().chain(extremes).collect();
        Description {
            name: "herman".to_owned(),
            summary: "Herman's self-stabilizing token ring".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(
                    SIZE,
                    "processes on the ring",
                    Domain::Whole { least: 3, most: MAX_PROCESSES, odd: true },
                ),
                Parameter::new("schedule", "who acts when", Domain::Choices(schedules)).or("sync"),
                Parameter::variant("what a holder does", variants).or("pass"),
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
                Parameter::new("start", "the first configuration", Domain::Choices(starts)).or("equilateral"),
                Parameter::new(
                    "tokens",
                    "the tokens that the start must have",
                    Domain::Whole { least: 1, most: MAX_PROCESSES, odd: true },
                )
                .otherwise(Fallback::Absent)
                .only_with("start", &["worst", "best"]),
                Parameter::new("count", "what else is measured", Domain::Choices(counts)).otherwise(Fallback::Absent),
            ],
            measures: vec![
                Measure {
                    growth: claims::growth,
                    ..Measure::new(TIME, "steps, or continuous time, until one token is left")
                },
                Measure::new("moves", "passes of a token until then, with --count moves"),
            ],
            derived: vec![
                Derived::number("d", "the D of the published formulas: r(1 − r), or the rate").written_as("D"),
                Derived::text("resolved_start", "what worst or best turned out to be"),
                Derived::text("resolved_by", "how that is known"),
            ],
            claims: claims::published(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as u32;
        let value = point.value("start");
        let refuse = |problem: String| InputError::setting("start", value, problem);
        let tokens = point.get("tokens").map(|_| point.whole("tokens") as u32);
        if let Some(tokens) = tokens.filter(|&tokens| tokens > n) {
            return Err(InputError::setting(
                "tokens",
                tokens,
                format!("a ring of {n} holds at most {n} tokens; use fewer, or raise n"),
            ));
        }
        let extreme =
            matches!(value.name(), "worst" | "best").then(|| Extreme { worst: value.name() == "worst", tokens });
        let start = if extreme.is_some() { Start::Spaced(3) } else { Start::new(value, n).map_err(refuse)? };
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
        let mut herman = Self {
            n,
            motion,
            rate,
            start,
            d: diffusion(point),
            search: None,
            resolved_by: None,
            means: None,
            counts_moves: point.is("count", "moves"),
        };
        extreme.map_or(Ok(()), |extreme| herman.choose(extreme, point)).map_err(refuse)?;
        if matches!(herman.lane_motion(), Motion::Bit(_)) && n > EnginePlan::MAX_BIT_PROCESSES {
            let most = EnginePlan::MAX_BIT_PROCESSES;
            return Err(InputError::setting(
                SIZE,
                n,
                format!("variant bit with a biased coin takes at most {most} processes; use fewer, or variant pass"),
            ));
        }
        Ok(herman)
    }

    fn prepare(&mut self, cancel: &Cancel) -> Result<()> {
        if let Some(extreme) = self.search.take() {
            let (ring, means) = extreme.search(self.lane_motion(), self.n, cancel)?;
            (self.start, self.means) = (Start::Fixed(ring), Some(Arc::new(means)));
        }
        Ok(())
    }

    fn trial<O: Observer>(&self, ring: &mut stepper::Ring, trial: &mut Trial<'_, O>) -> Outcome {
        let outcome = ring.stabilize(self.n, self.motion, &self.start, trial);
        if self.counts_moves { outcome } else { outcome.reordered([0]) }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        match (self.counts_moves, self.lane_motion()) {
            (false, _) => Some(Box::new(RingKernel::new(self.plan(), &self.start))),
            (true, Motion::Bit(_)) => None,
            (true, motion) => Some(Box::new(moves::Counting { n: self.n, motion, start: &self.start })),
        }
    }

    fn block_size(&self) -> usize {
        if self.counts_moves { (1 << 20) / (self.n as usize).pow(2) } else { self.plan().block_size() }
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        if index == MOVES { [Number::ONE; 2] } else { [self.rate, Number::whole(self.motion.ticks_per_unit())] }
    }

    fn is_certain(&self, _: usize) -> bool {
        self.start.most_tokens(self.n) == 1
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let per_tick = if index == MOVES { 3.0 * self.pace() / self.motion.ticks_per_unit() as f64 } else { 1.0 };
        crossing_time(self.n, self.motion) * per_tick
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        let has_three =
            self.counts_moves && self.d.is_some() && self.search.is_none() && self.start.token_count() == Some(3);
        if index == MOVES && !(has_three && statistic == Statistic::Mean) {
            return Err("of the moves only the mean from three tokens is known".to_owned());
        }
        if statistic == Statistic::Mean && self.means.is_some() { Ok(0.0) } else { self.question().reach(statistic) }
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let values = self.question().answer(statistics, self.means.as_deref(), cancel)?;
        let in_units = |(statistic, value): (&Statistic, Exact)| {
            match index {
                // The three keep their pace until the end (Wald's identity).
                MOVES => value.times(3.0 * self.pace()),
                _ if statistic.is_probability() => value,
                _ => value.times(1.0 / self.rate.to_f64()),
            }
        };
        Ok(statistics.iter().zip(values).map(in_units).collect())
    }

    fn memory(&self, is_exact: bool) -> u64 {
        let needs_chain = self.search.is_some() || is_exact && self.question().needs_chain();
        if needs_chain { crate::rules::Chain::bytes(2, self.n as usize) } else { 0 }
    }

    fn derived(&self) -> Vec<Cell> {
        vec![self.d.into(), self.resolved_start().as_ref().into(), self.resolved_by.into()]
    }
}
