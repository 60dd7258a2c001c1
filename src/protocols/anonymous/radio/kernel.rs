//! The kernel of the radio election. A slot is one draw of the number of senders, from a table for its level.
//!
//! A level is *crowded* if so many stations send that none is ever heard. Its slots only add messages, so they are
//! counted, and one draw at the end of the trial gives the messages of them all.

use rand::Rng;

use super::rules::{MAX_LEVEL, Radio, Slot};
use crate::model::{Kernel, Outcome, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::AliasTable;
use crate::random::{Stream, below, binomial};

/// If more stations than this are expected to send, one is alone less often than once in 10²⁵ slots.
const MAX_MEAN_SENDERS: f64 = 64.0;

pub(super) struct SlotKernel<'a> {
    radio: &'a Radio,
    /// The table of each level, or `None` if the level is crowded.
    tables: Vec<Option<SenderTable>>,
}

/// The distribution of the number of senders in a slot: `min`, and a draw from `extra`.
struct SenderTable {
    min: u64,
    extra: AliasTable,
}

impl<'a> SlotKernel<'a> {
    pub(super) fn new(radio: &'a Radio) -> Self {
        let table = |level| {
            if radio.mean_senders(level) > MAX_MEAN_SENDERS {
                return None;
            }
            let senders = Counts::binomial(radio.n, radio.send_chance(level));
            Some(SenderTable { min: senders.min_value, extra: AliasTable::new(&senders.probabilities) })
        };
        Self { radio, tables: (0..=MAX_LEVEL).map(table).collect() }
    }

    /// One trial. `crowded_slots` counts the slots of each crowded level, and is all zeros before and after.
    #[inline(always)]
    fn elect(&self, rng: &mut Stream, cut: u64, crowded_slots: &mut [u64]) -> Outcome {
        let radio = self.radio;
        let mut messages = 0;
        let ending = radio.elect(|slot, level| {
            if slot > cut {
                return Slot::Stopped;
            }
            let Some(table) = &self.tables[level] else {
                crowded_slots[level] += 1;
                return Slot::NothingHeard;
            };
            let senders = table.min + table.extra.pick(rng.next_u64()) as u64;
            messages += senders;
            if senders == 1 { Slot::Heard { station: below(rng, radio.n) } } else { Slot::NothingHeard }
        });
        for (level, slots) in crowded_slots.iter_mut().enumerate() {
            if *slots > 0 {
                messages += binomial(rng, *slots * radio.n, radio.send_chance(level));
                *slots = 0;
            }
        }
        ending.outcome(messages)
    }
}

impl Kernel for SlotKernel<'_> {
    fn worker(&self) -> Worker<'_> {
        let last_crowded_level = self.tables.iter().rposition(Option::is_none);
        let mut crowded_slots = vec![0; last_crowded_level.map_or(0, |level| level + 1)];
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            let cut = tallies.cut();
            for _ in 0..block.trials {
                if block.cancel.is_raised() {
                    return;
                }
                tallies.record(self.elect(&mut rng, cut, &mut crowded_slots));
            }
        })
    }
}
