//! Herman's self-stabilizing token ring (1990).
//!
//! Each of an odd number of processes has a bit, and holds a token when its bit equals its
//! predecessor's. Tokens move clockwise at random, and two that meet vanish, until one is left.
//!
//! D is the variance that a token's position gains in a unit of time: r(1 − r) for a coin with probability r, or the
//! rate in continuous time. The published formulas are in terms of it. The variant `bit` with a biased coin has no D.
//!
//! - `parameters`: their declaration, and the motion of the tokens that they describe.
//! - `extreme`: what the starts `worst` and `best` stand for.
//! - `stepper`: the plain trial, which reads like the rules. The fast samplers are in [`crate::tokens`].
//! - `moves`: a sampler that also counts the passes of tokens, on small rings.
//! - `claims`: the published results, and the laws of growth.
//! - `exact`: exact statistics, from the formulas in `modes`, `pairing`, `scattered` and `duality`, or else from the
//!   Markov chain in `chain`.

mod chain;
mod claims;
mod duality;
mod exact;
mod extreme;
mod modes;
mod moves;
mod pairing;
mod parameters;
mod scattered;
mod stepper;

use std::sync::Arc;

use self::chain::HermanRule;
use self::exact::ExactProblem;
use self::extreme::StartOrigin;
use self::moves::MoveCounter;
use self::parameters::{crossing_time, simplified};
use super::files::built_in;
use crate::error::{InputError, Result};
use crate::model::{
    Cancel, Cell, Derived, Description, Exact, Kernel, Measure, Number, Observer, Outcome, Point, Protocol, Reach,
    Statistic, Symbol, Trial, Value, WatchValues, needs_rules,
};
use crate::tokens::{CountingKernel, Engine, EnginePlan, Motion, RingKernel, Start};

/// The index of `moves` among the measures.
const MOVES: usize = 1;

/// The index of the watch `tokens`.
const TOKENS: usize = 2;

/// Herman's ring at one point.
#[derive(Clone)]
pub struct Herman {
    n: u32,
    /// How the tokens move. Continuous time runs at rate 1, and is scaled by `rate` afterwards.
    motion: Motion,
    /// The rate of continuous time, or 1 if time passes in steps.
    rate: Number,
    /// The D of the published formulas, if they apply.
    diffusion: Option<f64>,
    start: Start,
    /// How `start` was chosen.
    origin: StartOrigin,
    /// Whether the measure `moves` is asked for.
    counts_moves: bool,
}

impl Protocol for Herman {
    type Scratch = stepper::Ring;

    fn describe() -> Description {
        let time = Measure::stabilization_time("steps, or continuous time, until one token is left");
        Description {
            name: "herman".to_owned(),
            summary: "Herman's self-stabilizing ring, in which a bit that equals the one before is a token".to_owned(),
            stream_version: 1,
            stream_revision: Self::stream_revision,
            requirement: Some(Arc::new(Start::check_room)),
            knows_its_rare_trials: true,
            exact_version: 1,
            source: Some(built_in!("herman").text.into()),
            version: None,
            parameters: parameters::declare(),
            measures: vec![
                Measure { growth: claims::time_growth, ..time },
                Measure::new("moves", "passes of a token until then, with --count moves"),
                Measure::tokens(),
            ],
            derived: vec![
                Derived::number("d", "the D of the published formulas: r(1 − r), or the rate")
                    .written_as("D")
                    .titled("variance D of a token's step"),
                Derived::text("resolved_start", "what worst or best turned out to be"),
                Derived::text("resolved_by", "how that is known"),
            ],
            claims: claims::published(),
            symbols: vec![Symbol::new("D", "r(1 − r), or the rate in continuous time, so 4D = 1 for the fair coin")],
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as u32;
        let value = point.value("start");
        let refuse_start = |problem: String| InputError::setting("start", value, problem);

        let motion = parameters::motion(point);
        let (start, origin) = if let Some(request) = extreme::requested(point)? {
            parameters::validate_duration(point, motion)?;
            request.resolve(point, simplified(motion)).map_err(refuse_start)?
        } else {
            let start = Start::new(value, n).map_err(refuse_start)?;
            parameters::validate_duration(point, motion)?;
            (start, StartOrigin::Named)
        };
        Ok(Self {
            n,
            motion,
            rate: if point.is("schedule", "async") { point.number("rate") } else { Number::ONE },
            diffusion: parameters::diffusion(point),
            start,
            origin,
            counts_moves: point.is("count", "moves"),
        })
    }

    fn prepare(&mut self, cancel: &Cancel) -> Result<()> {
        if let StartOrigin::AwaitingSearch(request) = self.origin {
            let (start, origin) = request.search(self.n, simplified(self.motion), cancel)?;
            self.start = start;
            self.origin = origin;
        }
        Ok(())
    }

    fn trial<O: Observer>(&self, ring: &mut stepper::Ring, trial: &mut Trial<'_, O>) -> Outcome {
        let time_and_moves = ring.stabilize(self.n, self.motion, &self.start, trial);
        if self.counts_moves { time_and_moves } else { time_and_moves.reordered([0]) }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        if !self.counts_moves {
            return Some(Box::new(RingKernel::new(self.engine_plan(), &self.start)));
        }
        let motion = simplified(self.motion);
        if MoveCounter::serves(motion, self.n) {
            Some(Box::new(MoveCounter { n: self.n, motion, start: &self.start }))
        } else {
            Some(Box::new(self.counting_kernel()))
        }
    }

    fn validate_check(&self) -> Result<(), InputError> {
        Err(needs_rules("checked", Some("herman")))
    }

    fn export(&self) -> Result<String> {
        Err(needs_rules("exported", Some("herman")).into())
    }

    fn block_size(&self) -> usize {
        if !self.counts_moves {
            self.engine_plan().block_size()
        } else if MoveCounter::serves(simplified(self.motion), self.n) {
            // A trial makes about N² moves.
            (1 << 20) / (self.n as usize).pow(2)
        } else {
            CountingKernel::block_size(self.n, &self.start)
        }
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        if index == MOVES { [Number::ONE; 2] } else { [self.rate, Number::whole(self.motion.ticks_per_unit())] }
    }

    fn is_certain(&self, _: usize) -> bool {
        self.start.max_tokens(self.n) == 1
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let ticks = crossing_time(self.n, self.motion);
        if index != MOVES {
            return ticks;
        }
        let moves_per_tick = self.pace_of_three_tokens() / self.motion.ticks_per_unit() as f64;
        ticks * moves_per_tick
    }

    fn watch_values(&self, _: usize) -> WatchValues {
        let is_searched = self.origin.awaits_search() || self.origin.is_searched();
        WatchValues::whole(1, if is_searched { self.n } else { self.start.max_tokens(self.n) }.into())
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        if index == MOVES && !(statistic == Statistic::Mean && self.has_exact_moves()) {
            return Err("of the moves only the mean from three tokens is known".to_owned());
        }
        if statistic == Statistic::Mean && self.origin.is_searched() {
            return Ok(0.0);
        }
        self.exact_problem().reach(statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let mut values = self.origin.with_chain(|chain| self.exact_problem().compute(statistics, chain, cancel))?;
        for (value, statistic) in values.iter_mut().zip(statistics) {
            if index == MOVES {
                // The three tokens keep their pace until the end, so Wald's identity applies.
                *value = value.times(self.pace_of_three_tokens());
            } else if index != TOKENS && !statistic.is_probability() {
                *value = value.times(1.0 / self.rate.to_f64());
            }
        }
        Ok(values)
    }

    fn memory(&self, is_exact: bool) -> u64 {
        let needs_chain = self.origin.awaits_search() || (is_exact && self.exact_problem().needs_chain());
        if needs_chain { HermanRule(simplified(self.motion)).chain_bytes(self.n) } else { 0 }
    }

    fn derived(&self) -> Vec<Cell> {
        vec![self.diffusion.into(), self.resolved_start().as_ref().into(), self.origin.justification().into()]
    }
}

impl Herman {
    /// The tuned kernel with `engine` in use wherever it can be, for tests of that engine.
    #[doc(hidden)]
    pub fn kernel_preferring(&self, engine: Engine) -> impl Kernel + use<> {
        let plan = EnginePlan::preferring(engine, simplified(self.motion), self.n, self.start.max_tokens(self.n));
        RingKernel::new(plan, &self.start)
    }

    /// The kernel that counts the moves on large rings. Tests reach it at any size through this.
    #[doc(hidden)]
    pub fn counting_kernel(&self) -> impl Kernel {
        CountingKernel::new(self.n, simplified(self.motion), &self.start)
    }

    /// The points that make far or clear leaps are one version ahead.
    /// A start that awaits a search may have any token count.
    fn stream_revision(point: &Point) -> u32 {
        let Ok(herman) = Self::new(point) else { return 0 };
        if herman.counts_moves {
            return u32::from(!MoveCounter::serves(simplified(herman.motion), herman.n));
        }
        let max_tokens = if herman.origin.awaits_search() { herman.n } else { herman.start.max_tokens(herman.n) };
        u32::from(EnginePlan::new(simplified(herman.motion), herman.n, max_tokens).uses_far_engine())
    }

    fn engine_plan(&self) -> EnginePlan {
        EnginePlan::for_start(simplified(self.motion), self.n, &self.start, self.start.max_tokens(self.n))
    }

    /// The mean moves of three tokens in a step, or in a unit of time at rate 1. It is only rough if there is no D.
    fn pace_of_three_tokens(&self) -> f64 {
        match self.motion {
            Motion::Pass(r) | Motion::Bit(r) => 3.0 * r.to_f64(),
            Motion::Continuous(_) => 3.0,
        }
    }

    /// Whether the moves are counted, and their mean follows from that of the time.
    fn has_exact_moves(&self) -> bool {
        let has_three_tokens = !self.origin.awaits_search() && self.start.token_count() == Some(3);
        self.counts_moves && self.diffusion.is_some() && has_three_tokens
    }

    fn exact_problem(&self) -> ExactProblem<'_> {
        ExactProblem { n: self.n, motion: simplified(self.motion), rate: self.rate.to_f64(), start: &self.start }
    }

    /// What `worst` or `best` has turned out to be, as a value of `start` that asks for it.
    fn resolved_start(&self) -> Option<Value> {
        if matches!(self.origin, StartOrigin::Named | StartOrigin::AwaitingSearch(_)) {
            return None;
        }
        let configuration = self.start.fixed(self.n)?;
        // With a biased coin for `bit`, the bits matter and not only the tokens.
        let is_biased_bit = matches!(simplified(self.motion), Motion::Bit(_));
        if is_biased_bit && self.origin.is_searched() {
            return Some(Value::Bits("bits".to_owned(), configuration.bits(self.n).collect()));
        }
        let tokens = &configuration.tokens;
        if tokens.len() == self.n as usize {
            return Some(Value::Choice("full".to_owned(), Vec::new()));
        }
        let positions = tokens.iter().map(|token| Number::whole((token - tokens[0]).into())).collect();
        Some(Value::Choice("tokens".to_owned(), positions))
    }
}
