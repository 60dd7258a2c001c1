//! What happens in the `--duration` that follows the first election.

/// The time for which a trial is watched after its first election, and what has happened in it so far.
#[derive(Clone, Copy)]
pub struct Window {
    end: u64,
    elections: u64,
    /// The ticks without a working leader, apart from the spell that is going on.
    leaderless_ticks: u64,
    /// When that spell began, if there is no working leader now.
    leaderless_since: Option<u64>,
}

impl Window {
    pub fn new(now: u64, duration: u64) -> Self {
        Self { end: now.saturating_add(duration), elections: 0, leaderless_ticks: 0, leaderless_since: None }
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// Counts an election that is won `now`, unless the window has ended.
    pub fn count_election(&mut self, now: u64) {
        if now <= self.end {
            self.elections += 1;
        }
    }

    /// How many elections have been won in it.
    pub fn elections(&self) -> u64 {
        self.elections
    }

    /// Notes whether there is a working leader from `now` on.
    pub fn note_leader(&mut self, now: u64, has_leader: bool) {
        self.leaderless_ticks = self.leaderless_until(now);
        self.leaderless_since = if has_leader { None } else { Some(now) };
    }

    /// The ticks without a working leader up to a time, or up to the window's end if that is earlier.
    pub fn leaderless_until(&self, time: u64) -> u64 {
        let ongoing = self.leaderless_since.map_or(0, |since| time.min(self.end).saturating_sub(since));
        self.leaderless_ticks + ongoing
    }
}
