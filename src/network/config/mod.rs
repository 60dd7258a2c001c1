//! The parameters of a network: declaring them, reading them at a point, and checking them.
//!
//! - `delay`, `link_delays`, `ids` and `timeline` each declare and parse the parameters of one subject.
//! - `options` declares the remaining ones, and reads a point's values with their types.
//! - `needs` is what a protocol asks of the network, which decides the parameters that it takes.
//! - `setup` is the network at one point, checked and in ticks.
//! - `assumptions` has the conditions on a point under which claims hold.
//! - `resilience` is what a protocol survives, and `rare_trials` works out from it how long a rare trial can last.

pub(super) mod assumptions;
pub(super) mod delay;
pub(super) mod ids;
pub(super) mod link_delays;
pub(super) mod needs;
pub(super) mod options;
pub(super) mod rare_trials;
pub(super) mod resilience;
pub(super) mod setup;
pub(super) mod timeline;
