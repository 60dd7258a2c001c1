//! The transition operator of a ring with a local rule, applied without being built.
//!
//! A process's next state depends on its own and its predecessor's, so the expectation over the next
//! ring can be taken one process at a time: fixing one more old state contracts one more axis of the
//! table of values. The work for a prefix is shared by all the rings that start with it. Values are the
//! same for all rotations of a ring, so only the prefixes of necklaces are visited.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::necklaces::Necklaces;
use super::rule::{LocalRule, MoveTable, Schedule, behind};
use crate::random::InstructionSet;
use crate::random::lanes::with_instructions;

/// Takes the expected value after one step; in continuous time, after one move.
pub struct Operator {
    pub(crate) rings: Necklaces,
    pub(crate) moves: MoveTable,
    /// How to take a synchronous step.
    program: Option<Program>,
}

impl Operator {
    pub fn new(rule: &impl LocalRule, n: usize) -> Self {
        let (rings, moves) = (Necklaces::new(n, rule.states().into()), MoveTable::new(rule));
        Self { program: (moves.schedule == Schedule::Synchronous).then(|| Program::new(&rings, &moves)), rings, moves }
    }

    /// Each move that a process of `ring` can make on its own, as the word after it and its rate.
    fn jumps(&self, place: usize, ring: &[u8]) -> impl Iterator<Item = (usize, f64)> {
        let (word, states) = (self.rings.words[place] as usize, self.rings.states);
        let weights = std::iter::successors(Some(1), move |weight| Some(weight * states));
        (0..ring.len()).rev().zip(weights).flat_map(move |(process, weight)| {
            let (predecessor, own) = (behind(ring, process), ring[process]);
            let without = word - usize::from(own) * weight;
            self.moves
                .of(predecessor, own)
                .iter()
                .map(move |&(next, rate)| (without + usize::from(next) * weight, rate))
        })
    }

    /// The mean time from a ring until its next step or move.
    pub fn wait(&self, place: usize, ring: &[u8]) -> f64 {
        let rate = || Some(self.jumps(place, ring).map(|(_, rate)| rate).sum::<f64>()).filter(|&rate| rate > 0.0);
        if self.moves.schedule == Schedule::Continuous { rate().map_or(1.0, f64::recip) } else { 1.0 }
    }

    /// Writes, for each necklace, the expectation of `values` at the next ring.
    pub fn expect(&mut self, values: &[f64], expected: &mut [f64]) {
        let Some(program) = &mut self.program else {
            return self.rings.for_each(|place, ring| {
                let term = |(word, rate): (usize, f64)| (rate * values[self.rings.places[word] as usize], rate);
                let (sum, rates) = self.jumps(place, ring).map(term).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
                // A dead end stays as it is, so the solver fails on it.
                expected[place] = if rates > 0.0 { sum / rates } else { values[place] };
            });
        };
        let fill = |(table, places): (&mut [f64], &[u32])| {
            table.iter_mut().zip(places).for_each(|(value, &place)| *value = values[place as usize])
        };
        aligned(&mut program.tables).par_chunks_mut(1 << 18).zip(self.rings.places.par_chunks(1 << 18)).for_each(fill);
        with_instructions!(InstructionSet::default(), simd => program.run(simd, &self.moves, expected));
    }
}

/// Tables this small are finished with one product instead of axis by axis.
const SMALL: usize = 32;

/// The contractions that a step needs, in order.
///
/// With the old states of the first few processes fixed, a table has an axis for the new state of each
/// later process, and last for process 0. The first table is the value of every word.
struct Program {
    steps: Vec<Step>,
    /// The chances of a small table's entries, for each way that a ring can end.
    endings: Vec<[f64; SMALL]>,
    /// The first table, then room for one of each smaller size.
    tables: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Step {
    /// Averages the table at `from` over its first axis, into the one of `size` entries at `to`.
    Contract { from: u32, to: u32, size: u32, moves: u16 },
    /// Gives the next necklace its value, from the small table at `from`.
    Finish { from: u32, ending: u16 },
}

/// The entries from the first cache line on, since vectors that straddle two lines are slow.
fn aligned(tables: &mut [f64]) -> &mut [f64] {
    let skip = tables.as_ptr().align_offset(64).min(8);
    &mut tables[skip..]
}

impl Program {
    fn new(rings: &Necklaces, moves: &MoveTable) -> Self {
        let (n, states) = (rings.n, rings.states);
        let axes = n.min(SMALL.ilog(states) as usize);
        let fixed = n - axes + 1;
        let size = |length: usize| states.pow((n + 1 - length) as u32);
        // Where the table for each length of prefix is kept, and where it is now: a certain move only selects a part.
        let homes: Vec<usize> = (0..=fixed).map(|length| (1..length).map(size).sum()).collect();
        let (mut places, mut previous, mut steps) = (homes.clone(), Vec::new(), Vec::new());
        rings.for_each(|_, ring| {
            let shared = ring.iter().zip(&previous).take_while(|(a, b)| a == b).count();
            for length in shared.max(1)..fixed {
                let (from, size, place) =
                    (places[length], size(length + 1), moves.place(ring[length - 1], ring[length]));
                places[length + 1] = if let [(next, _)] = moves.moves[place][..] {
                    from + usize::from(next) * size
                } else {
                    steps.push(Step::Contract {
                        from: from as u32,
                        to: homes[length + 1] as u32,
                        size: size as u32,
                        moves: place as u16,
                    });
                    homes[length + 1]
                };
            }
            let ending = rings.word(ring[fixed - 1..].iter().copied().chain([ring[0]]));
            steps.push(Step::Finish { from: places[fixed] as u32, ending: ending as u16 });
            ring.clone_into(&mut previous);
        });
        let ending = |word: usize| {
            let digit = |place: usize| (word / states.pow((axes - place) as u32) % states) as u8;
            let grow = |chances: Vec<(usize, f64)>, place: usize| {
                let next = moves.of(digit(place), digit(place + 1));
                chances
                    .iter()
                    .flat_map(|&(entry, p)| {
                        next.iter().map(move |&(state, q)| (entry * states + usize::from(state), p * q))
                    })
                    .collect()
            };
            let mut chances = [0.0; SMALL];
            (0..axes).fold(vec![(0, 1.0)], grow).into_iter().for_each(|(entry, chance)| chances[entry] += chance);
            chances
        };
        Self {
            steps,
            endings: (0..states.pow(axes as u32 + 1)).map(ending).collect(),
            tables: vec![0.0; homes[fixed] + size(fixed) + SMALL + 8],
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, moves: &MoveTable, expected: &mut [f64]) {
        let (tables, mut expected) = (aligned(&mut self.tables), expected.iter_mut());
        for &step in &self.steps {
            match step {
                Step::Contract { from, to, size, moves: place } => {
                    let (earlier, later) = tables.split_at_mut(to as usize);
                    let (table, part) = (&mut later[..size as usize], |state: u8| {
                        &earlier[(from + u32::from(state) * size) as usize..][..size as usize]
                    });
                    let [(a, p), (b, q), ref more @ ..] = moves.moves[usize::from(place)][..] else {
                        unreachable!("a process has a next state")
                    };
                    for (sum, (a, b)) in table.iter_mut().zip(part(a).iter().zip(part(b))) {
                        *sum = p * a + q * b;
                    }
                    for &(next, chance) in more {
                        table.iter_mut().zip(part(next)).for_each(|(sum, value)| *sum += chance * value);
                    }
                }
                Step::Finish { from, ending } => {
                    let (table, chances) = (&tables[from as usize..][..SMALL], &self.endings[usize::from(ending)]);
                    let mut sums = f64x8::splat(simd, 0.0);
                    for (values, chances) in table.chunks_exact(8).zip(chances.chunks_exact(8)) {
                        sums += f64x8::from_slice(simd, values) * f64x8::from_slice(simd, chances);
                    }
                    // Folding in halves adds in the same order on every instruction set.
                    let (low, high) = sums.split();
                    let (low, high) = (low + high).split();
                    let [a, b] = (low + high).to_array();
                    expected.next().into_iter().for_each(|out| *out = a + b);
                }
            }
        }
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

        fn holds_token(&self, _: u8, _: u8) -> bool {
            false
        }
    }

    #[test]
    fn it_agrees_with_the_sum_over_all_next_rings() {
        for n in 2..=7 {
            let (mut operator, mut rng) = (Operator::new(&Lopsided, n), Streams::new(1, "operator").block(0));
            let values: Vec<f64> = operator.rings.words.iter().map(|_| uniform(&mut rng)).collect();
            let mut expected = vec![0.0; values.len()];
            operator.expect(&values, &mut expected);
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
