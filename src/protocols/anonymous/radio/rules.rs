//! The slots of an election on a radio channel, and its plain trial.
//!
//! Each slot has a *level*, which sets the chance that a station sends in it. At level i ≥ 1 that chance is 1/2^i.
//! Level 0 stands for the chance 1/N, and is the only level if N is known.

use crate::model::{Event, Observer, Outcome, Role, Trial};
use crate::random::{below, binomial};

/// Sweeps grow no longer than this, which is far beyond log₂ N.
pub(super) const MAX_LEVEL: usize = 63;

/// With more stations than this, a plain trial draws the number of senders, and not each station's choice.
const MAX_NAMED_STATIONS: u64 = 100_000;

/// An election on a radio channel at one point.
pub struct Radio {
    pub(super) n: u64,
    pub(super) knows_n: bool,
    pub(super) is_sender_deaf: bool,
}

/// What came of one slot.
pub(super) enum Slot {
    /// No station sent, or several did.
    NothingHeard,
    Heard {
        station: u64,
    },
    /// The slot was not played, because the trial must stop.
    Stopped,
}

/// How a trial ended.
pub(super) struct Ending {
    last_slot: u64,
    /// The leader, or `None` if the trial was stopped.
    leader: Option<u64>,
}

/// The stations that send in one slot of a plain trial.
struct Senders {
    count: u64,
    /// One of them, if there are any.
    station: u64,
}

impl Radio {
    /// Plays slots until the leader knows that it has won. `play_slot` is given the slot, from 1, and its level.
    #[inline]
    pub(super) fn elect(&self, mut play_slot: impl FnMut(u64, usize) -> Slot) -> Ending {
        let mut first_heard = None;
        for (slot, level) in (1..).zip(self.levels()) {
            match play_slot(slot, level) {
                Slot::Stopped => return Ending { last_slot: slot, leader: None },
                Slot::NothingHeard => {}
                Slot::Heard { station } => {
                    let leader = *first_heard.get_or_insert(station);
                    let leader_knows = !self.is_sender_deaf || station != leader;
                    if leader_knows {
                        return Ending { last_slot: slot, leader: Some(leader) };
                    }
                }
            }
        }
        unreachable!("the slots never run out")
    }

    pub(super) fn plain_trial<O: Observer>(&self, trial: &mut Trial<'_, O>) -> Outcome {
        let mut messages = 0;
        let ending = self.elect(|slot, level| {
            if trial.must_stop(slot) {
                return Slot::Stopped;
            }
            let Senders { count, station } = self.draw_senders(slot, level, trial);
            messages += count;
            match count {
                0 => Slot::NothingHeard,
                1 => {
                    trial.observer.see(slot, Event::Note(station as usize, format_args!("is heard")));
                    Slot::Heard { station }
                }
                _ => {
                    let note = format_args!("is one of {count} that collide");
                    trial.observer.see(slot, Event::Note(station as usize, note));
                    Slot::NothingHeard
                }
            }
        });
        if let Some(leader) = ending.leader {
            trial.observer.see(ending.last_slot, Event::Role(leader as usize, Role::Leader));
        }
        ending.outcome(messages)
    }

    fn draw_senders<O: Observer>(&self, slot: u64, level: usize, trial: &mut Trial<'_, O>) -> Senders {
        if self.n > MAX_NAMED_STATIONS {
            let count = binomial(&mut trial.rng, self.n, self.send_chance(level));
            return Senders { count, station: below(&mut trial.rng, self.n) };
        }
        let one_in = self.slots_per_message(level);
        let mut senders = Senders { count: 0, station: 0 };
        for station in 0..self.n {
            if below(&mut trial.rng, one_in) == 0 {
                trial.observer.see(slot, Event::Note(station as usize, format_args!("sends, at 1 in {one_in}")));
                senders = Senders { count: senders.count + 1, station };
            }
        }
        senders
    }

    /// The level of each slot in turn, without end.
    pub(super) fn levels(&self) -> impl Iterator<Item = usize> {
        let knows_n = self.knows_n;
        (1..).flat_map(move |sweep: usize| if knows_n { 0..1 } else { 1..sweep.min(MAX_LEVEL) + 1 })
    }

    /// The chance that a station sends in a slot of this level.
    pub(super) fn send_chance(&self, level: usize) -> f64 {
        1.0 / self.slots_per_message(level) as f64
    }

    /// The mean number of stations that send in a slot of this level.
    pub(super) fn mean_senders(&self, level: usize) -> f64 {
        self.n as f64 / self.slots_per_message(level) as f64
    }

    /// At this level, a station sends on average once in this number of slots.
    fn slots_per_message(&self, level: usize) -> u64 {
        if level == 0 { self.n } else { 1 << level }
    }
}

impl Ending {
    #[inline]
    pub(super) fn outcome(&self, messages: u64) -> Outcome {
        Outcome::settled([self.last_slot, messages]).censored_if(self.leader.is_none())
    }
}
