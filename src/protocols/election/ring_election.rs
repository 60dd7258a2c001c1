//! The textbook election on a ring with dead processes (Tanenbaum, van Steen: Distributed Systems).
//!
//! Each starter sends a message round, which skips the dead and keeps the greatest id that it meets. When it is back,
//! the starter sends the result round too. No starter gives way to another.
//!
//! The winner knows when its own message is back or a result reaches it, and the results count until then.
//! Every process must know who is dead, and none may die or return during the election.

use std::fmt::Debug;

use super::costs::{Count, KnownCosts, live, starters};
use crate::error::InputError;
use crate::model::Relation::{AtLeast, AtMost, Equals};
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::Law;

/// The ring election at one point.
pub struct RingElection(KnownCosts);

/// Each has the id of its starter, and then the greatest id that was met.
#[derive(Clone, Copy, Debug)]
pub enum Lap {
    Elect(u32, u32),
    Result(u32, u32),
}

/// Sends to the next live process, which is the sender if it is alone.
pub(crate) fn pass_over_dead<M: Clone + Debug>(message: M, net: &mut Context<M>) {
    let next = (net.me() + 1..net.n()).chain(0..net.me()).find(|&process| net.is_up(process));
    net.send(next.unwrap_or(net.me()), message);
}

fn announce(starter: u32, winner: u32, net: &mut Context<Lap>) {
    let role = if winner == net.id() { Role::Leader } else { Role::Passive };
    net.assume(role);
    pass_over_dead(Lap::Result(starter, winner), net);
}

impl Election for RingElection {
    const NAME: &str = "ring-election";
    const SUMMARY: &str = "the textbook election on a one-way ring, which skips dead processes";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    /// The messages carry all that is known.
    type State = ();
    type Message = Lap;

    fn declare(description: &mut Description) {
        let claim = |id, statement, relation, formula| {
            Claim::new(id, statement, "derived", Assertion::Mean(relation, formula)).only_if(network::is_reliable)
        };
        let laps = |count| Formula::new(count, "kL", |point| (starters(point) * live(point)) as f64);
        let lone = Formula::new(1.0, "(3L − 1)/2", lap_and_way_to_winner);
        let lap = Formula::new(1.0, "LT", |point| live(point) as f64 * network::mean_delay(point));
        description.claims = vec![
            claim("ring-election-bound", "k starters, L live: messages", AtMost, laps(2.0)).about("messages"),
            claim("ring-election-laps", "k starters in step, L live: messages", AtLeast, laps(1.0))
                .about("messages")
                .only_if(is_in_step),
            claim("ring-election-lone", "One random starter, L live: messages", Equals, lone)
                .about("messages")
                .only_if(has_one_random_starter),
            claim("ring-election-time", "The winner starts, L live: time", Equals, lap).only_if(takes_one_lap),
        ];
        description.measures[0].growth =
            |point| (takes_one_lap(point) || has_one_random_starter(point)).then(|| Law::Linear.into());
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let delays = if takes_one_lap(point) {
            Some(Count::Always(live(point) as f64))
        } else {
            has_one_random_starter(point).then(|| Count::OnAverage(lap_and_way_to_winner(point)))
        };
        // With one starter the messages go one after another.
        Ok(Self(KnownCosts::without_chance(point, delays, delays.filter(|_| starters(point) == 1))))
    }

    fn start(&self, (): &mut (), net: &mut Context<Lap>) {
        net.assume(Role::Candidate);
        pass_over_dead(Lap::Elect(net.id(), net.id()), net);
    }

    #[inline]
    fn receive(&self, (): &mut (), _: usize, lap: Lap, net: &mut Context<Lap>) {
        match lap {
            Lap::Elect(starter, best) if starter == net.id() => announce(starter, best, net),
            Lap::Elect(starter, best) => {
                // This is how a leader makes way for a greater process that has come back.
                if best > net.id() {
                    net.assume(Role::Passive);
                }
                pass_over_dead(Lap::Elect(starter, best.max(net.id())), net);
            }
            Lap::Result(starter, _) if starter == net.id() => {}
            Lap::Result(starter, winner) => announce(starter, winner, net),
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.0.exact(measure, statistic)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}

/// Whether all first laps end together, and so before the winner knows.
fn is_in_step(point: &Point) -> bool {
    network::is_reliable(point) && (point.is("delay", "const") || starters(point) == 1)
}

/// Whether the winner starts, and no result can reach it before its own message does.
fn takes_one_lap(point: &Point) -> bool {
    is_in_step(point) && (network::has_every_starter(point) || point.is("starter-ids", "highest"))
}

fn has_one_random_starter(point: &Point) -> bool {
    network::is_reliable(point) && starters(point) == 1 && point.is("starter-ids", "any")
}

/// From a random starter the winner is 0 to L − 1 hops away, each as likely.
fn lap_and_way_to_winner(point: &Point) -> f64 {
    (3.0 * live(point) as f64 - 1.0) / 2.0
}
