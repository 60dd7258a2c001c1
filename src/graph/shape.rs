//! The classes of graphs that protocols are written for.

/// The graphs that a protocol runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A ring.
    Ring,
    /// The complete graph.
    Complete,
    /// Any tree.
    Tree,
    /// Any connected graph.
    Connected,
    /// Any graph. Both ends of a link are told when it fails or comes up.
    Changing,
}
