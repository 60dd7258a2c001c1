//! The variants of the election, as the kernels and the exact values tell them apart.

use super::unique_id::UniqueId;
use crate::model::Point;

#[derive(Clone, Copy, Debug)]
pub(super) enum Variant {
    /// `max-id`, and also `fokkink-pang-a`, which runs just like it on a sound network.
    MaxId {
        ids: u64,
    },
    FokkinkPangB,
    Coin,
    Volunteer,
    UniqueId(UniqueId),
}

impl Variant {
    pub(super) fn of(point: &Point) -> Self {
        match point.value("variant").name() {
            "volunteer" => Self::Volunteer,
            "unique-id" => Self::UniqueId(UniqueId { n: point.n(), ids: point.whole("ids") }),
            "coin" => Self::Coin,
            "fokkink-pang-b" => Self::FokkinkPangB,
            _ => Self::MaxId { ids: point.whole("ids") },
        }
    }
}
