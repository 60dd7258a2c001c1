//! Whether the network has a working leader.
//!
//! A process that only believes that it leads is of no use to anyone. A *working* leader is up and not paused, and can
//! both reach and hear enough processes that have not moved on to a later term.

use crate::model::Role;
use crate::network::sim::processes::Health;
use crate::network::sim::world::World;

/// The number of the server, where there is one.
const SERVER: usize = 0;

/// Whether some leader is working, for a protocol that needs a `quorum` of processes.
pub fn has_working_leader(world: &World, quorum: usize) -> bool {
    let is_leader = |process| world.role_of(process) == Role::Leader;
    let latest = world.processes.latest_privileged();
    match world.processes.privileged_count() {
        0 => false,
        // This usual case needs no search.
        1 if is_leader(latest) => is_working(world, latest, quorum),
        _ => (0..world.n()).any(|process| is_leader(process) && is_working(world, process, quorum)),
    }
}

fn is_working(world: &World, leader: usize, quorum: usize) -> bool {
    if !world.is_disturbed && world.beliefs.term(leader) == world.beliefs.highest_term() {
        return true;
    }
    if !is_running(world, leader) {
        return false;
    }
    if world.setup.has_server {
        return supports(world, SERVER, leader);
    }
    let supporters = (0..world.n()).filter(|&process| supports(world, process, leader)).count();
    let running = (0..world.n()).filter(|&process| is_running(world, process)).count();
    // Even where no quorum is needed, the leader of a small part must not stand for the whole network.
    supporters >= quorum.max(running.div_ceil(2))
}

fn supports(world: &World, process: usize, leader: usize) -> bool {
    is_running(world, process)
        && (process == leader || world.link_works(leader, process))
        && world.beliefs.term(process) <= world.beliefs.term(leader)
}

fn is_running(world: &World, process: usize) -> bool {
    matches!(world.processes.health(process), Health::Up | Health::Booting)
}
