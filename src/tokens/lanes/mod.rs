//! The engines that run one trial in each vector lane.

pub(crate) mod crowded;
pub(crate) mod moves;
pub(crate) mod near;
pub(crate) mod packer;
pub(crate) mod pool;
