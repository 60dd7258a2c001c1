//! Processes that exchange messages on a faulty network, simulated event by event.
//!
//! A protocol is a set of handlers that change one process's state and act through a [`Context`].
//! The simulator owns everything else: delays, order, loss, faults, clocks and the graph.

mod config;
mod election;
mod mutex;
mod sim;

pub use config::assumptions::{
    constant_delay, has_bounded_delays, has_every_starter, has_fifo_links, is_calm, is_faultless, is_fixed_instance,
    is_punctual, is_reliable, is_sound, links_and_diameter, mean_delay,
};
pub use config::delay::Delay;
pub use config::ids::{has_sorted_ids, listed_ids, starter_count};
pub use config::needs::Needs;
pub use config::resilience::Resilience;
pub use config::setup::Setup;
pub use election::monitor::Safety;
pub use election::protocol::{Arena, Elect, Election};
pub use mutex::protocol::{Exclude, Exclusion, Sites};
pub use mutex::textbook::{Symbols, Textbook};
pub use sim::context::Context;
pub use sim::world::World;

pub use crate::graph::Shape;
