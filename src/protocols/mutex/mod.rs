//! Mutual exclusion by messages.
//!
//! The processes that compete for the critical section are called *sites*. Each algorithm implements
//! [`Exclusion`](crate::network::Exclusion): a few handlers, which the simulator runs under a workload.
//!
//! | file | a site enters when |
//! | --- | --- |
//! | `central_mutex` | a coordinator grants its request |
//! | `lamport` | its request is first in a queue of which every site has a copy |
//! | `ricart_agrawala` | every other site has given its permission |
//! | `token_ring` | the token comes by on its way round a ring |
//! | `suzuki_kasami` | it gets the token, for which it has asked all sites |
//! | `singhal` | it gets the token, for which it has asked the likely holders |
//! | `raymond` | it gets the token, for which it has asked along a tree |
//!
//! Two more files hold what several of them share. `claims` has rows of the textbook's comparison table, and
//! `certainty` tells when a measure has only one possible value.
//!
//! In formulas N is the number of sites, T is the delay of a message, and E is the time in the critical section.

mod certainty;
mod claims;

pub(super) mod central_mutex;
pub(super) mod lamport;
pub(super) mod raymond;
pub(super) mod ricart_agrawala;
pub(super) mod singhal;
pub(super) mod suzuki_kasami;
pub(super) mod token_ring;
