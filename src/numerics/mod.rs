//! Numerical building blocks that know nothing of protocols.

pub mod factorial;
pub mod least_squares;
pub mod search;
