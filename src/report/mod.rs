//! Results as people read them: tables, figures, traces and HTML pages.

mod claim_text;
mod digits;
mod factors;
#[cfg(feature = "figures")]
pub mod figure;
#[cfg(feature = "figures")]
mod html;
#[cfg(feature = "figures")]
pub mod page;
mod scale;
pub mod table;
#[cfg(feature = "figures")]
pub mod trace;
mod warnings;

pub use scale::Scale;
pub use table::forms::{Forms, Pieces};
pub use table::markup::Markup;
pub use warnings::warnings;
