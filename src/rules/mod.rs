//! Protocols that are given as the rule which each process of a ring follows.

mod chain;
mod local;
mod necklaces;
mod operator;
mod rule;
mod stepper;

pub(crate) use chain::Chain;
pub use local::Local;
pub use rule::{LocalRule, RingProtocol, Schedule, Shortcut};
