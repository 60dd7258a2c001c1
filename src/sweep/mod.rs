//! From a request to result rows, and from rows to fits and verdicts.

mod checkpoint;
mod expand;
mod job;
mod precision;
mod prepared;
mod progress;
mod range;
mod rows;
mod runner;
mod sampling;

pub use checkpoint::{Checkpoint, Recalled};
pub use expand::Sweep;
pub use job::Job;
pub use precision::{FIRST_PILOT, Pilot};
pub use prepared::PreparedJob;
pub use progress::{Balance, Progress, Task};
pub use rows::columns::RowColumns;
pub use rows::distribution::Distribution;
pub use rows::filter::{Conditions, Filter};
pub use rows::metadata::{MeasureMetadata, PointMetadata};
pub use rows::rerun::commands;
pub use rows::row::{Evidence, Quantiles, Row};
pub use rows::search::{Search, SearchRank};
pub(crate) use rows::table::ArgumentColumn;
pub use rows::table::{Column, ColumnType, Table};
pub use runner::{Assignment, Runner};
pub use sampling::{Method, Sampling};

/// The most points in one run.
pub const MAX_POINTS: usize = 1_000_000;
