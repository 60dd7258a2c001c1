//! Randomized elections among processes that have no ids.
//!
//! | folder | the processes communicate through | they break the symmetry by |
//! | --- | --- | --- |
//! | `itai_rodeh` | messages on a one-way ring | drawing ids or bits, or volunteering |
//! | `coin_flip` | a channel that tells whether none, one or several remain | flipping coins, with the losers dropping out |
//! | `radio` | a slotted channel on which a collision sounds like silence | sending at random until one is alone |
//! | `splitter` | shared registers | racing through splitters, with coins to break ties |
//! | `sublinear` | messages on a complete network | sending random ranks to random referees |
//!
//! The folders are laid out alike, and `itai_rodeh` has the same parts for each of its variants:
//!
//! - `mod.rs` describes the algorithm, and has its declaration, its constructor and its claims.
//! - `rules.rs` has the *plain trial*, which follows the rules process by process and can be watched.
//! - `kernel.rs`, if there is one, samples trials of the same distribution in far fewer draws.
//! - `exact.rs` computes values that the samples can be compared with.

pub(super) mod coin_flip;
pub(super) mod itai_rodeh;
pub(super) mod radio;
pub(super) mod splitter;
pub(super) mod sublinear;
