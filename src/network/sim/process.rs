//! What a handler can ask of the world and tell it, apart from sending and timers.

use rand::Rng;

use super::log::Logged;
use super::world::{Health, News, World};
use crate::graph::{Graph, Topology, Weight};
use crate::model::Role;
use crate::network::config::ids::IdOrder;
use crate::random::{Stream, below};

impl World {
    /// The number of processes, counting any server.
    #[inline]
    pub fn n(&self) -> usize {
        self.setup.n
    }

    /// This process's number, which is its address.
    #[inline]
    pub fn me(&self) -> usize {
        self.me
    }

    /// This process's id. The ids are 0 to N − 1, unless `--id-order` lists others.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id_of(self.me)
    }

    /// The id of any process, for protocols in which all know each other.
    #[inline]
    pub fn id_of(&self, process: usize) -> u32 {
        self.processes[process].id
    }

    /// The process that has an id.
    pub fn with_id(&self, id: u32) -> usize {
        self.by_id[self.rank_of_id(id)]
    }

    /// How many processes have a lower id than a process has.
    pub fn rank_of(&self, process: usize) -> usize {
        self.rank_of_id(self.id_of(process))
    }

    /// The process that has a higher id than `rank` others.
    pub fn with_rank(&self, rank: usize) -> usize {
        self.by_id[rank]
    }

    #[inline]
    fn rank_of_id(&self, id: u32) -> usize {
        match self.setup.ids {
            Some(IdOrder::Listed(_)) => self.by_id.partition_point(|&process| self.id_of(process) < id),
            _ => id as usize,
        }
    }

    /// The process after this one on the ring.
    #[inline]
    pub fn successor(&self) -> usize {
        if self.me + 1 == self.setup.n { 0 } else { self.me + 1 }
    }

    /// This process's neighbours, in increasing order. They change only for [`Shape::Changing`](super::Shape).
    #[inline]
    pub fn peers(&self) -> &[usize] {
        self.graph.peers(self.me)
    }

    /// The whole graph, which a process should not use but a check may.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The diameter of a connected graph. For a large irregular graph it is an upper bound, which is quick to find.
    pub fn diameter(&mut self) -> usize {
        *self.diameter.get_or_insert_with(|| self.graph.diameter_bound(&mut self.survey))
    }

    /// The weight of the link between two processes: its rank in the graph file, or else random in each trial.
    pub fn weight(&mut self, a: usize, b: usize) -> Weight {
        let (a, b) = (a.min(b), a.max(b));
        if self.salt == 0 {
            self.salt = self.rng.next_u64() | 1;
        }
        let listed = if let Topology::Listed(list) = &self.setup.topology {
            list.links.get(&(a, b)).copied().flatten().map(|rank| rank as u64)
        } else {
            None
        };
        Weight(listed.unwrap_or_else(|| crate::random::mix(self.salt, (a as u64) << 32 | b as u64)), a as u32, b as u32)
    }

    /// Whether a process has not crashed, as a perfect failure detector would say.
    pub fn is_up(&self, process: usize) -> bool {
        self.processes[process].health != Health::Crashed
    }

    /// Whether a process starts by itself.
    pub fn is_starter(&self, process: usize) -> bool {
        self.processes[process].starts
    }

    /// The time on this process's clock, in ticks.
    pub fn clock(&self) -> u64 {
        self.rates.get(self.me).map_or(self.now, |rate| (self.now as f64 * rate) as u64)
    }

    /// The trial's source of chance.
    #[inline]
    pub fn rng(&mut self) -> &mut Stream {
        &mut self.rng
    }

    /// A number of ticks from `least` to `most`, each equally likely.
    pub fn between(&mut self, least: u64, most: u64) -> u64 {
        least + below(&mut self.rng, most - least + 1)
    }

    /// This process's role; at first it is passive.
    #[inline]
    pub fn role(&self) -> Role {
        self.role_of(self.me)
    }

    /// The role of any process, for checks.
    #[inline]
    pub fn role_of(&self, process: usize) -> Role {
        self.processes[process].role
    }

    /// Changes this process's role. The messages that it sends after becoming leader are not counted.
    #[inline]
    pub fn assume(&mut self, role: Role) {
        if role != self.role() {
            self.change_role(self.me, role, 0);
            self.log.add(self.now, || Logged::Role(self.me, role));
        }
    }

    /// Says that this process has moved on to a term, and so no longer supports the leader of an earlier one.
    pub fn enter_term(&mut self, term: u64) {
        if self.terms.is_empty() {
            self.terms.resize(self.setup.n, 0);
        }
        self.terms[self.me] = term;
        self.highest_term = self.highest_term.max(term);
        if self.leaders > 1 || self.leaders == 1 && term > self.terms[self.latest_leader] {
            self.news.push(News::Term);
        }
    }

    /// Makes this process the leader of a term.
    pub fn lead(&mut self, term: u64) {
        self.change_role(self.me, Role::Leader, term);
        self.log.add(self.now, || Logged::Role(self.me, Role::Leader));
    }

    /// Enters the critical section, if this site is waiting for it.
    pub fn enter(&mut self) {
        if self.role() == Role::Waiting {
            self.assume(Role::Inside);
        }
    }

    /// Says whom this process takes for the leader, which [`Safety::Eventual`](super::Safety) then checks.
    pub fn follow(&mut self, leader: usize) {
        self.beliefs.resize(self.setup.n, None);
        if self.beliefs[self.me].replace(leader) != Some(leader) {
            self.news.push(News::Belief { process: self.me, leader });
            self.note(format_args!("follows {leader}"));
        }
    }

    /// Tells a trace what this process does, as in `note(format_args!("draws {id}"))`.
    #[inline]
    pub fn note(&mut self, what: std::fmt::Arguments<'_>) {
        self.log.add(self.now, || Logged::Note(self.me, what.to_string()));
    }

    /// Reports that the safety property is broken.
    pub fn violate(&mut self, what: &'static str) {
        if self.violation.replace(what).is_none() {
            self.log.add(self.now, || Logged::Violation(what));
        }
    }
}
