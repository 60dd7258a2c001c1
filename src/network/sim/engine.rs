//! Taking events from the queue, until one is for a handler.
//!
//! An election and mutual exclusion each have a loop of their own, which calls [`Context::next_input`] and hands the
//! result to the protocol. Most events are messages on an undisturbed network, so that case is inlined into the loop.

use std::fmt::Debug;

use super::context::{Content, Context, Delivery};
use super::processes::Health;
use super::queue::MAX_QUEUE_LEN;
use super::signal::Signal;
use super::timers::SILENCE_TIMER;
use super::{faults, heartbeats};
use crate::model::{Event, Trial, Visual};
use crate::network::config::setup::Setup;

/// The cancel flag and the caps are looked at once in a batch of this many events.
const EVENTS_PER_BATCH: u64 = 256;

/// What the current process is to handle.
pub enum Input<M> {
    Message {
        from: usize,
        message: M,
    },
    Timer(usize),
    Restart,
    Link {
        peer: usize,
        up: bool,
    },
    /// The failure detector suspects this peer.
    Suspect(usize),
    /// A fault or a move is due. The loop may look at the network as it was, and must then call [`Context::disturb`].
    Disturbance(Disturbance),
    /// The event was not for a handler.
    Nothing,
}

/// A change to the network that comes from outside.
#[derive(Clone, Copy)]
pub enum Disturbance {
    Fault,
    Move,
}

/// Why there is no next event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Nothing more happens, at least until the deadline.
    Quiet,
    /// The trial has met its cut or was cancelled, or its messages would fill the memory.
    Cut,
    /// The trial has used up its events. It can go on if its budget is renewed.
    EventCap,
}

/// How much longer a trial may go on.
pub struct Budget {
    /// The time after which nothing is of interest.
    pub deadline: u64,
    max_events: u64,
    events_left_in_batch: u64,
    events_left_after_batch: u64,
}

impl Budget {
    pub fn new(setup: &Setup) -> Self {
        Self {
            deadline: u64::MAX,
            max_events: setup.max_events,
            events_left_in_batch: 0,
            events_left_after_batch: setup.max_events,
        }
    }

    /// Allows the full number of events again.
    #[inline]
    pub fn renew(&mut self) {
        self.events_left_after_batch = self.max_events;
    }

    #[inline]
    fn start_batch(&mut self) -> Result<(), Halt> {
        if self.events_left_after_batch == 0 {
            return Err(Halt::EventCap);
        }
        self.events_left_in_batch = self.events_left_after_batch.min(EVENTS_PER_BATCH);
        self.events_left_after_batch -= self.events_left_in_batch;
        Ok(())
    }
}

impl<M: Clone + Debug> Context<M> {
    /// Makes the context in `slot` ready for a trial, and builds it if this is the first.
    /// The protocol takes `quiet_period` ticks to come to rest, which must be at least 1.
    pub(crate) fn begin_trial<'a>(
        slot: &'a mut Option<Self>,
        setup: &Setup,
        quiet_period: u64,
        trial: &Trial<'_, ()>,
        is_watched: bool,
    ) -> &'a mut Self {
        let context = slot.get_or_insert_with(|| Self::new(setup, trial.rng.clone()));
        context.reset(trial.rng.clone(), trial.cut(), is_watched, quiet_period);
        context
    }

    /// Moves on to the next event, and makes its process the current one.
    #[inline(always)]
    pub(crate) fn next_input(&mut self, budget: &mut Budget, trial: &Trial<'_, ()>) -> Result<Input<M>, Halt> {
        if budget.events_left_in_batch == 0 {
            if trial.must_stop(self.world.now) || self.queue.len() > MAX_QUEUE_LEN {
                return Err(Halt::Cut);
            }
            budget.start_batch()?;
        }
        let Some((time, delivery)) = self.queue.pop() else { return Err(Halt::Quiet) };
        if time > budget.deadline {
            return Err(Halt::Quiet);
        }
        budget.events_left_in_batch -= 1;
        self.world.now = time;
        self.world.current = delivery.to as usize;
        if time > self.cut {
            return Err(Halt::Cut);
        }
        match delivery.content {
            Content::Message { from, message: Some(message) } if !self.world.is_disturbed => {
                Ok(Input::Message { from: from as usize, message })
            }
            // On a large network these take long, and there may be many in one batch.
            Content::Signal(Signal::Fault | Signal::Move) if trial.must_stop(time) => Err(Halt::Cut),
            _ => Ok(self.deliver(delivery)),
        }
    }

    /// Decides what becomes of an event, given the health of the current process and the state of its links.
    #[inline(never)]
    fn deliver(&mut self, delivery: Delivery<M>) -> Input<M> {
        let process = self.world.current;
        let health = self.world.processes.health(process);
        match delivery.content {
            // These three happen whatever the health of the process.
            Content::Signal(Signal::Fault) => return Input::Disturbance(Disturbance::Fault),
            Content::Signal(Signal::Move) => return Input::Disturbance(Disturbance::Move),
            Content::Signal(Signal::HeartbeatDue { watcher, generation }) => {
                heartbeats::send(&mut self.world, process, watcher as usize, generation);
            }

            Content::Message { from, ref message } if message.is_none() || !self.can_receive(from as usize, health) => {
                self.world.log.record(self.world.now, Event::Dropped { from: from as usize, to: process });
            }
            _ if health == Health::Paused => self.hold(delivery),
            Content::Message { from, message } => {
                return message.map_or(Input::Nothing, |message| Input::Message { from: from as usize, message });
            }

            _ if health == Health::Crashed => {}
            Content::Signal(Signal::Heartbeat { from, generation }) => {
                heartbeats::receive(&mut self.world, from as usize, process, generation);
            }
            Content::Signal(Signal::Restart) => {
                self.world.processes.set_health(process, Health::Up);
                return Input::Restart;
            }
            Content::Signal(Signal::Link { peer, up }) => return Input::Link { peer: peer as usize, up },
            Content::Signal(Signal::Timer { timer, generation }) => return self.fire_timer(timer.into(), generation),
        }
        self.flush_signals();
        Input::Nothing
    }

    /// Keeps an event for the current process until it resumes.
    fn hold(&mut self, delivery: Delivery<M>) {
        if self.world.log.is_watched()
            && let Content::Message { from, message: Some(message) } = &delivery.content
        {
            let message = &format!("{message:?}");
            let waiting = Visual::Waiting { from: *from as usize, to: self.world.current, message };
            self.world.log.record_visual(self.world.now, waiting);
        }
        self.held.push(delivery);
    }

    /// Whether a message gets through to the current process, which has this health.
    #[inline]
    fn can_receive(&self, from: usize, health: Health) -> bool {
        matches!(health, Health::Up | Health::Paused) && self.world.links.reaches(from, self.world.current)
    }

    #[inline]
    fn fire_timer(&mut self, timer: usize, generation: u32) -> Input<M> {
        let process = self.world.current;
        if !self.world.timers.is_current(process, timer, generation) {
            return Input::Nothing;
        }
        if timer == SILENCE_TIMER {
            return heartbeats::stop_watching(&mut self.world, process).map_or(Input::Nothing, Input::Suspect);
        }
        Input::Timer(timer)
    }

    /// Carries out a fault or a move, with its effects on the events that are on their way.
    #[inline(never)]
    pub(crate) fn disturb(&mut self, disturbance: Disturbance) {
        match disturbance {
            Disturbance::Fault => faults::strike(&mut self.world, &mut self.victims),
            Disturbance::Move => faults::move_processes(&mut self.world),
        }
        if self.world.setup.reports_link_changes {
            self.destroy_messages_on_failed_links();
        }
        self.release_held_events();
        self.flush_signals();
    }

    /// A process that is told that a link has failed must get nothing that was sent before, even if the link comes
    /// back.
    fn destroy_messages_on_failed_links(&mut self) {
        let graph = self.world.links.graph();
        let destroy_if_link_failed = |delivery: &mut Delivery<M>| {
            if let Content::Message { from, message } = &mut delivery.content
                && graph.port(*from as usize, delivery.to as usize).is_none()
            {
                *message = None;
            }
        };
        self.queue.iter_mut().chain(&mut self.held).for_each(destroy_if_link_failed);
    }

    /// Puts the events of processes that are no longer paused back in the queue, ahead of all others.
    fn release_held_events(&mut self) {
        let now = self.world.now;
        let processes = &self.world.processes;
        let is_released = |delivery: &mut Delivery<M>| processes.health(delivery.to as usize) != Health::Paused;
        let mut released_count = 0;
        for delivery in self.held.extract_if(.., is_released) {
            self.queue.push(now, delivery);
            released_count += 1;
        }
        if released_count == 0 {
            return;
        }
        // Whatever else is due at this very tick came later than the held events. Queueing it again puts it behind
        // them.
        let others_due_now = self.queue.count_at(now) - released_count;
        for _ in 0..others_due_now {
            if let Some((time, delivery)) = self.queue.pop() {
                self.queue.push(time, delivery);
            }
        }
    }

    /// The time up to which the trial has been simulated. The event that ends a trial can lie beyond its cut.
    pub(crate) fn end_time(&self) -> u64 {
        self.world.now.min(self.cut)
    }

    /// Tells a trace why its trial was censored.
    pub(crate) fn explain_censoring(&mut self, halt: Halt) {
        let reason = match halt {
            Halt::Quiet => "nothing is left to happen",
            Halt::Cut if self.world.now <= self.cut => "too many messages are on their way",
            Halt::Cut => "the cut is reached",
            Halt::EventCap => "the cap on events is reached, which --max-events raises",
        };
        self.world.log.record(self.end_time(), Event::Remark(reason));
    }
}
