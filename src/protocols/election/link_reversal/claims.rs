//! How long the election takes on a network that does not change, with a constant delay T.

use crate::model::Relation::AtMost;
use crate::model::{Claim, Formula, Point, TIME};
use crate::network;
use crate::protocols::election::claim::{DERIVED, MeanClaim};
use crate::protocols::election::costs::{Cost, KnownCosts};
use crate::protocols::election::size::live;

pub(super) fn all() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "link-reversal-still",
            statement: "No changes: time",
            source: DERIVED,
            measure: TIME,
            relation: AtMost,
            formula: Formula::new(1.0, "(N − 1)T", |point| (point.n() - 1) as f64 * network::mean_delay(point)),
        }
        .only_if(is_plain_flood),
    ]
}

pub(super) fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::default();
    if is_plain_flood(point)
        && let Some(hops) = hops_to_farthest_process(point)
    {
        known.add(TIME, Cost::count(hops as f64).times_delay(point));
    }
    known
}

/// Whether all that happens is that the least id of each connected part spreads, by one hop in each delay.
fn is_plain_flood(point: &Point) -> bool {
    network::is_reliable(point) && point.is("delay", "const")
}

/// The distance from the least id to the live process that is farthest from it, if that is the same in every trial.
fn hops_to_farthest_process(point: &Point) -> Option<u64> {
    match point.value("topology").name() {
        "complete" => Some(u64::from(live(point) > 1)),
        "ring" if network::is_faultless(point) => Some(point.n() / 2),
        "line" if network::has_sorted_ids(point) => Some(live(point) - 1),
        _ => None,
    }
}
