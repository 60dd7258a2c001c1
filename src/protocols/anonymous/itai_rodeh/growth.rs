//! How the measures of the Itai-Rodeh elections grow with the ring.

use crate::model::Point;
use crate::network;
use crate::stats::{Growth, Law};

/// The variants whose laws are known.
enum Kind {
    /// The greatest id goes on, out of N ids.
    GreatestOfN,
    Volunteer,
    Coin,
}

fn kind(point: &Point) -> Option<Kind> {
    match point.value("variant").name() {
        _ if !network::is_sound(point) => None,
        "max-id" | "fokkink-pang-a" => (point.whole("ids") == point.n()).then_some(Kind::GreatestOfN),
        "volunteer" => Some(Kind::Volunteer),
        "coin" => Some(Kind::Coin),
        _ => None,
    }
}

pub(super) fn of_rounds(point: &Point) -> Option<Growth> {
    Some(match kind(point)? {
        Kind::GreatestOfN | Kind::Volunteer => Growth::in_whole_powers(Law::Bounded),
        Kind::Coin => Growth::new(Law::Log, &[Law::Bounded]),
    })
}

pub(super) fn of_messages(point: &Point) -> Option<Growth> {
    Some(match kind(point)? {
        Kind::GreatestOfN | Kind::Coin => Growth::new(Law::NLog, &[Law::Linear]),
        Kind::Volunteer => Growth::in_whole_powers(Law::Linear),
    })
}

/// Under random delays messages wait for each other, which adds terms that are not known.
pub(super) fn of_time(point: &Point) -> Option<Growth> {
    match kind(point)? {
        Kind::Coin => None,
        _ if point.is("schedule", "sync") => Some(Growth::in_whole_powers(Law::Linear)),
        _ => Some(Law::Linear.into()),
    }
}
