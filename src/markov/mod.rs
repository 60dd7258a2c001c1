//! Markov chains that end in a stable state, and their exact solution.

mod absorbing;
mod listed;
mod tail_table;

pub(crate) use absorbing::{Absorbing, MAX_SECONDS, Transitions, Values};
pub(crate) use listed::{ChainCost, ListedChain};
pub(crate) use tail_table::TailTable;
