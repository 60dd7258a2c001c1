//! Whether each connected component of the live processes has one leader, whom all there follow.
//!
//! That state is called *agreement*. Two processes are in the same component if a path of working links joins them.

use crate::model::Role;
use crate::network::sim::processes::Health;
use crate::network::sim::world::World;

/// The hops to a process that the search has not reached.
const UNVISITED: usize = usize::MAX;

/// The working memory for going through the components.
#[derive(Default)]
pub struct ComponentSearch {
    hops: Vec<usize>,
    members: Vec<usize>,
}

impl ComponentSearch {
    /// Whether there is agreement now, with some process up and no leader paused.
    pub fn has_agreement(&mut self, world: &World) -> bool {
        let is_paused_leader =
            |process| world.role_of(process) == Role::Leader && world.processes.health(process) == Health::Paused;
        (0..world.n()).any(|process| world.is_up(process))
            && !(0..world.n()).any(is_paused_leader)
            && self.find_disagreement(world).is_none()
    }

    /// How some component fails to agree, in the words for a violation.
    pub fn find_disagreement(&mut self, world: &World) -> Option<&'static str> {
        self.find_map(world, |members| disagreement_in(world, members))
    }

    /// Whether no process leads, or some component has no leader that is running.
    pub fn has_leaderless_component(&mut self, world: &World) -> bool {
        if world.processes.privileged_count() == 0 {
            return true;
        }
        let is_running_leader =
            |&process: &usize| world.role_of(process) == Role::Leader && world.processes.health(process) == Health::Up;
        let leaderless =
            self.find_map(world, |members| if members.iter().any(is_running_leader) { None } else { Some(()) });
        leaderless.is_some()
    }

    /// Calls `inspect` with the members of each component in turn, until it finds something.
    fn find_map<T>(&mut self, world: &World, inspect: impl Fn(&[usize]) -> Option<T>) -> Option<T> {
        self.hops.clear();
        self.hops.resize(world.n(), UNVISITED);
        for start in 0..world.n() {
            if !world.is_up(start) || self.hops[start] != UNVISITED {
                continue;
            }
            world.graph().explore(start, |a, b| world.link_works(a, b), &mut self.hops, &mut self.members);
            if let Some(found) = inspect(&self.members) {
                return Some(found);
            }
        }
        None
    }
}

fn disagreement_in(world: &World, members: &[usize]) -> Option<&'static str> {
    let mut leaders = members.iter().copied().filter(|&process| world.role_of(process) == Role::Leader);
    let Some(leader) = leaders.next() else { return Some("a connected part ends with no leader") };
    if leaders.next().is_some() {
        return Some("a connected part ends with two leaders");
    }
    // A protocol that never says whom a process follows has no beliefs to check.
    let agrees = |&process: &usize| process == leader || world.beliefs.leader(process) == Some(leader);
    if world.beliefs.has_any_leader() && !members.iter().all(agrees) {
        return Some("a process ends without following its part's leader");
    }
    None
}
