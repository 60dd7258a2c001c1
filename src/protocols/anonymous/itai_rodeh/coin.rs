//! The variant `coin` (Itai and Rodeh 1990, in the form of PRISM's asynchronous case study).
//!
//! In each round a candidate sends a fair bit to the next candidate. One that drew 0 gives up on receiving a 1. The
//! others then send a counter, which each passive process raises. A candidate that receives N − 1 is the only one left,
//! and has won. On any lower count its next round begins.

use std::fmt::{self, Debug};

use super::declaration::{NAME, NEEDS, SUMMARY};
use super::simulated::{check_no_candidate_is_left, drop_circling_message, own_measures};
use crate::error::InputError;
use crate::model::{Point, Role};
use crate::network::{Context, Election, Needs, Resilience, Setup, World};
use crate::random::below;

pub(super) struct CoinElection {
    /// The mean ticks round the ring, which is what another round adds.
    lap: u64,
}

/// The variables of one process.
#[derive(Default)]
pub(super) struct Process {
    round: u32,
    /// A candidate's own bit while it waits for the previous candidate's, and `None` while it waits for a counter.
    bit: Option<u8>,
}

#[derive(Clone, Copy)]
pub(super) enum Message {
    Bit(u8),
    Counter { passives: u32 },
}

/// The short form that a trace shows.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bit(bit) => write!(f, "Bit({bit})"),
            Self::Counter { passives } => write!(f, "Counter({passives})"),
        }
    }
}

type Net = Context<Message>;

impl Election for CoinElection {
    const NAME: &str = NAME;
    const SUMMARY: &str = SUMMARY;
    const NEEDS: Needs = NEEDS;
    const SHOWN_VALUE: Option<&str> = Some("drawn bit");

    type State = Process;
    type Message = Message;

    fn new(_: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { lap: setup.n as u64 * setup.delay.mean() })
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        process.begin_round(net);
    }

    #[inline]
    fn receive(&self, process: &mut Process, _from: usize, message: Message, net: &mut Net) {
        match (net.role(), message, process.bit) {
            (Role::Passive, _, _) => relay(message, net),
            (Role::Candidate, Message::Bit(previous_bit), Some(own_bit)) => process.on_bit(own_bit, previous_bit, net),
            (Role::Candidate, Message::Counter { passives }, None) => process.on_counter(passives, net),
            _ => net.note(format_args!("ignores a message that is out of turn")),
        }
    }

    fn shown_value(&self, process: &Process) -> Option<u64> {
        process.bit.map(u64::from)
    }

    fn check_final_state(&self, _: &[Process], world: &mut World) {
        check_no_candidate_is_left(world);
    }

    fn own_measures(&self, processes: &[Process]) -> [Option<u64>; 3] {
        own_measures(processes.iter().map(|process| process.round))
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, setback: self.lap, ..Resilience::NONE }
    }
}

/// The rules of a candidate.
impl Process {
    fn begin_round(&mut self, net: &mut Net) {
        let bit = below(net.rng(), 2) as u8;
        self.round += 1;
        self.bit = Some(bit);
        net.assume(Role::Candidate);
        net.send_to_successor(Message::Bit(bit));
    }

    #[inline]
    fn on_bit(&mut self, own_bit: u8, previous_bit: u8, net: &mut Net) {
        if own_bit == 0 && previous_bit == 1 {
            net.assume(Role::Passive);
        } else {
            self.bit = None;
            net.send_to_successor(Message::Counter { passives: 0 });
        }
    }

    #[inline]
    fn on_counter(&mut self, passives: u32, net: &mut Net) {
        if counts_all_others(passives, net) {
            net.assume(Role::Leader);
        } else {
            self.begin_round(net);
        }
    }
}

/// The rule of a passive process.
#[inline]
fn relay(message: Message, net: &mut Net) {
    match message {
        Message::Bit(_) => net.send_to_successor(message),
        Message::Counter { passives } if counts_all_others(passives, net) => drop_circling_message(net),
        Message::Counter { passives } => net.send_to_successor(Message::Counter { passives: passives + 1 }),
    }
}

#[inline]
fn counts_all_others(passives: u32, net: &Net) -> bool {
    let others = net.n() as u32 - 1;
    passives >= others
}
