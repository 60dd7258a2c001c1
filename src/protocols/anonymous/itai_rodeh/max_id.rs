//! `max-id` (Itai and Rodeh 1981) and Fokkink and Pang's two simplifications of it (2006), message by message.
//!
//! Their algorithm A sends no round numbers. On links that keep their order, a bid only ever meets candidates of its
//! own round, so A runs just as `max-id` does. B also marks no clashes: a candidate that meets its id in another's bid
//! drops that and draws again. In both, a bid goes at most once round the ring.

use std::cmp::Ordering;
use std::fmt::{self, Debug};

use super::{NAME, NEEDS, SUMMARY, check_winner, retire};
use crate::error::InputError;
use crate::model::{Point, Role};
use crate::network::{Context, Election, Needs, Resilience, Setup, World};
use crate::random::below;

const NEGLIGIBLE_ODDS: u64 = 1_000_000_000_000;

pub struct MaxId {
    ids: u64,
    numbers_rounds: bool,
    marks_clashes: bool,
    /// The mean ticks that a clash adds.
    setback: u64,
}

/// A process's round and the id that it drew for it.
#[derive(Default)]
pub struct Draw {
    round: u32,
    id: u64,
}

#[derive(Clone, Copy)]
pub struct Bid {
    /// 0 if rounds are not numbered.
    round: u32,
    id: u64,
    hops: u32,
    /// Whether another candidate has the same round and id.
    clash: bool,
}

impl Debug for Bid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { round, id, hops, clash } = self;
        match (round, clash) {
            (0, false) => write!(f, "Bid {{ id: {id}, hops: {hops} }}"),
            (0, true) => write!(f, "Bid {{ id: {id}, hops: {hops}, clash: true }}"),
            _ => write!(f, "Bid {{ round: {round}, id: {id}, hops: {hops}, clash: {clash} }}"),
        }
    }
}

impl MaxId {
    /// The round and the id that a candidate bids.
    fn rank(&self, own: &Draw) -> (u32, u64) {
        (if self.numbers_rounds { own.round } else { 0 }, own.id)
    }
}

impl Election for MaxId {
    const NAME: &str = NAME;
    const SUMMARY: &str = SUMMARY;
    const NEEDS: Needs = NEEDS;

    type State = Draw;
    type Message = Bid;

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        // A clash that is this rare moves no mean by as much as any number of trials could show.
        let can_clash = point.whole("ids") / point.n() < NEGLIGIBLE_ODDS;
        Ok(Self {
            setback: if can_clash { setup.n as u64 * setup.delay.mean() } else { 0 },
            ids: point.whole("ids"),
            numbers_rounds: point.is("variant", "max-id"),
            marks_clashes: !point.is("variant", "fokkink-pang-b"),
        })
    }

    fn start(&self, own: &mut Draw, net: &mut Context<Bid>) {
        *own = Draw { round: own.round + 1, id: below(net.rng(), self.ids) };
        net.assume(Role::Candidate);
        let (round, id) = self.rank(own);
        net.pass(Bid { round, id, hops: 1, clash: false });
    }

    #[inline]
    fn receive(&self, own: &mut Draw, _: usize, bid: Bid, net: &mut Context<Bid>) {
        let mut relayed = Bid { hops: bid.hops.saturating_add(1), ..bid };
        let is_home = bid.hops as usize >= net.n();
        // Without round numbers, only the hops tell a process that a bid is its own.
        let ends_here = is_home && !self.numbers_rounds;
        match net.role() {
            Role::Leader => return,
            Role::Candidate => match if ends_here { Ordering::Equal } else { (bid.round, bid.id).cmp(&self.rank(own)) }
            {
                Ordering::Less => return,
                Ordering::Greater => net.assume(Role::Passive),
                Ordering::Equal if is_home && !bid.clash => return net.assume(Role::Leader),
                Ordering::Equal if !is_home && self.marks_clashes => relayed.clash = true,
                Ordering::Equal => return self.start(own, net),
            },
            _ if ends_here => return retire(net),
            _ => {}
        }
        net.pass(relayed);
    }

    fn check(&self, _: &[Draw], world: &mut World) {
        check_winner(world);
    }

    fn count(&self, draws: &[Draw]) -> [Option<u64>; 3] {
        [draws.iter().map(|draw| u64::from(draw.round)).max(), None, None]
    }

    fn resilience(&self) -> Resilience {
        let survives = if self.numbers_rounds { Resilience::ANY_DELIVERY } else { Resilience::NONE };
        Resilience { setback: self.setback, ..survives }
    }
}
