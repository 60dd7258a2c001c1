//! Trials that wait for vector lanes, and the loop that works them off.
//!
//! The loop runs each vector of trials for a short burst, then packs those that remain. Lanes stay
//! full until the last few trials, and every trial is run to its end.

use fearless_simd::{SimdElement, prelude::*};

use super::packer::Packer;
use crate::model::Cancel;
use crate::random::Stream;
use crate::random::lanes::{LaneStream, Lanes};
use crate::tokens::clock::Clocks;

/// The widest vector, in lanes. Each column has this much slack for a store at its end.
const SLACK: usize = 32;

/// The column of trial numbers within the block.
const TRIAL: usize = 0;
/// The column of steps that the clocks have not heard of.
const STEPS: usize = 1;
/// The first column of the state.
const STATE: usize = 2;

/// What a lane holds.
pub trait Word: SimdElement + Into<u32> + From<u16> {}
impl Word for u16 {}
impl Word for u32 {}

/// A table with a row for each trial, stored column by column.
#[derive(Default)]
pub struct Pool<T> {
    cells: Vec<T>,
    stride: usize,
    width: usize,
    len: usize,
}

impl<T: Word> Pool<T> {
    /// Empties the pool, and makes room for `trials` rows of `width` words of state.
    pub fn reset(&mut self, trials: usize, width: usize) {
        (self.stride, self.width, self.len) = (trials.next_multiple_of(SLACK) + SLACK, width, 0);
        self.cells.resize(self.cells.len().max(self.stride * (STATE + width)), T::default());
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn column(&self, column: usize) -> &[T] {
        &self.cells[column * self.stride..][..self.len]
    }

    /// A row's trial number and its words of state.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (usize, impl ExactSizeIterator<Item = T>) {
        (
            self.cells[row].into() as usize,
            (STATE..STATE + self.width).map(move |column| self.cells[column * self.stride + row]),
        )
    }

    #[inline(always)]
    pub fn push(&mut self, trial: usize, state: impl Iterator<Item = T>) {
        self.cells[self.len] = (trial as u16).into();
        self.cells[self.stride + self.len] = T::default();
        (STATE..).zip(state).for_each(|(column, word)| self.cells[column * self.stride + self.len] = word);
        self.len += 1;
    }

    /// Starts all of a block's trials in one state.
    #[inline(always)]
    pub fn fill(&mut self, trials: usize, state: impl Iterator<Item = T>) {
        self.len = trials;
        (0..trials as u16).zip(&mut self.cells).for_each(|(trial, cell)| *cell = trial.into());
        let words = [T::default()].into_iter().chain(state);
        self.cells
            .chunks_exact_mut(self.stride)
            .skip(STEPS)
            .zip(words)
            .for_each(|(column, word)| column[..trials].fill(word));
    }

    /// Takes over the rows of another pool, with their trial numbers but no state yet.
    #[inline(always)]
    pub fn adopt<U: Word>(&mut self, other: &Pool<U>) -> usize {
        let first = self.len;
        self.len += other.len;
        self.cells[first..self.len]
            .iter_mut()
            .zip(other.column(TRIAL))
            .for_each(|(cell, &trial)| *cell = (trial.into() as u16).into());
        self.cells[self.stride..][first..self.len].fill(T::default());
        first
    }

    /// One word of state for a vector of rows.
    #[inline(always)]
    pub fn load<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, word: usize, row: usize) -> V {
        self.load_column(simd, STATE + word, row)
    }

    #[inline(always)]
    pub fn store<S: Simd, V: SimdBase<S, Element = T>>(&mut self, word: usize, row: usize, lanes: V) {
        lanes.store_slice(&mut self.cells[(STATE + word) * self.stride + row..][..V::LEN]);
    }

    #[inline(always)]
    fn load_column<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, column: usize, row: usize) -> V {
        V::from_slice(simd, &self.cells[column * self.stride + row..][..V::LEN])
    }

    /// The cells from the end of a column on.
    #[inline(always)]
    fn end_of(&mut self, column: usize) -> &mut [T] {
        &mut self.cells[column * self.stride + self.len..]
    }

    /// Tells the clocks of the steps taken.
    #[inline(always)]
    fn report(&mut self, clocks: &mut Clocks, rng: &mut Stream, rate: u32) {
        clocks.credit(rng, self.column(TRIAL), self.column(STEPS), rate);
        self.cells[self.stride..][..self.len].fill(T::default());
    }

    /// Drops the trials that have passed the cut.
    fn drop_late(&mut self, clocks: &Clocks) {
        for row in (0..self.len).rev() {
            if clocks.is_late(self.cells[row].into() as usize) {
                self.len -= 1;
                self.cells
                    .chunks_exact_mut(self.stride)
                    .take(STATE + self.width)
                    .for_each(|column| column[row] = column[self.len]);
            }
        }
    }
}

/// How an engine advances a vector of trials.
pub trait Burst<S: Simd> {
    type Vector: Lanes<S, Element: Word>;

    /// The most steps that a round can take.
    const STEPS_PER_ROUND: u32;

    /// What it costs to pack a vector of trials, in rounds.
    fn packing(&self) -> f32;

    /// The rate of the steps, in continuous time.
    fn rate(&self) -> u32;

    /// Runs some rounds, and returns each lane's steps and the lanes that are to leave the pool.
    ///
    /// A lane without a trial has a state of zeros.
    fn run(
        &self,
        rng: &mut LaneStream<S>,
        state: &mut [Self::Vector],
        rounds: u32,
    ) -> (Self::Vector, Mask<S, Self::Vector>);
}

pub type Mask<S, V> = <V as SimdBase<S>>::Mask;
type Element<S, B> = <<B as Burst<S>>::Vector as SimdBase<S>>::Element;

/// What the engines share while they work on one block.
pub struct Context<'a, S: Simd> {
    pub lanes: LaneStream<S>,
    pub rng: Stream,
    pub clocks: &'a mut Clocks,
    pub cancel: &'a Cancel,
}

/// Runs every trial in `pool` until it leaves for `done` or passes the cut. `state` is a vector for each word.
#[inline(always)]
pub fn drain<S: Simd, B: Burst<S>>(
    burst: &B,
    context: &mut Context<'_, S>,
    pool: &mut Pool<Element<S, B>>,
    done: &mut Pool<Element<S, B>>,
    state: &mut [B::Vector],
) {
    const MAX_ROUNDS: u32 = 512;
    let report_after = context.clocks.cut().min((u32::from(u16::MAX) - MAX_ROUNDS * B::STEPS_PER_ROUND).into());
    let (mut total, mut unreported) = (0f32, 0);
    // A copy can stay in registers.
    let mut lanes = context.lanes;
    while pool.len > 0 && !context.cancel.is_raised() {
        // A lane that is done idles for half a burst on average. That equals the cost of packing if a
        // burst is the root of twice that cost times a trial's rounds, which are guessed from those so far.
        let rounds = ((3.0 * burst.packing() * (total + 4.0)).sqrt() as u32).clamp(1, MAX_ROUNDS);
        total += rounds as f32;
        pass(burst, &mut lanes, pool, done, state, rounds);
        unreported += u64::from(rounds * B::STEPS_PER_ROUND);
        if unreported > report_after {
            pool.report(context.clocks, &mut context.rng, burst.rate());
            pool.drop_late(context.clocks);
            unreported = 0;
        }
    }
    context.lanes = lanes;
    done.report(context.clocks, &mut context.rng, burst.rate());
}

#[inline(always)]
fn pass<S: Simd, B: Burst<S>>(
    burst: &B,
    rng: &mut LaneStream<S>,
    pool: &mut Pool<Element<S, B>>,
    done: &mut Pool<Element<S, B>>,
    state: &mut [B::Vector],
    rounds: u32,
) {
    let (simd, lanes) = (rng.simd, B::Vector::LEN);
    let zero = B::Vector::splat(simd, Default::default());
    let waiting = std::mem::take(&mut pool.len);
    for row in (0..waiting).step_by(lanes) {
        let occupied = Mask::<S, B::Vector>::from_bitmask(simd, u64::MAX >> (64 - lanes.min(waiting - row)));
        for (word, vector) in state.iter_mut().enumerate() {
            // Leftovers in empty lanes must not decide how many random bits are drawn.
            *vector = occupied.select(pool.load(simd, word, row), zero);
        }
        let (steps, leaves) = burst.run(rng, state, rounds);
        let stays = Packer::new(simd, !leaves & occupied);
        let leaves = Packer::new(simd, leaves & occupied);
        let header = [pool.load_column(simd, TRIAL, row), pool.load_column::<S, B::Vector>(simd, STEPS, row) + steps];
        for (column, vector) in header.into_iter().enumerate() {
            stays.store(vector, pool.end_of(column));
            leaves.store(vector, done.end_of(column));
        }
        for (word, &vector) in state.iter().enumerate() {
            stays.store(vector, pool.end_of(STATE + word));
            if word < done.width {
                leaves.store(vector, done.end_of(STATE + word));
            }
        }
        pool.len += stays.count;
        done.len += leaves.count;
    }
}
