//! Watching a plain trial.
//!
//! A trial reports its [`Event`]s to an [`Observer`]. These events are all that a trace needs, so any protocol that
//! reports them can be shown as text, as a diagram and as an animation.

use std::fmt::{self, Debug, Display};

use super::Visual;
use super::variables::{Declaration, Step};

/// What follows the second copy of a message that a link has duplicated.
pub(crate) const DUPLICATE_SUFFIX: &str = " again";

/// Something that happens in a trial. It borrows its lists and texts, so an event that nobody watches costs nothing.
///
/// Processes are given by their numbers, from 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// These processes, in increasing order, now hold the tokens.
    Tokens(&'a [usize]),
    /// These are now the states of the processes. It follows [`Event::Tokens`] where the tokens do not imply the
    /// states.
    States(&'a [u8]),
    /// The same as [`Event::States`], where each state is a bit.
    Bits(&'a [bool]),
    /// A token moves. The next [`Event::Tokens`] says whether it is still there.
    Moved {
        /// Its holder.
        from: usize,
        /// Its next holder.
        to: usize,
    },
    /// A process does something that these words describe, such as "draws id 3".
    Note(usize, fmt::Arguments<'a>),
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
        /// Whether it is lost on the way instead.
        lost: bool,
        /// What it says.
        message: &'a dyn Debug,
    },
    /// A message that was due now is not delivered, because of a crash or a broken link.
    Dropped {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
    },
    /// A message arrives before one that was sent earlier on the same link. A trace finds this out by itself, so a
    /// trial does not report it.
    Overtook {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
        /// A sentence that names the messages.
        words: &'a str,
    },
    /// A link comes up or fails.
    Link {
        /// The processes that it joins.
        ends: [usize; 2],
        /// Whether it works now.
        up: bool,
    },
    /// A process stands here in a unit square. Without such an event, it stands on a circle.
    Place(usize, (f64, f64)),
    /// Something befalls the whole network, such as a partition.
    Remark(&'a str),
    /// The safety property is broken, in this way.
    Violation(&'a str),
    /// Something that only an animation shows.
    Visual(Visual<'a>),
    /// The processes have named variables. It is the trial's first event, and makes its trace one of [`Event::Step`]s,
    /// on the graph that any [`Event::Link`] and [`Event::Place`] describe.
    Declared(&'a Declaration),
    /// A trial with named variables starts, or has made a step.
    Step(&'a Step),
}

/// The part that a process plays at the moment. Until it says otherwise, it is passive.
// A diagram colours each role by its position in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It may still win.
    Candidate,
    /// It knows that it has won.
    Leader,
    /// It waits for the critical section.
    Waiting,
    /// It is in the critical section.
    Inside,
    /// It handles nothing for now.
    Paused,
    /// It has given up, or takes no part.
    #[default]
    Passive,
    /// It is down.
    Crashed,
}

impl Role {
    /// Whether only one process at a time should have this role.
    #[inline]
    pub(crate) fn is_privileged(self) -> bool {
        matches!(self, Self::Leader | Self::Inside)
    }
}

impl Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Candidate => "candidate",
            Self::Leader => "leader",
            Self::Waiting => "waiting",
            Self::Inside => "inside",
            Self::Paused => "paused",
            Self::Passive => "passive",
            Self::Crashed => "crashed",
        })
    }
}

/// Receives a trial's events.
///
/// Any closure `|time, event| …` is an observer. The observer `()` ignores all events and compiles to nothing.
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
