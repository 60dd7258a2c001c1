//! Figures: what to show ([`Plot`]), the marks that show it, and their drawing and export.

mod axis;
mod chart;
mod draw;
mod export;
mod pen;
mod plot;
mod scale;

pub use export::Image;
pub use plot::Plot;
pub use scale::Scale;
