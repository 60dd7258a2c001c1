//! Mutual exclusion on the network.

pub(crate) mod entry_stats;
pub(crate) mod protocol;
pub(crate) mod textbook;
pub(crate) mod workload;
