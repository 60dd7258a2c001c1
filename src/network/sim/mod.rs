//! The discrete-event simulator.

pub(crate) mod context;
pub(crate) mod detector;
pub(crate) mod engine;
pub(crate) mod faults;
pub(crate) mod fifo;
pub(crate) mod init;
pub(crate) mod log;
pub(crate) mod process;
pub(crate) mod queue;
pub(crate) mod world;
