//! What Ongaro's dissertation says of the election. In its models all timers start together, as in a first election.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::settings::{NEEDS, Settings};
use crate::model::Relation::Equals;
use crate::model::{Claim, Exact, Point, TIME};
use crate::network::{self, Setup};
use crate::protocols::election::claim::{MeanClaim, constant_formula, partial_formula};
use crate::protocols::election::costs::{Cost, KnownCosts};
use crate::protocols::election::size::{crashed, live};

const SOURCE: &str = "Ongaro 2014";

/// The measure that is 1 if the first term has no leader. Its mean is the chance of a split vote.
pub(super) const SPLIT: &str = "split";

/// The share by which a mean may miss a value that was published as approximate.
const TOLERANCE: f64 = 0.05;

/// The relative error in the chance of a split vote, for each live server. It comes from rounding the range to ticks.
const SPLIT_ERROR_PER_SERVER: f64 = 3e-9;

/// The largest cluster that the dissertation studies.
const MAX_STUDIED_SERVERS: u64 = 9;

/// The dissertation recommends a range of timeouts that is at least this many delays wide.
const MIN_RECOMMENDED_RANGE_DELAYS: u64 = 10;

pub(super) fn all() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "raft-split",
            statement: "Fixed delay: split votes",
            source: SOURCE,
            measure: SPLIT,
            relation: Equals,
            formula: partial_formula("P[Bin(s, ℓ) ≥ s − ⌊N/2⌋]", split_chance),
        }
        .only_if(|point| split_chance(point).is_some()),
        MeanClaim {
            id: "raft-time",
            statement: "Fixed delay: time",
            source: SOURCE,
            measure: TIME,
            relation: Equals,
            formula: partial_formula("(first timeout + delay)/(1 − split) + delay", mean_time).within(TOLERANCE),
        }
        .only_if(|point| mean_time(point).is_some()),
        MeanClaim {
            id: "raft-wan-one-down",
            statement: "Wide area, one of five down: time",
            source: SOURCE,
            measure: TIME,
            relation: Equals,
            formula: constant_formula(475.0).within(TOLERANCE),
        }
        .only_if(|point| is_wide_area(point) && crashed(point) == 1),
        MeanClaim {
            id: "raft-wan-two-down",
            statement: "Wide area, two of five down: time",
            source: SOURCE,
            measure: TIME,
            relation: Equals,
            formula: constant_formula(650.0).within(TOLERANCE),
        }
        .only_if(|point| is_wide_area(point) && crashed(point) == 2),
    ]
}

pub(super) fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::default();
    if let Some(chance) = split_chance(point) {
        let relative_error = SPLIT_ERROR_PER_SERVER * live(point) as f64;
        known.add(SPLIT, Cost::OnAverage(Exact::relative(chance, relative_error)));
    }
    known
}

/// Whether the point has what all of the dissertation's models assume.
fn is_modelled(point: &Point) -> bool {
    network::keeps_time_on_plain_links(point)
        && network::all_live_processes_start(point)
        && point.is("variant", "basic")
}

/// Whether the point is the wide-area cluster that the dissertation simulates, with times in milliseconds.
fn is_wide_area(point: &Point) -> bool {
    let has = |name, text| point.get(name).is_some_and(|value| value.to_string() == text);
    is_modelled(point) && point.n() == 5 && has("delay", "uniform:30/40") && has("timeout", "300/600")
}

fn split_chance(point: &Point) -> Option<f64> {
    FixedDelayModel::at(point)?.split_chance()
}

fn mean_time(point: &Point) -> Option<f64> {
    FixedDelayModel::at(point)?.mean_time()
}

/// The dissertation's model of an election with a fixed delay. Times are in ticks.
struct FixedDelayModel {
    setup: Setup,
    servers: u64,
    live: u64,
    delay: u64,
    min_timeout: u64,
    /// The longest timeout less the shortest.
    range: u64,
}

impl FixedDelayModel {
    /// The model at a point, if it applies there.
    fn at(point: &Point) -> Option<Self> {
        let setup = Setup::new(point, NEEDS).ok()?;
        let Settings { min_timeout, max_timeout, .. } = Settings::new(point, &setup).ok()?;
        let servers = point.n();
        let live = live(point);
        let delay = setup.delay.mean();
        let has_majority = live > servers / 2;
        // The model lets the votes of a term come in before the next term begins.
        let votes_are_in_time = min_timeout > 2 * delay;
        if !(is_modelled(point) && point.is("delay", "const") && has_majority && votes_are_in_time) {
            return None;
        }
        Some(Self { setup, servers, live, delay, min_timeout, range: max_timeout - min_timeout })
    }

    /// The chance that so many servers time out within a delay of the first one that it is left without a majority.
    fn split_chance(&self) -> Option<f64> {
        let delay_share = (self.delay as f64 / self.range as f64).min(1.0);
        let rivals = Binomial::new(delay_share, self.live).ok()?;
        // Each rival votes for itself, and the first server needs ⌊N/2⌋ + 1 votes.
        let max_harmless_rivals = self.live - self.servers / 2 - 1;
        Some(rivals.sf(max_harmless_rivals))
    }

    /// An approximation that takes the terms to be independent. It is given only for the dissertation's sizes and the
    /// timeouts that it recommends: from T to 2T, with T at least ten delays.
    fn mean_time(&self) -> Option<f64> {
        // Rounding to ticks can make the range differ from T by one.
        let is_up_to_double = self.range.abs_diff(self.min_timeout) <= 1;
        let is_recommended = is_up_to_double && self.range >= MIN_RECOMMENDED_RANGE_DELAYS * self.delay;
        if !(self.servers <= MAX_STUDIED_SERVERS && is_recommended) {
            return None;
        }
        // The earliest of s uniform timeouts lies 1/(s + 1) of the way through their range, on average.
        let first_timeout = self.min_timeout + self.range / (self.live + 1);
        let time_per_term = self.setup.to_units(first_timeout + self.delay);
        // Terms are tried until one does not split, whose votes take one more delay.
        Some(time_per_term / (1.0 - self.split_chance()?) + self.setup.to_units(self.delay))
    }
}
