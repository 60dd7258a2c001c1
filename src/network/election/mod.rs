//! Leader election on the network.

pub(crate) mod components;
pub(crate) mod leadership;
pub(crate) mod monitor;
pub(crate) mod protocol;
pub(crate) mod window;
