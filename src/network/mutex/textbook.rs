//! The entries of the classical comparison table for mutual exclusion, as claims.

use super::protocol::Exclusion;
use crate::model::{Assertion, Claim, Formula, Point, Relation};
use crate::network::{is_calm, is_faultless, mean_delay};

/// A time or a throughput is exact only to the ticks of the clock.
const ROUNDING: f64 = 1e-6;

/// The symbols of the table at one point.
#[derive(Clone, Copy, Debug)]
pub struct Symbols {
    /// The number of sites.
    pub n: f64,
    /// The delay T.
    pub t: f64,
    /// The time E in the critical section.
    pub e: f64,
}

/// Makes the claims about one algorithm. They assume a constant delay, true clocks and no faults.
#[derive(Clone, Copy, Debug)]
pub struct Textbook {
    name: &'static str,
    source: &'static str,
}

impl Textbook {
    /// The claims that a `source` makes of an algorithm.
    pub fn of<E: Exclusion>(source: &'static str) -> Self {
        Self { name: E::NAME, source }
    }

    /// The mean of a measure at low load, as a formula that is written `unit`.
    pub fn low(self, measure: &str, unit: &str, value: fn(Symbols) -> f64) -> Claim {
        self.claim("low", measure, unit, value)
    }

    /// The same at high load, where a trial must measure whole rounds of N entries, after two for warming up.
    pub fn high(self, measure: &str, unit: &str, value: fn(Symbols) -> f64) -> Claim {
        let is_steady =
            |point: &Point| point.get("entries").is_none_or(|_| point.whole("entries").is_multiple_of(point.n()));
        self.claim("high", measure, unit, value).only_if(move |point| is_steady(point) && point.whole("warm-up") >= 2)
    }

    fn claim(self, load: &'static str, measure: &str, unit: &str, value: fn(Symbols) -> f64) -> Claim {
        let symbols =
            |point: &Point| Symbols { n: point.n() as f64, t: mean_delay(point), e: point.number("cs-time").to_f64() };
        let formula = Formula::new(1.0, unit, move |point| value(symbols(point))).within(ROUNDING);
        let (id, words) = (format!("{}-{load}-{}", self.name, measure.replace('_', "-")), measure.replace('_', " "));
        Claim::new(&id, &format!("At {load} load: {words}"), self.source, Assertion::Mean(Relation::Equals, formula))
            .about(measure)
            .only_if(move |point| point.is("load", load) && point.is("delay", "const") && is_faultless(point))
            .only_if(is_calm)
    }
}
