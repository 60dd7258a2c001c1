//! The tails of the number of steps until a stable state, found by stepping the chain.
//!
//! Applying the transition matrix t times to the indicator of the unstable states gives P(T > t) from every state at
//! once. Nothing is subtracted, so even a tiny tail keeps its relative accuracy. A small P(T ≤ t) is found in the same
//! way from the indicator of the stable states.
//!
//! In the long run the upper tail shrinks by the same factor in every state. Once that is nearly so, the least and the
//! greatest factor bound every later step too, and the rest of the tail is extrapolated.

use super::transitions::{StartDistribution, Transitions};
use crate::model::Cancel;
use crate::numerics::Exact;
use crate::numerics::waiting::Tails;

/// An upper tail below this is extrapolated, however far apart its factors still are.
pub(super) const MIN_STEPPED_CHANCE: f64 = 1e-280;

/// A lower tail below this is stepped on its own. A larger one is accurate enough as 1 minus the upper tail.
const MIN_COMPLEMENT: f64 = 1e-3;

/// The factors have settled when they differ by at most this many times the rounding error of a step.
const SETTLED_SPREAD: f64 = 8.0;

/// Below this, a chance may have been lost to underflow.
const UNDERFLOW: f64 = 1e-300;

/// Both tails from one start, each computed only as far as it is asked for.
pub(super) struct SteppedTails<'a, T> {
    stepper: TailStepper<'a, T>,
    upper: Tail,
    lower: Tail,
}

impl<'a, T: Transitions> SteppedTails<'a, T> {
    /// The stable states are those whose entry in `holding_times` is 0.
    pub fn new(
        transitions: &'a mut T,
        holding_times: &'a [f64],
        start: &'a StartDistribution,
        max_steps: usize,
        cancel: &'a Cancel,
    ) -> Self {
        let next = vec![0.0; holding_times.len()];
        Self {
            upper: Tail::new(Side::Upper, holding_times, start),
            lower: Tail::new(Side::Lower, holding_times, start),
            stepper: TailStepper { transitions, holding_times, start, max_steps, cancel, next },
        }
    }

    /// The tails after a whole number of `steps`, or `None` if that needs too many steps or is cancelled.
    pub fn after(&mut self, steps: f64) -> Option<Tails> {
        let beyond = self.stepper.chance(&mut self.upper, steps)?;
        let complement = Exact { value: 1.0 - beyond.value, error: beyond.error + f64::EPSILON };
        let within =
            if complement.value < MIN_COMPLEMENT { self.stepper.chance(&mut self.lower, steps)? } else { complement };
        Some(Tails { within, beyond })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    /// The chance of being stable.
    Lower,
    /// The chance of not being stable.
    Upper,
}

/// One tail, as far as it has been stepped.
struct Tail {
    side: Side,
    /// The chance from each state, after the steps so far.
    by_state: Vec<f64>,
    /// The chance from the start, after 0, 1, 2… steps.
    history: Vec<f64>,
    /// The bounds on all later steps, once an upper tail has settled.
    decay: Option<Decay>,
}

/// The least and the greatest factor by which a step shrinks the chance from any state.
#[derive(Clone, Copy)]
struct Decay {
    min: f64,
    max: f64,
}

impl Tail {
    fn new(side: Side, holding_times: &[f64], start: &StartDistribution) -> Self {
        let indicator = |&holding_time: &f64| match side {
            Side::Lower => f64::from(holding_time == 0.0),
            Side::Upper => f64::from(holding_time != 0.0),
        };
        let by_state: Vec<f64> = holding_times.iter().map(indicator).collect();
        Self { side, history: vec![start.average(&by_state)], by_state, decay: None }
    }

    fn steps_taken(&self) -> usize {
        self.history.len() - 1
    }
}

/// What it takes to step either tail.
struct TailStepper<'a, T> {
    transitions: &'a mut T,
    holding_times: &'a [f64],
    start: &'a StartDistribution,
    max_steps: usize,
    cancel: &'a Cancel,
    /// Room for the chance from each state after the next step.
    next: Vec<f64>,
}

impl<T: Transitions> TailStepper<'_, T> {
    /// The value of a `tail` after `steps` steps, for which it is stepped further if need be.
    fn chance(&mut self, tail: &mut Tail, steps: f64) -> Option<Exact> {
        while tail.history.len() as f64 <= steps && tail.decay.is_none() {
            if tail.steps_taken() >= self.max_steps || self.cancel.is_raised() {
                return None;
            }
            self.step(tail);
        }
        let stepped = (steps as usize).min(tail.steps_taken());
        let chance = tail.history[stepped];
        let relative_error = stepped as f64 * self.transitions.rounding() + self.start.rounding();
        let remaining = steps - stepped as f64;
        match tail.decay {
            Some(decay) if remaining > 0.0 && chance > 0.0 => {
                let low = chance * libm::pow(decay.min.max(0.0), remaining);
                let high = chance * libm::pow(decay.max, remaining);
                let error = (high - low) / 2.0 + high * relative_error + UNDERFLOW;
                Some(Exact { value: low.midpoint(high), error })
            }
            _ => Some(Exact::relative(chance, relative_error)),
        }
    }

    fn step(&mut self, tail: &mut Tail) {
        self.transitions.apply(&tail.by_state, &mut self.next);
        let mut factors = Decay { min: 1.0, max: 0.0 };
        for ((chance, &next), &holding_time) in tail.by_state.iter_mut().zip(&self.next).zip(self.holding_times) {
            if holding_time > 0.0 {
                // A chance that is 0 already gives NaN, which `min` and `max` ignore.
                let factor = next / *chance;
                factors.min = factors.min.min(factor);
                factors.max = factors.max.max(factor);
                *chance = next;
            }
        }
        let from_start = self.start.average(&tail.by_state);
        tail.history.push(from_start);

        let rounding = self.transitions.rounding();
        let has_settled = factors.max - factors.min <= SETTLED_SPREAD * rounding;
        if tail.side == Side::Upper && (has_settled || from_start < MIN_STEPPED_CHANCE) {
            tail.decay = Some(Decay { min: factors.min - rounding, max: (factors.max + rounding).min(1.0) });
        }
    }
}
