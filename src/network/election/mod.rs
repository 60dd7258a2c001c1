//! Leader election on the network.
//!
//! - `handlers` has the trait [`Election`](handlers::Election), which a protocol implements.
//! - `protocol` runs those handlers on the simulator, as a [`Protocol`](crate::model::Protocol).
//! - `measures` declares what a trial measures.
//! - `monitor` watches a trial, checks its safety, and takes those measures.
//! - `leadership` and `components` tell the monitor whether the network, or each connected part of it, has a leader.
//! - `window` keeps the counts of a `--duration`.

mod components;
pub(super) mod handlers;
mod leadership;
mod measures;
pub(super) mod monitor;
pub(super) mod protocol;
mod window;
