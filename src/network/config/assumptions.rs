//! The conditions on a network under which claims and exact values usually hold.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::delay::Delay;
use super::ids::starter_count;
use super::link_delays::LINK_DELAYS;
use crate::graph::Shape;
use crate::graph::{Survey, Topology};
use crate::model::{Number, Point, SIZE, Value};

fn is_zero(point: &Point, name: &str) -> bool {
    point.get(name).is_none_or(|value| value.number() == Some(Number::ZERO))
}

/// Whether all links are alike, no message is lost or duplicated, no process moves, and nothing befalls any after the start.
pub fn is_reliable(point: &Point) -> bool {
    let still = is_zero(point, "speed") || is_zero(point, "travel");
    is_zero(point, "loss")
        && is_zero(point, "duplication")
        && still
        && point.get(LINK_DELAYS).is_none()
        && point.get("faults").is_none_or(|faults| faults.name() == "none")
}

/// Whether the network [is reliable](is_reliable), and no process is down at the start.
pub fn is_faultless(point: &Point) -> bool {
    is_reliable(point) && is_zero(point, "crashed")
}

/// Whether the network [is punctual](is_punctual), all links are alike, no message is duplicated, and no process moves.
pub fn is_calm(point: &Point) -> bool {
    is_punctual(point)
        && point.get(LINK_DELAYS).is_none()
        && is_zero(point, "duplication")
        && (is_zero(point, "speed") || is_zero(point, "travel"))
}

/// Whether clocks keep time, no message is lost, and nothing befalls any process but for a `crash:leader` after the election.
pub fn is_punctual(point: &Point) -> bool {
    let spares_the_election = point.get("faults").is_none_or(|faults| {
        faults.name() == "none" || faults.custom().is_some_and(|text| text.canonical == "crash:leader")
    });
    is_zero(point, "drift") && is_zero(point, "loss") && spares_the_election
}

/// Whether no message overtakes another on its link.
pub fn has_fifo_links(point: &Point) -> bool {
    !point.is("links", "reordering") || point.is("delay", "const")
}

/// Whether the network [is faultless](is_faultless), and its links keep their order.
pub fn is_sound(point: &Point) -> bool {
    is_faultless(point) && has_fifo_links(point)
}

/// Whether there is a longest delay.
pub fn has_bounded_delays(point: &Point) -> bool {
    point.is("delay", "const") || point.is("delay", "uniform")
}

/// Whether every live process starts by itself.
pub fn has_every_starter(point: &Point) -> bool {
    starter_count(point) + point.whole("crashed") >= point.n()
}

/// Whether the network, the ids and the starters are the same in every trial, as in a textbook's exercise.
pub fn is_fixed_instance(point: &Point) -> bool {
    let has_fixed_starters = !point.is("starter-ids", "any") || has_every_starter(point);
    let has_fixed_ids = point.get("id-order").is_some() && !point.is("id-order", "random");
    is_faultless(point) && point.is("delay", "const") && has_fixed_ids && has_fixed_starters
}

/// The mean time that a message takes, if it need not wait for another.
pub fn mean_delay(point: &Point) -> f64 {
    point
        .get("delay")
        .and_then(|value| Delay::new(value).ok())
        .map_or(1.0, |delay| 1.0 / delay.ticks_per_unit()[0].to_f64())
}

/// The time that every message takes, if all take the same.
pub fn constant_delay(point: &Point) -> Option<f64> {
    (point.is("delay", "const") && point.get(LINK_DELAYS).is_none()).then(|| mean_delay(point))
}

/// The number of links and the [known diameter](super::World::diameter) of a connected `topology`, each if it is the same in every trial.
pub fn links_and_diameter(point: &Point) -> (Option<f64>, Option<f64>) {
    type Known = BTreeMap<[Option<Value>; 3], (Option<f64>, Option<f64>)>;
    // Claims ask again and again, so each graph is built only once.
    static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());
    let topology = match point.get("topology").map(|_| Topology::new(point, Shape::Connected)) {
        None | Some(Err(_) | Ok(Topology::Geometric { .. })) => return (None, None),
        Some(Ok(topology)) => topology,
    };
    let key = [SIZE, "topology", "degree"].map(|name| point.get(name).cloned());
    *KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(|| {
        let graph = topology.any_graph(point.n() as usize);
        let diameter = (!topology.is_random()).then(|| graph.diameter_bound(&mut Survey::default()) as f64);
        (Some(graph.links().count() as f64), diameter)
    })
}
