//! The parameters of Paxos, and the waits that follow from them.

use crate::error::InputError;
use crate::model::{Domain, Fallback, Parameter, Point};
use crate::network::{self, Resilience, Setup};
use crate::protocols::election::quorum::{majority, min_rivals};

/// A ballot takes two round trips: one for the promises, and one for the acceptances.
pub(super) const DELAYS_PER_BALLOT: u64 = 4;

/// The parameters at one point, with times in ticks.
pub(super) struct Settings {
    /// The longest random wait before another ballot.
    pub max_backoff: u64,
    /// How long a process waits for a ballot to go on before it backs off.
    pub patience: u64,
    /// The time between a leader's announcements.
    pub announce_every: u64,
    /// How long a decided election is watched.
    pub quiet_period: u64,
    pub resilience: Resilience,
}

pub(super) fn parameters() -> [Parameter; 2] {
    let backoff_help = "the longest random wait before another ballot, by default 4 N mean delays";
    let patience_help = "the wait for answers before backing off, by default 4 mean delays";
    [
        Parameter::new("backoff", backoff_help, Domain::NotNegative).otherwise(Fallback::Absent),
        Parameter::new("patience", patience_help, Domain::Positive).otherwise(Fallback::Absent),
    ]
}

impl Settings {
    pub fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let ballot_time = DELAYS_PER_BALLOT * setup.delay.mean();
        let max_backoff = setup.parameter_ticks(point, "backoff")?.unwrap_or(point.n() * ballot_time);
        let patience = setup.parameter_ticks(point, "patience")?.unwrap_or(ballot_time);

        // This is a whole number of heartbeats, so that a crash falls uniformly between two of them.
        let quiet_period = (setup.suspect_after + 2 * patience).next_multiple_of(setup.heartbeat);

        // While every message arrives in time, the highest ballot goes through and nobody waits for a back-off.
        let is_prompt = network::keeps_time_without_loss(point) && patience >= 2 * setup.delay.longest();
        // The least of k uniform back-offs has the mean `max_backoff / (k + 1)`. A rare trial is allowed twice that.
        let first_backoff = 2 * max_backoff / (min_rivals(point) + 1);
        let wait_for_retry = if is_prompt { 0 } else { patience + first_backoff };
        let resilience = Resilience::by_retrying(majority(point), wait_for_retry + ballot_time);

        Ok(Self { max_backoff, patience, announce_every: setup.suspect_after, quiet_period, resilience })
    }
}
