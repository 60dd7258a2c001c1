//! What a bully election costs, with K processes down and a delay of T.
//!
//! Messages to the processes that are down count, and the winner's announcement does not.

use super::settings::{NEEDS, Settings, Variant};
use crate::model::Relation::Equals;
use crate::model::{Claim, Exact, Formula, Point, TIME};
use crate::network::{self, Setup};
use crate::protocols::election::claim::{DERIVED, MeanClaim};
use crate::protocols::election::costs::{Cost, KnownCosts, MESSAGES};
use crate::protocols::election::size::{crashed, live};
use crate::stats::{Growth, Law};

/// The relative error of a known time, which takes a few floating-point operations.
const TIME_ERROR: f64 = 4.0 * f64::EPSILON;

pub(super) fn all() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "bully-worst",
            statement: "Lowest id starts, K down: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "(N − K)(N − 1)", max_messages),
        }
        .only_if(|point| Variant::at(point) == Variant::Textbook && all_send_to_all(point)),
        MeanClaim {
            id: "bully-best",
            statement: "Only the winner starts, K down: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "K", min_messages),
        }
        .only_if(|point| only_the_winner_asks(point) && crashed(point) > 0),
        MeanClaim {
            id: "bully-broadcast-messages",
            statement: "broadcast, K down: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "(N − K)(N − 1)", max_messages),
        }
        .only_if(|point| Variant::at(point) == Variant::Broadcast && all_send_to_all(point)),
        MeanClaim {
            id: "bully-broadcast-time",
            statement: "broadcast, constant delay: time",
            source: DERIVED,
            measure: TIME,
            relation: Equals,
            formula: Formula::new(1.0, "T", network::mean_delay),
        }
        .only_if(|point| Variant::at(point) == Variant::Broadcast && is_one_round(point)),
    ]
}

pub(super) fn growth_of_messages(point: &Point) -> Option<Growth> {
    all_send_to_all(point).then(|| Growth::in_whole_powers(Law::Square))
}

/// The costs that are the same in every trial. The `patience` is in the unit of the delay.
pub(super) fn known_costs(point: &Point, patience: f64) -> KnownCosts {
    let mut known = KnownCosts::default();
    let time = match Variant::at(point) {
        Variant::Textbook => (is_timely(point) && winner_starts(point)).then_some(patience),
        Variant::GarciaMolina => time_with_halting(point, patience),
        Variant::Broadcast => is_one_round(point).then(|| network::mean_delay(point)),
    };
    if let Some(time) = time {
        known.add(TIME, Cost::Always(Exact::relative(time, TIME_ERROR)));
    }
    if all_send_to_all(point) {
        known.add(MESSAGES, Cost::count(max_messages(point)));
    } else if only_the_winner_asks(point) {
        known.add(MESSAGES, Cost::count(min_messages(point)));
    }
    known
}

/// With `garcia-molina`, the winner waits for any that are down above it, and then halts the others in a round trip.
fn time_with_halting(point: &Point, patience: f64) -> Option<f64> {
    let delay = network::constant_delay(point)?;
    if !(is_timely(point) && winner_starts(point)) {
        return None;
    }
    let probing = if crashed(point) > 0 { patience } else { 0.0 };
    let halting = if live(point) > 1 { 2.0 * delay } else { 0.0 };
    Some(probing + halting)
}

/// Each live process sends each other process one message: a claim, or else a question upward and an answer downward.
fn max_messages(point: &Point) -> f64 {
    live(point) as f64 * (point.n() as f64 - 1.0)
}

/// The winner asks those above it, which are all down.
fn min_messages(point: &Point) -> f64 {
    crashed(point) as f64
}

/// Whether every timeout outlasts what it waits for, so that no live process is ever taken for dead.
pub(super) fn is_timely(point: &Point) -> bool {
    if !(network::keeps_time_on_plain_links(point) && network::has_bounded_delays(point)) {
        return false;
    }
    let Ok(setup) = Setup::new(point, NEEDS) else { return false };
    let Ok(settings) = Settings::new(point, &setup) else { return false };
    let longest_delay = setup.delay.longest();
    let heartbeats_are_in_time = setup.suspect_after > setup.heartbeat + longest_delay;
    let answers_are_in_time = settings.patience > 2 * longest_delay;
    setup.drift == 0.0 && heartbeats_are_in_time && answers_are_in_time
}

fn winner_starts(point: &Point) -> bool {
    network::all_live_processes_start(point) || point.is("starter-ids", "highest")
}

/// Whether each live process sends each other process exactly one message before the election is decided.
fn all_send_to_all(point: &Point) -> bool {
    let all_take_part = match Variant::at(point) {
        // The lowest id asks all the others, which draws them in.
        Variant::Textbook => network::all_live_processes_start(point) || point.is("starter-ids", "lowest"),
        Variant::Broadcast => network::all_live_processes_start(point),
        Variant::GarciaMolina => return false,
    };
    all_take_part && is_timely(point)
}

fn only_the_winner_asks(point: &Point) -> bool {
    Variant::at(point) == Variant::Textbook
        && point.is("starter-ids", "highest")
        && network::starter_count(point) == 1
        && is_timely(point)
}

/// Whether all claims are made at once and arrive at once. A lone process has nobody to wait for.
fn is_one_round(point: &Point) -> bool {
    all_send_to_all(point) && point.is("delay", "const") && live(point) > 1
}
