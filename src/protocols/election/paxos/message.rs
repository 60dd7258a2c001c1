//! What the processes of Paxos send.

use std::fmt::{self, Debug};

use crate::network::Context;

pub(super) type Net = Context<Message>;

/// A step in one instance of Paxos.
#[derive(Clone, Copy)]
pub struct Message {
    pub(super) instance: u64,
    pub(super) step: Step,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Asks an acceptor to take part in no lower ballot.
    Prepare(Ballot),
    /// Gives that promise, with the proposal that the acceptor has last accepted.
    Promise { ballot: Ballot, accepted: Option<Proposal> },
    /// Asks an acceptor to accept a proposal.
    Accept(Proposal),
    /// The acceptor has accepted the proposal of this ballot.
    Accepted(Ballot),
    /// Turns a request down, and names the ballot that the acceptor has promised.
    Reject { promised: Ballot },
    /// The instance has chosen this leader.
    Chosen { leader: usize },
}

/// Ballots are ordered by their round. The proposer's id breaks ties, so no two proposers share a ballot.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ballot {
    pub round: u64,
    pub proposer_id: u32,
}

/// A ballot and its value, which is the process that it would make leader. Proposals are ordered by their ballot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Proposal {
    pub ballot: Ballot,
    pub leader: usize,
}

/// A trace shows a message as in `Accept(2.4, 1) #0`: the step's fields without their names, and then the instance.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Step::Prepare(ballot) => write!(f, "Prepare({ballot:?})")?,
            Step::Promise { ballot, accepted } => write!(f, "Promise({ballot:?}, {accepted:?})")?,
            Step::Accept(Proposal { ballot, leader }) => write!(f, "Accept({ballot:?}, {leader})")?,
            Step::Accepted(ballot) => write!(f, "Accepted({ballot:?})")?,
            Step::Reject { promised } => write!(f, "Reject({promised:?})")?,
            Step::Chosen { leader } => write!(f, "Chosen({leader})")?,
        }
        write!(f, " #{}", self.instance)
    }
}

impl Debug for Ballot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.round, self.proposer_id)
    }
}

impl Debug for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:?}, {})", self.ballot, self.leader)
    }
}
