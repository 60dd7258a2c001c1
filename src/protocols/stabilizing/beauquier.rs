//! Beauquier, Gradinariu and Johnen's self-stabilizing ring (1999), under a random scheduler.
//!
//! Each process has two bits, and holds a token of either kind when that bit equals its predecessor's. In each step one
//! holder of a deterministic token passes it on, and with probability 1/2 also its probabilistic token, if it has one.
//! The ring is stable when one probabilistic token is left.

use crate::error::InputError;
use crate::model::{Assertion, Claim, Description, Formula, Point, Relation};
use crate::rules::{LocalRule, RingProtocol, Schedule};
use crate::stats::{Growth, Law};

/// The bit of a state that decides the probabilistic token.
const PROBABILISTIC: u8 = 1;

/// The bit of a state that decides the deterministic token.
const DETERMINISTIC: u8 = 2;

/// The mean time under the worst start and scheduler, for N = 3, 5, 7 and so on, to three digits.
const WORST_MEANS: [f64; 5] = [2.00, 11.9, 37.8, 84.4, 162.0];

/// The ring of Beauquier, Gradinariu and Johnen.
pub struct Beauquier;

impl RingProtocol for Beauquier {
    const NAME: &str = "beauquier";
    const SUMMARY: &str = "Beauquier, Gradinariu and Johnen's self-stabilizing token ring";
    const HAS_HERMAN_BITS: bool = true;

    fn declare(description: &mut Description) {
        description.claims = vec![worst_case_claim()];
        description.measures[0].growth = time_growth;
    }

    fn new(_: &Point) -> Result<Self, InputError> {
        Ok(Self)
    }

    /// The time in which a token wanders a fifth of the way round.
    fn rare_turns(&self, n: usize) -> Option<f64> {
        // In each turn a probabilistic token rides along for a geometric number of hops.
        let variance_per_turn = 2.0;
        Some((n as f64).powi(2) / (25.0 * variance_per_turn))
    }
}

impl LocalRule for Beauquier {
    fn states(&self) -> u8 {
        4
    }

    fn schedule(&self) -> Schedule {
        Schedule::Random
    }

    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)> {
        if !holds(DETERMINISTIC, predecessor, own) {
            return Vec::new();
        }
        // Inverting a bit passes the token of that kind.
        let passed = own ^ DETERMINISTIC;
        if holds(PROBABILISTIC, predecessor, own) {
            vec![(passed, 0.5), (passed ^ PROBABILISTIC, 0.5)]
        } else {
            vec![(passed, 1.0)]
        }
    }

    fn holds_token(&self, predecessor: u8, own: u8) -> bool {
        holds(PROBABILISTIC, predecessor, own)
    }
}

/// Whether a process holds the kind of token that this `bit` of the states decides.
fn holds(bit: u8, predecessor: u8, own: u8) -> bool {
    predecessor & bit == own & bit
}

fn worst_case_claim() -> Claim {
    let bound = Formula::new(1.0, "worst scheduler's mean", |point| worst_mean(point).unwrap_or(f64::NAN));
    let assertion = Assertion::Mean(Relation::AtMost, bound.within(0.005));
    Claim::new("beauquier-worst", "Any start, N ≤ 11", "PRISM case study", assertion)
        .only_if(|point| worst_mean(point).is_some())
}

fn worst_mean(point: &Point) -> Option<f64> {
    WORST_MEANS.get(point.n() as usize / 2 - 1).copied()
}

/// The probabilistic tokens move once in about N steps, and meet after about N² moves, as Herman's do.
fn time_growth(point: &Point) -> Option<Growth> {
    let has_many_tokens = point.is("start", "random") || point.is("start", "full");
    has_many_tokens.then(|| Law::power(3.0).into())
}
