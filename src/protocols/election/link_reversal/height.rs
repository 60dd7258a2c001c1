//! Heights and their order. Each type here is compared field by field, so the order of its fields matters.

use std::cmp::Reverse;
use std::fmt::{self, Debug};

/// The height of one process. No two are equal, since each ends with its process's id.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Height {
    pub level: ReferenceLevel,
    /// Orders the processes on one level.
    pub offset: i64,
    pub leader: LeaderPair,
    pub id: u32,
}

/// A search for the leader. The default, which began at time 0, stands for no search.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReferenceLevel {
    pub began_at: u64,
    /// The id of the process that started the search.
    pub origin_id: u32,
    /// Whether the search has met a dead end, and is on its way back.
    pub is_reflected: bool,
}

/// A leader and the time of its election. The least pair prevails: the latest election, and then the least id.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LeaderPair {
    pub elected_at: Reverse<u64>,
    pub id: u32,
}

impl Height {
    /// The height of a process that elects itself at the time `clock`.
    pub fn of_new_leader(id: u32, clock: u64) -> Self {
        let leader = LeaderPair { elected_at: Reverse(clock), id };
        Self { level: ReferenceLevel::default(), offset: 0, leader, id }
    }

    /// Whether the process at this height is its own leader.
    pub fn leads(&self) -> bool {
        self.leader.id == self.id
    }

    /// Whether a neighbour at the `other` height keeps this process from being a sink.
    pub fn drains_to(&self, other: &Self) -> bool {
        other.leader != self.leader || other < self
    }
}

impl ReferenceLevel {
    pub fn is_search(&self) -> bool {
        self.began_at > 0
    }
}

/// A trace shows the paper's seven numbers, in which the time of the election is negated.
impl Debug for Height {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { level, offset, leader, id } = *self;
        let ReferenceLevel { began_at, origin_id, is_reflected } = level;
        let LeaderPair { elected_at: Reverse(elected_at), id: leader_id } = leader;
        let reflected_bit = u8::from(is_reflected);
        let negated_election = -i128::from(elected_at);
        write!(f, "Height({began_at} {origin_id} {reflected_bit} {offset} {negated_election} {leader_id} {id})")
    }
}
