//! Figures of result rows, as SVG, PNG, PDF or pgfplots. Start with [`Plot`].
//!
//! A figure is made in four steps, each in its own files:
//!
//! | step | file | what it does |
//! | --- | --- | --- |
//! | Ask | `plot`, `options`, `presentation` | Say what to show and how, with typed values. |
//! | | `size`, `range`, `names` | The author's lengths, ranges and names of series. |
//! | | `settings` | Reads all that from the text of a command line or a study file. |
//! | Chart | `selection` | Picks the rows, and tells whether they make a time course or a search. |
//! | | `data` | Finds their factors and their scale. |
//! | | `kinds/` | Turns them into a chart. **A new kind of figure goes here.** |
//! | | `arrange`, `series`, `factor_axis` | Sort them into panels and series, and along axes, for all kinds. |
//! | | `claim_lines/` | Makes lines of published claims. |
//! | | `caption` | Writes the note and the caption. |
//! | | `chart`, `style` | Hold the outcome: shapes in the coordinates of the data, and how each looks. |
//! | Lay out | `layout/` | Gives everything its place on the page, and chooses the ticks. |
//! | | `geometry`, `text`, `font` | Clip shapes, and measure and wrap text. |
//! | Export | `svg/`, `pgfplots/` | Write a chart and its layout in those two languages. |
//! | | `image` | Encodes a figure in each file format. PNG and PDF are rendered from the SVG. |
//!
//! A picture of the variables of a trial is not a chart but a `sheet/`, which has a layout of its own.

mod arrange;
mod caption;
pub(super) mod chart;
mod claim_lines;
mod data;
mod factor_axis;
mod font;
mod geometry;
mod image;
mod kinds;
mod layout;
mod names;
mod options;
mod pgfplots;
mod plot;
mod presentation;
mod range;
mod selection;
mod series;
mod settings;
pub(super) mod sheet;
mod size;
pub(super) mod style;
mod svg;
mod text;

pub use data::Material;
pub use image::Image;
pub use kinds::PlotKind;
pub use options::{ClaimSelection, Part};
pub(super) use plot::Drawing;
pub use plot::Plot;
pub use presentation::LegendPlace;
pub use size::{Length, Width};
