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

pub use checkpoint::{Ledger, Recalled};
pub use expand::Sweep;
pub use job::Job;
pub use precision::{FIRST_PILOT, Pilot};
pub use prepared::Work;
pub use progress::{Balance, Progress, Task};
pub use rows::columns::RowColumns;
pub use rows::distribution::Distribution;
pub use rows::filter::{Conditions, Filter};
pub use rows::metadata::{Facts, MeasureFacts};
pub use rows::rerun::commands;
pub use rows::row::{Evidence, Row};
pub use rows::search::{Search, Standing};
pub(crate) use rows::table::ArgumentColumn;
pub use rows::table::{Column, Kind, Table};
pub use runner::{Assignment, Runner};
pub use sampling::{Method, Sampling};

/// The most points in one run.
pub const MAX_POINTS: usize = 1_000_000;
