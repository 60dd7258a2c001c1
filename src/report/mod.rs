//! Results as people read them: short tables and figures.

mod digits;
#[cfg(feature = "figures")]
pub mod figure;
pub mod reference;
pub mod short;
mod text;

pub use text::{Markup, render};
