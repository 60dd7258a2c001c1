//! The discrete-event simulator.
//!
//! A [`World`](world::World) is the state of the network apart from its messages. It is made of parts that keep their
//! data private, and that do not know of the whole:
//!
//! - `processes`: each process's id, health and role.
//! - `beliefs`: whom each process takes for the leader, and its term.
//! - `links`: the graph, and which of its links work.
//! - `channels`: the delay, loss and duplication of messages. `fifo` keeps them in order.
//! - `timers`: each process's clock and timers.
//! - `detector`: who watches whom for the failure detector.
//! - `schedule`: when the next fault and the next move are due.
//! - `signal`: the events other than messages, on their way to the queue.
//! - `log`: the events for a trace.
//!
//! These files act on the whole, and each uses only those above it:
//!
//! - `world` puts the parts together, and `process_api` has what a handler may ask of it.
//! - `heartbeats` runs the failure detector, and `faults` carries out faults and moves.
//! - `context` adds the `queue` of future events, so that a handler can send messages and set timers.
//! - `engine` takes events from that queue, until one is for a handler.

mod beliefs;
mod channels;
pub(super) mod context;
mod detector;
pub(super) mod engine;
mod faults;
mod fifo;
mod heartbeats;
mod links;
pub(super) mod log;
mod process_api;
pub(super) mod processes;
mod queue;
mod schedule;
mod signal;
pub(super) mod timers;
pub(super) mod world;
