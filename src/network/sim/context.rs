//! What a process can do while it handles an event.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use super::log::Logged;
use super::queue::Queue;
use super::world::{OWN_TIMERS, Signal, World};

/// An event on its way to a process.
pub(crate) struct Item<M> {
    pub to: u32,
    pub content: Content<M>,
}

pub(crate) enum Content<M> {
    /// It is `None` once its link has failed under it.
    Message {
        from: u32,
        message: Option<M>,
    },
    Signal(Signal),
}

/// The network as one process sees it: all of [`World`], and sending messages of type `M` and setting timers.
pub struct Context<M> {
    pub(crate) world: World,
    pub(crate) queue: Queue<Item<M>>,
    /// The events of paused processes.
    pub(crate) held: Vec<Item<M>>,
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
    /// Sends a message to a process.
    #[inline]
    pub fn send(&mut self, to: usize, message: M) {
        self.sent += 1;
        if self.troubled | self.sends_need_care {
            return self.send_at_risk(to, message);
        }
        let ticks = self.world.setup.delay.draw(&mut self.world.rng);
        let arrives = self.world.arrival_after(self.world.me, to, ticks);
        self.post(arrives, to, message);
    }

    #[inline(always)]
    fn post(&mut self, arrives: u64, to: usize, message: M) {
        let content = Content::Message { from: self.me as u32, message: Some(message) };
        self.queue.push(arrives, Item { to: to as u32, content });
    }

    #[inline(never)]
    fn send_at_risk(&mut self, to: usize, message: M) {
        let (from, now) = (self.me, self.now);
        let lost = self.loses(from, to);
        let twice = !lost && self.setup.duplication.is_some_and(|coin| coin.toss(&mut self.rng));
        for (copy, message) in std::iter::repeat_n(message, 1 + usize::from(twice)).enumerate() {
            // A lost message holds no other up. Its time only places it in a trace.
            let arrives = if lost { now.saturating_add(self.setup.delay.mean()) } else { self.arrival(from, to) };
            self.log.add(now, || Logged::Sent {
                from,
                to,
                arrives,
                lost,
                message: format!("{message:?}{}", if copy > 0 { " again" } else { "" }),
            });
            if !lost {
                self.post(arrives, to, message);
            }
        }
    }

    /// Sends a message to the next process on the ring.
    #[inline]
    pub fn pass(&mut self, message: M) {
        self.send(self.successor(), message);
    }

    /// Sends a message to each neighbour.
    pub fn broadcast(&mut self, message: M) {
        self.broadcast_except(self.me, message);
    }

    /// Sends a message to each neighbour but one.
    pub fn broadcast_except(&mut self, skipped: usize, message: M) {
        for port in 0..self.peers().len() {
            if self.peers()[port] != skipped {
                self.send(self.peers()[port], message.clone());
            }
        }
    }

    /// Makes one of this process's timers, numbered 0 to 3, ring once after so many ticks of its clock.
    /// Any earlier setting of that timer is forgotten.
    #[inline]
    pub fn set_timer(&mut self, timer: usize, ticks: u64) {
        assert!(timer < OWN_TIMERS, "a process has {OWN_TIMERS} timers");
        self.schedule_timer(timer, ticks);
    }

    /// The same for any timer, also the simulator's.
    pub(crate) fn schedule_timer(&mut self, timer: usize, ticks: u64) {
        let me = self.me;
        let content = Content::Signal(Signal::Timer { timer: timer as u8, stamp: self.restamp(me, timer) });
        self.queue.push(self.world.after(me, ticks), Item { to: me as u32, content });
    }

    /// Stops one of this process's timers.
    pub fn cancel_timer(&mut self, timer: usize) {
        assert!(timer < OWN_TIMERS, "a process has {OWN_TIMERS} timers");
        self.world.restamp(self.world.me, timer);
    }

    /// Has the failure detector watch one process, or none, in place of any other. It reports a suspicion once.
    pub fn watch(&mut self, peer: Option<usize>) {
        self.world.stop_watching(self.world.me);
        peer.into_iter().for_each(|peer| self.start_watching(peer));
        self.flush();
    }

    /// Queues the signals that the world has raised.
    #[inline]
    pub(crate) fn flush(&mut self) {
        if !self.world.outbox.is_empty() {
            self.empty_outbox();
        }
    }

    fn empty_outbox(&mut self) {
        for (time, to, signal) in self.world.outbox.drain(..) {
            self.queue.push(time, Item { to: to as u32, content: Content::Signal(signal) });
        }
    }
}
