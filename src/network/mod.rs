//! Processes that exchange messages on a faulty network, simulated event by event.
//!
//! A protocol is a set of handlers that change one process's state and act through a [`Context`].
//! The simulator owns everything else: delays, order, loss, faults, clocks and the graph.
//!
//! To write a protocol, start from [`Election`] or [`Exclusion`]. Each has a whole example. The functions of this
//! module, such as [`is_faultless`], state the assumptions under which a protocol's claims hold.
//!
//! Inside the simulator, time is a whole number of *ticks*. [`Setup`] converts between ticks and the user's unit,
//! which is that of `--delay`.
//!
//! | folder | job |
//! | --- | --- |
//! | `config/` | Declares the network's parameters, and checks their values at a point. |
//! | `sim/` | Simulates the network, whatever the protocol. |
//! | `election/` | Runs an [`Election`] on the simulator, and measures it. |
//! | `mutex/` | Runs an [`Exclusion`] on the simulator under a workload, and measures it. |

mod config;
mod election;
mod mutex;
mod sim;

pub use config::assumptions::{
    all_live_processes_start, constant_delay, has_bounded_delays, has_fifo_links, is_faultless, is_faultless_and_fifo,
    is_fixed_instance, is_reliable, keeps_time_on_plain_links, keeps_time_without_loss, links_and_diameter, mean_delay,
};
pub use config::delay::Delay;
pub use config::ids::{has_sorted_ids, listed_ids, starter_count};
pub use config::needs::Needs;
pub use config::resilience::Resilience;
pub use config::setup::Setup;
pub use election::handlers::Election;
pub use election::monitor::Safety;
pub use election::protocol::{Elect, ElectionScratch};
pub use mutex::handlers::Exclusion;
pub use mutex::protocol::{Exclude, ExclusionScratch};
pub use mutex::textbook::{Symbols, Textbook};
pub use sim::context::Context;
pub use sim::world::World;

pub use crate::graph::Shape;
