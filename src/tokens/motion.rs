//! The ways in which tokens move.

use crate::model::Number;

/// The law of the moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// Each step, each token moves on with this probability.
    Pass(Number),
    /// Each step, each holder draws a bit, 0 with this probability, and its token moves on if the bit is unchanged.
    Bit(Number),
    /// Each token moves on at rate 1, in a time that has this many ticks to the unit.
    Continuous(u64),
}

impl Motion {
    /// The variance that a token's position gains in a unit of time, in the long run.
    pub fn diffusion(self) -> f64 {
        match self {
            Self::Pass(r) => spread(r),
            Self::Bit(r) => 4.0 * spread(r) * (1.0 - 3.0 * spread(r)),
            Self::Continuous(_) => 1.0,
        }
    }

    /// How many ticks make a unit of time.
    pub fn ticks_per_unit(self) -> u64 {
        if let Self::Continuous(ticks) = self { ticks } else { 1 }
    }
}

/// r(1 − r), with nothing lost when r is near 1.
fn spread(r: Number) -> f64 {
    let (numerator, denominator) = r.parts();
    numerator as f64 / denominator as f64 * ((denominator - numerator) as f64 / denominator as f64)
}

/// The lesser of r and 1 − r, and whether that is 1 − r.
///
/// Seen from a frame that turns with the ring once a step, tokens that pass with probability r move
/// backward with probability 1 − r. So a likely move is a rare move in the mirror image.
pub(crate) fn rarer(r: Number) -> (f64, bool) {
    let (numerator, denominator) = r.parts();
    let other = denominator - numerator;
    (numerator.min(other) as f64 / denominator as f64, other < numerator)
}
