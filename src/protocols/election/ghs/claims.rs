//! The bounds of Gallager, Humblet and Spira.

use crate::model::Relation::AtMost;
use crate::model::{Claim, Formula, Point, TIME};
use crate::network;
use crate::protocols::election::claim::{MeanClaim, partial_formula};
use crate::protocols::election::costs::MESSAGES;
use crate::protocols::election::size::link_count;

const SOURCE: &str = "Gallager, Humblet, Spira 1983";

/// The measure that gives the level of the last fragment.
pub(super) const LEVEL: &str = "level";

pub(super) fn all() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "ghs-messages",
            statement: "Messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: AtMost,
            formula: partial_formula("5N log₂N + 2m", max_messages),
        }
        .only_if(|point| network::is_faultless_and_fifo(point) && max_messages(point).is_some()),
        MeanClaim {
            id: "ghs-time",
            statement: "All start, constant delay: time",
            source: SOURCE,
            measure: TIME,
            relation: AtMost,
            formula: partial_formula("5N log₂N·T", max_time),
        }
        .only_if(|point| {
            network::all_live_processes_start(point)
                && network::is_faultless_and_fifo(point)
                && max_time(point).is_some()
        }),
        MeanClaim {
            id: "ghs-level",
            statement: "Last level",
            source: SOURCE,
            measure: LEVEL,
            relation: AtMost,
            formula: Formula::new(1.0, "log₂N", max_level),
        }
        .only_if(network::is_faultless_and_fifo),
    ]
}

/// A fragment of level L has at least 2^L processes.
fn max_level(point: &Point) -> f64 {
    libm::log2(point.n() as f64)
}

fn max_messages(point: &Point) -> Option<f64> {
    // Each level takes up to five messages for each process, apart from the tests that are rejected.
    let of_levels = 5.0 * point.n() as f64 * max_level(point);
    // A link is rejected at most once, which takes two messages.
    let of_rejections = 2.0 * link_count(point)?;
    Some(of_levels + of_rejections)
}

fn max_time(point: &Point) -> Option<f64> {
    Some(5.0 * point.n() as f64 * max_level(point) * network::constant_delay(point)?)
}
