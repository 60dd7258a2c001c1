//! Tables for people to read.
//!
//! | module | what it does |
//! | --- | --- |
//! | [`display`] | Makes the short tables of results, fits, claims and planned runs. |
//! | [`pivot`] | Lays result rows out with a column for each value of a parameter. |
//! | [`reference`](mod@reference) | Lists what the protocols declare. |
//! | `forms` | Pairs each short table with its full form, which programs read. |
//! | `markup`, `text` | Write a table for the terminal, Markdown or LaTeX. |

pub mod display;
pub(super) mod forms;
pub(super) mod markup;
pub mod pivot;
pub mod reference;
mod text;
