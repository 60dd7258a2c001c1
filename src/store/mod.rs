//! Tables as files, and the folders that hold them.

mod folder;
mod frame;

pub use folder::Folder;
pub use frame::{Encoding, encode};
