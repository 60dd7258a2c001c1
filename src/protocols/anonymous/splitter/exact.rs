//! The exact time of an election among a few processes, from the Markov chain of all its states.
//!
//! A *move* is a choice of a running process and of a side of its coin, whether or not the access uses the coin. All
//! moves from a state are equally likely. If p_t(s) is the chance of state s after t steps, then
//!
//! ```text
//! p_{t+1}(s') = Σ p_t(s)/moves(s)        over the moves from any s to s'
//! ```
//!
//! States that differ only by the processes' names are merged, and so are all states in which the election is over.

use std::collections::BTreeMap;

use super::memory::{Memory, Status};
use super::rules::Splitter;
use crate::error::{Error, Result};
use crate::markov::TailTable;
use crate::model::Cancel;
use crate::numerics::counts::NEGLIGIBLE;

/// The number of the state in which the election is over.
const OVER: usize = 0;

/// The number of the first state. The others follow in the order in which they are found.
const START: usize = 1;

/// The distribution of the steps until one process has won or all have lost.
pub(super) fn time(election: &Splitter, cancel: &Cancel) -> Result<TailTable> {
    let successors = explore(election);
    let mut chances = vec![0.0; START + successors.len()];
    chances[START] = 1.0;
    let mut tails = TailTable::new();
    while tails.remaining() > NEGLIGIBLE {
        if cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        chances = step(&successors, &chances);
        // A step adds a few dozen terms for each state, and then all the states are summed.
        let relative_error = f64::EPSILON * (64.0 * tails.next_step() as f64 + chances.len() as f64);
        tails.push_chances(chances[OVER], chances[START..].iter().sum(), relative_error, 0.0);
    }
    Ok(tails)
}

/// The chances of the states one step later.
fn step(successors: &[Vec<usize>], chances: &[f64]) -> Vec<f64> {
    let mut next_chances = vec![0.0; chances.len()];
    for (targets, &chance) in successors.iter().zip(&chances[START..]) {
        if chance > 0.0 {
            let move_chance = chance / targets.len() as f64;
            for &target in targets {
                next_chances[target] += move_chance;
            }
        }
    }
    next_chances[OVER] += chances[OVER];
    next_chances
}

/// Finds all states by breadth-first search. Returns, for each from [`START`] on, the states that its moves lead to.
fn explore(election: &Splitter) -> Vec<Vec<usize>> {
    let mut start = Memory::default();
    start.reset(election.n, election.is_single);
    let mut states = States { in_order: vec![start], numbers: BTreeMap::new() };
    let mut successors = Vec::new();
    while let Some(state) = states.in_order.get(successors.len()).cloned() {
        let mut targets = Vec::with_capacity(2 * state.process_count());
        for id in 0..state.process_count() as u32 {
            for heads in [false, true] {
                targets.push(after_move(&state, id, heads).map_or(OVER, |next| states.number_of(next)));
            }
        }
        successors.push(targets);
    }
    successors
}

/// The state that a move leads to, or `None` if it ends the election.
fn after_move(state: &Memory, id: u32, heads: bool) -> Option<Memory> {
    let mut next = state.clone();
    match next.access(id, || heads).status {
        Status::Won => return None,
        Status::Lost => next.canonicalize(Some(id)),
        Status::Running => next.canonicalize(None),
    }
    (next.process_count() > 0).then_some(next)
}

/// The states that have been found so far.
struct States {
    in_order: Vec<Memory>,
    /// The number of each but the first, to which no move leads.
    numbers: BTreeMap<Memory, usize>,
}

impl States {
    /// The number of a state, which is the next free one if the state is new.
    fn number_of(&mut self, state: Memory) -> usize {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            let number = START + self.in_order.len();
            self.in_order.push(state.clone());
            number
        })
    }
}
