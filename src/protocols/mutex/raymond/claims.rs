//! The costs of Raymond's algorithm, and how they grow.
//!
//! At low load a request goes from a random site to the one that entered last, and the token comes back the same way.
//! So the costs follow from the *round trip*: twice the mean distance between two random sites, which may be the same.
//!
//! At high load the token *tours* the tree. In a tour of N entries it crosses each link once each way, and so does a
//! request, whatever the shape of the tree.

use crate::model::{Claim, Description, Point};
use crate::network::{self, Exclusion, Symbols, Textbook};
use crate::numerics::harmonic;
use crate::protocols::mutex::claims::{set_growth, sharpened};
use crate::stats::{Growth, Law};

/// The costs at low load on one kind of tree.
struct LowLoadCosts {
    topology: &'static str,
    /// The formula for the hops of a round trip, as it is printed.
    round_trip: &'static str,
    messages: fn(Symbols) -> f64,
    response_time: fn(Symbols) -> f64,
}

const LOW_LOAD_COSTS: [LowLoadCosts; 4] = [
    LowLoadCosts {
        topology: "line",
        round_trip: "2(N² − 1)/(3N)",
        messages: line_round_trip,
        response_time: |at| at.t * line_round_trip(at) + at.e,
    },
    LowLoadCosts {
        topology: "star",
        round_trip: "4(N − 1)²/N²",
        messages: star_round_trip,
        response_time: |at| at.t * star_round_trip(at) + at.e,
    },
    LowLoadCosts {
        topology: "tree",
        round_trip: "2(mean distance)",
        messages: binary_tree_round_trip,
        response_time: |at| at.t * binary_tree_round_trip(at) + at.e,
    },
    LowLoadCosts {
        topology: "random-tree",
        round_trip: "(4(N + 1)H(N)/N − 8)",
        messages: random_tree_round_trip,
        response_time: |at| at.t * random_tree_round_trip(at) + at.e,
    },
];

/// Declares the claims and the growth laws, under the name of the algorithm `E`.
pub(super) fn declare<E: Exclusion>(description: &mut Description) {
    let derived = Textbook::of::<E>("derived");
    for costs in &LOW_LOAD_COSTS {
        description.claims.extend(costs.claims(derived));
    }
    description.claims.extend(high_load_claims(derived));

    set_growth(description, "response_time", |point| growth(point, Law::Linear));
    set_growth(description, "messages", |point| growth(point, Law::Bounded));
    set_growth(
        description,
        "sync_delay",
        |point| {
            if point.is("load", "high") { growth(point, Law::Bounded) } else { None }
        },
    );
}

impl LowLoadCosts {
    fn claims(&self, derived: Textbook) -> [Claim; 2] {
        let messages = derived.at_low_load("messages", self.round_trip, self.messages);
        let response_time =
            derived.at_low_load("response_time", &format!("T·{} + E", self.round_trip), self.response_time);
        [sharpened(self.on_topology(messages), "O(log N)"), sharpened(self.on_topology(response_time), "T log N + E")]
    }

    /// Restricts a claim to this kind of tree, and says so in its id and its statement.
    fn on_topology(&self, mut claim: Claim) -> Claim {
        let topology = self.topology;
        claim.id += &format!("-{topology}");
        claim.statement += &format!(" on a {}", topology.replace('-', " "));
        claim.only_if(move |point| point.is("topology", topology))
    }
}

fn line_round_trip(Symbols { n, .. }: Symbols) -> f64 {
    2.0 * (n * n - 1.0) / (3.0 * n)
}

fn star_round_trip(Symbols { n, .. }: Symbols) -> f64 {
    4.0 * (n - 1.0) * (n - 1.0) / (n * n)
}

/// The link above a subtree of s sites lies between 2s(N − s) of the N² ordered pairs, and a round trip crosses it twice.
fn binary_tree_round_trip(Symbols { n, .. }: Symbols) -> f64 {
    let mut subtree_sizes = vec![1.0; n as usize];
    for site in (1..subtree_sizes.len()).rev() {
        let parent = (site - 1) / 2;
        subtree_sizes[parent] += subtree_sizes[site];
    }
    let hops_of_all_pairs: f64 = subtree_sizes.iter().map(|size| 4.0 * size * (n - size)).sum();
    hops_of_all_pairs / (n * n)
}

fn random_tree_round_trip(Symbols { n, .. }: Symbols) -> f64 {
    4.0 * (n + 1.0) * harmonic(n) / n - 8.0
}

fn high_load_claims(derived: Textbook) -> [Claim; 4] {
    let messages = derived.at_high_load("messages", "4(N − 1)/N", |at| 4.0 * (at.n - 1.0) / at.n);
    let sync_delay = derived.at_high_load("sync_delay", "2T(N − 1)/N", |at| 2.0 * at.t * (at.n - 1.0) / at.n);
    [
        sharpened(messages, "about 4"),
        sharpened(sync_delay, "(T log N)/2"),
        derived.at_high_load("response_time", "2(N − 1)T + NE", tour_time),
        derived.at_high_load("throughput", "N/(2(N − 1)T + NE)", |at| at.n / tour_time(at)),
    ]
}

/// A tour takes 2(N − 1) hops of the token, and N stays in the critical section.
fn tour_time(at: Symbols) -> f64 {
    2.0 * (at.n - 1.0) * at.t + at.n * at.e
}

/// The growth of a measure that follows the round trip at low load, and the given law at high load.
fn growth(point: &Point, at_high_load: Law) -> Option<Growth> {
    if !network::is_faultless(point) {
        return None;
    }
    match point.value("load").name() {
        "low" => round_trip_growth(point.value("topology").name()),
        "high" if point.is("delay", "const") => Some(at_high_load.into()),
        _ => None,
    }
}

fn round_trip_growth(topology: &str) -> Option<Growth> {
    match topology {
        "line" => Some(Growth::in_whole_powers(Law::Linear)),
        "star" => Some(Growth::in_whole_powers(Law::Bounded)),
        "tree" | "random-tree" => {
            let corrections = [Law::Bounded, Law::power(-1.0).times_log(1.0), Law::power(-1.0)];
            Some(Growth::new(Law::Log, &corrections))
        }
        _ => None,
    }
}
