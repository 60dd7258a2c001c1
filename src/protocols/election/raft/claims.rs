//! What Ongaro's dissertation says of the election. In its models all timers start together, as in a first election.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::settings::Settings;
use super::{Raft, SPLIT};
use crate::model::Relation::Equals;
use crate::model::{Assertion, Claim, Exact, Formula, Point};
use crate::network::{self, Election, Setup};
use crate::protocols::election::costs::live;

const SOURCE: &str = "Ongaro 2014";

/// The share by which a mean may miss a value that was published as approximate.
const TOLERANCE: f64 = 0.05;

pub fn all() -> Vec<Claim> {
    let split = Formula::new(1.0, "P[Bin(s, ℓ) ≥ s − ⌊N/2⌋]", |point| {
        split_chance(point).map_or(f64::NAN, |chance| chance.value)
    });
    let time = Formula::new(1.0, "(first timeout + delay)/(1 − split) + delay", |point| {
        mean_time(point).unwrap_or(f64::NAN)
    });
    let wide_area = |id, statement, crashed, mean| {
        let formula = Formula::new(mean, "", |_| 1.0).within(TOLERANCE);
        Claim::new(id, statement, SOURCE, Assertion::Mean(Equals, formula))
            .only_if(move |point| is_wide_area(point) && point.whole("crashed") == crashed)
    };
    vec![
        Claim::new("raft-split", "Fixed delay: split votes", SOURCE, Assertion::Mean(Equals, split))
            .about(SPLIT)
            .only_if(|point| split_chance(point).is_some()),
        Claim::new("raft-time", "Fixed delay: time", SOURCE, Assertion::Mean(Equals, time.within(TOLERANCE)))
            .only_if(|point| mean_time(point).is_some()),
        wide_area("raft-wan-one-down", "Wide area, one of five down: time", 1, 475.0),
        wide_area("raft-wan-two-down", "Wide area, two of five down: time", 2, 650.0),
    ]
}

fn is_modelled(point: &Point) -> bool {
    network::is_calm(point) && network::has_every_starter(point) && point.is("variant", "basic")
}

/// Whether it is the cluster that the dissertation simulates, in milliseconds.
fn is_wide_area(point: &Point) -> bool {
    let has = |name, text| point.get(name).is_some_and(|value| value.to_string() == text);
    is_modelled(point) && point.n() == 5 && has("delay", "uniform:30/40") && has("timeout", "300/600")
}

/// The model with a fixed delay. Times are in ticks.
struct FixedDelay {
    setup: Setup,
    live: u64,
    delay: u64,
    shortest: u64,
    range: u64,
}

impl FixedDelay {
    fn at(point: &Point) -> Option<Self> {
        let setup = Setup::new(point, Raft::NEEDS).ok()?;
        let [shortest, longest] = Settings::new(point, &setup).ok()?.timeout;
        let (live, delay) = (live(point), setup.delay.mean());
        // The model lets the votes of a term come in before the next term begins.
        (is_modelled(point) && point.is("delay", "const") && live > point.n() / 2 && shortest > 2 * delay)
            .then_some(Self { setup, live, delay, shortest, range: longest - shortest })
    }
}

/// The chance that so many time out within a delay of the first that it lacks a majority.
pub fn split_chance(point: &Point) -> Option<Exact> {
    let FixedDelay { live, delay, range, .. } = FixedDelay::at(point)?;
    let rivals = Binomial::new((delay as f64 / range as f64).min(1.0), live).ok()?;
    // The error is that of rounding the range to ticks.
    Some(Exact::relative(rivals.sf(live - point.n() / 2 - 1), 3e-9 * live as f64))
}

/// An approximation that takes the terms to be independent. It is judged only for the dissertation's sizes and the
/// timeouts that it recommends: from T to 2T, with T at least ten delays.
fn mean_time(point: &Point) -> Option<f64> {
    let FixedDelay { setup, live, delay, shortest, range } = FixedDelay::at(point)?;
    let term = setup.units(shortest + range / (live + 1) + delay);
    let mean = term / (1.0 - split_chance(point)?.value) + setup.units(delay);
    (point.n() <= 9 && range.abs_diff(shortest) <= 1 && range >= 10 * delay).then_some(mean)
}
