//! Mutual exclusion by messages.

pub(crate) mod central_mutex;
pub(crate) mod handover;
pub(crate) mod lamport;
pub(crate) mod raymond;
pub(crate) mod ricart_agrawala;
pub(crate) mod singhal;
pub(crate) mod suzuki_kasami;
pub(crate) mod token_ring;
