//! The bounds of Gallager, Humblet and Spira.

use crate::model::Relation::AtMost;
use crate::model::{Assertion, Claim, Formula, Point};
use crate::network;

pub(super) fn published() -> Vec<Claim> {
    let bound = |id, statement, unit, size: fn(&Point) -> Option<f64>| {
        let formula = Formula::new(1.0, unit, move |point| size(point).unwrap_or(f64::NAN));
        Claim::new(id, statement, "Gallager, Humblet, Spira 1983", Assertion::Mean(AtMost, formula))
            .only_if(move |point| network::is_sound(point) && size(point).is_some())
    };
    vec![
        bound("ghs-messages", "Messages", "5N log₂N + 2m", |point| {
            Some(5.0 * point.n() as f64 * most_levels(point) + 2.0 * network::links_and_diameter(point).0?)
        })
        .about("messages"),
        bound("ghs-time", "All start, constant delay: time", "5N log₂N·T", |point| {
            Some(5.0 * point.n() as f64 * most_levels(point) * network::constant_delay(point)?)
        })
        .only_if(network::has_every_starter),
        bound("ghs-level", "Last level", "log₂N", |point| Some(most_levels(point))).about("level"),
    ]
}

fn most_levels(point: &Point) -> f64 {
    libm::log2(point.n() as f64)
}
