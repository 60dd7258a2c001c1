//! The parameters of a network.

pub(crate) mod assumptions;
pub(crate) mod delay;
pub(crate) mod ids;
pub(crate) mod link_delays;
pub(crate) mod needs;
pub(crate) mod resilience;
pub(crate) mod setup;
pub(crate) mod timeline;
