//! The engines that advance one trial by many steps at once.

pub(crate) mod far;
pub(crate) mod merging;
pub(crate) mod single_moves;
pub(crate) mod tables;
