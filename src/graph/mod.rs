//! Graphs: the standard topologies, random ones, and those from a file.

mod adjacency;
pub(crate) mod edge_list;
mod file;
mod geometric;
mod shape;
mod topology;

pub(crate) use adjacency::Survey;
pub use adjacency::{Graph, Weight};
pub(crate) use edge_list::{AS_DELAYS, AS_DELAYS_WITH_SERVER, EdgeList};
pub(crate) use geometric::GeometricGraph;
pub use shape::Shape;
pub(crate) use topology::Topology;
