//! The variant `max-id` (Itai and Rodeh 1981), and Fokkink and Pang's two simplifications of it (2006).
//!
//! In each round a candidate draws an id, and sends it round the ring as a *bid*, with its round number and a count of
//! hops. A candidate swallows a bid that is lower than its own, and gives up on seeing a higher one. If it sees an
//! equal bid from another process, it marks that bid with a *clash* and passes it on. A bid is back *home* after N
//! hops. If it has no clash its owner has won, and otherwise its owner begins the next round.
//!
//! Fokkink and Pang's algorithm A sends no round numbers. On links that keep their order, a bid only ever meets
//! candidates of its own round, so A runs just as `max-id` does. Their algorithm B also marks no clashes: a candidate
//! that meets its id in another's bid drops that bid and draws again. In both, a bid goes at most once round the ring.

use std::cmp::Ordering;
use std::fmt::{self, Debug};

use super::declaration::{NAME, NEEDS, SUMMARY};
use super::simulated::{check_no_candidate_is_left, drop_circling_message, own_measures};
use crate::error::InputError;
use crate::model::{Point, Role};
use crate::network::{Context, Election, Needs, Resilience, Setup, World};
use crate::random::below;

/// With this many ids for each process, a clash is too rare to move a mean by as much as any number of trials could show.
const CLASH_FREE_IDS_PER_PROCESS: u64 = 1_000_000_000_000;

/// The round in a bid of an algorithm without round numbers. Real rounds count from 1.
const NO_ROUND: u32 = 0;

pub(super) struct MaxIdElection {
    algorithm: Algorithm,
    /// How many ids there are to draw from.
    ids: u64,
    /// The mean ticks that a clash adds.
    setback: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Algorithm {
    ItaiRodeh,
    FokkinkPangA,
    FokkinkPangB,
}

/// The variables of one process.
#[derive(Default)]
pub(super) struct Process {
    round: u32,
    /// The id that it drew for this round.
    id: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Bid {
    round: u32,
    id: u64,
    hops: u32,
    /// Whether another candidate has the same round and id.
    clash: bool,
}

/// A trace shows only the fields that the algorithm sends.
impl Debug for Bid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { round, id, hops, clash } = *self;
        if round != NO_ROUND {
            write!(f, "Bid {{ round: {round}, id: {id}, hops: {hops}, clash: {clash} }}")
        } else if clash {
            write!(f, "Bid {{ id: {id}, hops: {hops}, clash: true }}")
        } else {
            write!(f, "Bid {{ id: {id}, hops: {hops} }}")
        }
    }
}

type Net = Context<Bid>;

impl Election for MaxIdElection {
    const NAME: &str = NAME;
    const SUMMARY: &str = SUMMARY;
    const NEEDS: Needs = NEEDS;
    const SHOWN_VALUE: Option<&str> = Some("drawn id");

    type State = Process;
    type Message = Bid;

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let algorithm = match point.value("variant").name() {
            "fokkink-pang-a" => Algorithm::FokkinkPangA,
            "fokkink-pang-b" => Algorithm::FokkinkPangB,
            _ => Algorithm::ItaiRodeh,
        };
        let ids = point.whole("ids");
        let can_clash = ids / point.n() < CLASH_FREE_IDS_PER_PROCESS;
        let setback = if can_clash { setup.n as u64 * setup.delay.mean() } else { 0 };
        Ok(Self { algorithm, ids, setback })
    }

    /// Begins a round, whether the first or a later one.
    fn start(&self, process: &mut Process, net: &mut Net) {
        process.round += 1;
        process.id = below(net.rng(), self.ids);
        net.assume(Role::Candidate);
        net.send_to_successor(Bid { round: self.round_to_send(process), id: process.id, hops: 1, clash: false });
    }

    #[inline]
    fn receive(&self, process: &mut Process, _from: usize, bid: Bid, net: &mut Net) {
        let relayed = match net.role() {
            Role::Leader => None,
            Role::Candidate => self.on_bid_as_candidate(process, bid, net),
            _ => self.on_bid_as_passive(bid, net),
        };
        if let Some(bid) = relayed {
            net.send_to_successor(Bid { hops: bid.hops.saturating_add(1), ..bid });
        }
    }

    fn shown_value(&self, process: &Process) -> Option<u64> {
        (process.round > 0).then_some(process.id)
    }

    fn check_final_state(&self, _: &[Process], world: &mut World) {
        check_no_candidate_is_left(world);
    }

    fn own_measures(&self, processes: &[Process]) -> [Option<u64>; 3] {
        own_measures(processes.iter().map(|process| process.round))
    }

    fn resilience(&self) -> Resilience {
        let survives = if self.numbers_rounds() { Resilience::ANY_DELIVERY } else { Resilience::NONE };
        Resilience { setback: self.setback, ..survives }
    }
}

impl MaxIdElection {
    /// Returns the bid to pass on, if there is one.
    #[inline]
    fn on_bid_as_candidate(&self, process: &mut Process, bid: Bid, net: &mut Net) -> Option<Bid> {
        let is_home = bid.is_home(net);
        // Without round numbers, only the hops tell a process that a bid is its own.
        let order = if is_home && !self.numbers_rounds() {
            Ordering::Equal
        } else {
            (bid.round, bid.id).cmp(&(self.round_to_send(process), process.id))
        };
        match order {
            Ordering::Less => None,
            Ordering::Greater => {
                net.assume(Role::Passive);
                Some(bid)
            }
            Ordering::Equal if is_home && !bid.clash => {
                net.assume(Role::Leader);
                None
            }
            Ordering::Equal if !is_home && self.marks_clashes() => Some(Bid { clash: true, ..bid }),
            // Its own bid is back with a clash, or in algorithm B it has met its id in another's bid.
            Ordering::Equal => {
                self.start(process, net);
                None
            }
        }
    }

    /// Returns the bid to pass on, if there is one.
    #[inline]
    fn on_bid_as_passive(&self, bid: Bid, net: &mut Net) -> Option<Bid> {
        if bid.is_home(net) && !self.numbers_rounds() {
            drop_circling_message(net);
            return None;
        }
        Some(bid)
    }

    #[inline]
    fn round_to_send(&self, process: &Process) -> u32 {
        if self.numbers_rounds() { process.round } else { NO_ROUND }
    }

    #[inline]
    fn numbers_rounds(&self) -> bool {
        self.algorithm == Algorithm::ItaiRodeh
    }

    #[inline]
    fn marks_clashes(&self) -> bool {
        self.algorithm != Algorithm::FokkinkPangB
    }
}

impl Bid {
    /// Whether it has been all round the ring.
    #[inline]
    fn is_home(self, net: &Net) -> bool {
        self.hops as usize >= net.n()
    }
}
