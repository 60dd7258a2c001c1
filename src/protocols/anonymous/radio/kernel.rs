//! A whole slot in one draw of the number of senders.

use rand::Rng;

use super::{LONGEST_SWEEP, Radio, Stop};
use crate::model::{Kernel, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::Alias;
use crate::random::{below, binomial};

/// Where more than this many are expected to send, one is alone less often than once in 10²⁵ slots.
const CROWD: f64 = 64.0;

pub struct BySlots<'a> {
    radio: &'a Radio,
    /// For each level that is not crowded, the least number of senders and the law of the rest.
    senders: Vec<Option<(u64, Alias)>>,
}

impl<'a> BySlots<'a> {
    pub fn new(radio: &'a Radio) -> Self {
        let table = |level| {
            let counts = Counts::binomial(radio.n, 1.0 / radio.odds(level) as f64);
            (counts.least, Alias::new(&counts.probabilities))
        };
        let senders = (0..=LONGEST_SWEEP).map(|level| (radio.load(level) <= CROWD).then(|| table(level))).collect();
        Self { radio, senders }
    }
}

impl Kernel for BySlots<'_> {
    fn worker(&self) -> Worker<'_> {
        let radio = self.radio;
        // The crowded slots of a level only add messages, so one draw serves them all.
        let mut crowded = vec![0; self.senders.iter().rposition(Option::is_none).map_or(0, |level| level + 1)];
        Box::new(move |block, tallies| {
            let (mut rng, cut) = (block.streams.block(block.index), tallies.cut());
            for _ in (0..block.trials).take_while(|_| !block.cancel.is_raised()) {
                let mut messages = 0;
                let ending = radio.elect(|slot, level| {
                    if slot > cut {
                        return Err(Stop);
                    }
                    let Some((least, rest)) = &self.senders[level] else {
                        crowded[level] += 1;
                        return Ok(None);
                    };
                    let senders = least + rest.pick(rng.next_u64()) as u64;
                    messages += senders;
                    Ok((senders == 1).then(|| below(&mut rng, radio.n)))
                });
                for (level, slots) in crowded.iter_mut().enumerate().filter(|(_, slots)| **slots > 0) {
                    messages += binomial(&mut rng, std::mem::take(slots) * radio.n, 1.0 / radio.odds(level) as f64);
                }
                tallies.record(ending.outcome(messages));
            }
        })
    }
}
