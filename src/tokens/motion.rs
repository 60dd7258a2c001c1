//! The ways in which tokens move.

use crate::model::Number;

/// The law by which tokens move round the ring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// In each step, each token moves on with this probability.
    Pass(Number),
    /// In each step, each holder draws a bit, 0 with this probability, and its token moves on if the bit is unchanged.
    Bit(Number),
    /// Each token moves on at rate 1, in a time that has this many ticks to the unit.
    Continuous(u64),
}

impl Motion {
    /// The variance that a token's position gains in a unit of time, in the long run.
    pub fn diffusion(self) -> f64 {
        match self {
            Self::Pass(r) => toss_variance(r),
            Self::Bit(r) => 4.0 * toss_variance(r) * (1.0 - 3.0 * toss_variance(r)),
            Self::Continuous(_) => 1.0,
        }
    }

    /// How many ticks make a unit of time.
    pub fn ticks_per_unit(self) -> u64 {
        match self {
            Self::Pass(_) | Self::Bit(_) => 1,
            Self::Continuous(ticks_per_unit) => ticks_per_unit,
        }
    }
}

/// r(1 − r). The subtraction is exact, so that no digits are lost when r is near 1.
fn toss_variance(r: Number) -> f64 {
    let (numerator, denominator) = r.parts();
    let heads = numerator as f64 / denominator as f64;
    let tails = (denominator - numerator) as f64 / denominator as f64;
    heads * tails
}

/// A way to view passing tokens in which a move has a probability of at most 1/2.
///
/// Seen from a frame that turns with the ring once a step, tokens that pass with probability r move
/// backward with probability 1 − r. So a likely move is a rare move in the mirror image.
pub(super) struct RareMove {
    /// The lesser of r and 1 − r.
    pub probability: f64,
    /// Whether that is 1 − r, so that the ring must be mirrored.
    pub is_mirrored: bool,
}

impl RareMove {
    /// The view of tokens that pass with probability `r`.
    pub fn new(r: Number) -> Self {
        let (passes, denominator) = r.parts();
        let stays = denominator - passes;
        Self { probability: passes.min(stays) as f64 / denominator as f64, is_mirrored: stays < passes }
    }
}
