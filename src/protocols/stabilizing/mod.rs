//! Self-stabilizing token rings.

pub(crate) mod beauquier;
pub(crate) mod dijkstra;
pub(crate) mod herman;
pub(crate) mod herman_reducer;
pub(crate) mod israeli_jalfon;
