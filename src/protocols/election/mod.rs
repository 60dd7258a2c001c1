//! Leader elections among processes that exchange messages. Each implements [`Election`](crate::network::Election).
//!
//! | protocol | network | how the leader is found |
//! | --- | --- | --- |
//! | [`le_lann`] | ring | Every id goes all the way round. |
//! | [`chang_roberts`] | ring | An id goes round until it meets a greater one. |
//! | [`peterson`] | ring | Each phase halves the candidates. |
//! | [`ring_election`] | ring with dead processes | One lap finds the greatest id, and a second announces it. |
//! | [`flood_max`] | connected graph | The greatest id is flooded. |
//! | [`tree_election`] | tree | Messages move inward from the leaves until two cross. |
//! | [`ghs`] | connected graph | Fragments merge into the minimum spanning tree. |
//! | [`bully`] | complete graph with crashes | A process wins if no greater one answers in time. |
//! | [`raft`] | complete graph with any fault | A majority votes for one candidate in each term. |
//! | [`paxos`] | complete graph with any fault | A majority accepts one value in each instance. |
//! | [`lease`] | a store and its clients | The store grants a lease to one client at a time. |
//! | [`link_reversal`] | changing graph | Links are turned until they all lead to the leader. |
//!
//! The protocols share four modules:
//!
//! - [`claim`] writes claims and expected growth into a declaration.
//! - [`costs`] holds the means that a formula gives.
//! - [`quorum`] collects answers from a majority.
//! - [`size`] gives the sizes that the formulas need, such as the number of live processes.
//!
//! # Adding an election
//!
//! Give it a file here, in the order that the others have: the algorithm and its source in the header; the types; the
//! `Election` impl, with the declaration, the constructor and the handlers; the rules that the handlers call; the
//! claims and exact values; the tests. [`le_lann`] is the shortest to copy. A long protocol becomes a folder, as
//! [`raft`] is. Then list it above, export it from `protocols/mod.rs`, add it to [`registry`](super::registry), and
//! test it in `tests/protocols`.
//!
//! Traces show each message in its `Debug` form, so that form is part of a protocol's output.

pub(super) mod bully;
pub(super) mod chang_roberts;
pub(super) mod flood_max;
pub(super) mod ghs;
pub(super) mod le_lann;
pub(super) mod lease;
pub(super) mod link_reversal;
pub(super) mod paxos;
pub(super) mod peterson;
pub(super) mod raft;
pub(super) mod ring_election;
pub(super) mod tree_election;

mod claim;
mod costs;
mod quorum;
mod size;
