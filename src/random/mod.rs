//! Random streams, vector lanes and variates, which give the same bits on every machine.

pub(crate) mod alias;
mod coin;
pub(crate) mod lanes;
mod normal;
pub(crate) mod passage;
mod stream;
mod variates;

pub use coin::Coin;
pub use lanes::InstructionSet;
pub use normal::normal;
pub use stream::{Stream, Streams};
pub use variates::{below, binomial, exponential, gamma, uniform};
