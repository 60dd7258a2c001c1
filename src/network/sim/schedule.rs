//! When the next fault of the timeline is due, and how many faults and moves are still to come.
//!
//! The faults happen one after the other, and each is given its time only when the one before it has struck. A fault
//! for the leader or a follower must also wait until there is a leader.

use std::sync::Arc;

use crate::network::config::setup::{Setup, TimedFault};
use crate::network::config::timeline::Fault;
use crate::random::{Stream, below};

/// The step of the next fault that is put off until there is exactly one leader.
#[derive(Clone, Copy)]
enum Postponed {
    /// It has yet to be given its time.
    Scheduling,
    /// Its time has come.
    Striking,
}

/// A trial's progress through its faults and moves.
pub struct FaultSchedule {
    faults: Arc<[TimedFault]>,
    faults_done: usize,
    postponed: Option<Postponed>,
    /// The least gap before a fault that has no time, in ticks. The gap is uniform up to twice this.
    min_gap: u64,
    moves_left: u64,
}

impl FaultSchedule {
    pub fn new(setup: &Setup) -> Self {
        Self { faults: setup.faults.clone(), faults_done: 0, postponed: None, min_gap: 1, moves_left: 0 }
    }

    /// Goes back to the start, for a protocol that takes `quiet_period` ticks to come to rest.
    pub fn reset(&mut self, setup: &Setup, quiet_period: u64) {
        self.faults_done = 0;
        self.postponed = None;
        self.moves_left = setup.motion.map_or(0, |motion| motion.moves);
        self.min_gap = quiet_period;
        if let Some(duration) = setup.duration
            && !self.faults.is_empty()
        {
            // Even if every gap is twice the least, all the faults fit into the first half of the duration.
            let fitting_gap = duration / (4 * self.faults.len() as u64);
            self.min_gap = quiet_period.min(fitting_gap).max(1);
        }
    }

    /// The fault that strikes next.
    ///
    /// # Panics
    /// If all have struck.
    pub fn next_fault(&self) -> &Fault {
        &self.faults[self.faults_done].fault
    }

    /// Draws the time of the next fault. There is none if all have struck, or if the fault must wait for a leader.
    pub fn draw_next_time(&mut self, now: u64, leader_count: usize, rng: &mut Stream) -> Option<u64> {
        let next = self.faults.get(self.faults_done)?;
        if let Some(time) = next.ticks {
            let drawn = time.earliest + below(rng, time.latest - time.earliest + 1);
            return Some(drawn.max(now));
        }
        if next.fault.needs_leader() && leader_count != 1 {
            self.postpone_scheduling();
            return None;
        }
        // The gap is random, so that the fault's phase among the protocol's own timers is left to chance.
        let gap = self.min_gap + below(rng, self.min_gap);
        Some(now.saturating_add(gap))
    }

    /// Leaves the next fault without a time until [`Self::resume`].
    pub fn postpone_scheduling(&mut self) {
        self.postponed = Some(Postponed::Scheduling);
    }

    /// Keeps the fault that is due from striking until [`Self::resume`].
    pub fn postpone_striking(&mut self) {
        self.postponed = Some(Postponed::Striking);
    }

    /// The time of a postponed fault, if there is one and a single leader lets it go on.
    #[inline]
    pub fn resume(&mut self, now: u64, leader_count: usize, rng: &mut Stream) -> Option<u64> {
        if leader_count != 1 {
            return None;
        }
        match self.postponed.take()? {
            Postponed::Scheduling => self.draw_next_time(now, leader_count, rng),
            Postponed::Striking => Some(now),
        }
    }

    pub fn count_fault(&mut self) {
        self.faults_done += 1;
    }

    pub fn faults_done(&self) -> usize {
        self.faults_done
    }

    pub fn count_move(&mut self) {
        self.moves_left -= 1;
    }

    pub fn has_moves_left(&self) -> bool {
        self.moves_left > 0
    }

    /// Whether no fault and no move is still to come.
    pub fn is_finished(&self) -> bool {
        self.faults_done == self.faults.len() && !self.has_moves_left()
    }

    /// Whether the next fault has a time of its own, which may still lie ahead.
    pub fn awaits_timed_fault(&self, now: u64) -> bool {
        let time = self.faults.get(self.faults_done).and_then(|next| next.ticks);
        time.is_some_and(|time| now < time.latest)
    }

    /// Whether a fault that is aimed at the leader has yet to strike.
    pub fn will_strike_leader(&self) -> bool {
        self.faults[self.faults_done..].iter().any(|timed| timed.fault.strikes_leader())
    }

    /// Whether the latest fault took something away, rather than gave it back.
    pub fn latest_fault_harms(&self) -> bool {
        self.faults[..self.faults_done].last().is_some_and(|timed| timed.fault.action.harms())
    }
}
