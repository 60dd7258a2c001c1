//! Pivot tables: result rows laid out with a column for each value of a parameter.
//!
//! | file | what it does |
//! | --- | --- |
//! | `spec` | Says which columns go down and across, and what the cells show. |
//! | `arranged` | Chooses between a pivot table and a line for each row. |
//! | `grid` | Gives each row its cell. |
//! | `pivot_table` | Fills the cells, and adds the heading and the notes. |
//! | `published` | Finds what a claim says of one row. |
//! | `published_columns` | Puts those values and their formulas beside the cells. |

mod arranged;
mod grid;
mod pivot_table;
mod published;
mod published_columns;
mod spec;

pub use arranged::ArrangedRows;
pub use spec::TableSpec;
