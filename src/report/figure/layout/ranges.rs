//! The values that the axes of each panel must cover.
//!
//! Panels share their ranges, so that a reader can compare them. But a claim that lies far from the data widens the
//! range of its own panel only, since it would flatten the data in all the others for nothing.

use super::axis::Extent;
use crate::report::figure::chart::{Chart, Panel, Position};

/// The panels share a range that covers all claims only if the data still fill this share of it.
const MIN_DATA_SHARE: f64 = 0.8;

/// What the two axes of one panel must cover.
#[derive(Clone, Copy, Default)]
pub struct PanelExtents {
    pub x: Extent,
    pub y: Extent,
}

impl PanelExtents {
    /// The extents of those `positions` that the ranges of a chart admit.
    fn of(positions: impl Iterator<Item = Position>, chart: &Chart) -> Self {
        let mut extents = Self::default();
        for (x, y) in positions.filter(|&(x, _)| !chart.x.excludes(x)) {
            extents.x.include(x, &chart.x.spacing);
            if !chart.y.excludes(y) {
                extents.y.include(y, &chart.y.spacing);
            }
        }
        extents
    }

    fn union(self, other: Self) -> Self {
        Self { x: self.x.union(other.x), y: self.y.union(other.y) }
    }
}

/// The extents of each panel of a chart.
pub fn of_panels(chart: &Chart) -> Vec<PanelExtents> {
    let data: Vec<_> = chart.panels.iter().map(|panel| PanelExtents::of(panel.data_positions(), chart)).collect();
    let claims_in = |panel: &Panel| PanelExtents::of(panel.claim_positions(), chart);
    let claims: Vec<_> = chart.panels.iter().map(claims_in).collect();
    if chart.has_separate_ranges {
        return data.into_iter().zip(claims).map(|(data, claims)| data.union(claims)).collect();
    }

    let all_data = data.into_iter().fold(PanelExtents::default(), PanelExtents::union);
    let all = claims.iter().copied().fold(all_data, PanelExtents::union);
    let can_share = all_data.y.spread() >= MIN_DATA_SHARE * all.y.spread();
    let with_own_claims = |claims: PanelExtents| PanelExtents { y: all_data.y.union(claims.y), ..all };
    claims.into_iter().map(|claims| if can_share { all } else { with_own_claims(claims) }).collect()
}
