//! Herman's rules, one process and one step at a time.

use crate::model::{Event, Observer, Outcome, Trial};
use crate::random::{Coin, Stream, below, exponential};
use crate::tokens::{Configuration, Motion, Start};

/// The processes' bits, and who holds a token.
#[derive(Default)]
pub struct Ring {
    bits: Vec<bool>,
    holders: Vec<usize>,
    /// Their bits before the step.
    before: Vec<bool>,
    start: Configuration,
}

impl Ring {
    /// Runs from `start` until one token is left, and counts the time and the moves.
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
            Motion::Pass(r) => self.run(trial, r.coin(), false, Self::pass),
            Motion::Bit(r) => self.run(trial, r.coin(), true, Self::draw_bits),
            Motion::Continuous(ticks_per_unit) => self.run(trial, ticks_per_unit as f64, false, Self::move_one),
        }
    }

    /// A `step` returns the ticks that it took. A token moves if its holder's bit changes, or else `moves_if_kept`.
    fn run<O: Observer, T: Copy>(
        &mut self,
        trial: &mut Trial<'_, O>,
        setting: T,
        moves_if_kept: bool,
        step: impl Fn(&mut Self, T, &mut Stream) -> u64,
    ) -> Outcome {
        let (mut time, mut moves) = (0u64, 0);
        loop {
            self.find_holders();
            trial.observer.see(time, Event::Tokens(&self.holders));
            if self.holders.len() == 1 || trial.must_stop(time) {
                return Outcome::settled([time, moves]).censored_if(self.holders.len() > 1);
            }
            self.before.clear();
            self.before.extend(self.holders.iter().map(|&at| self.bits[at]));
            time = time.saturating_add(step(self, setting, &mut trial.rng));
            for (&from, &old) in self.holders.iter().zip(&self.before) {
                if (self.bits[from] == old) == moves_if_kept {
                    moves += 1;
                    trial.observer.see(time, Event::Moved { from, to: (from + 1) % self.bits.len() });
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
    fn pass(&mut self, coin: Coin, rng: &mut Stream) -> u64 {
        for &holder in &self.holders {
            self.bits[holder] ^= coin.toss(rng);
        }
        1
    }

    /// Each process copies its predecessor, except that a holder draws a new bit, 0 on heads.
    fn draw_bits(&mut self, coin: Coin, rng: &mut Stream) -> u64 {
        self.bits.rotate_right(1);
        for &holder in &self.holders {
            self.bits[holder] = !coin.toss(rng);
        }
        1
    }

    /// The first of k clocks with rate 1 rings after an exponential time with rate k, and is any of them.
    fn move_one(&mut self, ticks_per_unit: f64, rng: &mut Stream) -> u64 {
        let tokens = self.holders.len();
        self.bits[self.holders[below(rng, tokens as u64) as usize]] ^= true;
        (exponential(rng) / tokens as f64 * ticks_per_unit) as u64 + 1
    }
}
