//! Herman's ring with a speed reducer in each process, as Volk, Bonakdarpour, Katoen and Aflaki (2022) model it.
//! They credit the idea to earlier work.
//!
//! A process is normal or slow, and at first normal. A normal holder always passes its token, and a slow one never.
//! After each step a normal process turns slow with probability q, and a slow one normal with probability p.

use crate::error::InputError;
use crate::model::{Description, Domain, Fallback, Outcome, Parameter, Point, Trial};
use crate::random::{Stream, exponential};
use crate::rules::{LocalRule, RingProtocol, Shortcut};
use crate::tokens::walk;

/// A state is a process's bit, plus this if it is slow.
const SLOW: u8 = 2;

/// Herman's ring with speed reducers, at one point.
pub struct HermanReducer {
    /// The chance to change from normal, and from slow.
    change: [f64; 2],
    /// The steps of a geometric wait for each, in a unit of an exponential one.
    spell: [f64; 2],
}

impl LocalRule for HermanReducer {
    fn states(&self) -> u8 {
        4
    }

    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)> {
        let passed = own ^ u8::from(self.holds_token(predecessor, own) && own < SLOW);
        let change = self.change[usize::from(own >= SLOW)];
        vec![(passed, 1.0 - change), (passed ^ SLOW, change)]
    }

    fn holds_token(&self, predecessor: u8, own: u8) -> bool {
        predecessor % 2 == own % 2
    }
}

impl RingProtocol for HermanReducer {
    const NAME: &str = "herman-reducer";
    const SUMMARY: &str = "Herman's ring with a speed reducer in each process";
    const HAS_HERMAN_BITS: bool = true;
    const SHORTCUT: Option<Shortcut<Self>> = Some(Self::follow_tokens);

    fn declare(description: &mut Description) {
        let chance = |name, help| Parameter::new(name, help, Domain::Probability).otherwise(Fallback::Absent);
        description.parameters.extend([
            chance("p", "the chance that a slow process turns normal, by default 1/N"),
            chance("q", "the chance that a normal process turns slow, by default 1/(N(N − 1))"),
        ]);
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as f64;
        let chance = |name, usual: f64| point.get(name).map_or(usual, |_| point.number(name).to_f64());
        let change = [chance("q", 1.0 / (n * (n - 1.0))), chance("p", 1.0 / n)];
        Ok(Self { change, spell: change.map(|chance| -1.0 / libm::log1p(-chance)) })
    }

    fn first_states(&self) -> u8 {
        SLOW
    }

    /// Every process can turn slow, so a trial need not wait for the rare move of one.
    fn rare_turns(&self, n: usize) -> Option<f64> {
        let [q, p] = self.change;
        let n = n as f64;
        let share_slow = q / (p + q);
        // At each process a token waits out any slow spell, which is geometric. This is the variance of its place
        // after one step, from the mean and the mean square of that wait.
        let diffusion = share_slow * (2.0 - p) / (p * p) / (1.0 + share_slow / p).powi(3);
        // If all change in nearly every step, the tokens keep their gaps until some process fails to.
        let mixing = (n * (2.0 - p - q)).min(1.0);
        let crossing = n * n / (25.0 * diffusion * mixing);
        Some(crossing + 1.0 / p + 1.0 / (n * q))
    }
}

impl HermanReducer {
    /// A process's speed matters only while it holds a token, so its changes are drawn only then.
    fn follow_tokens(&self, ring: &[u8], memory: &mut Vec<u64>, trial: &mut Trial<'_, ()>) -> Outcome {
        let (n, spell) = (ring.len(), |slow: u64, rng: &mut Stream| {
            1 + (self.spell[slow as usize] * exponential(rng)).min(1e18) as u64
        });
        // For each process, twice the time of its next change, plus 1 if it is slow until then.
        memory.clear();
        memory.extend(
            ring.iter().map(|&state| u64::from(state >= SLOW)).map(|slow| 2 * spell(slow, &mut trial.rng) + slow),
        );
        memory.extend((0..n).filter(|&at| self.holds_token(ring[(at + n - 1) % n], ring[at])).map(|at| at as u64));
        let (speeds, tokens) = memory.split_at_mut(n);
        let walk = walk::in_steps(tokens, n as u64, trial, |holder, time, rng| {
            let speed = &mut speeds[holder];
            while *speed / 2 <= time {
                *speed = (*speed ^ 1) + 2 * spell(!*speed & 1, rng);
            }
            *speed % 2 == 0
        });
        Outcome::settled([walk.time]).censored_if(!walk.stable)
    }
}
