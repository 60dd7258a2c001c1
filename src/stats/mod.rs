//! Tallies that add exactly, honest intervals, and fits of growth laws.

mod fit;
mod histogram;
mod interval;
mod law;
mod sums;
mod tally;

pub use fit::{Coefficient, Fit, Observation};
pub use interval::{Interval, Moments, Proportion, normal_critical, quantile_ranks};
pub use law::{Growth, Law, Term};
pub use tally::Tally;
