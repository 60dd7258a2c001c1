//! Herman's rules as a Markov chain, and the search of all starts for the worst or the best.

use crate::error::Result;
use crate::markov::Values;
use crate::model::{Cancel, Number};
use crate::rules::{Chain, LocalRule, Schedule};
use crate::tokens::{Configuration, Motion};

/// The largest ring whose chain is solved. It takes about 3.3 GB.
pub const MAX_PROCESSES: u32 = 27;

struct Rules(Motion);

impl LocalRule for Rules {
    fn states(&self) -> u8 {
        2
    }

    fn schedule(&self) -> Schedule {
        if let Motion::Continuous(_) = self.0 { Schedule::Continuous } else { Schedule::Synchronous }
    }

    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)> {
        let toss = |r: Number, heads: u8| {
            vec![(heads, r.to_f64()), (1 - heads, Number::ONE.minus(r).map_or(0.0, Number::to_f64))]
        };
        match (self.0, predecessor == own) {
            (Motion::Pass(r), true) => toss(r, 1 - own),
            (Motion::Pass(_), false) => vec![(own, 1.0)],
            (Motion::Bit(r), true) => toss(r, 0),
            (Motion::Bit(_), false) => vec![(predecessor, 1.0)],
            (Motion::Continuous(_), true) => vec![(1 - own, 1.0)],
            (Motion::Continuous(_), false) => Vec::new(),
        }
    }

    fn holds_token(&self, predecessor: u8, own: u8) -> bool {
        predecessor == own
    }
}

fn tokens(ring: &[u8]) -> u32 {
    ring.windows(2).map(|pair| u32::from(pair[0] == pair[1])).sum::<u32>() + u32::from(ring[0] == ring[ring.len() - 1])
}

pub fn chain(motion: Motion, n: u32, cancel: &Cancel) -> Chain<'_> {
    Chain::new(&Rules(motion), n as usize, cancel)
}

/// Roughly how many seconds one application of the chain's operator takes.
pub fn seconds_per_step(n: u32) -> f64 {
    4e-9 * 2f64.powi(n as i32)
}

/// A wish for the start with the greatest or the least mean time.
#[derive(Clone, Copy, Debug)]
pub struct Extreme {
    pub worst: bool,
    /// The number of tokens that it must have.
    pub tokens: Option<u32>,
}

impl Extreme {
    /// The start, and the mean times from all starts. On a tie it is the one whose bits come first in dictionary order.
    pub fn search(self, motion: Motion, n: u32, cancel: &Cancel) -> Result<(Configuration, Values)> {
        let mut chain = chain(motion, n, cancel);
        let means = chain.means()?;
        let ring = chain.extreme(&means, self.worst, |ring| self.tokens.is_none_or(|count| count == tokens(ring)));
        Ok((Configuration::from_bits(&ring.iter().map(|&bit| bit == 1).collect::<Vec<_>>()), means))
    }
}
