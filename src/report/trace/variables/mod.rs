//! The trace of a trial whose processes have named variables, as those of a protocol file do.
//!
//! | file | job |
//! | --- | --- |
//! | `history.rs` | Keeps the steps of the trial, and gives the configuration after each. |
//! | `words.rs` | Values and moves in words. |
//! | `text.rs` | A line for each step. |
//! | `table.rs` | A table for programs, with a line for each process after each step. |
//! | `picture.rs` | Chooses the kind of picture, and the variables that it shows. |
//! | `space_time.rs` | The picture of a ring, a line or a population: each process against time. |
//! | `snapshots.rs` | The picture of any other graph: drawings of it at a few moments. |
//! | `animation.rs` | A page on which `player.js` plays the steps. |
//! | `palette.rs` | The colours of a variable's values, and their key. |
//! | `placement.rs` | Where the processes stand in a drawing of the graph. |

pub mod animation;
mod history;
mod palette;
pub mod picture;
mod placement;
mod snapshots;
mod space_time;
pub mod table;
pub mod text;
mod words;

pub use history::{History, HistoryCapacity, HistoryRecorder};
pub use placement::{UNDRAWN_CLIQUE, fitted_layout, on_circle, radius_among};
