//! Le Lann's election on a one-way ring (1977).
//!
//! Each starter sends its id round the ring, and every process passes on every id but its own. A starter has won if its
//! id returns before it has seen a greater one. That needs FIFO links, on which its id pushes all others ahead of it.

use super::claim::{DERIVED, MeanClaim, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::starters;
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Claim, Description, Exact, Formula, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::{Growth, Law};

const SOURCE: &str = "Le Lann 1977";

/// Le Lann's election at one point.
pub struct LeLann {
    known: KnownCosts,
}

/// A starter's id on its way round the ring.
#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

type Net = Context<Id>;

impl Election for LeLann {
    const NAME: &str = "le-lann";
    const SUMMARY: &str =
        "Le Lann's election on a one-way ring: an id wins if it comes home before a greater one passes there";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    /// A process needs only its role: a starter is a candidate until it sees a greater id.
    type State = ();
    type Message = Id;

    fn declare(description: &mut Description) {
        description.claims = claims();
        description.define("k", "the number of processes that start by themselves");
        set_growth(description, TIME, growth_of_time);
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { known: known_costs(point) })
    }

    fn start(&self, _: &mut (), net: &mut Net) {
        net.assume(Role::Candidate);
        net.send_to_successor(Id(net.id()));
    }

    #[inline]
    fn receive(&self, _: &mut (), _from: usize, Id(id): Id, net: &mut Net) {
        let is_candidate = net.role() == Role::Candidate;
        if id == net.id() {
            if is_candidate {
                net.assume(Role::Leader);
            }
        } else {
            if is_candidate && id > net.id() {
                net.assume(Role::Passive);
            }
            net.send_to_successor(Id(id));
        }
    }

    fn resilience(&self) -> Resilience {
        // On reordering links two processes can win, and then the ring never agrees.
        Resilience { reordering: false, ..Resilience::ANY_DELIVERY }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}

fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "le-lann-messages",
            statement: "k starters in step: messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "kN", messages_of_all_laps),
        }
        .only_if(is_in_step),
        MeanClaim {
            id: "le-lann-bound",
            statement: "k starters: messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: AtMost,
            formula: Formula::new(1.0, "kN", messages_of_all_laps),
        }
        .only_if(network::is_faultless),
        MeanClaim {
            id: "le-lann-time",
            statement: "Starters in step: time",
            source: DERIVED,
            measure: TIME,
            relation: Equals,
            formula: Formula::new(1.0, "NT", |point| point.n() as f64 * network::mean_delay(point)),
        }
        .only_if(is_in_step),
    ]
}

fn growth_of_time(point: &Point) -> Option<Growth> {
    if is_in_step(point) {
        Some(Law::Linear.into())
    } else if network::is_faultless(point) {
        // Waiting behind other ids adds about the square root of the distance.
        Some(Growth::new(Law::Linear, &[Law::power(0.5), Law::Bounded, Law::power(-0.5)]))
    } else {
        None
    }
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    (is_in_step(point) && network::all_live_processes_start(point)).then(|| Law::Square.into())
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::of_deterministic_protocol(point);
    if is_in_step(point) {
        known.add(TIME, Cost::count(point.n() as f64).times_delay(point));
        known.add(MESSAGES, Cost::count(messages_of_all_laps(point)));
    }
    known
}

/// Whether all ids return to their starters together. Otherwise some may have hops to go when the winner knows.
fn is_in_step(point: &Point) -> bool {
    network::is_faultless(point) && (point.is("delay", "const") || starters(point) == 1)
}

/// The messages that take each starter's id once round the ring.
fn messages_of_all_laps(point: &Point) -> f64 {
    (starters(point) * point.n()) as f64
}
