//! What the processes of Paxos send.

use std::fmt::{self, Debug};

/// A round, and the proposer's id to make it unique.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ballot(pub u64, pub u32);

/// A ballot, and the process that it would make leader.
pub type Proposal = (Ballot, usize);

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Prepare(Ballot),
    Promise(Ballot, Option<Proposal>),
    Accept(Ballot, usize),
    Accepted(Ballot),
    /// With the ballot that the sender has promised.
    Reject(Ballot),
    Chosen(usize),
}

/// An instance, and a step in it.
#[derive(Clone, Copy)]
pub struct Message(pub u64, pub Step);

impl Debug for Ballot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} #{}", self.1, self.0)
    }
}
