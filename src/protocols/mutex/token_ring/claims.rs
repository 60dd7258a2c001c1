//! The costs of the token ring, and how they grow. They are known only where the ring keeps its first token.

use crate::model::Relation::{AtLeast, AtMost};
use crate::model::{Assertion, Claim, Description, Formula, Point};
use crate::network::{self, Exclusion, Textbook};
use crate::protocols::mutex::claims::{is_tabulated, set_growth};
use crate::stats::{Growth, Law};

/// Declares the claims and the growth laws, under the name of the algorithm `E`.
pub(super) fn declare<E: Exclusion>(description: &mut Description) {
    let claims = claims(Textbook::of::<E>("derived"));
    description.claims = claims.into_iter().map(|claim| claim.only_if(needs_no_election)).collect();
    set_growth(description, "response_time", growth_of_response_time);
    set_growth(description, "messages", growth_of_messages);
}

/// Whether the first token is never lost, and every site has the patience to wait for it.
pub(super) fn needs_no_election(point: &Point) -> bool {
    let has_default_patience = point.get("patience").is_none();
    network::is_faultless(point) && (has_default_patience || patience_outlasts_a_lap(point))
}

/// Whether the patience that was given is sure to outlast a lap in which every site enters.
fn patience_outlasts_a_lap(point: &Point) -> bool {
    let Some(delay) = network::constant_delay(point) else { return false };
    let longest_lap = point.n() as f64 * (delay + point.number("cs-time").to_f64());
    network::keeps_time_on_plain_links(point) && point.number("patience").to_f64() > longest_lap
}

fn claims(derived: Textbook) -> Vec<Claim> {
    // The workload pauses for a lap and a half, and the token needs another half to reach the request.
    let mut low_load_messages = derived.at_low_load("messages", "2N", |at| 2.0 * at.n);
    low_load_messages.statement += " with pauses of 1.5 laps (unbounded in general)";

    // The next site that waits is from 1 to N − 1 hops away.
    let one_hop = Formula::new(1.0, "T", network::mean_delay);
    let all_hops = Formula::new(1.0, "(N − 1)T", |point| (point.n() as f64 - 1.0) * network::mean_delay(point));
    vec![
        low_load_messages,
        derived.at_high_load("messages", "1", |_| 1.0),
        derived.at_high_load("sync_delay", "T", |at| at.t),
        sync_delay_at_any_rate("token-ring-least-sync-delay", Assertion::Mean(AtLeast, one_hop)),
        sync_delay_at_any_rate("token-ring-most-sync-delay", Assertion::Mean(AtMost, all_hops)),
        derived.at_low_load("response_time", "NT/2 + E", |at| at.n * at.t / 2.0 + at.e),
        derived.at_high_load("response_time", "N(T + E)", |at| at.n * (at.t + at.e)),
        derived.at_high_load("throughput", "1/(T + E)", |at| 1.0 / (at.t + at.e)),
    ]
}

/// A bound on the sync delay where the load is a rate of requests.
fn sync_delay_at_any_rate(id: &str, bound: Assertion) -> Claim {
    Claim::new(id, "At any rate: sync delay", "derived", bound)
        .about("sync_delay")
        .only_if(|point| point.is("delay", "const") && point.value("load").number().is_some())
}

fn growth_of_response_time(point: &Point) -> Option<Growth> {
    let is_known = needs_no_election(point) && is_tabulated(point);
    is_known.then(|| Law::Linear.into())
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    if !needs_no_election(point) {
        return None;
    }
    match point.value("load").name() {
        "low" => Some(Law::Linear.into()),
        "high" => Some(Law::Bounded.into()),
        _ => None,
    }
}
