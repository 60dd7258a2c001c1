//! The trials that wait for a vector engine.
//!
//! A batch is a table with a row for each trial. Its columns are the trial's number, the steps that its clock has not
//! been told of, and then the words of its state. The table is stored column by column, so that one load fetches a word
//! for a whole vector of trials:
//!
//! ```text
//! | trial numbers, slack | steps, slack | word 0, slack | word 1, slack | ...
//! ```
//!
//! The slack lets a whole vector be loaded or stored at any row, even the last.

use fearless_simd::{SimdElement, prelude::*};

use crate::random::Stream;
use crate::tokens::clock::Clocks;

/// A batch numbers its trials with 16 bits, so it takes at most this many.
pub const MAX_BATCH_TRIALS: usize = 1 << 15;

/// The number of lanes in the vector that has the most.
const SLACK: usize = 32;

pub(super) const TRIAL_COLUMN: usize = 0;
pub(super) const STEPS_COLUMN: usize = 1;
pub(super) const FIRST_STATE_COLUMN: usize = 2;

/// What a lane holds: `u16` in the near engine, and `u32` in the crowded engine.
pub trait Word: SimdElement + Into<u32> + From<u16> {}
impl Word for u16 {}
impl Word for u32 {}

/// A table of trials, stored column by column.
#[derive(Default)]
pub struct TrialBatch<T> {
    cells: Vec<T>,
    /// The distance from one column to the next in `cells`.
    stride: usize,
    /// How many words a trial's state has.
    state_words: usize,
    /// How many rows are in use.
    len: usize,
}

impl<T: Word> TrialBatch<T> {
    /// Empties the batch, and makes room for `trials` rows with `state_words` words of state.
    pub fn reset(&mut self, trials: usize, state_words: usize) {
        self.stride = trials.next_multiple_of(SLACK) + SLACK;
        self.state_words = state_words;
        self.len = 0;
        let cells_needed = self.stride * (FIRST_STATE_COLUMN + state_words);
        if self.cells.len() < cells_needed {
            self.cells.resize(cells_needed, T::default());
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub(super) fn state_words(&self) -> usize {
        self.state_words
    }

    /// The number of the trial in a row.
    #[inline(always)]
    pub fn trial(&self, row: usize) -> usize {
        self.cells[self.index(TRIAL_COLUMN, row)].into() as usize
    }

    /// The state of the trial in a row.
    #[inline(always)]
    pub fn state(&self, row: usize) -> impl ExactSizeIterator<Item = T> {
        (0..self.state_words).map(move |word| self.cells[self.index(FIRST_STATE_COLUMN + word, row)])
    }

    /// Adds a row for one trial.
    #[inline(always)]
    pub fn push(&mut self, trial: usize, state: impl Iterator<Item = T>) {
        let row = self.len;
        self.set(TRIAL_COLUMN, row, T::from(trial as u16));
        self.set(STEPS_COLUMN, row, T::default());
        for (column, word) in (FIRST_STATE_COLUMN..).zip(state) {
            self.set(column, row, word);
        }
        self.len += 1;
    }

    /// Fills the batch with the trials from 0 to `trials - 1`, all in one state.
    #[inline(always)]
    pub fn fill(&mut self, trials: usize, state: impl Iterator<Item = T>) {
        self.fill_without_state(trials);
        for (column, word) in (FIRST_STATE_COLUMN..).zip(state) {
            self.column_mut(column).fill(word);
        }
    }

    /// Fills the batch with the trials from 0 to `trials - 1`. The caller must store their states.
    #[inline(always)]
    pub(super) fn fill_without_state(&mut self, trials: usize) {
        self.len = trials;
        for (trial, cell) in (0..trials as u16).zip(self.column_mut(TRIAL_COLUMN)) {
            *cell = T::from(trial);
        }
        self.column_mut(STEPS_COLUMN).fill(T::default());
    }

    /// Adds a row for each trial of `other`, and returns the first new row. The caller must store their states.
    #[inline(always)]
    pub(super) fn append_without_state<U: Word>(&mut self, other: &TrialBatch<U>) -> usize {
        let first_row = self.len;
        self.len += other.len;
        let new_trials = &mut self.column_mut(TRIAL_COLUMN)[first_row..];
        for (cell, &trial) in new_trials.iter_mut().zip(other.column(TRIAL_COLUMN)) {
            *cell = T::from(trial.into() as u16);
        }
        self.column_mut(STEPS_COLUMN)[first_row..].fill(T::default());
        first_row
    }

    /// Loads one word of state for the vector of trials that starts at `row`.
    #[inline(always)]
    pub(super) fn load<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, word: usize, row: usize) -> V {
        self.load_column(simd, FIRST_STATE_COLUMN + word, row)
    }

    /// Stores one word of state for the vector of trials that starts at `row`.
    #[inline(always)]
    pub(super) fn store<S: Simd, V: SimdBase<S, Element = T>>(&mut self, word: usize, row: usize, vector: V) {
        let start = self.index(FIRST_STATE_COLUMN + word, row);
        vector.store_slice(&mut self.cells[start..][..V::LEN]);
    }

    /// Loads any column for the vector of trials that starts at `row`.
    #[inline(always)]
    pub(super) fn load_column<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, column: usize, row: usize) -> V {
        V::from_slice(simd, &self.cells[self.index(column, row)..][..V::LEN])
    }

    /// Marks the batch as empty, and returns how many rows it had. They can be loaded until they are overwritten.
    #[inline(always)]
    pub(super) fn take_rows(&mut self) -> usize {
        std::mem::take(&mut self.len)
    }

    /// The cells that follow the last row of a column. [`TrialBatch::commit_rows`] keeps what is written there.
    #[inline(always)]
    pub(super) fn spare_cells(&mut self, column: usize) -> &mut [T] {
        let start = self.index(column, self.len);
        &mut self.cells[start..]
    }

    /// Adds `count` rows that have been written to the spare cells of every column.
    #[inline(always)]
    pub(super) fn commit_rows(&mut self, count: usize) {
        self.len += count;
    }

    /// Moves each trial's steps onto its clock. In continuous time they are events that come at `rate`.
    #[inline(always)]
    pub(super) fn flush_steps(&mut self, clocks: &mut Clocks, rng: &mut Stream, rate: u32) {
        clocks.add_steps(rng, self.column(TRIAL_COLUMN), self.column(STEPS_COLUMN), rate);
        self.column_mut(STEPS_COLUMN).fill(T::default());
    }

    /// Drops the trials that have passed the cut. The last row takes the place of each.
    pub(super) fn drop_trials_past_cut(&mut self, clocks: &Clocks) {
        for row in (0..self.len).rev() {
            if clocks.is_past_cut(self.trial(row)) {
                self.len -= 1;
                let columns = self.cells.chunks_exact_mut(self.stride).take(FIRST_STATE_COLUMN + self.state_words);
                for column in columns {
                    column[row] = column[self.len];
                }
            }
        }
    }

    #[inline(always)]
    fn index(&self, column: usize, row: usize) -> usize {
        column * self.stride + row
    }

    #[inline(always)]
    fn set(&mut self, column: usize, row: usize, value: T) {
        let index = self.index(column, row);
        self.cells[index] = value;
    }

    #[inline(always)]
    fn column(&self, column: usize) -> &[T] {
        &self.cells[self.index(column, 0)..][..self.len]
    }

    #[inline(always)]
    fn column_mut(&mut self, column: usize) -> &mut [T] {
        let start = self.index(column, 0);
        &mut self.cells[start..][..self.len]
    }
}
