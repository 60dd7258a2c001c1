//! What follows from result rows: fitted growth laws, verdicts on claims, and searches for an optimum.

mod optimize;
mod series;
mod verdict;

pub use optimize::{Optimization, Searched, run_all};
pub use series::{Quality, Series, SeriesFit};
pub use verdict::{FALSE_ALARMS, Judgement, Test, Verdict, judge};
