//! What the processes of Gallager-Humblet-Spira send.

use std::fmt::{self, Debug};

use crate::graph::Weight;
use crate::network::Context;

pub(super) type Net = Context<Message>;

/// The paper's seven messages.
#[derive(Clone, Copy)]
pub enum Message {
    /// A fragment of this level asks to join over its lightest outgoing link.
    Connect { level: u32 },
    /// Spreads a fragment's new level and core outward along its branches. With [`Phase::Find`], it starts a search.
    Initiate { level: u32, core: Edge, phase: Phase },
    /// Asks whether the link leads out of the fragment that has this level and core.
    Test { level: u32, core: Edge },
    /// The tested link leads to another fragment.
    Accept,
    /// The tested link stays within the fragment.
    Reject,
    /// Carries the lightest outgoing link on the sender's side towards the core.
    Report { best: Edge },
    /// Goes from the core to the process that has the fragment's lightest outgoing link.
    ChangeRoot,
}

/// A link, which is known and ordered by its weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge(pub(super) Weight);

impl Edge {
    /// Stands for no link at all. It is heavier than any link.
    pub(super) const NONE: Self = Self(Weight(u64::MAX, u32::MAX, u32::MAX));
}

/// Where a process stands in its fragment's search for the lightest outgoing link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// It has not woken up yet.
    #[default]
    Sleeping,
    /// It is searching, or waiting for reports.
    Find,
    /// It has no search to take part in, or has reported.
    Found,
}

/// A trace shows the fields without their names.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connect { level } => write!(f, "Connect({level})"),
            Self::Initiate { level, core, phase } => write!(f, "Initiate({level}, {core:?}, {phase:?})"),
            Self::Test { level, core } => write!(f, "Test({level}, {core:?})"),
            Self::Accept => f.write_str("Accept"),
            Self::Reject => f.write_str("Reject"),
            Self::Report { best } => write!(f, "Report({best:?})"),
            Self::ChangeRoot => f.write_str("ChangeRoot"),
        }
    }
}

/// A trace shows a link by its two ends.
impl Debug for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            return f.write_str("none");
        }
        let Weight(_, a, b) = self.0;
        write!(f, "{a}-{b}")
    }
}
