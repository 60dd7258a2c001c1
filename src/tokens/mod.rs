//! Tokens on a ring.
//!
//! Where they vanish in pairs, a trial passes between three engines as its tokens thin out. `plan` picks the cheapest for each
//! token count, and the law of the moves is a parameter of all three.
//!
//! - `crowded` steps whole rings as bits, one trial to a vector lane.
//! - `near` leaps as many steps as the smallest gap allows, one trial to a vector lane.
//! - `far` leaps about the square of the distance between tokens, one trial at a time.
//!
//! `merging` leaps tokens that merge, and `walk` follows tokens step by step. [`Local`] samples any ring with a
//! [`LocalRule`]. `absorbing` solves the Markov chain of such a rule, or a `listed` one.

mod clock;
mod kernel;
mod lanes;
mod leaps;
mod motion;
mod plan;
mod start;
pub(crate) mod walk;

pub use kernel::RingKernel;
pub(crate) use leaps::merging::MergingKernel;
pub use motion::Motion;
pub use plan::{Engine, EnginePlan};
pub use start::{Configuration, Start};
