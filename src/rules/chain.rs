//! The Markov chain of a ring with a local rule.

use super::operator::Operator;
use super::rule::{LocalRule, Schedule};
use crate::markov::{Absorbing, Transitions, Values};
use crate::model::Cancel;

/// Means that agree to this share are a tie.
const TIE: f64 = 1e-9;

/// The memory for each state of the ring, with the solver's share.
const BYTES_PER_STATE: u64 = 25;

/// The chain on a ring's states, up to rotation.
pub type Chain<'a> = Absorbing<'a, Operator>;

impl Transitions for Operator {
    fn apply(&mut self, values: &[f64], expected: &mut [f64]) {
        self.expect(values, expected);
    }

    fn rounding(&self) -> f64 {
        (self.rings.n + 2) as f64 * f64::EPSILON
    }
}

impl<'a> Chain<'a> {
    /// Roughly how much memory the chain takes for `n` processes with so many `states` each.
    pub fn bytes(states: u8, n: usize) -> u64 {
        u64::from(states).saturating_pow(n as u32).saturating_mul(BYTES_PER_STATE)
    }

    /// The chain for `n` processes.
    pub fn new(rule: &impl LocalRule, n: usize, cancel: &'a Cancel) -> Self {
        let (operator, mut waits) = (Operator::new(rule, n), Vec::new());
        operator.rings.for_each(|place, ring| {
            waits.push(if operator.moves.holders(ring).count() == 1 { 0.0 } else { operator.wait(place, ring) })
        });
        Self { transitions: operator, in_steps: rule.schedule() != Schedule::Continuous, waits, cancel }
    }

    /// Of the rings that are `allowed`, that with the `greatest` mean or else the least. On a tie it is the first in dictionary order.
    pub fn extreme(&self, means: &Values, greatest: bool, allowed: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut leader: Option<(f64, Vec<u8>)> = None;
        self.transitions.rings.for_each(|place, ring| {
            let score = if greatest { means.values[place] } else { -means.values[place] };
            let leads = leader.as_ref().is_none_or(|(best, _)| score > best + best.abs() * TIE.max(2.0 * means.error));
            if leads && allowed(ring) {
                leader = Some((score, ring.to_vec()));
            }
        });
        leader.unwrap_or_default().1
    }

    /// The start that is any of some words with equal chance. A word has the states as digits, that of process 0 first.
    pub fn uniform(&self, words: impl Iterator<Item = usize>) -> Vec<(usize, f64)> {
        let mut counts = vec![0u32; self.waits.len()];
        words.for_each(|word| counts[self.transitions.rings.places[word] as usize] += 1);
        let total: f64 = counts.iter().copied().map(f64::from).sum();
        counts
            .into_iter()
            .enumerate()
            .filter(|&(_, count)| count > 0)
            .map(|(place, count)| (place, f64::from(count) / total))
            .collect()
    }
}
