//! The exact time of a few processes, from the chain of all their states.

use std::collections::BTreeMap;

use super::memory::{Fate, Memory};
use crate::error::{Error, Result};
use crate::markov::TailTable;
use crate::model::Cancel;
use crate::numerics::counts::NEGLIGIBLE;

/// The state in which the election is over. The start comes next.
const OVER: usize = 0;

/// For each state but [`OVER`], where each process and each side of its coin lead. All are equally likely.
fn successors(start: Memory) -> Vec<Vec<usize>> {
    let (mut numbers, mut states, mut successors) = (BTreeMap::new(), vec![start], Vec::new());
    while let Some(state) = states.get(successors.len()).cloned() {
        let follow = |(id, heads)| {
            let mut next = state.clone();
            let (fate, _) = next.access(id, || heads);
            next.anonymize((fate == Fate::Lost).then_some(id));
            if fate == Fate::Won || next.processes() == 0 {
                return OVER;
            }
            *numbers.entry(next).or_insert_with_key(|next| {
                states.push(next.clone());
                states.len()
            })
        };
        successors.push((0..state.processes() as u32).flat_map(|id| [(id, false), (id, true)]).map(follow).collect());
    }
    successors
}

pub fn tails(start: Memory, cancel: &Cancel) -> Result<TailTable> {
    let (successors, mut tails) = (successors(start), TailTable::new());
    let mut chances = vec![0.0; successors.len() + 1];
    chances[OVER + 1] = 1.0;
    while tails.beyond().value > NEGLIGIBLE {
        if cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        let mut next = vec![0.0; chances.len()];
        for (targets, chance) in successors.iter().zip(&chances[OVER + 1..]).filter(|&(_, &chance)| chance > 0.0) {
            let each = chance / targets.len() as f64;
            targets.iter().for_each(|&target| next[target] += each);
        }
        next[OVER] += chances[OVER];
        chances = next;
        // A step adds a few dozen terms for each state, and then all the states are summed.
        let share = f64::EPSILON * (64.0 * tails.next_step() + chances.len() as f64);
        tails.push(chances[OVER], chances[OVER + 1..].iter().sum(), share, 0.0);
    }
    Ok(tails)
}
