//! A figure made of sections, each with a key of its own colours. Traces show variables in this way.
//!
//! | file | job |
//! | --- | --- |
//! | `mod.rs` | A [`Sheet`] as data. |
//! | `page.rs` | Stacks the title, the sections and the note. |
//! | `key.rs` | The heading of a section, with its key. |
//! | `mosaic.rs` | A section that is a grid of coloured cells between two axes. |
//! | `graphs.rs` | A section that is a series of drawings of a graph. |

mod graphs;
mod key;
mod mosaic;
mod page;

pub use self::graphs::{Graphs, Node, Snapshot};
pub use self::mosaic::{Mosaic, MosaicAxis};
pub(super) use self::page::svg;
pub use super::style::Colour;
use super::style::{INK, WHITE};

/// Everything that such a figure shows.
pub struct Sheet {
    pub title: String,
    /// From the top down.
    pub sections: Vec<Section>,
    /// The paragraphs below the sections.
    pub notes: Vec<String>,
}

/// A picture, below a line that names it and explains its colours.
pub struct Section {
    pub heading: String,
    pub key: Vec<KeyEntry>,
    pub body: Body,
}

/// The picture of a section.
pub enum Body {
    Mosaic(Box<Mosaic>),
    Graphs(Graphs),
}

/// A sample of a mark, and what that means.
pub enum KeyEntry {
    Swatch(Colour, String),
    /// The colours of [`scale_colour`], with the values at their two ends.
    Scale {
        low: String,
        high: String,
    },
    /// The outline of a [`Node`] that is ringed.
    Ring(String),
    Arrow(String),
}

/// How a cell or a node looks.
#[derive(Clone)]
pub struct Tile {
    pub colour: Colour,
    /// It is written on the tile if all tiles have room for theirs.
    pub label: String,
}

/// The colour at a `share` of a scale, from 0 to 1.
pub fn scale_colour(share: f64) -> Colour {
    Colour::on_scale(share)
}

/// The colour of text that can be read on a `background`.
pub fn ink_on(background: Colour) -> Colour {
    let Colour(red, green, blue) = background;
    // These are the weights of ITU-R BT.601.
    let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    if brightness > 135.0 { INK } else { WHITE }
}
