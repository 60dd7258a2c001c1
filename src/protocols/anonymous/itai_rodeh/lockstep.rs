//! What the variants that run in lockstep share.
//!
//! Each of their rounds is one *lap*: N steps, in which every message goes once round the ring. Their plain trials need
//! no simulator, and play the messages out only for an observer.

use std::fmt::Debug;

use crate::model::variables::Wiring;
use crate::model::{Event, Observer, Role, Trial, Visual};

/// Shows the observer a ring of `n` candidates.
pub(super) fn show_start<O: Observer>(trial: &mut Trial<'_, O>, n: usize) {
    trial.observer.see(0, Event::Visual(Visual::Wiring(Wiring::Ring)));
    for process in 0..n {
        trial.observer.see(0, Event::Role(process, Role::Candidate));
    }
}

/// Shows the observer, if there is one, every hop of a lap that begins at step `start`.
///
/// `messages` yields each sender with its message.
pub(super) fn show_lap<O: Observer>(
    trial: &mut Trial<'_, O>,
    start: u64,
    n: u64,
    messages: impl Iterator<Item = (usize, impl Debug)> + Clone,
) {
    if !O::WATCHING || messages.clone().next().is_none() {
        return;
    }
    for hop in 0..n {
        let now = start + hop;
        if trial.must_stop(now) {
            return;
        }
        for (sender, message) in messages.clone() {
            let from = ((sender as u64 + hop) % n) as usize;
            let to = (from + 1) % n as usize;
            trial.observer.see(now, Event::Sent { from, to, arrives: now + 1, lost: false, message: &message });
        }
    }
}
