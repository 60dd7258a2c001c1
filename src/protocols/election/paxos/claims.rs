//! What Paxos costs with a lone proposer, whose first ballot goes through.

use super::settings::DELAYS_PER_BALLOT;
use crate::model::Relation::Equals;
use crate::model::{Claim, Formula, Point, TIME};
use crate::network;
use crate::protocols::election::claim::{DERIVED, MeanClaim};
use crate::protocols::election::costs::{Cost, KnownCosts, MESSAGES};
use crate::protocols::election::size::crashed;
use crate::stats::{Growth, Law};

/// The measure that counts the ballots.
pub(super) const BALLOTS: &str = "ballots";

/// A ballot exchanges `Prepare`, `Promise`, `Accept` and `Accepted` with each other process.
const MESSAGES_PER_PEER: f64 = 4.0;

pub(super) fn all() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "paxos-time",
            statement: "Lone proposer: time",
            source: DERIVED,
            measure: TIME,
            relation: Equals,
            formula: Formula::new(DELAYS_PER_BALLOT as f64, "delays", network::mean_delay),
        }
        .only_if(is_unopposed),
        MeanClaim {
            id: "paxos-messages",
            statement: "Lone proposer: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(MESSAGES_PER_PEER, "(N − 1)", peers),
        }
        .only_if(is_unopposed),
    ]
}

pub(super) fn growth_of_messages(point: &Point) -> Option<Growth> {
    is_unopposed(point).then(|| Law::Linear.into())
}

pub(super) fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::default();
    if is_unopposed(point) {
        known.add(TIME, Cost::count(DELAYS_PER_BALLOT as f64).times_delay(point));
        known.add(MESSAGES, Cost::count(MESSAGES_PER_PEER * peers(point)));
        known.add(BALLOTS, Cost::count(1.0));
    }
    known
}

/// Whether there is a lone proposer and a constant delay, so that every answer is sent before it has a majority.
fn is_unopposed(point: &Point) -> bool {
    let Some(delay) = network::constant_delay(point) else { return false };
    // Less patience than the default may let an acceptor begin a ballot of its own.
    let default_patience = DELAYS_PER_BALLOT as f64 * delay;
    let is_patient = point.get("patience").is_none() || point.number("patience").to_f64() >= default_patience;
    network::keeps_time_on_plain_links(point) && crashed(point) == 0 && network::starter_count(point) == 1 && is_patient
}

fn peers(point: &Point) -> f64 {
    point.n() as f64 - 1.0
}
