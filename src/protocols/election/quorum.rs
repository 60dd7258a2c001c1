//! Collects answers from a majority, as Raft and Paxos do.

use crate::model::Point;
use crate::network::{self, World};

/// The processes that have agreed to a request. It is a set, so a repeated answer counts once.
#[derive(Default)]
pub(super) struct Quorum {
    /// For each process, whether it has agreed.
    has_agreed: Vec<bool>,
    count: usize,
}

impl Quorum {
    /// Begins a new request, to which only the process that makes it has agreed.
    pub fn open(&mut self, world: &World) {
        self.has_agreed.clear();
        self.has_agreed.resize(world.n(), false);
        self.count = 0;
        self.add(world.me());
    }

    /// Records that a process has agreed.
    pub fn add(&mut self, process: usize) {
        if !self.has_agreed[process] {
            self.has_agreed[process] = true;
            self.count += 1;
        }
    }

    /// Whether a majority of all processes has agreed. Those that are down count towards the total.
    pub fn is_majority(&self) -> bool {
        self.count > self.has_agreed.len() / 2
    }
}

/// The smallest number of processes that is a majority.
pub(super) fn majority(point: &Point) -> usize {
    point.n() as usize / 2 + 1
}

/// The smallest number of processes whose timers run while an election can be won.
pub(super) fn min_rivals(point: &Point) -> u64 {
    if network::all_live_processes_start(point) { majority(point) as u64 } else { 1 }
}
