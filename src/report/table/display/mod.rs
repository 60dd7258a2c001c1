//! The short forms of the tables: the columns that vary, and the digits that the errors justify.
//!
//! | file | what it holds |
//! | --- | --- |
//! | `summary`, `fits`, `power_laws`, `claims`, `checks`, `plan` | One table each. |
//! | `display_table` | A table with its heading and its notes, and how that is written. |
//! | `shared_values` | Moving what all lines share out of the columns. |

mod checks;
mod claims;
mod display_table;
mod fits;
mod plan;
mod power_laws;
mod shared_values;
mod summary;

pub use checks::{checks, counterexamples};
#[cfg(feature = "study")]
pub(in crate::report) use claims::superseded_note;
pub use claims::{claims, claims_that_matter};
pub(in crate::report) use display_table::Content;
pub use display_table::DisplayTable;
pub use fits::fits;
pub(crate) use plan::{PlanLine, plan};
pub use power_laws::power_laws;
pub(super) use shared_values::state_confidence;
pub(super) use summary::identify_rows;
pub use summary::{summary, summary_with_warnings};

pub use crate::report::claim_text::published;
pub(crate) use crate::report::digits::duration;
