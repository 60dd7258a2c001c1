//! What the entries of one trial cost.
//!
//! A trial first runs until every site has entered once, and then through a warm-up. The measurement begins at the exit
//! that ends the warm-up, and ends at a later exit. After that no site asks again, and the requests that are still
//! pending must be served.

use super::measures::Readings;
use super::workload::{Load, Workload};
use crate::network::sim::world::World;

/// The trial's counters at one exit.
#[derive(Clone, Copy)]
struct Snapshot {
    time: u64,
    messages_sent: u64,
    exits: u64,
}

/// How far the measurement has come.
#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    WarmingUp,
    Measuring {
        start: Snapshot,
    },
    Finished {
        start: Snapshot,
        end: Snapshot,
    },
    /// The trial met its cap on events first, so nothing is measured.
    Abandoned {
        was_warmed_up: bool,
    },
}

#[derive(Clone, Copy)]
struct Site {
    /// When it asked, if it has not left since.
    requested_at: Option<u64>,
    /// Whether the warm-up waits for it to enter once.
    is_awaited: bool,
}

/// The requests, entries and exits of one trial.
#[derive(Default)]
pub struct EntryStats {
    phase: Phase,
    sites: Vec<Site>,
    awaited_sites: usize,
    pending_requests: usize,

    exits: u64,
    /// The count of exits at which the warm-up began, once every site has entered.
    warm_up_start: Option<u64>,
    /// The count of exits at the latest fault or move.
    exits_at_disturbance: u64,

    /// The sum of the measured entries' response times, in ticks.
    total_response_time: u128,
    /// The time of the latest exit, if a site was waiting then and none has entered since.
    handover_start: Option<u64>,
    /// The sum of the ticks from such an exit to the next entry, over the measured handovers.
    total_handover_time: u64,
    handovers: u64,
}

impl EntryStats {
    /// Begins a trial, and keeps only the memory of the one before.
    pub fn reset(&mut self, world: &World) {
        let mut sites = std::mem::take(&mut self.sites);
        sites.clear();
        sites.extend((0..world.n()).map(|process| {
            let is_live_site = world.setup.sites().contains(&process) && world.is_up(process);
            Site { requested_at: None, is_awaited: is_live_site }
        }));
        let awaited_sites = sites.iter().filter(|site| site.is_awaited).count();
        *self = Self { sites, awaited_sites, ..Self::default() };
    }

    pub fn is_warmed_up(&self) -> bool {
        match self.phase {
            Phase::WarmingUp => false,
            Phase::Measuring { .. } | Phase::Finished { .. } => true,
            Phase::Abandoned { was_warmed_up } => was_warmed_up,
        }
    }

    fn is_measuring(&self) -> bool {
        matches!(self.phase, Phase::Measuring { .. })
    }

    /// Whether the measurement is finished or abandoned, so that no more requests are made.
    #[inline]
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Finished { .. } | Phase::Abandoned { .. })
    }

    /// Ends the measurement without a result.
    pub fn abandon(&mut self) {
        self.phase = Phase::Abandoned { was_warmed_up: self.is_warmed_up() };
    }

    /// Whether some site has asked, and has not left since.
    #[inline]
    pub fn has_pending_request(&self) -> bool {
        self.pending_requests > 0
    }

    pub fn record_request(&mut self, site: usize, now: u64) {
        self.sites[site].requested_at = Some(now);
        self.pending_requests += 1;
    }

    /// Stops waiting for a site that has left or crashed, and returns when it asked, if it did.
    pub fn close_request(&mut self, site: usize) -> Option<u64> {
        let site = &mut self.sites[site];
        if std::mem::take(&mut site.is_awaited) {
            self.awaited_sites -= 1;
        }
        let requested_at = site.requested_at.take()?;
        self.pending_requests -= 1;
        Some(requested_at)
    }

    pub fn record_entry(&mut self, now: u64) {
        if let Some(exit_time) = self.handover_start.take()
            && self.is_measuring()
        {
            self.total_handover_time += now - exit_time;
            self.handovers += 1;
        }
    }

    pub fn record_exit(&mut self, site: usize, workload: &Workload, world: &World) {
        if let Some(requested_at) = self.close_request(site)
            && self.is_measuring()
        {
            self.total_response_time += u128::from(world.now - requested_at);
        }
        self.handover_start = self.has_pending_request().then_some(world.now);
        self.exits += 1;
        // A token's first holder can enter again and again before any request reaches it. So the warm-up waits for all
        // sites, except at low load, where they take turns.
        if self.awaited_sites == 0 || workload.load == Load::Low {
            self.warm_up_start.get_or_insert(self.exits);
        }
        self.advance_phase(workload, world);
    }

    /// Begins or ends the measurement, if this is the exit for that.
    fn advance_phase(&mut self, workload: &Workload, world: &World) {
        let now = Snapshot { time: world.now, messages_sent: world.messages_sent, exits: self.exits };
        match self.phase {
            Phase::WarmingUp => {
                if self.warm_up_start.is_some_and(|start| self.exits - start >= workload.warm_up_entries) {
                    self.phase = Phase::Measuring { start: now };
                }
            }
            Phase::Measuring { start } => {
                // Faults prolong the measurement by whole lengths, until a full length has followed the last of them.
                let is_complete = (self.exits - start.exits).is_multiple_of(workload.measured_entries)
                    && self.exits - self.exits_at_disturbance >= workload.measured_entries
                    && world.schedule.is_finished();
                if is_complete {
                    self.phase = Phase::Finished { start, end: now };
                }
            }
            Phase::Finished { .. } | Phase::Abandoned { .. } => {}
        }
    }

    /// Whether some site is still waiting for its first entry, although the others have made more than
    /// `starvation_limit`. Further entries of theirs then no longer count as progress.
    pub fn is_starving(&self, workload: &Workload) -> bool {
        !self.is_over() && self.warm_up_start.is_none() && self.exits > workload.starvation_limit
    }

    /// Makes the measurement include the entries that follow a fault or a move. One within the warm-up begins that
    /// again, so that neither the start-up nor a part of the recovery gets into the means.
    pub fn record_disturbance(&mut self) {
        self.exits_at_disturbance = self.exits;
        if !self.is_warmed_up() && self.warm_up_start.is_some() {
            self.warm_up_start = Some(self.exits);
        }
    }

    /// The measures, if the measurement is finished.
    pub fn readings(&self, workload: &Workload) -> Option<Readings> {
        let Phase::Finished { start, end } = self.phase else { return None };
        let entries = end.exits - start.exits;
        let messages = end.messages_sent - start.messages_sent;
        // The ticks of `messages` are those of a single length, and faults can make a trial measure several.
        let lengths = entries / workload.measured_entries;
        let time_per_entry = ((end.time - start.time) / entries).max(1);
        Some(Readings {
            response_time: (self.total_response_time / u128::from(entries)) as u64,
            messages: messages * workload.message_resolution / lengths,
            sync_delay: self.total_handover_time.checked_div(self.handovers),
            time_per_entry: (workload.load != Load::Low).then_some(time_per_entry),
        })
    }
}
