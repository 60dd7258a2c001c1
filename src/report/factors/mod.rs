//! The columns that tell result rows apart. Figures group by them, and tables pivot on them.
//!
//! The terms are those of the design of experiments. A *factor* is a column, such as `n` or `start`, and a *level* is
//! one of its values. An *entry* is a row as a figure or a table shows it, and is referred to by its index.
//!
//! | file | what it holds |
//! | --- | --- |
//! | `design` | The entries, the factors that vary among them, and the values that they share. |
//! | `factor` | One factor, and the grouping of entries. |
//! | `level` | One level. |
//! | `names` | Looking up a column by its name, and the symbol for it. |
//! | `titles` | What an axis calls a column or a measure. |

mod design;
mod factor;
mod level;
pub(super) mod names;
pub(super) mod titles;

pub(super) use design::{Design, Entry};
pub(super) use factor::{Factor, Group, group_by};
pub(super) use level::{Level, with_size_symbol};
