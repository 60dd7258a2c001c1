//! How the measures of the Itai-Rodeh elections grow with the ring.

use super::variant::Variant;
use crate::model::Point;
use crate::network;
use crate::stats::{Growth, Law};

/// The cases whose growth laws are known. All need a sound network.
enum KnownCase {
    /// The greatest id goes on, and there are N ids to draw from.
    MaxOfNIds,
    Volunteer,
    Coin,
}

impl KnownCase {
    fn of(point: &Point) -> Option<Self> {
        if !network::is_faultless_and_fifo(point) {
            return None;
        }
        match Variant::of(point) {
            Variant::MaxId { ids } if ids == point.n() => Some(Self::MaxOfNIds),
            Variant::Volunteer => Some(Self::Volunteer),
            Variant::Coin => Some(Self::Coin),
            _ => None,
        }
    }
}

pub(super) fn of_rounds(point: &Point) -> Option<Growth> {
    match KnownCase::of(point)? {
        KnownCase::MaxOfNIds | KnownCase::Volunteer => Some(Growth::in_whole_powers(Law::Bounded)),
        KnownCase::Coin => Some(Growth::new(Law::Log, &[Law::Bounded])),
    }
}

pub(super) fn of_messages(point: &Point) -> Option<Growth> {
    match KnownCase::of(point)? {
        KnownCase::MaxOfNIds | KnownCase::Coin => Some(Growth::new(Law::NLog, &[Law::Linear])),
        KnownCase::Volunteer => Some(Growth::in_whole_powers(Law::Linear)),
    }
}

pub(super) fn of_time(point: &Point) -> Option<Growth> {
    match KnownCase::of(point)? {
        KnownCase::Coin => None,
        _ if point.is("schedule", "sync") => Some(Growth::in_whole_powers(Law::Linear)),
        // Under random delays messages wait for each other, which adds lower terms that are not known.
        _ => Some(Law::Linear.into()),
    }
}
