//! Claims as lines in a figure of means.
//!
//! | file | what it does |
//! | --- | --- |
//! | `curve` | Works out what one claim says along one series. |
//! | `lines` | Chooses which of those curves to draw. |
//! | `words` | Labels them, and explains them in the caption. |

mod curve;
mod lines;
mod words;

pub use curve::{PlacedEntry, PlacedSeries};
pub use lines::ClaimLines;
