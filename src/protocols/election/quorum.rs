//! Collecting answers from a majority.

use crate::model::Point;
use crate::network::{self, World};

/// The fewest processes that are a majority.
pub fn majority(point: &Point) -> usize {
    point.n() as usize / 2 + 1
}

/// The fewest processes whose timers run while an election can be won.
pub fn fewest_rivals(point: &Point) -> u64 {
    if network::has_every_starter(point) { majority(point) as u64 } else { 1 }
}

/// The processes that have agreed to a request. It is a set, so a repeated answer counts once.
#[derive(Default)]
pub struct Quorum {
    agreed: Vec<bool>,
    count: usize,
}

impl Quorum {
    /// Begins again, with only the asker agreeing.
    pub fn open(&mut self, world: &World) {
        self.agreed.clear();
        self.agreed.resize(world.n(), false);
        self.count = 0;
        self.add(world.me());
    }

    /// Adds a process, and says whether they are now a majority of all, up or down.
    pub fn add(&mut self, process: usize) -> bool {
        self.count += usize::from(!std::mem::replace(&mut self.agreed[process], true));
        self.is_majority()
    }

    pub fn is_majority(&self) -> bool {
        self.count > self.agreed.len() / 2
    }
}
