//! The exact slots and messages of the radio election.
//!
//! If each station sends with chance p, some station is alone with chance a = Np(1 − p)^(N − 1). An election that is
//! not over is in one of two states, and a slot moves it on with these chances:
//!
//! ```text
//! unheard     →  over, or with a deaf sender unanswered     a
//! unanswered  →  over                                       a(N − 1)/N
//! ```
//!
//! In the state *unheard*, nobody has been heard yet. In the state *unanswered*, only the leader has.

use super::rules::{MAX_LEVEL, Radio};
use crate::markov::TailTable;
use crate::model::Exact;

/// The slots are followed until an election outlasts them with less than this probability.
const MIN_TAIL: f64 = 1e-100;

/// The distribution of the slots until the leader knows.
pub(super) fn slots(radio: &Radio) -> TailTable {
    let n = radio.n as f64;
    let alone_chances: Vec<f64> = (0..=MAX_LEVEL).map(|level| chance_that_one_is_alone(radio, level)).collect();
    let mut tails = TailTable::new();
    let mut unheard = 1.0;
    let mut unanswered = 0.0;
    let mut over = 0.0;
    for level in radio.levels() {
        let heard = unheard * alone_chances[level];
        unheard -= heard;
        if radio.is_sender_deaf {
            let answered = unanswered * alone_chances[level] * (n - 1.0) / n;
            unanswered += heard - answered;
            over += answered;
        } else {
            over += heard;
        }
        // An exponential magnifies its argument's rounding, by up to 230 before it falls below `MIN_TAIL`.
        let relative_error = f64::EPSILON * (700.0 + 8.0 * tails.next_step() as f64);
        tails.push_chances(over, unheard + unanswered, relative_error, MIN_TAIL);
        if tails.remaining() <= MIN_TAIL {
            break;
        }
    }
    tails
}

/// Whether a slot takes place does not depend on who sends in it. So each slot adds its mean number of senders, times
/// the chance that the election lasts until then.
pub(super) fn mean_messages(radio: &Radio, slots: &TailTable) -> Exact {
    let levels = radio.levels().take(2 * slots.next_step());
    let mean_senders: Vec<f64> = levels.map(|level| radio.mean_senders(level)).collect();
    slots.expected_total(|slots_before| mean_senders[slots_before])
}

fn chance_that_one_is_alone(radio: &Radio, level: usize) -> f64 {
    let others = radio.n as f64 - 1.0;
    let others_are_silent = libm::exp(others * libm::log1p(-radio.send_chance(level)));
    radio.mean_senders(level) * others_are_silent
}
