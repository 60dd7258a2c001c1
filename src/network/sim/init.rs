//! The start of a trial: ids, starters, clocks and the graph.

use super::log::{Log, Logged};
use super::world::{Health, Process, World};
use crate::graph::Topology;
use crate::model::Role;
use crate::network::Setup;
use crate::network::config::ids::{IdOrder, Starters};
use crate::random::{Stream, below, uniform};

/// A complete graph's links are drawn up to this size.
const MAX_DRAWN_CLIQUE: usize = 24;

/// Puts `count` of the items at the front, in random order.
fn shuffle(items: &mut [usize], count: usize, rng: &mut Stream) {
    for index in 0..count.min(items.len() - 1) {
        items.swap(index, index + below(rng, (items.len() - index) as u64) as usize);
    }
}

impl World {
    /// Makes it as at the start of a trial.
    pub(crate) fn reset(&mut self, rng: Stream, watched: bool, rest: u64) {
        let n = self.setup.n;
        (self.rng, self.rest, self.log) = (rng, rest, Log(watched.then(Vec::new)));
        (self.now, self.sent, self.leaders, self.faults_done, self.moves_done, self.salt) = (0, 0, 0, 0, 0, 0);
        (self.violation, self.awaits_leader) = (None, None);
        self.troubled = self.setup.crashed > 0 || self.setup.motion.is_some();
        self.beliefs.clear();
        self.terms.clear();
        let Setup { loss, duplication, link_delays, .. } = &self.setup;
        self.sends_need_care = watched || loss.is_some() || duplication.is_some() || link_delays.is_some();
        self.highest_term = 0;
        self.cut_links.clear();
        self.news.clear();
        self.outbox.clear();
        self.watches.clear();
        self.order.reset(n, matches!(self.setup.topology, Topology::Complete));
        self.deal_ids();
        self.choose_starters();
        self.rates.clear();
        for _ in 0..if self.setup.drift > 0.0 { n } else { 0 } {
            self.rates.push(1.0 + self.setup.drift * (2.0 * uniform(&mut self.rng) - 1.0));
        }
        if self.setup.topology.is_random() {
            let graph = if self.setup.notices { &mut self.sound[0] } else { &mut self.graph };
            self.setup.topology.build(n, graph, &mut self.field, &mut self.survey, &mut self.rng);
            self.diameter = None;
        }
        if self.setup.notices {
            self.find_working_links();
        }
        if watched {
            self.describe_start();
        }
        self.plan();
    }

    /// Gives out the ids, and says who is down.
    fn deal_ids(&mut self) {
        let n = self.setup.n;
        self.by_id.clear();
        self.by_id.extend(0..n);
        match &self.setup.ids {
            Some(IdOrder::Random) => shuffle(&mut self.by_id, n, &mut self.rng),
            Some(IdOrder::Descending) => self.by_id.reverse(),
            Some(IdOrder::Listed(ids)) => self.by_id.sort_unstable_by_key(|&process| ids[process]),
            Some(IdOrder::Ascending) | None => {}
        }
        let live = n - self.setup.crashed;
        self.processes.resize(n, Process::default());
        for (rank, &process) in self.by_id.iter().enumerate() {
            let id = if let Some(IdOrder::Listed(ids)) = &self.setup.ids { ids[process] } else { rank as u32 };
            let health = if rank < live { Health::Up } else { Health::Crashed };
            self.processes[process] = Process { id, health, starts: rank < live, ..Process::default() };
        }
    }

    /// Leaves only the starters marked as such.
    fn choose_starters(&mut self) {
        let live = self.setup.n - self.setup.crashed;
        let count = match &self.setup.starters {
            Starters::WithIds(ids) => {
                return self
                    .processes
                    .iter_mut()
                    .for_each(|process| process.starts = ids.binary_search(&process.id).is_ok());
            }
            &(Starters::Any(count) | Starters::Lowest(count) | Starters::Highest(count)) => count,
        };
        if count >= live {
            return;
        }
        self.spare.clear();
        self.spare.extend(&self.by_id[..live]);
        match self.setup.starters {
            Starters::Any(_) => shuffle(&mut self.spare, count, &mut self.rng),
            Starters::Highest(_) => self.spare.reverse(),
            Starters::Lowest(_) | Starters::WithIds(_) => {}
        }
        self.spare[count..].iter().for_each(|&process| self.processes[process].starts = false);
    }

    fn describe_start(&mut self) {
        self.describe_places();
        let drawn = match self.setup.topology {
            Topology::Ring => 0,
            Topology::Complete if self.setup.n > MAX_DRAWN_CLIQUE => 0,
            _ => usize::MAX,
        };
        self.graph.links().take(drawn).for_each(|(a, b)| self.log.add(0, || Logged::Link(a, b, true)));
        for (process, Process { id, health, .. }) in self.processes.iter().enumerate() {
            if let Some(name) = self.setup.names().map(|names| &names[process])
                && *name != process.to_string()
            {
                self.log.add(0, || Logged::Note(process, format!("is {name} in the graph file")));
            }
            if self.setup.ids.is_some() {
                self.log.add(0, || Logged::Note(process, format!("has id {id}")));
            }
            if *health == Health::Crashed {
                self.log.add(0, || Logged::Role(process, Role::Crashed));
            }
        }
    }

    pub(crate) fn describe_places(&mut self) {
        for process in 0..if self.log.0.is_some() { self.setup.n } else { 0 } {
            if let Some(place) = self.setup.topology.place(self.setup.n, process, &self.field) {
                self.log.add(self.now, || Logged::Place(process, place));
            }
        }
    }
}
