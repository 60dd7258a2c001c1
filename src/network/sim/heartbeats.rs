//! The failure detector: a watched process sends heartbeats, and its watcher suspects it after too long a silence.
//!
//! Heartbeats are delayed and lost like messages, but are not counted as such.

use super::processes::Health;
use super::signal::Signal;
use super::timers::SILENCE_TIMER;
use super::world::World;

/// Makes `peer` send heartbeats to `watcher`, the first of them at once.
pub fn start_watching(world: &mut World, watcher: usize, peer: usize) {
    let generation = world.detector.start(watcher, peer);
    world.outbox.schedule(world.now, peer, Signal::HeartbeatDue { watcher: watcher as u32, generation });
    restart_silence_timer(world, watcher);
}

/// Ends a process's watch, if it has one, and returns whom it watched.
pub fn stop_watching(world: &mut World, watcher: usize) -> Option<usize> {
    world.timers.cancel(watcher, SILENCE_TIMER);
    world.detector.stop(watcher)
}

/// Sends the heartbeat that is due, and schedules the next.
///
/// A sender that is down or paused sends nothing but keeps its rhythm, so its heartbeats return when it does.
pub fn send(world: &mut World, sender: usize, watcher: usize, generation: u32) {
    if !world.detector.is_current(watcher, generation) {
        return;
    }
    if world.processes.health(sender) == Health::Up && !world.loses_message(sender, watcher) {
        let delay = world.channels.draw_delay(sender, watcher, &mut world.rng);
        let heartbeat = Signal::Heartbeat { from: sender as u32, generation };
        world.outbox.schedule(world.now.saturating_add(delay), watcher, heartbeat);
    }
    let next_due = world.timers.time_after(sender, world.now, world.setup.heartbeat);
    world.outbox.schedule(next_due, sender, Signal::HeartbeatDue { watcher: watcher as u32, generation });
}

/// Takes in a heartbeat, unless its watch has ended or its link has failed while it was on its way.
pub fn receive(world: &mut World, sender: usize, watcher: usize, generation: u32) {
    if world.detector.is_current(watcher, generation) && world.links.reaches(sender, watcher) {
        restart_silence_timer(world, watcher);
    }
}

fn restart_silence_timer(world: &mut World, watcher: usize) {
    let signal = world.timers.arm(watcher, SILENCE_TIMER);
    let due = world.timers.time_after(watcher, world.now, world.setup.suspect_after);
    world.outbox.schedule(due, watcher, signal);
}
