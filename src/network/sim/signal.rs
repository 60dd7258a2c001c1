//! The events other than messages.
//!
//! The queue's type depends on the protocol's messages, but the world's does not. So the world leaves its signals in an
//! [`Outbox`], from which the context moves them to the queue.

/// An event other than a message.
#[derive(Clone, Copy, Debug)]
pub enum Signal {
    /// A timer is due. It fires only if it is still in this generation, and so has not been set again or cancelled.
    Timer { timer: u8, generation: u32 },
    /// A crashed process starts again.
    Restart,
    /// The link to a peer has come up or failed.
    Link { peer: u32, up: bool },
    /// It is time to send a heartbeat to a watcher, if its watch is still in this generation.
    HeartbeatDue { watcher: u32, generation: u32 },
    /// A heartbeat arrives. It counts only if the watch is still in this generation.
    Heartbeat { from: u32, generation: u32 },
    /// The next fault of the timeline is due.
    Fault,
    /// The processes move.
    Move,
}

/// A signal with its time and the process that gets it.
pub struct ScheduledSignal {
    pub time: u64,
    pub process: usize,
    pub signal: Signal,
}

/// Signals on their way to the queue, in the order in which they were scheduled.
#[derive(Default)]
pub struct Outbox(Vec<ScheduledSignal>);

impl Outbox {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn schedule(&mut self, time: u64, process: usize, signal: Signal) {
        self.0.push(ScheduledSignal { time, process, signal });
    }

    /// Schedules a signal for the whole network. Every event is for some process, so process 0 stands in.
    pub fn schedule_global(&mut self, time: u64, signal: Signal) {
        self.schedule(time, 0, signal);
    }

    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = ScheduledSignal> {
        self.0.drain(..)
    }
}
