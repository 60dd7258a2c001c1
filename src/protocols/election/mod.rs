//! Elections among processes that have ids and exchange messages.

pub(crate) mod bully;
pub(crate) mod chang_roberts;
pub(crate) mod costs;
pub(crate) mod flood_max;
pub(crate) mod ghs;
pub(crate) mod le_lann;
pub(crate) mod lease;
pub(crate) mod link_reversal;
pub(crate) mod paxos;
pub(crate) mod peterson;
pub(crate) mod quorum;
pub(crate) mod raft;
pub(crate) mod ring_election;
pub(crate) mod tree_election;
