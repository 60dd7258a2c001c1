//! `coin`, message by message (Itai and Rodeh 1990, in the form of PRISM's asynchronous case study).
//!
//! Each candidate sends a fair bit, and one that drew 0 gives up on receiving a 1. The others then send a counter,
//! which passive processes raise. A candidate that receives N − 1 has won; on any less, its next round begins.

use super::{NAME, NEEDS, SUMMARY, check_winner, retire};
use crate::error::InputError;
use crate::model::{Point, Role};
use crate::network::{Context, Election, Needs, Resilience, Setup, World};
use crate::random::below;

pub struct Coin {
    /// The mean ticks round the ring, which another round adds.
    lap: u64,
}

#[derive(Default)]
pub struct Toss {
    round: u32,
    /// Its bit, for as long as it waits for that of the candidate before it.
    bit: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Bit(u8),
    /// The passive processes that it has passed.
    Counter(u32),
}

impl Election for Coin {
    const NAME: &str = NAME;
    const SUMMARY: &str = SUMMARY;
    const NEEDS: Needs = NEEDS;

    type State = Toss;
    type Message = Message;

    fn new(_: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { lap: setup.n as u64 * setup.delay.mean() })
    }

    fn start(&self, own: &mut Toss, net: &mut Context<Message>) {
        let bit = below(net.rng(), 2) as u8;
        *own = Toss { round: own.round + 1, bit: Some(bit) };
        net.assume(Role::Candidate);
        net.pass(Message::Bit(bit));
    }

    #[inline]
    fn receive(&self, own: &mut Toss, _: usize, message: Message, net: &mut Context<Message>) {
        let others = net.n() as u32 - 1;
        match (net.role(), message, own.bit) {
            (Role::Passive, Message::Bit(_), _) => net.pass(message),
            (Role::Passive, Message::Counter(count), _) if count < others => net.pass(Message::Counter(count + 1)),
            (Role::Passive, Message::Counter(_), _) => retire(net),
            (Role::Candidate, Message::Bit(1), Some(0)) => net.assume(Role::Passive),
            (Role::Candidate, Message::Bit(_), Some(_)) => {
                own.bit = None;
                net.pass(Message::Counter(0));
            }
            (Role::Candidate, Message::Counter(count), None) if count < others => self.start(own, net),
            (Role::Candidate, Message::Counter(_), None) => net.assume(Role::Leader),
            _ => net.note(format_args!("ignores a message that is out of turn")),
        }
    }

    fn check(&self, _: &[Toss], world: &mut World) {
        check_winner(world);
    }

    fn count(&self, tosses: &[Toss]) -> [Option<u64>; 3] {
        [tosses.iter().map(|toss| u64::from(toss.round)).max(), None, None]
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, setback: self.lap, ..Resilience::NONE }
    }
}
