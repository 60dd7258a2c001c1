//! The plain trial: Herman's rules, one process and one step at a time.
//!
//! The holders are found afresh from the bits in each step, and toss their coins in increasing order.

use crate::model::{Event, Observer, Outcome, Trial};
use crate::random::{Coin, Stream, below, exponential};
use crate::rules::successor;
use crate::tokens::{Configuration, Motion, Start};

/// The processes' bits, and who holds a token.
#[derive(Default)]
pub struct Ring {
    bits: Vec<bool>,
    /// The holders, in increasing order.
    holders: Vec<usize>,
    /// The bit that each holder had before the present step.
    old_holder_bits: Vec<bool>,
    start: Configuration,
}

/// What a holder's bit does when its token moves on.
#[derive(Clone, Copy)]
enum PassesWhen {
    /// The other processes keep their bits, so the token moves if the holder's changes.
    BitChanges,
    /// The other processes invert their bits by copying, so the token moves if the holder's stays.
    BitStays,
}

impl Ring {
    /// Runs from `start` until one token is left, and measures the time and the moves.
    pub(super) fn stabilize<O: Observer>(
        &mut self,
        n: u32,
        motion: Motion,
        start: &Start,
        trial: &mut Trial<'_, O>,
    ) -> Outcome {
        start.draw(n, &mut trial.rng, &mut self.start);
        self.bits.clear();
        self.bits.extend(self.start.bits(n));

        match motion {
            Motion::Pass(r) => {
                let coin = r.coin();
                self.run(trial, PassesWhen::BitChanges, |ring, rng| ring.step_pass(coin, rng))
            }
            Motion::Bit(r) => {
                let coin = r.coin();
                self.run(trial, PassesWhen::BitStays, |ring, rng| ring.step_bit(coin, rng))
            }
            Motion::Continuous(ticks_per_unit) => {
                self.run(trial, PassesWhen::BitChanges, |ring, rng| ring.step_async(ticks_per_unit as f64, rng))
            }
        }
    }

    /// Repeats a `step`, which returns the ticks that it took, until one token is left.
    fn run<O: Observer>(
        &mut self,
        trial: &mut Trial<'_, O>,
        passes_when: PassesWhen,
        step: impl Fn(&mut Self, &mut Stream) -> u64,
    ) -> Outcome {
        let mut time = 0u64;
        let mut moves = 0;
        loop {
            self.find_holders();
            trial.observer.see(time, Event::Tokens(&self.holders));
            if matches!(passes_when, PassesWhen::BitStays) {
                // Only these rules are stated in bits. In the others the bits merely stand for the tokens.
                trial.observer.see(time, Event::Bits(&self.bits));
            }
            if self.holders.len() == 1 || trial.must_stop(time) {
                return Outcome::settled([time, moves]).censored_if(self.holders.len() > 1);
            }
            self.old_holder_bits.clear();
            self.old_holder_bits.extend(self.holders.iter().map(|&holder| self.bits[holder]));
            time = time.saturating_add(step(self, &mut trial.rng));

            for (&holder, &old_bit) in self.holders.iter().zip(&self.old_holder_bits) {
                let has_passed = match passes_when {
                    PassesWhen::BitChanges => self.bits[holder] != old_bit,
                    PassesWhen::BitStays => self.bits[holder] == old_bit,
                };
                if has_passed {
                    moves += 1;
                    trial.observer.see(time, Event::Moved { from: holder, to: successor(holder, self.bits.len()) });
                }
            }
        }
    }

    fn find_holders(&mut self) {
        let mut predecessor = self.bits[self.bits.len() - 1];
        self.holders.clear();
        for (process, &bit) in self.bits.iter().enumerate() {
            if bit == predecessor {
                self.holders.push(process);
            }
            predecessor = bit;
        }
    }

    /// Each holder inverts its bit on heads.
    fn step_pass(&mut self, coin: Coin, rng: &mut Stream) -> u64 {
        for &holder in &self.holders {
            self.bits[holder] ^= coin.toss(rng);
        }
        1
    }

    /// Each process copies its predecessor, except that a holder draws a new bit, which is 0 on heads.
    fn step_bit(&mut self, coin: Coin, rng: &mut Stream) -> u64 {
        self.bits.rotate_right(1);
        for &holder in &self.holders {
            self.bits[holder] = !coin.toss(rng);
        }
        1
    }

    /// One holder inverts its bit. Of k tokens that each move at rate 1, the first is any of them with equal chance,
    /// and moves after an exponential time with rate k.
    fn step_async(&mut self, ticks_per_unit: f64, rng: &mut Stream) -> u64 {
        let tokens = self.holders.len();
        let mover = self.holders[below(rng, tokens as u64) as usize];
        self.bits[mover] = !self.bits[mover];
        (exponential(rng) / tokens as f64 * ticks_per_unit) as u64 + 1
    }
}
