//! Which engine takes a trial at each token count.
//!
//! The choice rests on a fixed model of the engines' costs, never on the clock or the processor, so
//! it is part of what a seed fixes. A poor choice costs time and nothing else.

use super::Motion;
use super::lanes::crowded::Shape;
use super::lanes::moves::OneAtATime;
use super::lanes::near;
use super::leaps::tables::Ladder;
use super::motion::rarer;
use crate::model::Number;

/// A way to advance trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Whole rings as bits in vector lanes.
    Crowded,
    /// Exact leaps in vector lanes.
    Near,
    /// Long leaps, one trial at a time.
    Far,
}

/// The engines for one point.
#[derive(Clone, Debug)]
pub struct EnginePlan {
    pub(crate) motion: Motion,
    pub(crate) n: u32,
    /// Rings with more tokens than this are crowded.
    pub(crate) sparse: u32,
    /// The token counts, in increasing order, that the near engine takes. The far engine takes the other sparse ones.
    pub(crate) near: Vec<u32>,
    block_size: usize,
}

/// The most tokens in the near engine, where the far engine is there for more.
const MAX_NEAR: u32 = 255;

impl EnginePlan {
    /// The largest ring for [`Motion::Bit`], which has no long leaps.
    pub const MAX_BIT_PROCESSES: u32 = near::MAX_PROCESSES;

    /// The cheapest engines for trials that start with at most `tokens` tokens on a ring of `n`.
    pub fn new(motion: Motion, n: u32, tokens: u32) -> Self {
        let costs = Costs { motion, n };
        Self::by(&costs, tokens, |engine, k| costs.per_unit_of_time(engine, k))
    }

    /// A plan that uses `engine` wherever it can, so that tests and benchmarks reach each engine at any size.
    pub fn preferring(engine: Engine, motion: Motion, n: u32, tokens: u32) -> Self {
        let costs = Costs { motion, n };
        Self::by(&costs, tokens, |other, k| {
            costs.per_unit_of_time(other, k) * if other == engine { 1e-30 } else { 1.0 }
        })
    }

    fn by(costs: &Costs, tokens: u32, cost: impl Fn(Engine, u32) -> f64) -> Self {
        let mut plan = Self { motion: costs.motion, n: costs.n, sparse: 1, near: Vec::new(), block_size: 0 };
        let mut nanoseconds = 0.0;
        let mut k = 3;
        while k <= tokens {
            let [crowded, near, far] = [Engine::Crowded, Engine::Near, Engine::Far].map(|engine| cost(engine, k));
            if crowded < near.min(far) {
                nanoseconds += costs.per_unit_of_time(Engine::Crowded, k) * costs.time_until(k - 2);
                break;
            }
            // Beyond the near engine's reach the costs are smooth, and a coarser search will do.
            let last = if near.is_finite() { k } else { tokens.min(k + k / 32 * 2) };
            let engine = if near < far { Engine::Near } else { Engine::Far };
            plan.near.extend((engine == Engine::Near).then_some(k));
            nanoseconds += costs.per_unit_of_time(engine, k) * (costs.time_until(k - 2) - costs.time_until(last));
            plan.sparse = last;
            k = last + 2;
        }
        // Lanes idle while a pool's last trials finish, so a block needs many more trials than lanes.
        let fewest = if !plan.near.is_empty() || plan.sparse == 1 {
            1024
        } else if plan.sparse < tokens {
            16
        } else {
            1
        };
        plan.block_size = ((2e6 / nanoseconds) as usize).clamp(fewest, 8192).next_power_of_two();
        plan
    }

    /// How many trials make a block.
    pub fn block_size(&self) -> usize {
        self.block_size
    }

    /// The engine for a ring with `tokens` tokens, which are more than one.
    #[inline(always)]
    pub fn engine(&self, tokens: u32) -> Engine {
        if tokens > self.sparse {
            Engine::Crowded
        } else if self.near.binary_search(&tokens).is_ok() {
            Engine::Near
        } else {
            Engine::Far
        }
    }

    /// The token count below `tokens` at which the far engine hands a trial on.
    #[inline(always)]
    pub(crate) fn after_far(&self, tokens: u32) -> u32 {
        self.near.iter().copied().rfind(|&near| near < tokens).unwrap_or(1)
    }
}

/// Rough costs in nanoseconds on AVX-512, for tokens that are spread as they are in mid-trial.
struct Costs {
    motion: Motion,
    n: u32,
}

impl Costs {
    /// About how long a full ring takes to thin out to `tokens`.
    fn time_until(&self, tokens: u32) -> f64 {
        let gap = f64::from(self.n) / (f64::from(tokens) + 0.1);
        gap * gap / (25.0 * self.motion.diffusion())
    }

    /// The cost of tossing `coins` coins in one vector, digit by digit.
    fn toss(&self, coins: f64) -> f64 {
        let (Motion::Pass(r) | Motion::Bit(r)) = self.motion else { return 0.0 };

        let digits = r.coin().length().map_or(f64::INFINITY, f64::from);
        2.0 * digits.min((libm::log2(coins) + 2.5).max(9.0))
    }

    /// Infinite where the engine cannot do the job.
    fn per_unit_of_time(&self, engine: Engine, tokens: u32) -> f64 {
        match engine {
            Engine::Crowded => self.crowded(tokens),
            Engine::Near => self.near(tokens),
            Engine::Far => self.far(tokens),
        }
    }

    fn crowded(&self, tokens: u32) -> f64 {
        let (shape, words) = (Shape(self.n), Shape(self.n).words() as f64);
        match self.motion {
            Motion::Continuous(_) if self.n > OneAtATime::MAX_PROCESSES => f64::INFINITY,
            Motion::Continuous(_) => f64::from(shape.slots()) * (1.5 + 2.2 * words) / 16.0,
            _ => {
                (1.0 + words
                    * (1.2 + self.toss(16.0 * f64::from(tokens) / words) * if self.n <= 16 { 0.7 } else { 1.0 }))
                    / 16.0
            }
        }
    }

    fn near(&self, tokens: u32) -> f64 {
        let k = f64::from(tokens);
        // A leap is about as long as the smallest gap, whose harmonic mean is what counts.
        let leap = 1.0 + 1.0 / (1.0 / 14.0 + k.sqrt() / (0.6 * (f64::from(self.n) / k - 1.0) + 1e-9));
        let (steps, per_token, most) = match self.motion {
            Motion::Continuous(_) => (f64::from(tokens.next_power_of_two()), 0.07, OneAtATime::MAX_TOKENS as u32),
            Motion::Pass(r) => (1.0, if r == Number::fraction(1, 2) { 0.09 } else { 0.2 }, MAX_NEAR),
            Motion::Bit(_) => (1.0, 0.09 + self.toss(32.0 * leap) / 32.0, u32::MAX),
        };
        if tokens > most || self.n > near::MAX_PROCESSES {
            return f64::INFINITY;
        }
        let moving_between_pools = (0.5 + 0.45 * k) / (self.time_until(tokens - 2) - self.time_until(tokens));
        steps * per_token * k / leap + moving_between_pools
    }

    fn far(&self, tokens: u32) -> f64 {
        let (k, diffusion) = (f64::from(tokens), self.motion.diffusion());
        let span = f64::from(self.n) * libm::pow(k, -1.2);
        let (leap, rate, per_move) = match self.motion {
            Motion::Bit(_) => return f64::INFINITY,
            Motion::Pass(r) => (span.max(span * span / (110.0 * diffusion)), rarer(r).0, 11.0),
            Motion::Continuous(_) => (span * span / 110.0, 1.0, 6.0),
        };
        let singly = leap * rate < Ladder::fewest_moves(self.motion);
        let per_token = if singly { per_move * rate } else { (2.2 + 5.0 / k.sqrt()) / leap };
        // A crowded ring loses a pair for every few moves, and that costs as much as the moves.
        // The time of a last meeting within a leap costs more still.
        let vanishing = 25.0 / (self.time_until(tokens - 2) - self.time_until(tokens));
        k * per_token + vanishing * if tokens == 3 && !singly { 12.0 } else { 1.0 }
    }
}
