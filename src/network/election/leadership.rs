//! Whether the network has a working leader.
//!
//! A process that only believes that it leads is of no use to anyone. A *working* leader is up and not paused, and can
//! both reach and hear enough processes that have not moved on to a later term.

use crate::model::Role;
use crate::network::World;
use crate::network::sim::world::Health;

impl World {
    /// Whether some leader is working, for a protocol that needs a `quorum` of processes.
    pub(crate) fn has_working_leader(&self, quorum: usize) -> bool {
        let works = |process: usize| self.role_of(process) == Role::Leader && self.is_working(process, quorum);
        match self.leaders {
            0 => false,
            1 if self.role_of(self.latest_leader) == Role::Leader => works(self.latest_leader),
            _ => (0..self.n()).any(works),
        }
    }

    fn is_working(&self, leader: usize, quorum: usize) -> bool {
        if !self.troubled && self.term_of(leader) == self.highest_term {
            return true;
        }
        let is_running = |process: usize| matches!(self.processes[process].health, Health::Up | Health::Booting);
        let supports = |&process: &usize| {
            is_running(process)
                && (process == leader || self.works(leader, process))
                && self.term_of(process) <= self.term_of(leader)
        };
        if !is_running(leader) {
            return false;
        }
        if self.setup.first_site > 0 {
            return supports(&0);
        }
        // Where no quorum is needed, the leader of a small part must still not stand for the whole network.
        let running = (0..self.n()).filter(|&process| is_running(process)).count();
        (0..self.n()).filter(supports).count() >= quorum.max(running.div_ceil(2))
    }

    pub(crate) fn term_of(&self, process: usize) -> u64 {
        self.terms.get(process).copied().unwrap_or(0)
    }
}
