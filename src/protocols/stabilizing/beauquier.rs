//! Beauquier, Gradinariu and Johnen's self-stabilizing ring (1999), under a random scheduler.
//!
//! Each process has two bits, and holds a token of either kind when that bit equals its predecessor's. In each step one
//! holder of a deterministic token passes it on, and with probability 1/2 also its probabilistic token, if it has one.
//! The ring is stable when one probabilistic token is left.

use crate::error::InputError;
use crate::model::{Assertion, Claim, Description, Formula, Point, Relation};
use crate::rules::{LocalRule, RingProtocol, Schedule};
use crate::stats::Law;

/// The bits of a state.
const PROBABILISTIC: u8 = 1;
const DETERMINISTIC: u8 = 2;

/// The mean under the worst start and scheduler, for N = 3, 5, 7 and so on, to three digits.
const WORST: [f64; 5] = [2.00, 11.9, 37.8, 84.4, 162.0];

/// Beauquier's ring.
pub struct Beauquier;

impl LocalRule for Beauquier {
    fn states(&self) -> u8 {
        4
    }

    fn schedule(&self) -> Schedule {
        Schedule::Random
    }

    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)> {
        let passed = own ^ DETERMINISTIC;
        match ((predecessor ^ own) & DETERMINISTIC == 0, self.holds_token(predecessor, own)) {
            (false, _) => Vec::new(),
            (true, false) => vec![(passed, 1.0)],
            (true, true) => vec![(passed, 0.5), (passed ^ PROBABILISTIC, 0.5)],
        }
    }

    fn holds_token(&self, predecessor: u8, own: u8) -> bool {
        (predecessor ^ own) & PROBABILISTIC == 0
    }
}

impl RingProtocol for Beauquier {
    const NAME: &str = "beauquier";
    const SUMMARY: &str = "Beauquier, Gradinariu and Johnen's self-stabilizing token ring";
    const HAS_HERMAN_BITS: bool = true;

    fn declare(description: &mut Description) {
        let worst = |point: &Point| WORST.get(point.n() as usize / 2 - 1).copied();
        let bound =
            Formula::new(1.0, "worst scheduler's mean", move |point| worst(point).unwrap_or(f64::NAN)).within(0.005);
        let claim = Claim::new(
            "beauquier-worst",
            "Any start, N ≤ 11",
            "PRISM case study",
            Assertion::Mean(Relation::AtMost, bound),
        );
        description.claims = vec![claim.only_if(move |point| worst(point).is_some())];
        // The probabilistic tokens move once in about N steps, and meet as Herman's do.
        description.measures[0].growth =
            |point| ["random", "full"].iter().any(|start| point.is("start", start)).then(|| Law::power(3.0).into());
    }

    fn new(_: &Point) -> Result<Self, InputError> {
        Ok(Self)
    }

    /// In each turn a probabilistic token rides along for a geometric number of hops, whose variance is 2.
    fn rare_turns(&self, n: usize) -> Option<f64> {
        Some((n as f64).powi(2) / (25.0 * 2.0))
    }
}
