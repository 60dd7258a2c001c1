//! Claims as lines in a figure of means.
//!
//! | file | what it does |
//! | --- | --- |
//! | `curve` | Works out what one claim says along one series. |
//! | `lines` | Chooses which of those curves to draw. |
//! | `bend` | Keeps the line of a series from seeming to cross them. |
//! | `words` | Labels them, and explains them in the caption. |

mod bend;
mod curve;
mod lines;
mod words;

pub use bend::Scales;
pub use curve::{PlacedEntry, PlacedSeries};
pub use lines::ClaimLines;
