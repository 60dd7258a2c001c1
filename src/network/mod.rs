//! Processes that exchange messages, simulated event by event.

mod delay;
mod simulator;

pub use delay::Delay;
pub use simulator::{Context, Election, Network, Node};
