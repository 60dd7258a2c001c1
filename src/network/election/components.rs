//! Whether each connected part of the live processes has one leader, whom all there follow.

use crate::model::Role;
use crate::network::World;
use crate::network::sim::world::Health;

impl World {
    /// The first thing that `find` finds in a connected part of the live processes.
    fn find_in_parts<T>(&mut self, find: impl Fn(&Self, &[usize]) -> Option<T>) -> Option<T> {
        let [mut hops, mut part] = std::mem::take(&mut self.search);
        hops.clear();
        hops.resize(self.n(), usize::MAX);
        let found = (0..self.n()).filter(|&start| self.is_up(start)).find_map(|start| {
            if hops[start] != usize::MAX {
                return None;
            }
            self.graph.explore(start, |a, b| self.works(a, b), &mut hops, &mut part);
            find(self, &part)
        });
        self.search = [hops, part];
        found
    }

    /// How that fails now, if it does.
    pub(crate) fn disorder(&mut self) -> Option<&'static str> {
        self.find_in_parts(|world, part| {
            let mut leaders = part.iter().copied().filter(|&process| world.role_of(process) == Role::Leader);
            let Some(leader) = leaders.next() else { return Some("a connected part ends with no leader") };
            if leaders.next().is_some() {
                return Some("a connected part ends with two leaders");
            }
            // A protocol that never says whom a process follows has no beliefs to check.
            let mut beliefs =
                part.iter().filter(|&&process| process != leader).filter_map(|&process| world.beliefs.get(process));
            beliefs
                .any(|belief| *belief != Some(leader))
                .then_some("a process ends without following its part's leader")
        })
    }

    /// Whether it holds now, with some process up and no leader paused.
    pub(crate) fn is_in_order(&mut self) -> bool {
        self.processes.iter().any(|process| process.health != Health::Crashed)
            && self.processes.iter().all(|process| process.role != Role::Leader || process.health != Health::Paused)
            && self.disorder().is_none()
    }

    /// Whether no process leads, or some connected part has no leader that is running.
    pub(crate) fn has_leaderless_part(&mut self) -> bool {
        let lacks_leader = |world: &Self, part: &[usize]| {
            let leads = |&process: &usize| {
                world.role_of(process) == Role::Leader && world.processes[process].health == Health::Up
            };
            (!part.iter().any(leads)).then_some(())
        };
        self.leaders == 0 || self.find_in_parts(lacks_leader).is_some()
    }
}
