//! Carrying out the faults of the timeline, and the moves of mobile processes.

use super::heartbeats;
use super::links::LinkChange;
use super::processes::Health;
use super::signal::Signal;
use super::world::{Change, World};
use crate::model::{Event, Role};
use crate::network::config::timeline::{Action, Target, Victim};
use crate::random::below;

/// Carries out the fault that is due, unless it must wait for a leader. `victims` is working memory.
pub fn strike(world: &mut World, victims: &mut Vec<usize>) {
    let leader = world.processes.find_privileged();
    if world.schedule.next_fault().needs_leader() && leader.is_none() {
        world.schedule.postpone_striking();
        return;
    }
    choose_victims(world, leader, victims);

    let action = world.schedule.next_fault().action;
    if action == Action::Cut {
        for ends in victims.chunks_exact(2) {
            world.links.cut(ends[0], ends[1]);
            world.log.record(world.now, Event::Note(ends[0], format_args!("loses its link to {}", ends[1])));
        }
    } else {
        for &victim in victims.iter() {
            apply(world, action, victim);
        }
    }
    if action == Action::Repair {
        world.links.repair_cuts();
    }
    let concerns_links = action == Action::Repair || action.harms_links();
    if concerns_links && world.log.is_watched() {
        world.log.record(world.now, Event::Remark(&world.schedule.next_fault().to_string()));
        world.log_blocked_links();
    }

    world.is_disturbed = true;
    world.schedule.count_fault();
    world.changes.push(Change::Fault);
    report_link_changes(world);
    world.schedule_next_fault();
}

/// Fills `victims` with the processes that the next fault names; for a cut, with the two ends of each link.
/// A follower that cannot be found is left out, and its link with it.
fn choose_victims(world: &mut World, leader: Option<usize>, victims: &mut Vec<usize>) {
    victims.clear();
    let fault = world.schedule.next_fault();
    if fault.target == Target::All {
        victims.extend(0..world.setup.n);
        return;
    }
    let group_size = if fault.action == Action::Cut { 2 } else { 1 };
    for group in fault.victims().chunks(group_size) {
        let group_start = victims.len();
        for victim in group {
            match *victim {
                Victim::Leader => victims.extend(leader),
                Victim::Process(process) => victims.push(process),
                Victim::Follower => {}
            }
        }
        // Followers come last, so that one at the end of a link can be a neighbour of the other end.
        for _ in group.iter().filter(|&&victim| victim == Victim::Follower) {
            let other_end = victims.get(group_start).copied();
            let count = eligible_followers(world, victims, other_end).count() as u64;
            if count > 0 {
                let index = below(&mut world.rng, count) as usize;
                let follower = eligible_followers(world, victims, other_end).nth(index);
                victims.extend(follower);
            }
        }
        if victims.len() < group_start + group_size {
            victims.truncate(group_start);
        }
    }
}

/// The processes that a `follower` of the next fault can stand for, given the victims that are `chosen` already.
/// At the end of a link, it must be a neighbour of the `other_end`.
fn eligible_followers(world: &World, chosen: &[usize], other_end: Option<usize>) -> impl Iterator<Item = usize> {
    let named = world.schedule.next_fault().victims();
    world.setup.sites().filter(move |&process| {
        let is_follower = world.processes.health(process) == Health::Up && !world.role_of(process).is_privileged();
        let is_taken = chosen.contains(&process) || named.contains(&Victim::Process(process));
        let is_neighbour = other_end.is_none_or(|end| world.graph().port(end, process).is_some());
        is_follower && !is_taken && is_neighbour
    })
}

/// Applies a fault to one process. One that does not suit the process's health, such as a second crash, does nothing.
fn apply(world: &mut World, action: Action, process: usize) {
    match (action, world.processes.health(process)) {
        (Action::Crash, Health::Up | Health::Paused | Health::Booting) => {
            set_health(world, process, Health::Crashed, Role::Crashed);
            world.change_role(process, Role::Passive, 0);
            heartbeats::stop_watching(world, process);
            world.timers.cancel_all(process);
        }
        (Action::Restart, Health::Crashed) => {
            set_health(world, process, Health::Booting, Role::Passive);
            world.outbox.schedule(world.now, process, Signal::Restart);
        }
        (Action::Pause, Health::Up) => set_health(world, process, Health::Paused, Role::Paused),
        (Action::Resume, Health::Paused) => set_health(world, process, Health::Up, world.processes.role(process)),
        (Action::Partition, _) => {
            // Each partition makes a side of its own, which is numbered by its place in the timeline.
            let side = world.schedule.faults_done() as u32 + 1;
            world.links.move_to_side(process, side);
            log_note(world, process, "is cut off");
        }
        (Action::Mute, _) => {
            world.links.mute(process);
            log_note(world, process, "can no longer send");
        }
        (Action::Deafen, _) => {
            world.links.deafen(process);
            log_note(world, process, "can no longer receive");
        }
        (Action::Repair, _) => {
            let was_isolated = world.links.rejoin(process);
            if was_isolated {
                log_note(world, process, "is joined to the others again");
            }
        }
        _ => {}
    }
}

/// Changes a process's health, which a trace shows as a role.
fn set_health(world: &mut World, process: usize, health: Health, shown_role: Role) {
    world.processes.set_health(process, health);
    world.log.record(world.now, Event::Role(process, shown_role));
}

fn log_note(world: &mut World, process: usize, note: &str) {
    world.log.record(world.now, Event::Note(process, format_args!("{note}")));
}

/// Moves the processes on by one step.
pub fn move_processes(world: &mut World) {
    let Some(motion) = world.setup.motion else { return };
    world.links.move_radios(motion.speed, &mut world.rng);
    world.log_positions();
    world.schedule.count_move();
    world.schedule_next_move();
    if world.setup.reports_link_changes {
        world.links.reconnect_radios();
    }
    world.changes.push(Change::Move);
    report_link_changes(world);
}

/// Tells both ends of each link that has come up or failed, if the protocol asks for that.
fn report_link_changes(world: &mut World) {
    if !world.setup.reports_link_changes {
        return;
    }
    world.links.update_graph(&world.processes);
    world.links.for_each_change(|LinkChange { ends, up }| {
        let [a, b] = ends;
        world.log.record(world.now, Event::Link { ends, up });
        world.outbox.schedule(world.now, a, Signal::Link { peer: b as u32, up });
        world.outbox.schedule(world.now, b, Signal::Link { peer: a as u32, up });
    });
}
