//! A trial on the synchronous ring, as a sequence of rounds that take N steps each.

use crate::model::{Block, Outcome};

/// What came of one round.
pub(super) struct Round {
    pub(super) messages: u64,
    /// How many candidates are left after it.
    pub(super) survivors: u64,
}

/// Plays rounds until one candidate is left, or until the next round would end after the time `cut`.
///
/// `play_round` is given the number of candidates.
#[inline(always)]
pub(super) fn elect(n: u64, block: &Block<'_>, cut: u64, mut play_round: impl FnMut(u64) -> Round) -> Outcome {
    let mut rounds = 1;
    let mut messages = 0u64;
    let mut candidates = n;
    while rounds * n <= cut && !block.cancel.is_raised() {
        let round = play_round(candidates);
        messages = messages.saturating_add(round.messages);
        candidates = round.survivors;
        if candidates == 1 {
            break;
        }
        rounds += 1;
    }
    let time = (rounds * n).min(cut);
    Outcome::settled([rounds, messages, time]).censored_if(candidates > 1)
}
