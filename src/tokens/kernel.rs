//! Takes a block of trials from their start through the engines.

use fearless_simd::prelude::*;

use super::clock::Clocks;
use super::lanes::crowded::{Crowded, Shape};
use super::lanes::moves::{Biased, Bit, Fair, Moves, OneAtATime};
use super::lanes::near::{self, Near};
use super::lanes::pool::{Context, Pool};
use super::leaps::far::Far;
use super::leaps::tables::Ladder;
use super::{Configuration, Engine, EnginePlan, Motion, Start};
use crate::model::{Block, Kernel, Number, Tallies, Worker};
use crate::random::lane_binomial::LaneBinomial;
use crate::random::lanes::{LaneStream, with_instructions};

/// A pool numbers its trials with 16 bits, so a larger block is sampled in batches of this size.
const MAX_BATCH: usize = 1 << 15;

/// Samples the time until a ring has one token.
pub struct RingKernel {
    plan: EnginePlan,
    start: Start,
    /// The start, if it is the same in every trial.
    fixed: Option<Configuration>,
    ladder: Option<Ladder>,
    /// The near engine's tables, if tokens pass on a biased coin.
    binomial: Option<LaneBinomial>,
}

impl RingKernel {
    /// The kernel that follows `plan`, which allows for as many tokens as `start` can have.
    pub fn new(plan: EnginePlan, start: &Start) -> Self {
        let uses_far = plan.near.len() < plan.sparse as usize / 2;
        let ladder = uses_far.then(|| Ladder::new(plan.motion, plan.n, plan.sparse));
        let binomial = match plan.motion {
            Motion::Pass(r) if r != Number::fraction(1, 2) => {
                Number::ONE.minus(r).map(|tails| LaneBinomial::new(r.to_f64(), tails.to_f64()))
            }
            _ => None,
        };
        Self { fixed: start.fixed(plan.n), start: start.clone(), plan, ladder, binomial }
    }

    fn worker_for<'a, M: Moves + Send + 'a>(&'a self, moves: M) -> Worker<'a> {
        let mut clocks = Clocks::new(self.plan.motion);
        let mut pipeline = Pipeline::new(self, moves);
        Box::new(move |block, tallies| {
            with_instructions!(block.instructions, simd => pipeline.sample(simd, block, &mut clocks, tallies));
        })
    }
}

impl Kernel for RingKernel {
    fn worker(&self) -> Worker<'_> {
        match self.plan.motion {
            Motion::Pass(r) => match &self.binomial {
                Some(binomial) => self.worker_for(Biased(r.coin(), binomial)),
                None => self.worker_for(Fair),
            },
            Motion::Bit(r) => self.worker_for(Bit(r.coin())),
            Motion::Continuous(_) => self.worker_for(OneAtATime),
        }
    }
}

/// The near engine's pool for each token count. Few are in use at once, so they share their memory.
#[derive(Default)]
struct Stages {
    open: Vec<Option<Pool<u16>>>,
    spare: Vec<Pool<u16>>,
    trials: usize,
}

impl Stages {
    fn reset(&mut self, trials: usize) {
        self.spare.extend(self.open.drain(..).flatten());
        self.trials = trials;
    }

    #[inline(always)]
    fn open(&mut self, tokens: usize) -> &mut Pool<u16> {
        if self.open.len() <= tokens {
            self.open.resize_with(tokens + 1, || None);
        }
        self.open[tokens].get_or_insert_with(|| {
            let mut pool = self.spare.pop().unwrap_or_default();
            pool.reset(self.trials, tokens);
            pool
        })
    }

    fn close(&mut self, tokens: usize) -> Option<Pool<u16>> {
        self.open.get_mut(tokens)?.take()
    }
}

/// One thread's engines, and the trials that wait for them.
struct Pipeline<'a, M> {
    kernel: &'a RingKernel,
    moves: M,
    shape: Shape,
    crowded: Pool<u32>,
    thinned: Pool<u32>,
    near: Stages,
    met: Pool<u16>,
    far: Option<Far<'a>>,
    /// The trial that is on its way from one engine to the next.
    ring: Configuration,
    words: Vec<u32>,
}

impl<'a, M: Moves> Pipeline<'a, M> {
    fn new(kernel: &'a RingKernel, moves: M) -> Self {
        let plan = &kernel.plan;

        let far = kernel.ladder.as_ref().map(|ladder| Far::new(ladder, plan.motion, plan.n));
        let (crowded, thinned, near, met, ring, words) = Default::default();
        Self { kernel, moves, shape: Shape(plan.n), crowded, thinned, near, met, far, ring, words }
    }

    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S, block: &Block<'_>, clocks: &mut Clocks, tallies: &mut Tallies) {
        let lanes = LaneStream::new(simd, block.streams.lanes(block.index));
        let mut context = Context { lanes, rng: block.streams.block(block.index), clocks, cancel: block.cancel };
        for first in (0..block.trials).step_by(MAX_BATCH) {
            self.sample_batch(&mut context, MAX_BATCH.min(block.trials - first), tallies);
        }
    }

    #[inline(always)]
    fn sample_batch<S: Simd>(&mut self, context: &mut Context<'_, S>, trials: usize, tallies: &mut Tallies) {
        let plan = &self.kernel.plan;
        context.clocks.reset(trials, tallies.cut());
        self.near.reset(trials);
        self.far.iter_mut().for_each(Far::reset);
        let crowds = self.kernel.start.most_tokens(plan.n) > plan.sparse;
        self.crowded.reset(trials, if crowds { self.shape.words() } else { 0 });

        self.start(context, trials, crowds);
        if self.crowded.len() > 0 {
            self.thin_out(context);
        }
        for &tokens in plan.near.iter().rev() {
            self.leap_near(context, tokens as usize);
        }
        tallies.record_times(context.clocks.finish(&mut context.rng));
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, context: &mut Context<'_, S>, trials: usize, crowds: bool) {
        let RingKernel { plan, start, fixed, .. } = self.kernel;
        match fixed.as_ref().map(|ring| (ring, plan.engine(ring.tokens.len() as u32))) {
            Some((ring, Engine::Crowded)) => {
                self.shape.pack::<M>(ring, &mut self.words);
                self.crowded.fill(trials, self.words.iter().copied());
            }
            Some((ring, Engine::Near)) => self.near.open(ring.tokens.len()).fill(trials, near::pack::<M>(ring)),
            None if crowds && *start == Start::Random => {
                self.shape.fill_randomly::<S, M>(&mut context.lanes, &mut self.crowded, trials);
            }
            _ => {
                for trial in (0..trials).take_while(|_| !context.cancel.is_raised()) {
                    match fixed {
                        Some(ring) => self.ring.tokens.clone_from(&ring.tokens),
                        None => start.draw(plan.n, &mut context.rng, &mut self.ring),
                    }
                    self.hand_on(context, trial);
                }
            }
        }
    }

    #[inline(always)]
    fn thin_out<S: Simd>(&mut self, context: &mut Context<'_, S>) {
        let sparse = self.kernel.plan.sparse;
        self.thinned.reset(self.crowded.len(), if sparse > 1 { self.shape.words() } else { 0 });
        Crowded { moves: self.moves, shape: self.shape, sparse }.drain(context, &mut self.crowded, &mut self.thinned);
        if self.kernel.plan.near.last() == Some(&sparse) {
            let (simd, tokens) = (context.lanes.simd, sparse as usize);
            return self.shape.unpack_lanes::<S, M>(simd, &self.thinned, self.near.open(tokens), tokens);
        }
        for row in (0..self.thinned.len()).take_while(|_| sparse > 1) {
            let (trial, words) = self.thinned.row(row);
            self.shape.unpack::<M>(words, &mut self.ring);
            self.hand_on(context, trial);
        }
    }

    #[inline(always)]
    fn leap_near<S: Simd>(&mut self, context: &mut Context<'_, S>, tokens: usize) {
        let (plan, fewer) = (&self.kernel.plan, tokens - 2);
        let near = Near { moves: self.moves, n: plan.n as u16, tokens };
        let Some(mut pool) = self.near.close(tokens) else { return };
        self.met.reset(pool.len(), if fewer > 1 { tokens } else { 0 });
        near.drain(context, &mut pool, &mut self.met);
        if fewer > 1 && plan.engine(fewer as u32) == Engine::Near {
            near.annihilate(context.lanes.simd, &self.met, self.near.open(fewer));
        } else if fewer > 1 {
            pool.reset(self.met.len(), fewer);
            near.annihilate(context.lanes.simd, &self.met, &mut pool);
            for row in 0..pool.len() {
                let (trial, words) = pool.row(row);
                near::unpack(words, &mut self.ring);
                self.hand_on(context, trial);
            }
        }
        self.near.spare.push(pool);
    }

    /// Gives the trial in `ring` to the engine for its token count.
    #[inline(always)]
    fn hand_on<S: Simd>(&mut self, context: &mut Context<'_, S>, trial: usize) {
        let plan = &self.kernel.plan;
        while let tokens @ 3.. = self.ring.tokens.len() as u32 {
            match (plan.engine(tokens), &mut self.far) {
                (Engine::Far, Some(far)) => {
                    let (simd, enough) = (context.lanes.simd, plan.after_far(tokens) as usize);
                    simd.vectorize(
                        #[inline(always)]
                        || far.run(context, trial, &mut self.ring.tokens, enough),
                    );
                }
                (Engine::Crowded, _) => {
                    self.shape.pack::<M>(&self.ring, &mut self.words);
                    return self.crowded.push(trial, self.words.iter().copied());
                }
                _ => return self.near.open(tokens as usize).push(trial, near::pack::<M>(&self.ring)),
            }
        }
    }
}
