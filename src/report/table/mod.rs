//! Tables for people to read.
//!
//! | module | what it does |
//! | --- | --- |
//! | [`display`] | Makes the short tables of results, fits, claims and planned runs. |
//! | [`pivot`] | Lays result rows out with a column for each value of a parameter. |
//! | [`reference`](mod@reference) | Lists what the protocols declare. |
//! | `ratios` | Lists rows with their ratios to their baselines. |
//! | `forms` | Pairs each short table with its full form, which programs read. |
//! | `markup`, `text` | Write a table for the terminal, Markdown or LaTeX. |
//! | `terminal`, `latex` | Fit it to a narrow terminal, and give it what a paper needs. |
//!
//! ```
//! use selfstab::report::{Markup, table::display};
//! use selfstab::sweep::{Sampling, Sweep};
//!
//! let rows = Sweep::new("herman").values("n", [5, 9]).run(&selfstab::protocols::registry(), &Sampling::exact())?;
//! assert!(display::summary(&rows).render(Markup::Latex).contains("\\begin{tabular}"));
//! # Ok::<(), selfstab::Error>(())
//! ```

pub mod display;
pub(super) mod forms;
mod latex;
pub(super) mod markup;
pub mod pivot;
mod ratios;
pub mod reference;
mod terminal;
mod text;

pub use latex::Caption;
