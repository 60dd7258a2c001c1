//! The entries of the classical comparison table for mutual exclusion, as claims.
//!
//! That table gives each algorithm's costs at low and at high load, as formulas in N, T and E.

use super::handlers::Exclusion;
use super::workload::{CS_TIME, ENTRIES, HIGH, LOAD, LOW, WARM_UP};
use crate::model::{Assertion, Claim, Formula, Point, Relation};
use crate::network::config::assumptions::{constant_delay, is_faultless, keeps_time_on_plain_links, mean_delay};

/// A time or a throughput is exact only to the ticks of the clock.
const ROUNDING: f64 = 1e-6;

/// The rounds of warm-up after which the formulas for high load hold.
const MIN_WARM_UP_ROUNDS: u64 = 2;

/// The symbols of the table at one point.
#[derive(Clone, Copy, Debug)]
pub struct Symbols {
    /// The number of sites N.
    pub n: f64,
    /// The delay T of a message.
    pub t: f64,
    /// The time E in the critical section.
    pub e: f64,
}

impl Symbols {
    fn at(point: &Point) -> Self {
        Self { n: point.n() as f64, t: mean_delay(point), e: point.number(CS_TIME).to_f64() }
    }
}

/// Makes the claims about one algorithm. They assume a constant delay, true clocks and no faults.
#[derive(Clone, Copy, Debug)]
pub struct Textbook {
    algorithm: &'static str,
    source: &'static str,
}

impl Textbook {
    /// The claims that a `source` makes about the algorithm `E`.
    pub fn of<E: Exclusion>(source: &'static str) -> Self {
        Self { algorithm: E::NAME, source }
    }

    /// The claim that the mean of a measure at low load is `value`.
    /// Tables show the formula as `text`, such as `2T + E`.
    pub fn at_low_load(self, measure: &str, text: &str, value: fn(Symbols) -> f64) -> Claim {
        self.claim(LOW, measure, text, value)
    }

    /// The same as [`Textbook::at_low_load`] for high load.
    /// It applies only where a trial measures whole rounds of N entries, after two for warming up.
    pub fn at_high_load(self, measure: &str, text: &str, value: fn(Symbols) -> f64) -> Claim {
        self.claim(HIGH, measure, text, value).only_if(measures_steady_rounds)
    }

    fn claim(self, load: &'static str, measure: &str, text: &str, value: fn(Symbols) -> f64) -> Claim {
        let id = format!("{}-{load}-{}", self.algorithm, measure.replace('_', "-"));
        let statement = format!("At {load} load: {}", measure.replace('_', " "));
        let formula = Formula::new(1.0, text, move |point| value(Symbols::at(point))).within(ROUNDING);
        Claim::new(&id, &statement, self.source, Assertion::Mean(Relation::Equals, formula))
            .about(measure)
            .only_if(move |point| point.is(LOAD, load) && is_textbook_network(point))
    }
}

fn is_textbook_network(point: &Point) -> bool {
    constant_delay(point).is_some() && is_faultless(point) && keeps_time_on_plain_links(point)
}

fn measures_steady_rounds(point: &Point) -> bool {
    let has_whole_rounds = point.get(ENTRIES).is_none() || point.whole(ENTRIES).is_multiple_of(point.n());
    has_whole_rounds && point.whole(WARM_UP) >= MIN_WARM_UP_ROUNDS
}
