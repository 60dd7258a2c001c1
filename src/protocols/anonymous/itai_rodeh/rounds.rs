//! The synchronous elections, a whole round at a time.

use std::fmt::Debug;

use fearless_simd::{prelude::*, u64x8};
use rand::Rng;

use crate::model::{Block, Event, Kernel, Observer, Outcome, Tallies, Trial, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::Alias;
use crate::random::lanes::with_instructions;
use crate::random::{Stream, below};

/// Plays rounds until one candidate is left. A `round` returns its messages and the candidates after it.
#[inline(always)]
pub fn elect(n: u64, block: &Block<'_>, cut: u64, mut round: impl FnMut(u64) -> (u64, u64)) -> Outcome {
    let (mut rounds, mut messages, mut candidates) = (1, 0u64, n);
    while rounds * n <= cut && !block.cancel.is_raised() {
        let (sent, left) = round(candidates);
        (messages, candidates) = (messages.saturating_add(sent), left);
        if candidates == 1 {
            break;
        }
        rounds += 1;
    }
    Outcome::settled([rounds, messages, (rounds * n).min(cut)]).censored_if(candidates > 1)
}

/// Shows whoever watches a plain trial how messages go once round the ring, each from its sender.
pub fn show_lap<O: Observer>(
    trial: &mut Trial<'_, O>,
    start: u64,
    n: u64,
    messages: impl Iterator<Item = (usize, impl Debug)> + Clone,
) {
    for hop in 0..if O::WATCHING && messages.clone().next().is_some() { n } else { 0 } {
        if trial.must_stop(start + hop) {
            return;
        }
        for (sender, message) in messages.clone() {
            let [from, to] = [hop, hop + 1].map(|hops| ((sender as u64 + hops) % n) as usize);
            let sent = Event::Sent { from, to, arrives: start + hop + 1, lost: false, message: &message };
            trial.observer.see(start + hop, sent);
        }
    }
}

/// `max-id`. A bid travels to the next candidate with a greater id, which is still active when it
/// arrives; the greatest bids go all the way round, and their owners go on.
pub struct MaxId {
    pub n: u64,
    pub ids: u64,
}

/// Ids are compared this many at a time.
const SCAN: usize = 16;

#[derive(Default)]
struct Ring {
    /// The candidates' positions, twice round.
    positions: Vec<u64>,
    ids: Vec<u64>,
}

impl MaxId {
    #[inline(always)]
    fn round<S: Simd>(&self, simd: S, rng: &mut Stream, ring: &mut Ring, count: usize) -> (u64, u64) {
        let Ring { positions, ids } = ring;
        let mut greatest = 0;
        for i in 0..count {
            ids[i] = below(rng, self.ids);
            (ids[i + count], positions[i + count]) = (ids[i], positions[i] + self.n);
            greatest = greatest.max(ids[i]);
        }
        let (mut messages, mut left) = (0, 0);
        for i in 0..count {
            let (id, from) = (ids[i], positions[i]);
            if id == greatest {
                continue;
            }
            // A greater id comes within one lap, so whatever lies beyond the second is never the first found.
            let mut next = i + 1;
            loop {
                let greater = |at: usize| u64x8::from_slice(simd, &ids[at..at + 8]).simd_gt(id).to_bitmask();
                let found = greater(next) | greater(next + 8) << 8;
                if found != 0 {
                    messages += positions[next + found.trailing_zeros() as usize] - from;
                    break;
                }
                next += SCAN;
            }
        }
        for i in 0..count {
            positions[left] = positions[i];
            left += usize::from(ids[i] == greatest);
        }
        (messages + left as u64 * self.n, left as u64)
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, ring: &mut Ring, block: &Block<'_>, tallies: &mut Tallies) {
        let mut rng = block.streams.block(block.index);
        for _ in 0..block.trials {
            (0..self.n).zip(&mut ring.positions).for_each(|(process, position)| *position = process);
            tallies.record(elect(
                self.n,
                block,
                tallies.cut(),
                #[inline(always)]
                |count| self.round(simd, &mut rng, ring, count as usize),
            ));
        }
    }
}

impl Kernel for MaxId {
    fn worker(&self) -> Worker<'_> {
        let room = vec![0; 2 * self.n as usize + SCAN];
        let mut ring = Ring { positions: room.clone(), ids: room };
        Box::new(
            move |block, tallies| with_instructions!(block.instructions, simd => self.sample(simd, &mut ring, block, tallies)),
        )
    }
}

/// `volunteer`. Only the number of volunteers matters, and that is one binomial draw.
pub struct Volunteer {
    n: u64,
    /// The law of the volunteers among k candidates, for each k that can follow a round, and then for all N.
    volunteers: Vec<Alias>,
}

impl Volunteer {
    /// More volunteers than this are too unlikely to be in a table.
    const MOST: u64 = 24;

    pub fn new(n: u64) -> Self {
        let law = |k: u64| Alias::new(&Counts::binomial(k, 1.0 / k as f64).probabilities);
        Self { n, volunteers: (2..=Self::MOST).chain([n]).map(law).collect() }
    }
}

impl Kernel for Volunteer {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                tallies.record(elect(self.n, block, tallies.cut(), |candidates| {
                    let count =
                        self.volunteers[candidates.min(Self::MOST + 1) as usize - 2].pick(rng.next_u64()) as u64;
                    (count * self.n, if count == 0 { candidates } else { count })
                }));
            }
        })
    }
}
