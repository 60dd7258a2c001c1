//! The textbook election on a ring with dead processes (Tanenbaum, van Steen: Distributed Systems).
//!
//! Each starter sends a message round the ring, which skips the dead and keeps the greatest id that it meets. When the
//! message is back, the starter sends the result round too. No starter gives way to another. Every process must know
//! who is dead, and none may die or return during the election.
//!
//! The winner knows when its own message is back or a result reaches it, so results count as messages until then.

use std::fmt::{self, Debug};

use super::claim::{DERIVED, MeanClaim, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::{live, starters};
use crate::error::InputError;
use crate::model::Relation::{AtLeast, AtMost, Equals};
use crate::model::{Claim, Description, Exact, Formula, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::{Growth, Law};

/// The ring election at one point.
pub struct RingElection {
    known: KnownCosts,
}

/// The messages of a starter's two laps. All their fields are ids.
#[derive(Clone, Copy)]
pub enum Message {
    /// The first lap, which finds the greatest id.
    Elect { starter: u32, greatest: u32 },
    /// The second lap, which announces it.
    Result { starter: u32, winner: u32 },
}

/// A trace shows the fields without their names.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Elect { starter, greatest } => write!(f, "Elect({starter}, {greatest})"),
            Self::Result { starter, winner } => write!(f, "Result({starter}, {winner})"),
        }
    }
}

type Net = Context<Message>;

impl Election for RingElection {
    const NAME: &str = "ring-election";
    const SUMMARY: &str = "the textbook election on a one-way ring, which skips dead processes";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    /// A process keeps nothing, since the messages carry all that is known.
    type State = ();
    type Message = Message;

    fn declare(description: &mut Description) {
        description.claims = claims();
        description.define("k", "the number of processes that start by themselves");
        description.define("L", "the number of live processes");
        set_growth(description, TIME, growth_of_time);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { known: known_costs(point) })
    }

    fn start(&self, _: &mut (), net: &mut Net) {
        net.assume(Role::Candidate);
        pass_over_dead(Message::Elect { starter: net.id(), greatest: net.id() }, net);
    }

    #[inline]
    fn receive(&self, _: &mut (), _from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Elect { starter, greatest } => on_elect(starter, greatest, net),
            Message::Result { starter, winner } => on_result(starter, winner, net),
        }
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}

#[inline]
fn on_elect(starter: u32, greatest: u32, net: &mut Net) {
    if starter == net.id() {
        announce(starter, greatest, net);
        return;
    }
    // This is how a leader makes way for a greater process that has come back.
    if greatest > net.id() {
        net.assume(Role::Passive);
    }
    pass_over_dead(Message::Elect { starter, greatest: greatest.max(net.id()) }, net);
}

#[inline]
fn on_result(starter: u32, winner: u32, net: &mut Net) {
    if starter != net.id() {
        announce(starter, winner, net);
    }
}

/// Accepts a result, and sends it on round the ring.
fn announce(starter: u32, winner: u32, net: &mut Net) {
    let role = if winner == net.id() { Role::Leader } else { Role::Passive };
    net.assume(role);
    pass_over_dead(Message::Result { starter, winner }, net);
}

/// Sends a message to the next live process on the ring, which is the sender if it is alone.
pub(crate) fn pass_over_dead<M: Clone + Debug>(message: M, net: &mut Context<M>) {
    let me = net.me();
    let mut others_in_ring_order = (me + 1..net.n()).chain(0..me);
    let next = others_in_ring_order.find(|&process| net.is_up(process)).unwrap_or(me);
    net.send(next, message);
}

fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "ring-election-bound",
            statement: "k starters, L live: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: AtMost,
            formula: Formula::new(2.0, "kL", messages_of_first_laps),
        }
        .only_if(network::is_reliable),
        MeanClaim {
            id: "ring-election-laps",
            statement: "k starters in step, L live: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: AtLeast,
            formula: Formula::new(1.0, "kL", messages_of_first_laps),
        }
        .only_if(is_in_step),
        MeanClaim {
            id: "ring-election-lone",
            statement: "One random starter, L live: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "(3L − 1)/2", mean_hops_from_random_starter),
        }
        .only_if(has_one_random_starter),
        MeanClaim {
            id: "ring-election-time",
            statement: "The winner starts, L live: time",
            source: DERIVED,
            measure: TIME,
            relation: Equals,
            formula: Formula::new(1.0, "LT", |point| live(point) as f64 * network::mean_delay(point)),
        }
        .only_if(takes_one_lap),
    ]
}

fn growth_of_time(point: &Point) -> Option<Growth> {
    (takes_one_lap(point) || has_one_random_starter(point)).then(|| Law::Linear.into())
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::of_deterministic_protocol(point);
    if let Some(hops) = hops_until_winner_knows(point) {
        known.add(TIME, hops.times_delay(point));
        // With one starter, no other message is sent meanwhile.
        if starters(point) == 1 {
            known.add(MESSAGES, hops);
        }
    }
    known
}

/// The length of the chain of messages that tells the winner, if it is known.
fn hops_until_winner_knows(point: &Point) -> Option<Cost> {
    if takes_one_lap(point) {
        Some(Cost::count(live(point) as f64))
    } else if has_one_random_starter(point) {
        Some(Cost::mean_count(mean_hops_from_random_starter(point), point))
    } else {
        None
    }
}

/// Whether all first laps end together, and so before the winner knows.
fn is_in_step(point: &Point) -> bool {
    network::is_reliable(point) && (point.is("delay", "const") || starters(point) == 1)
}

/// Whether the winner starts, and no result can reach it before its own message does.
fn takes_one_lap(point: &Point) -> bool {
    is_in_step(point) && (network::all_live_processes_start(point) || point.is("starter-ids", "highest"))
}

fn has_one_random_starter(point: &Point) -> bool {
    network::is_reliable(point) && starters(point) == 1 && point.is("starter-ids", "any")
}

fn messages_of_first_laps(point: &Point) -> f64 {
    (starters(point) * live(point)) as f64
}

/// The first lap takes L hops. The result then takes 0 to L − 1 more to reach the winner, each as likely.
fn mean_hops_from_random_starter(point: &Point) -> f64 {
    (3.0 * live(point) as f64 - 1.0) / 2.0
}
