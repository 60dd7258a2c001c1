//! The cost of the Markov chain of an arbitrary local rule.
//!
//! Nothing is known of how quickly such a rule stabilizes, so the numbers of steps are generous guesses.

use super::rule::Schedule;
use super::starts::StartFamily;
use crate::markov::{ChainCost, ChainLimit, TimeKind};

/// The chain is solved if the whole ring has at most this many states.
const MAX_WORDS: f64 = (1 << 24) as f64;

/// The time that a step of the chain takes for each state of the whole ring.
const SECONDS_PER_WORD: f64 = 2e-8;

/// The fixed time of a step.
const STEP_OVERHEAD_SECONDS: f64 = 1e-6;

/// The cost of solving for the moments, in steps.
const STEPS_TO_SOLVE: f64 = 200.0;

/// A quantile is expected within this many times N² steps.
const QUANTILE_FACTOR: f64 = 50.0;

const STEPS_TO_SETTLE: f64 = 1e5;

/// What the cost of a rule's chain depends on.
pub(super) struct RuleCost {
    pub n: usize,
    /// The number of states of a process.
    pub states: usize,
    pub schedule: Schedule,
    pub family: StartFamily,
}

impl RuleCost {
    pub fn seconds_per_step(&self) -> f64 {
        SECONDS_PER_WORD * self.words() + STEP_OVERHEAD_SECONDS
    }

    /// The number of states of the whole ring.
    fn words(&self) -> f64 {
        (self.states as f64).powi(self.n as i32)
    }
}

impl ChainCost for RuleCost {
    fn check_solvable(&self) -> Result<(), ChainLimit> {
        if self.words() <= MAX_WORDS {
            return Ok(());
        }
        let max_processes = (MAX_WORDS as usize).ilog(self.states);
        Err(ChainLimit::MaxProcesses(self.family.largest_size_up_to(max_processes)))
    }

    fn time_kind(&self) -> TimeKind {
        self.schedule.time_kind()
    }

    fn mean_seconds(&self) -> f64 {
        STEPS_TO_SOLVE * self.seconds_per_step()
    }

    fn std_dev_seconds(&self) -> f64 {
        self.mean_seconds()
    }

    fn stepping_seconds(&self, steps: f64) -> f64 {
        steps * self.seconds_per_step()
    }

    fn steps_to_quantile(&self, _level: f64) -> f64 {
        QUANTILE_FACTOR * (self.n as f64).powi(2)
    }

    fn steps_to_settle(&self) -> f64 {
        STEPS_TO_SETTLE
    }
}
