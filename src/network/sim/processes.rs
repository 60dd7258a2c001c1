//! The processes: their ids, their health and their roles.
//!
//! A process's *number* is its address, from 0 to N − 1. Its *id* is what an election compares, and its *rank* is how
//! many processes have a lower id.

use crate::model::Role;
use crate::network::config::ids::{IdOrder, Starters};
use crate::network::config::setup::Setup;
use crate::random::{Stream, below};

/// Whether a process handles its events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Up,
    /// Its events wait until it resumes.
    Paused,
    /// Its events are dropped.
    Crashed,
    /// It has been restarted, and is about to be told so.
    Booting,
}

#[derive(Clone, Copy, Default)]
struct Process {
    id: u32,
    health: Health,
    role: Role,
    is_starter: bool,
}

/// All the processes, by number.
#[derive(Default)]
pub struct Processes {
    all: Vec<Process>,
    /// The process of each rank.
    by_rank: Vec<usize>,
    /// Whether the user has listed the ids. Otherwise they are 0 to N − 1, so that an id is its own rank.
    has_listed_ids: bool,
    privileged_count: usize,
    latest_privileged: usize,
    /// Working memory for choosing the starters.
    candidates: Vec<usize>,
}

impl Processes {
    /// Gives out the ids, and decides which processes are down and which start by themselves.
    pub fn reset(&mut self, setup: &Setup, rng: &mut Stream) {
        self.privileged_count = 0;
        self.assign_ids(setup, rng);
        self.choose_starters(setup, rng);
    }

    /// Leaves every live process marked as a starter.
    fn assign_ids(&mut self, setup: &Setup, rng: &mut Stream) {
        self.by_rank.clear();
        self.by_rank.extend(0..setup.n);
        let mut listed_ids = None;
        match &setup.id_order {
            Some(IdOrder::Ascending) | None => {}
            Some(IdOrder::Descending) => self.by_rank.reverse(),
            Some(IdOrder::Random) => partial_shuffle(&mut self.by_rank, setup.n, rng),
            Some(IdOrder::Listed(ids)) => {
                self.by_rank.sort_unstable_by_key(|&process| ids[process]);
                listed_ids = Some(ids);
            }
        }
        self.has_listed_ids = listed_ids.is_some();

        let live_count = setup.live_at_start();
        self.all.resize(setup.n, Process::default());
        for (rank, &process) in self.by_rank.iter().enumerate() {
            let is_live = rank < live_count;
            self.all[process] = Process {
                id: listed_ids.map_or(rank as u32, |ids| ids[process]),
                health: if is_live { Health::Up } else { Health::Crashed },
                role: Role::Passive,
                is_starter: is_live,
            };
        }
    }

    /// Leaves only the starters marked as such.
    fn choose_starters(&mut self, setup: &Setup, rng: &mut Stream) {
        let count = match &setup.starters {
            Starters::All => return,
            Starters::WithIds(ids) => {
                for process in &mut self.all {
                    process.is_starter = ids.binary_search(&process.id).is_ok();
                }
                return;
            }
            Starters::Any(count) | Starters::Lowest(count) | Starters::Highest(count) => *count,
        };
        let live_count = setup.live_at_start();
        if count >= live_count {
            return;
        }
        // The starters go to the front. The lowest ids are there already.
        self.candidates.clear();
        self.candidates.extend(&self.by_rank[..live_count]);
        match setup.starters {
            Starters::Any(_) => partial_shuffle(&mut self.candidates, count, rng),
            Starters::Highest(_) => self.candidates.reverse(),
            _ => {}
        }
        for &process in &self.candidates[count..] {
            self.all[process].is_starter = false;
        }
    }

    #[inline]
    pub fn id(&self, process: usize) -> u32 {
        self.all[process].id
    }

    #[inline]
    pub fn rank_of_id(&self, id: u32) -> usize {
        if self.has_listed_ids { self.by_rank.partition_point(|&process| self.id(process) < id) } else { id as usize }
    }

    #[inline]
    pub fn with_rank(&self, rank: usize) -> usize {
        self.by_rank[rank]
    }

    #[inline]
    pub fn is_starter(&self, process: usize) -> bool {
        self.all[process].is_starter
    }

    #[inline]
    pub fn health(&self, process: usize) -> Health {
        self.all[process].health
    }

    pub fn set_health(&mut self, process: usize, health: Health) {
        self.all[process].health = health;
    }

    /// Whether a process has not crashed. It may be paused.
    #[inline]
    pub fn is_live(&self, process: usize) -> bool {
        self.health(process) != Health::Crashed
    }

    #[inline]
    pub fn role(&self, process: usize) -> Role {
        self.all[process].role
    }

    /// Changes a process's role, and returns whether that is of concern to a monitor.
    #[inline]
    pub fn set_role(&mut self, process: usize, role: Role) -> bool {
        let former = std::mem::replace(&mut self.all[process].role, role);
        // Most changes are between these roles, and no monitor needs to hear of those.
        let is_ordinary = |role| matches!(role, Role::Passive | Role::Candidate | Role::Waiting);
        if is_ordinary(former) && is_ordinary(role) {
            return false;
        }
        if former.is_privileged() {
            self.privileged_count -= 1;
        }
        if role.is_privileged() {
            self.privileged_count += 1;
            self.latest_privileged = process;
        }
        true
    }

    /// How many live processes lead or are in the critical section.
    #[inline]
    pub fn privileged_count(&self) -> usize {
        self.privileged_count
    }

    /// The last process to have become privileged, if any has in this trial. It may have lost that role since.
    #[inline]
    pub fn latest_privileged(&self) -> usize {
        self.latest_privileged
    }

    /// A process that is privileged now: the latest if it still is, and else the first by number.
    pub fn find_privileged(&self) -> Option<usize> {
        let mut candidates = std::iter::once(self.latest_privileged).chain(0..self.all.len());
        candidates.find(|&process| self.role(process).is_privileged())
    }
}

/// Puts `count` random items at the front, in random order, by the first steps of a Fisher–Yates shuffle.
fn partial_shuffle(items: &mut [usize], count: usize, rng: &mut Stream) {
    for index in 0..count.min(items.len() - 1) {
        let remaining = items.len() - index;
        items.swap(index, index + below(rng, remaining as u64) as usize);
    }
}
