//! Watching a plain trial.

/// Something that happens in a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// These processes, in increasing order, now hold the tokens.
    Tokens(&'a [usize]),
    /// A process takes on a role.
    Role(usize, Role),
    /// A message leaves.
    Sent {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
        /// When it will arrive, in ticks.
        arrives: u64,
    },
}

/// Where a process stands in an election.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It may still win.
    Candidate,
    /// It has given up.
    Passive,
    /// It knows that it has won.
    Leader,
}

/// Receives a trial's events. The observer `()` ignores them and compiles to nothing.
pub trait Observer {
    /// Whether events are wanted, so that a trial can skip the work of describing them.
    const WATCHING: bool = true;

    /// Takes note of an event at `time`, in ticks.
    fn see(&mut self, time: u64, event: Event<'_>);
}

impl Observer for () {
    const WATCHING: bool = false;

    #[inline(always)]
    fn see(&mut self, _: u64, _: Event<'_>) {}
}

impl<F: FnMut(u64, Event<'_>)> Observer for F {
    fn see(&mut self, time: u64, event: Event<'_>) {
        self(time, event);
    }
}
