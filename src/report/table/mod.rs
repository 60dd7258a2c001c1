//! Tables for people to read.

pub mod display;
pub(crate) mod forms;
pub(crate) mod markup;
pub mod pivot;
pub(crate) mod published;
pub mod reference;
