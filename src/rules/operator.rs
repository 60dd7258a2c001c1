//! The transition matrix of a ring with a local rule, which is applied without being built.
//!
//! Its rows and columns are necklaces. Where processes move one at a time, the few successors of each ring are worked
//! out on the fly. A synchronous step has exponentially many, and is left to `contraction`.

use super::contraction::Contractions;
use super::necklaces::Necklaces;
use super::rule::{LocalRule, Schedule};
use super::table::MoveTable;
use crate::markov::Transitions;

/// Takes the expected value after one step, or in continuous time after one move.
pub(super) struct RingOperator {
    pub necklaces: Necklaces,
    table: MoveTable,
    /// The plan of a step, if the schedule is synchronous.
    contractions: Option<Contractions>,
}

/// A move of one process.
struct Jump {
    /// The word of the ring after the move.
    word: usize,
    /// The probability of the move once the process is picked, or in continuous time its rate.
    weight: f64,
}

impl RingOperator {
    pub fn new(rule: &impl LocalRule, n: usize) -> Self {
        let necklaces = Necklaces::new(n, rule.states().into());
        let table = MoveTable::new(rule);
        let contractions = match table.schedule {
            Schedule::Synchronous => Some(Contractions::new(&necklaces, &table)),
            // These list the moves of single processes instead.
            Schedule::Random | Schedule::Continuous => None,
        };
        Self { necklaces, table, contractions }
    }

    /// For each necklace, the mean time until its next step or move, or 0 if it is stable.
    pub fn holding_times(&self) -> Vec<f64> {
        let mut times = Vec::new();
        self.necklaces.for_each(|index, ring| times.push(self.holding_time(index, ring)));
        times
    }

    fn holding_time(&self, index: usize, ring: &[u8]) -> f64 {
        if self.table.is_stable(ring) {
            return 0.0;
        }
        if !self.table.schedule.is_continuous() {
            return 1.0;
        }
        let rate: f64 = self.jumps(index, ring).map(|jump| jump.weight).sum();
        // A ring in which no process can move is treated as one that steps to itself.
        if rate > 0.0 { rate.recip() } else { 1.0 }
    }

    /// Each move that a process can make on its own, in the `ring` of the necklace with this `index`.
    fn jumps(&self, index: usize, ring: &[u8]) -> impl Iterator<Item = Jump> {
        let word = self.necklaces.words[index] as usize;
        let states = self.necklaces.states;
        let digit_values = std::iter::successors(Some(1), move |value| Some(value * states));
        (0..ring.len()).rev().zip(digit_values).flat_map(move |(process, digit_value)| {
            let other_digits = word - usize::from(ring[process]) * digit_value;
            self.table.moves_at(ring, process).iter().map(move |option| Jump {
                word: other_digits + usize::from(option.next) * digit_value,
                weight: option.weight,
            })
        })
    }

    /// The expectation of `values` after one process of a necklace has moved.
    fn expected_after_jump(&self, index: usize, ring: &[u8], values: &[f64]) -> f64 {
        let mut weighted_sum = 0.0;
        let mut total_weight = 0.0;
        // Unlike a `for` loop, `for_each` turns the flattened iterator into plain nested loops.
        self.jumps(index, ring).for_each(|jump| {
            weighted_sum += jump.weight * values[self.necklaces.index_of_word[jump.word] as usize];
            total_weight += jump.weight;
        });
        // A ring in which no process can move stays as it is, so the solver fails on it.
        if total_weight > 0.0 { weighted_sum / total_weight } else { values[index] }
    }
}

impl Transitions for RingOperator {
    fn apply(&mut self, values: &[f64], expected: &mut [f64]) {
        match &mut self.contractions {
            Some(contractions) => contractions.apply(&self.necklaces, &self.table, values, expected),
            None => self.necklaces.for_each(|index, ring| {
                expected[index] = self.expected_after_jump(index, ring, values);
            }),
        }
    }

    fn rounding(&self) -> f64 {
        (self.necklaces.n + 2) as f64 * f64::EPSILON
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, uniform};
    use crate::rules::predecessor_state;

    /// A lopsided rule with certain, two-way and three-way moves.
    struct Lopsided;

    impl LocalRule for Lopsided {
        fn states(&self) -> u8 {
            3
        }

        fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)> {
            match (predecessor + 2 * own) % 4 {
                0 => vec![(predecessor, 1.0)],
                1 => vec![(own, 0.25), ((own + 1) % 3, 0.75)],
                _ => vec![(predecessor, 0.1), ((predecessor + 1) % 3, 0.3), ((predecessor + 2) % 3, 0.6)],
            }
        }

        fn holds_token(&self, _: u8, _: u8) -> bool {
            false
        }
    }

    /// The word of each ring that can follow `ring`, with its probability.
    fn next_words(ring: &[u8]) -> Vec<(usize, f64)> {
        let mut words = vec![(0, 1.0)];
        for process in 0..ring.len() {
            let mut longer = Vec::new();
            for (word, probability) in words {
                for (next, chance) in Lopsided.moves(predecessor_state(ring, process), ring[process]) {
                    longer.push((3 * word + usize::from(next), probability * chance));
                }
            }
            words = longer;
        }
        words
    }

    #[test]
    fn it_agrees_with_the_sum_over_all_next_rings() {
        for n in 2..=7 {
            let mut operator = RingOperator::new(&Lopsided, n);
            let mut rng = Streams::new(1, "operator").block(0);
            let values: Vec<f64> = operator.necklaces.words.iter().map(|_| uniform(&mut rng)).collect();
            let mut expected = vec![0.0; values.len()];
            operator.apply(&values, &mut expected);

            let value_of = |word: usize| values[operator.necklaces.index_of_word[word] as usize];
            operator.necklaces.for_each(|index, ring| {
                let sum: f64 = next_words(ring).into_iter().map(|(word, chance)| chance * value_of(word)).sum();
                assert!((sum - expected[index]).abs() < 1e-14, "{ring:?}");
            });
        }
    }
}
