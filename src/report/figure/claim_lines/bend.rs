//! Keeping the line of a series on its own side of a curved claim.
//!
//! A straight line between two values that are below a bound can pass above the bound's curve, and would seem to break
//! it. Such a segment is bent instead, so that its ratio to the claim changes evenly from one end to the other.

use crate::report::figure::chart::Position;

/// A ratio whose logarithm is smaller than this counts as 1.
const TOLERANCE: f64 = 1e-9;

/// Which axes are logarithmic, which decides where a straight line runs.
#[derive(Clone, Copy)]
pub struct Scales {
    pub is_log_x: bool,
    pub is_log_y: bool,
}

impl Scales {
    /// How far `x` lies from one value to another along the horizontal axis, from 0 to 1.
    fn share(self, x: f64, from: f64, to: f64) -> f64 {
        if self.is_log_x { (x / from).ln() / (to / from).ln() } else { (x - from) / (to - from) }
    }

    /// The height of a straight line at a `share` of its way.
    fn straight(self, share: f64, from: f64, to: f64) -> f64 {
        if self.is_log_y { from * (to / from).powf(share) } else { from + share * (to - from) }
    }
}

/// Bends each segment of a `path` that would cross a `curve` and come back. It returns whether there was any.
pub fn keep_to_own_side(path: &mut Vec<Position>, curve: &[Position], scales: Scales) -> bool {
    let mut bent = Vec::from_iter(path.first().copied());
    for &[from, to] in path.array_windows() {
        bent.extend(detour(from, to, curve, scales).unwrap_or_default());
        bent.push(to);
    }
    let has_changed = bent.len() > path.len();
    *path = bent;
    has_changed
}

/// The positions through which a segment must go instead, if it would cross the `curve` although its ends do not.
fn detour(
    (from_x, from_y): Position,
    (to_x, to_y): Position,
    curve: &[Position],
    scales: Scales,
) -> Option<Vec<Position>> {
    let index_of = |wanted: f64| curve.binary_search_by(|(x, _)| x.total_cmp(&wanted)).ok();
    let [(_, first), between @ .., (_, last)] = curve.get(index_of(from_x)?..=index_of(to_x)?)? else { return None };
    // The logarithm of a value's ratio to the claim is positive above it, and negative below.
    let gaps = [(from_y / first).ln(), (to_y / last).ln()];
    let is_above = |gap: &f64| *gap > TOLERANCE;
    let is_below = |gap: &f64| *gap < -TOLERANCE;
    if gaps.iter().any(|gap| !gap.is_finite()) || between.iter().any(|(_, y)| y.is_nan() || *y <= 0.0) {
        return None;
    }
    let share = |x: f64| scales.share(x, from_x, to_x);
    let straight: Vec<f64> = between.iter().map(|&(x, y)| (scales.straight(share(x), from_y, to_y) / y).ln()).collect();
    let strays_above = straight.iter().any(is_above) && !gaps.iter().any(is_above);
    let strays_below = straight.iter().any(is_below) && !gaps.iter().any(is_below);
    let follow = |&(x, y): &Position| (x, y * (gaps[0] + share(x) * (gaps[1] - gaps[0])).exp());
    (strays_above || strays_below).then(|| between.iter().map(follow).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINEAR: Scales = Scales { is_log_x: false, is_log_y: false };

    #[test]
    fn only_a_segment_that_would_seem_to_break_the_claim_is_bent() {
        let curve = [(1.0, 8.0), (2.0, 4.0), (3.0, 8.0)];
        let bent = |from: f64, to: f64| {
            let mut path = vec![(1.0, from), (3.0, to)];
            keep_to_own_side(&mut path, &curve, LINEAR).then(|| path[1].1.round())
        };
        assert_eq!(bent(6.0, 6.0), Some(3.0));
        assert_eq!(bent(8.0, 8.0), Some(4.0));
        assert_eq!(bent(3.0, 3.0), None, "it stays below");
        assert_eq!(bent(6.0, 9.0), None, "it does cross");
    }
}
