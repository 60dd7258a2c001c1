//! The time that each trial of a block has taken so far.

use super::Motion;
use crate::random::{Stream, gamma};

/// The vector engines count steps. In continuous time a step is one event of a Poisson process, and
/// all the steps that a trial takes at one rate become time in a single draw.
pub struct Clocks {
    ticks: Vec<u64>,
    /// Steps that are not yet time, and their rate.
    unsettled: Vec<(u64, u32)>,
    /// Ticks to the unit of continuous time.
    continuous: Option<f64>,
    cut: u64,
}

impl Clocks {
    pub fn new(motion: Motion) -> Self {
        let continuous = matches!(motion, Motion::Continuous(_)).then_some(motion.ticks_per_unit() as f64);
        Self { ticks: Vec::new(), unsettled: Vec::new(), continuous, cut: u64::MAX }
    }

    pub fn reset(&mut self, trials: usize, cut: u64) {
        self.cut = cut;
        self.ticks.clear();
        self.ticks.resize(trials, 0);
        self.unsettled.clear();
        self.unsettled.resize(if self.continuous.is_some() { trials } else { 0 }, (0, 0));
    }

    /// The time beyond which a trial need not go on.
    pub fn cut(&self) -> u64 {
        self.cut
    }

    /// Adds to each trial its steps, which in continuous time come at `rate`.
    #[inline(always)]
    pub fn credit<T: Copy + Into<u32>>(&mut self, rng: &mut Stream, trials: &[T], steps: &[T], rate: u32) {
        let credits = trials.iter().zip(steps).map(|(&trial, &steps)| (trial.into() as usize, u64::from(steps.into())));
        if self.continuous.is_none() {
            return credits.for_each(|(trial, steps)| self.ticks[trial] += steps);
        }
        for (trial, steps) in credits {
            if self.unsettled[trial].1 != rate {
                self.settle(rng, trial);
            }
            self.unsettled[trial] = (self.unsettled[trial].0 + steps, rate);
        }
    }

    /// One trial's time, for an engine that keeps time itself.
    #[inline(always)]
    pub fn settle(&mut self, rng: &mut Stream, trial: usize) -> &mut u64 {
        if let Some(ticks_per_unit) = self.continuous
            && let (steps @ 1.., rate) = std::mem::take(&mut self.unsettled[trial])
        {
            self.ticks[trial] = self.ticks[trial].saturating_add(event_ticks(rng, steps, rate, ticks_per_unit));
        }
        &mut self.ticks[trial]
    }

    /// Whether a trial has certainly passed the cut.
    pub fn is_late(&self, trial: usize) -> bool {
        self.ticks[trial] > self.cut
    }

    /// The time of every trial.
    #[inline(always)]
    pub fn finish(&mut self, rng: &mut Stream) -> &[u64] {
        for trial in 0..self.unsettled.len() {
            self.settle(rng, trial);
        }
        &self.ticks
    }
}

/// How long `events` events at `rate` take, rounded up so that nothing takes no time.
#[inline(always)]
pub fn event_ticks(rng: &mut Stream, events: u64, rate: u32, ticks_per_unit: f64) -> u64 {
    ((gamma(rng, events) * (ticks_per_unit / f64::from(rate))) as u64).saturating_add(1)
}
