//! Randomized elections among processes that have no ids.

pub(crate) mod coin_flip;
pub(crate) mod itai_rodeh;
pub(crate) mod radio;
pub(crate) mod splitter;
pub(crate) mod sublinear;
