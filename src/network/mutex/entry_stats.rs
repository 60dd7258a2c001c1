//! What the entries of one trial cost.

use super::workload::{Load, Workload};
use crate::network::World;

/// The books of one trial. What is measured runs from the end of the warm-up to an exit.
#[derive(Default)]
pub struct Books {
    /// When each site asked, if it has not left since.
    asked: Vec<Option<u64>>,
    served: Vec<bool>,
    /// The live sites that have yet to enter for the first time.
    unserved: usize,
    pub pending: usize,
    exits: u64,
    /// The exits by the time that every site had entered, and by the time of the latest fault.
    all_served: Option<u64>,
    last_upset: u64,
    /// The time, the messages sent and the exits, at the start and at the end of what is measured.
    window: [Option<(u64, u64, u64)>; 2],
    abandoned: bool,
    responses: u128,
    /// The last exit, if someone was waiting then and nobody has entered since.
    handover: Option<u64>,
    /// The sum and the number of the handovers' times.
    handovers: (u64, u64),
}

impl Books {
    pub fn reset(&mut self, world: &World) {
        let (mut asked, mut served) = (std::mem::take(&mut self.asked), std::mem::take(&mut self.served));
        asked.clear();
        asked.resize(world.n(), None);
        served.clear();
        served.extend((0..world.n()).map(|site| site < world.setup.first_site || !world.is_up(site)));
        *self = Self { unserved: served.iter().filter(|&&served| !served).count(), asked, served, ..Self::default() };
    }

    /// Whether all the entries have been measured, so that no more requests are made.
    pub fn is_closed(&self) -> bool {
        self.window[1].is_some() || self.abandoned
    }

    /// Closes them with nothing measured.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    pub fn has_opened(&self) -> bool {
        self.window[0].is_some()
    }

    fn is_open(&self) -> bool {
        self.has_opened() && !self.is_closed()
    }

    pub fn ask(&mut self, site: usize, now: u64) {
        self.asked[site] = Some(now);
        self.pending += 1;
    }

    /// Strikes out any request of a site, and returns when it was made.
    pub fn forget(&mut self, site: usize) -> Option<u64> {
        self.unserved -= usize::from(!std::mem::replace(&mut self.served[site], true));
        self.asked[site].take().inspect(|_| self.pending -= 1)
    }

    pub fn enter(&mut self, now: u64) {
        if let Some(exit) = self.handover.take().filter(|_| self.is_open()) {
            self.handovers = (self.handovers.0 + (now - exit), self.handovers.1 + 1);
        }
    }

    /// Returns whether the trial has come nearer to its end.
    pub fn exit(&mut self, site: usize, workload: &Workload, world: &World) -> bool {
        let response = self.forget(site).map_or(0, |asked| world.now - asked);
        self.responses += u128::from(if self.is_open() { response } else { 0 });
        self.handover = (self.pending > 0).then_some(world.now);
        self.exits += 1;
        // A token's first holder can enter again and again before any request reaches it.
        if self.unserved == 0 || workload.load == Load::Low {
            self.all_served.get_or_insert(self.exits);
        }
        match (self.window, self.all_served) {
            _ if self.abandoned => {}
            (_, None) => return self.exits <= workload.patience,
            (_, Some(since)) if self.exits - since < workload.warm_up => {}
            ([None, _], _) => self.window[0] = self.reading(world),
            ([Some((.., first)), None], _)
                if (self.exits - first).is_multiple_of(workload.entries)
                    && self.exits - self.last_upset >= workload.entries
                    && world.is_left_alone() =>
            {
                self.window[1] = self.reading(world);
            }
            _ => {}
        }
        true
    }

    /// Makes what is measured include the entries that follow a fault. One within the warm-up begins that again,
    /// so that neither the start-up nor a part of the recovery gets into the means.
    pub fn upset(&mut self) {
        self.last_upset = self.exits;
        if !self.has_opened() {
            self.all_served = self.all_served.map(|_| self.exits);
        }
    }

    fn reading(&self, world: &World) -> Option<(u64, u64, u64)> {
        Some((world.now, world.sent, self.exits))
    }

    /// The value of each measure, once all the entries have been measured.
    pub fn values(&self, workload: &Workload) -> Option<[Option<u64>; 4]> {
        let ((start, sent_before, first), (end, sent, last)) = self.window[0].zip(self.window[1])?;
        let entries = last - first;
        Some([
            Some((self.responses / u128::from(entries)) as u64),
            Some((sent - sent_before) * workload.fineness / (entries / workload.entries)),
            self.handovers.0.checked_div(self.handovers.1),
            (workload.load != Load::Low).then_some(((end - start) / entries).max(1)),
        ])
    }
}
