//! What a process can do while it handles an event: send messages, set timers and watch a peer.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use super::heartbeats;
use super::queue::Queue;
use super::signal::{ScheduledSignal, Signal};
use super::timers::PROTOCOL_TIMERS;
use super::world::World;
use crate::model::{DUPLICATE_SUFFIX, Event};
use crate::network::config::setup::Setup;
use crate::random::Stream;

/// An event on its way to a process.
pub(super) struct Delivery<M> {
    pub to: u32,
    pub content: Content<M>,
}

pub(super) enum Content<M> {
    /// The message is `None` once its link has failed under it.
    Message {
        from: u32,
        message: Option<M>,
    },
    Signal(Signal),
}

/// The network as the process that is handling an event sees it. Every handler is given one.
///
/// Its own methods send messages of type `M` and set timers. It also has all the methods of [`World`], which tell a
/// process who it is and let it take on a role.
pub struct Context<M> {
    pub(super) world: World,
    pub(super) queue: Queue<Delivery<M>>,
    /// The events that wait for paused processes to resume, oldest first.
    pub(super) held: Vec<Delivery<M>>,
    /// The time beyond which the trial is censored.
    pub(super) cut: u64,
    /// Whether a message can be lost or duplicated, has a delay that depends on its link, or is traced.
    needs_general_send: bool,
    /// Working memory for the processes that a fault strikes.
    pub(super) victims: Vec<usize>,
}

impl<M> Deref for Context<M> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        &self.world
    }
}

impl<M> DerefMut for Context<M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl<M: Clone + Debug> Context<M> {
    /// A context that must be [reset](Self::reset) before each trial.
    pub(super) fn new(setup: &Setup, rng: Stream) -> Self {
        Self {
            world: World::new(setup, rng),
            queue: Queue::default(),
            held: Vec::new(),
            cut: 0,
            needs_general_send: false,
            victims: Vec::new(),
        }
    }

    /// Begins a trial of a protocol that takes `quiet_period` ticks to come to rest.
    pub(super) fn reset(&mut self, rng: Stream, cut: u64, is_watched: bool, quiet_period: u64) {
        self.queue.clear();
        self.held.clear();
        self.cut = cut;
        self.needs_general_send = is_watched || !self.world.channels.are_plain();
        self.world.reset(rng, is_watched, quiet_period);
        self.flush_signals();
    }

    /// Sends a message to the process with the number `to`.
    #[inline]
    pub fn send(&mut self, to: usize, message: M) {
        let world = &mut self.world;
        world.messages_sent += 1;
        if world.is_disturbed | self.needs_general_send {
            self.send_in_general(to, message);
            return;
        }
        let arrives = world.channels.draw_plain_arrival(world.current, to, world.now, &mut world.rng);
        self.enqueue_message(arrives, to, message);
    }

    /// Sends a message that may be lost, duplicated or traced. This is out of line, since handlers send in many places.
    #[inline(never)]
    fn send_in_general(&mut self, to: usize, message: M) {
        let from = self.world.current;
        let now = self.world.now;
        if self.world.loses_message(from, to) {
            // A lost message holds no other up. Its time of arrival only places it in a trace.
            let arrives = now.saturating_add(self.world.setup.delay.mean());
            self.world.log.record(now, Event::Sent { from, to, arrives, lost: true, message: &message });
            return;
        }
        let copies = if self.world.channels.draw_duplication(&mut self.world.rng) { 2 } else { 1 };
        for (copy, message) in std::iter::repeat_n(message, copies).enumerate() {
            let arrives = self.world.channels.draw_arrival(from, to, now, &mut self.world.rng);
            if self.world.log.is_watched() {
                let suffix = if copy > 0 { DUPLICATE_SUFFIX } else { "" };
                let shown = format_args!("{message:?}{suffix}");
                self.world.log.record(now, Event::Sent { from, to, arrives, lost: false, message: &shown });
            }
            self.enqueue_message(arrives, to, message);
        }
    }

    #[inline(always)]
    fn enqueue_message(&mut self, arrives: u64, to: usize, message: M) {
        let content = Content::Message { from: self.world.current as u32, message: Some(message) };
        self.queue.push(arrives, Delivery { to: to as u32, content });
    }

    /// Sends a message to the next process on the ring.
    #[inline]
    pub fn send_to_successor(&mut self, message: M) {
        self.send(self.successor(), message);
    }

    /// Sends a message to each neighbour.
    pub fn broadcast(&mut self, message: M) {
        // No process is its own neighbour.
        self.broadcast_except(self.me(), message);
    }

    /// Sends a message to each neighbour but one.
    pub fn broadcast_except(&mut self, skipped: usize, message: M) {
        for port in 0..self.peers().len() {
            let peer = self.peers()[port];
            if peer != skipped {
                self.send(peer, message.clone());
            }
        }
    }

    /// Makes one of this process's timers, numbered 0 to 3, fire once after the given number of ticks of its clock.
    /// Any earlier setting of that timer is forgotten.
    ///
    /// Declare [`Needs::with_timers`](crate::network::Needs::with_timers) to offer `--drift` for those clocks.
    ///
    /// # Panics
    /// If there is no such timer.
    #[inline]
    pub fn set_timer(&mut self, timer: usize, ticks: u64) {
        assert!(timer < PROTOCOL_TIMERS, "a process has {PROTOCOL_TIMERS} timers");
        self.set_timer_of(self.me(), timer, ticks);
    }

    /// Sets any timer of any process, also one that belongs to the simulator.
    pub(crate) fn set_timer_of(&mut self, process: usize, timer: usize, ticks: u64) {
        let signal = self.world.timers.arm(process, timer);
        let due = self.world.timers.time_after(process, self.world.now, ticks);
        self.queue.push(due, Delivery { to: process as u32, content: Content::Signal(signal) });
    }

    /// Stops one of this process's timers, if it is set.
    ///
    /// # Panics
    /// If there is no such timer.
    pub fn cancel_timer(&mut self, timer: usize) {
        assert!(timer < PROTOCOL_TIMERS, "a process has {PROTOCOL_TIMERS} timers");
        self.world.timers.cancel(self.world.current, timer);
    }

    /// Has the failure detector watch one process, or none, in place of any other.
    ///
    /// After too long a silence it calls [`Election::on_suspicion`](crate::network::Election::on_suspicion) once, and stops
    /// watching. The protocol must ask for it with [`Needs::with_detector`](crate::network::Needs::with_detector).
    pub fn watch(&mut self, peer: Option<usize>) {
        let watcher = self.me();
        heartbeats::stop_watching(&mut self.world, watcher);
        if let Some(peer) = peer {
            heartbeats::start_watching(&mut self.world, watcher, peer);
        }
        self.flush_signals();
    }

    /// Moves the signals that the world has scheduled to the queue.
    #[inline]
    pub(crate) fn flush_signals(&mut self) {
        if !self.world.outbox.is_empty() {
            self.drain_outbox();
        }
    }

    fn drain_outbox(&mut self) {
        for ScheduledSignal { time, process, signal } in self.world.outbox.drain() {
            self.queue.push(time, Delivery { to: process as u32, content: Content::Signal(signal) });
        }
    }
}
