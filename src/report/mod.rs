//! Results as people read them: tables, figures, traces and HTML pages.
//!
//! | module | what it does |
//! | --- | --- |
//! | [`table`] | Tables for the terminal, Markdown and LaTeX. |
//! | `figure` | Figures as SVG, PNG and PDF. |
//! | `page` | The HTML report on a result folder. |
//! | `trace` | A single trial as text, a diagram or an animation. |
//!
//! Figures and traces need the feature `figures`, and the page needs `study`. All four build on these private modules:
//!
//! | module | what it does |
//! | --- | --- |
//! | `factors` | Finds the columns that tell result rows apart. |
//! | `comparison` | Divides values by those of baseline rows. |
//! | `scale` | Divides values by a growth law. |
//! | `digits` | Formats numbers, intervals and durations. |
//! | `claim_text` | Formats the formulas and sources of claims. |
//! | `answer` | Sums up the findings in a sentence or two. |
//! | `glossary` | Defines the symbols that a reader meets. |
//! | `wrap` | Breaks text into lines that fit a terminal. |
//! | `latex` | Writes text for LaTeX, with or without mathematics. |
//! | `warnings` | Explains the rows that lack a mean or a limit. |
//! | `html` | Supplies the frame of a page. |

mod answer;
mod claim_text;
mod comparison;
mod digits;
mod factors;
#[cfg(feature = "figures")]
pub mod figure;
mod glossary;
#[cfg(feature = "figures")]
mod html;
mod latex;
#[cfg(feature = "study")]
pub(crate) mod page;
mod scale;
pub mod table;
#[cfg(feature = "figures")]
pub mod trace;
mod warnings;
mod wrap;

pub use answer::{answer, beside_headlines};
pub use scale::Scale;
pub use table::forms::{TableForms, TablePieces};
pub use table::markup::Markup;
pub use warnings::warnings;
#[cfg(feature = "cli")]
pub(crate) use wrap::fit_text;
