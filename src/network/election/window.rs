//! What happens in the `--duration` that follows the first election.

/// The time for which a trial is watched after its first election, and what has happened in it so far.
#[derive(Clone, Copy)]
pub struct Window {
    /// When it ends.
    pub end: u64,
    /// The elections that have been won in it.
    pub elections: u64,
    /// The ticks without a working leader, but for the spell that is going on.
    leaderless: u64,
    leaderless_since: Option<u64>,
}

impl Window {
    pub fn new(now: u64, duration: u64) -> Self {
        Self { end: now.saturating_add(duration), elections: 0, leaderless: 0, leaderless_since: None }
    }

    pub fn count_election(&mut self, now: u64) {
        self.elections += u64::from(now <= self.end);
    }

    /// Notes whether there is a working leader from `now` on.
    pub fn note_leader(&mut self, now: u64, has_leader: bool) {
        self.leaderless = self.leaderless_until(now);
        self.leaderless_since = (!has_leader).then_some(now);
    }

    /// The ticks without a working leader up to a time, or up to its end if that is earlier.
    pub fn leaderless_until(&self, time: u64) -> u64 {
        self.leaderless + self.leaderless_since.map_or(0, |since| time.min(self.end).saturating_sub(since))
    }
}
