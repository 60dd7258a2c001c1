//! The transition operator of a ring with a local rule, applied without being built.
//!
//! A process's next state depends on its own and its predecessor's, so the expectation over the next
//! ring can be taken one process at a time: fixing one more old state contracts one more axis of the
//! table of values. The work for a prefix is shared by all the rings that start with it. Values are the
//! same for all rotations of a ring, so only the prefixes of necklaces are visited.

use fearless_simd::Simd;

use super::necklaces::{LONGEST, Necklaces};
use crate::random::InstructionSet;
use crate::random::lanes::with_instructions;

/// What each process of a ring does, given its predecessor's state and its own.
pub trait LocalRule {
    /// How many states a process has.
    fn states(&self) -> u8;

    /// Whether all processes move at once in steps. If not, each moves on its own in continuous time.
    fn is_synchronous(&self) -> bool {
        true
    }

    /// The states that it can move to, each with its probability, or in continuous time its rate.
    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)>;

    /// Whether a ring has stabilized. This is the same for all its rotations.
    fn is_stable(&self, ring: &[u8]) -> bool;
}

/// Takes the expected value after one step; in continuous time, after one move.
pub struct Operator {
    pub rings: Necklaces,
    /// The moves for each predecessor and own state.
    moves: Vec<Vec<(u8, f64)>>,
    synchronous: bool,
    /// The value of every word, followed by each smaller contraction of it.
    tables: Vec<f64>,
}

impl Operator {
    pub fn new(rule: &impl LocalRule, n: usize) -> Self {
        let (states, synchronous) = (rule.states(), rule.is_synchronous());
        let rings = Necklaces::new(n, states.into());
        let moves =
            (0..states).flat_map(|predecessor| (0..states).map(move |own| rule.moves(predecessor, own))).collect();
        let room = (0..=n as u32).map(|axes| usize::from(states).pow(axes)).sum();
        Self { rings, moves, synchronous, tables: vec![0.0; if synchronous { room } else { 0 }] }
    }

    /// Each move that a process of `ring` can make in continuous time, as the word after it and its rate.
    fn jumps(&self, place: usize, ring: &[u8]) -> impl Iterator<Item = (usize, f64)> {
        let (word, states) = (self.rings.words[place] as usize, self.rings.states);
        let weights = std::iter::successors(Some(1), move |weight| Some(weight * states));
        (0..ring.len()).rev().zip(weights).flat_map(move |(process, weight)| {
            let (predecessor, own) =
                (usize::from(ring[process.checked_sub(1).unwrap_or(ring.len() - 1)]), usize::from(ring[process]));
            self.moves[predecessor * states + own]
                .iter()
                .map(move |&(next, rate)| (word - own * weight + usize::from(next) * weight, rate))
        })
    }

    /// The mean time from a ring until its next step or move.
    pub fn wait(&self, place: usize, ring: &[u8]) -> f64 {
        if self.synchronous { 1.0 } else { 1.0 / self.jumps(place, ring).map(|(_, rate)| rate).sum::<f64>() }
    }

    /// Writes, for each necklace, the expectation of `values` at the next ring.
    pub fn apply(&mut self, values: &[f64], expected: &mut [f64]) {
        if !self.synchronous {
            return self.rings.for_each(|place, ring| {
                let term = |(word, rate): (usize, f64)| (rate * values[self.rings.places[word] as usize], rate);
                let (sum, rates) = self.jumps(place, ring).map(term).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
                expected[place] = sum / rates;
            });
        }
        let (whole, spare) = self.tables.split_at_mut(self.rings.places.len());
        whole.iter_mut().zip(&self.rings.places).for_each(|(value, &place)| *value = values[place as usize]);
        let mut walk =
            Walk { rings: &self.rings, moves: &self.moves, digits: [0; LONGEST + 1], expected: expected.iter_mut() };
        with_instructions!(InstructionSet::default(), simd => {
            for (digit, period) in walk.rings.continuations(&[], 0, 1) {
                walk.digits[0] = digit;
                walk.descend(simd, 1, period, whole, spare);
            }
        });
    }
}

struct Walk<'a> {
    rings: &'a Necklaces,
    moves: &'a [Vec<(u8, f64)>],
    digits: [u8; LONGEST + 1],
    expected: std::slice::IterMut<'a, f64>,
}

impl Walk<'_> {
    /// With the first `length` old states fixed, `table` has an axis for the new state of each later process, and last for process 0.
    fn descend<S: Simd>(&mut self, simd: S, length: usize, period: usize, table: &[f64], spare: &mut [f64]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (n, states) = (self.rings.n, self.rings.states);
                let all = self.moves;
                let moves = |predecessor: u8, own: u8| &all[usize::from(predecessor) * states + usize::from(own)][..];
                let (before, size) = (self.digits[length - 1], table.len() / states);
                for (digit, period) in self.rings.continuations(&self.digits, length, period) {
                    self.digits[length] = digit;
                    let part = |state: u8| &table[usize::from(state) * size..][..size];
                    match moves(before, digit) {
                        last if length + 1 == n => {
                            if n.is_multiple_of(period) {
                                let first = moves(digit, self.digits[0]);
                                let given = |state: u8| {
                                    first
                                        .iter()
                                        .map(|&(next, chance)| chance * part(state)[usize::from(next)])
                                        .sum::<f64>()
                                };
                                self.expected.next().into_iter().for_each(|out| {
                                    *out = last.iter().map(|&(next, chance)| chance * given(next)).sum()
                                });
                            }
                        }
                        // A certain move only selects a part of the table.
                        &[(next, _)] => self.descend(simd, length + 1, period, part(next), spare),
                        &[(a, p), (b, q), ref more @ ..] => {
                            let (contracted, spare) = spare.split_at_mut(size);
                            contracted
                                .iter_mut()
                                .zip(part(a).iter().zip(part(b)))
                                .for_each(|(sum, (a, b))| *sum = p * a + q * b);
                            for &(next, chance) in more {
                                contracted.iter_mut().zip(part(next)).for_each(|(sum, value)| *sum += chance * value);
                            }
                            self.descend(simd, length + 1, period, contracted, spare);
                        }
                        [] => unreachable!("a synchronous process has a next state"),
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, uniform};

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

        fn is_stable(&self, _: &[u8]) -> bool {
            false
        }
    }

    #[test]
    fn it_agrees_with_the_sum_over_all_next_rings() {
        for n in 2..=6 {
            let (mut operator, mut rng) = (Operator::new(&Lopsided, n), Streams::new(1, "operator").block(0));
            let values: Vec<f64> = operator.rings.words.iter().map(|_| uniform(&mut rng)).collect();
            let mut expected = vec![0.0; values.len()];
            operator.apply(&values, &mut expected);
            operator.rings.for_each(|place, ring| {
                let grow = |words: Vec<(usize, f64)>, i: usize| {
                    let moves = Lopsided.moves(ring[(i + n - 1) % n], ring[i]);
                    words
                        .iter()
                        .flat_map(|&(word, p)| {
                            moves.iter().map(move |&(next, q)| (3 * word + usize::from(next), p * q))
                        })
                        .collect()
                };
                let sum: f64 = (0..n)
                    .fold(vec![(0, 1.0)], grow)
                    .iter()
                    .map(|&(word, p)| p * values[operator.rings.places[word] as usize])
                    .sum();
                assert!((sum - expected[place]).abs() < 1e-14, "{ring:?}");
            });
        }
    }
}
