//! What a bully election costs, with K processes down. Messages to those count, and the winner's announcement does not.

use super::Bully;
use crate::model::Relation::Equals;
use crate::model::{Assertion, Claim, Exact, Formula, Point};
use crate::network::{self, Election, Setup};
use crate::protocols::election::costs::{Known, KnownCosts, live};
use crate::stats::{Growth, Law};

/// The measures that are the same in every trial.
pub(super) fn known(point: &Point, patience: f64) -> KnownCosts {
    let time = if point.is("variant", "broadcast") {
        is_one_round(point).then(|| network::mean_delay(point))
    } else if point.is("variant", "textbook") {
        (is_timely(point) && winner_starts(point)).then_some(patience)
    } else {
        halting_time(point, patience)
    };
    let messages = if all_take_part(point) {
        Some(most_messages(point))
    } else {
        only_the_winner_asks(point).then(|| crashed(point))
    };
    KnownCosts {
        is_fixed: false,
        time: time.map(|time| Known::always(Exact::relative(time, 4.0 * f64::EPSILON))),
        messages: messages.map(Exact::sure).map(Known::always),
    }
}

pub(super) fn all() -> Vec<Claim> {
    let claim = |id, statement, unit, size: fn(&Point) -> f64| {
        Claim::new(id, statement, "derived", Assertion::Mean(Equals, Formula::new(1.0, unit, size)))
    };
    let most = |id, statement, variant: &'static str| {
        claim(id, statement, "(N − K)(N − 1)", most_messages)
            .about("messages")
            .only_if(move |point| point.is("variant", variant) && all_take_part(point))
    };
    vec![
        most("bully-worst", "Lowest id starts, K down: messages", "textbook"),
        claim("bully-best", "Only the winner starts, K down: messages", "K", crashed)
            .about("messages")
            .only_if(|point| only_the_winner_asks(point) && crashed(point) > 0.0),
        most("bully-broadcast-messages", "broadcast, K down: messages", "broadcast"),
        claim("bully-broadcast-time", "broadcast, constant delay: time", "T", network::mean_delay)
            .only_if(|point| point.is("variant", "broadcast") && is_one_round(point)),
    ]
}

pub(super) fn growth_of_messages(point: &Point) -> Option<Growth> {
    all_take_part(point).then(|| Growth::in_whole_powers(Law::Square))
}

fn winner_starts(point: &Point) -> bool {
    network::has_every_starter(point) || point.is("starter-ids", "highest")
}

/// With `garcia-molina`, the winner waits for any that are down above it, and then halts the others in a round trip.
fn halting_time(point: &Point, patience: f64) -> Option<f64> {
    let delay = network::constant_delay(point).filter(|_| is_timely(point) && winner_starts(point))?;
    let probing = if crashed(point) > 0.0 { patience } else { 0.0 };
    Some(probing + if live(point) > 1 { 2.0 * delay } else { 0.0 })
}

fn crashed(point: &Point) -> f64 {
    point.whole("crashed") as f64
}

/// Each live process sends each other one message: a claim, or else a question upward and an answer downward.
fn most_messages(point: &Point) -> f64 {
    live(point) as f64 * (point.n() as f64 - 1.0)
}

/// Whether no live process is ever taken for dead.
pub(super) fn is_timely(point: &Point) -> bool {
    let outlasts_delays = |setup: Setup| {
        let longest = setup.delay.longest();
        setup.drift == 0.0
            && setup.suspect_after > setup.heartbeat + longest
            && super::patience(point, &setup).is_ok_and(|patience| patience > 2 * longest)
    };
    network::is_calm(point)
        && network::has_bounded_delays(point)
        && Setup::new(point, Bully::NEEDS).is_ok_and(outlasts_delays)
}

fn all_take_part(point: &Point) -> bool {
    let lowest_asks_all = point.is("variant", "textbook") && point.is("starter-ids", "lowest");
    (lowest_asks_all || network::has_every_starter(point)) && is_timely(point) && !point.is("variant", "garcia-molina")
}

fn only_the_winner_asks(point: &Point) -> bool {
    point.is("variant", "textbook")
        && point.is("starter-ids", "highest")
        && network::starter_count(point) == 1
        && is_timely(point)
}

/// Whether all claims are made at once and arrive at once. A lone process has nobody to wait for.
fn is_one_round(point: &Point) -> bool {
    all_take_part(point) && point.is("delay", "const") && live(point) > 1
}
