//! Each process's clock and timers.
//!
//! An event cannot be taken out of the queue. Instead each timer has a *generation*, which goes up whenever the timer
//! is set or cancelled. The event of an earlier generation is ignored when it comes due.

use super::signal::Signal;
use crate::random::{Stream, uniform};

/// A protocol's own timers are numbered below this. Those from here on belong to the simulator.
pub const PROTOCOL_TIMERS: usize = 4;

/// The timer with which the workload makes a site ask for the critical section, and leave it.
pub const WORKLOAD_TIMER: usize = PROTOCOL_TIMERS;

/// The failure detector's timer, which fires after too long a silence.
pub const SILENCE_TIMER: usize = PROTOCOL_TIMERS + 1;

const TIMERS_PER_PROCESS: usize = PROTOCOL_TIMERS + 2;

/// The clocks and timers of all processes.
pub struct Timers {
    process_count: usize,
    /// The rate of each process's clock. It is empty if no clock drifts.
    rates: Vec<f64>,
    /// It is empty until a timer is first used. Generations count on from one trial to the next.
    generations: Vec<[u32; TIMERS_PER_PROCESS]>,
}

impl Timers {
    pub fn new(process_count: usize) -> Self {
        Self { process_count, rates: Vec::new(), generations: Vec::new() }
    }

    /// Gives each clock a random rate from 1 − `drift` to 1 + `drift`.
    pub fn reset(&mut self, drift: f64, rng: &mut Stream) {
        self.rates.clear();
        if drift > 0.0 {
            for _ in 0..self.process_count {
                self.rates.push(1.0 + drift * (2.0 * uniform(rng) - 1.0));
            }
        }
    }

    /// What a process's clock shows at the true time `now`.
    #[inline]
    pub fn local_time(&self, process: usize, now: u64) -> u64 {
        self.rates.get(process).map_or(now, |rate| (now as f64 * rate) as u64)
    }

    /// The true time at which a process's clock will have gone on from `now` by `local_ticks`.
    #[inline]
    pub fn time_after(&self, process: usize, now: u64, local_ticks: u64) -> u64 {
        let true_ticks = self.rates.get(process).map_or(local_ticks, |rate| (local_ticks as f64 / rate) as u64);
        now.saturating_add(true_ticks)
    }

    /// Forgets any earlier setting of a timer, and returns the signal that makes it fire.
    #[inline]
    pub fn arm(&mut self, process: usize, timer: usize) -> Signal {
        let generation = self.next_generation(process, timer);
        Signal::Timer { timer: timer as u8, generation }
    }

    #[inline]
    pub fn cancel(&mut self, process: usize, timer: usize) {
        self.next_generation(process, timer);
    }

    pub fn cancel_all(&mut self, process: usize) {
        for timer in 0..TIMERS_PER_PROCESS {
            self.cancel(process, timer);
        }
    }

    /// Whether a timer has been neither set nor cancelled since it entered this generation.
    #[inline]
    pub fn is_current(&self, process: usize, timer: usize, generation: u32) -> bool {
        self.generations[process][timer] == generation
    }

    #[inline]
    fn next_generation(&mut self, process: usize, timer: usize) -> u32 {
        if self.generations.is_empty() {
            self.generations.resize(self.process_count, [0; TIMERS_PER_PROCESS]);
        }
        let generation = &mut self.generations[process][timer];
        *generation = generation.wrapping_add(1);
        *generation
    }
}
