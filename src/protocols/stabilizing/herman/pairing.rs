//! The distribution of the stabilization time from fixed tokens, by Balding's (1988) pairing formula.
//!
//! From tokens z₁ < … < z_M, P(T ≤ t) is the Pfaffian of the antisymmetric matrix with entries f(zⱼ − zᵢ) and a last
//! column of ones. In terms of the [`Modes`], f(d) = (2/N) Σ cot(πk/N)·sin(2πkd/N)·(1 − hₖ).
//!
//! As t grows, f(d) tends to 1 − 2d/N. The column of ones absorbs any multiple of d, so the matrix can be taken to tend
//! to all ones. The computation works with the *shortfall* of each entry from 1, which keeps small tails accurate.

use std::f64::consts::PI;

use super::modes::{Modes, UNDERFLOW};
use crate::numerics::Exact;
use crate::numerics::pfaffian::pfaffian;
use crate::numerics::waiting::Tails;

/// The largest argument of [`sine_minus_angle`].
const MAX_SERIES_ANGLE: f64 = 2.0;

/// A start with three or more fixed tokens.
pub(super) struct Pairing {
    modes: Modes,
    /// The gaps between the tokens in order round the ring, with the widest last.
    gaps: Vec<u64>,
    /// The distinct distances from a token to a later one, in increasing order.
    distances: Vec<u64>,
    /// For each entry above the matrix's diagonal, row by row, the index of its distance in `distances`.
    distance_indices: Vec<u32>,
    /// The least time in which the ring can stabilize.
    min_time: f64,
}

/// The shortfall of the matrix entry for each of a start's distances.
struct Shortfalls {
    by_distance: Vec<f64>,
    /// A bound on the error of each.
    error: f64,
}

impl Pairing {
    /// The `tokens` are at increasing positions.
    pub fn new(modes: Modes, tokens: &[u32]) -> Self {
        let gaps = gaps_with_widest_last(tokens, modes.n);
        let pair_distances = pair_distances(&gaps);
        let mut distances = pair_distances.clone();
        distances.sort_unstable();
        distances.dedup();
        let index_of = |distance: &u64| distances.partition_point(|other| other < distance) as u32;
        let distance_indices = pair_distances.iter().map(index_of).collect();
        let min_time = if modes.discrete { min_steps(&gaps) as f64 } else { f64::MIN_POSITIVE };
        Self { modes, gaps, distances, distance_indices, min_time }
    }

    /// The mean abc/DN, if there are three tokens with gaps a, b and c (McIver and Morgan 2005).
    pub fn mean_of_three(&self) -> Option<Exact> {
        let [a, b, c] = self.gaps[..] else { return None };
        let mean = (a * b) as f64 * c as f64 / (self.modes.diffusion * self.modes.n as f64);
        Some(Exact::relative(mean, 4.0 * f64::EPSILON))
    }

    /// The tails at a time that must be whole if the ring is synchronous.
    pub fn tails(&self, t: f64) -> Tails {
        if t < self.min_time { Tails::NOT_YET } else { self.smooth_tails(t) }
    }

    /// The tails as a smooth function of any time.
    pub fn smooth_tails(&self, t: f64) -> Tails {
        let shortfalls = self.shortfalls(t);
        let tokens = self.gaps.len();
        // The last column is all ones, so its shortfalls stay 0.
        let order = tokens + 1;
        let mut matrix = vec![0.0; order * order];
        let cells = (0..tokens).flat_map(|i| (i + 1..tokens).map(move |j| i * order + j));
        for (cell, &index) in cells.zip(&self.distance_indices) {
            matrix[cell] = shortfalls.by_distance[index as usize];
        }
        let pfaffian = pfaffian(&mut matrix, order, shortfalls.error);

        // The Pfaffian changes by about as much as each entry does.
        let error = self.distance_indices.len() as f64 * pfaffian.growth * shortfalls.error + UNDERFLOW;
        let tail = |value: f64| Exact { value: value.clamp(0.0, 1.0), error: error + 2.0 * f64::EPSILON * value.abs() };
        Tails { within: tail(libm::exp(pfaffian.ln)), beyond: tail(-libm::expm1(pfaffian.ln)) }
    }

    /// The shortfalls at time `t`, with the multiple of the distance that keeps them small.
    fn shortfalls(&self, t: f64) -> Shortfalls {
        let n = self.modes.n;
        // Tokens further apart than this cannot have met: it is nine standard deviations of their distance, and more.
        let horizon = (9.0 * (2.0 * self.modes.diffusion * t).sqrt()) as u64 + 20;
        // So early on, a pair cannot tell the ring from a much smaller one, which has far fewer modes that matter.
        let stand_in = Modes { n: n.min(horizon.saturating_mul(2).saturating_add(1)), ..self.modes };
        let series = SineSeries::new(stand_in, t);
        let rounding = f64::EPSILON * (12.0 + 4.0 * t / stand_in.time_constant());

        let extent = self.distances[self.distances.len() - 1];
        if series.max_angle(extent) <= MAX_SERIES_ANGLE {
            // The tokens form one tight cluster. The linear parts of the sines would cancel, so they are left out.
            let error = rounding * series.nonlinear_part(extent).abs();
            return self.tabulate(error, |distance| series.nonlinear_part(distance));
        }
        if stand_in.n == n {
            return self.tabulate(rounding * series.total_weight(), |distance| series.at(distance));
        }
        // A pair can meet across either of the two arcs between its tokens.
        let chance_not_met = |arc: u64| {
            if arc > horizon { 1.0 } else { series.at(arc) + 2.0 * arc as f64 / series.size }
        };
        let error = rounding * series.total_weight().max(1.0);
        self.tabulate(error, |distance| chance_not_met(distance) + (1.0 - chance_not_met(n - distance)))
    }

    fn tabulate(&self, error: f64, shortfall: impl Fn(u64) -> f64) -> Shortfalls {
        Shortfalls { by_distance: self.distances.iter().map(|&distance| shortfall(distance)).collect(), error }
    }
}

/// The gaps between `tokens` on a ring of `n`, rotated so that no distance between two tokens spans the widest.
fn gaps_with_widest_last(tokens: &[u32], n: u64) -> Vec<u64> {
    let mut positions: Vec<u64> = tokens.iter().copied().map(u64::from).collect();
    positions.push(positions[0] + n);
    let mut gaps: Vec<u64> = positions.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let widest = (0..gaps.len()).max_by_key(|&i| gaps[i]).unwrap_or(0);
    gaps.rotate_left(widest + 1);
    gaps
}

/// The distance from each token to each later one, row by row.
fn pair_distances(gaps: &[u64]) -> Vec<u64> {
    let inner_gaps = &gaps[..gaps.len() - 1];
    let mut distances = Vec::new();
    for first in 0..inner_gaps.len() {
        let mut distance = 0;
        for gap in &inner_gaps[first..] {
            distance += gap;
            distances.push(distance);
        }
    }
    distances
}

/// The fewest steps in which a ring with these `gaps` can stabilize.
///
/// All tokens but one survivor must pair off, which closes every second gap, and a gap shrinks by at most 1 in a step.
fn min_steps(gaps: &[u64]) -> u64 {
    let count = gaps.len();
    let widest_to_close = |survivor: usize| (1..count).step_by(2).map(|i| gaps[(survivor + i) % count]).max();
    (0..count).filter_map(widest_to_close).min().unwrap_or(0)
}

/// The sum (2/N) Σ cot(πk/N)·hₖ·sin(2πkd/N) at one time, as a function of the distance d.
struct SineSeries {
    /// N.
    size: f64,
    /// The weight of each sine that matters, from k = 1 on.
    weights: Vec<f64>,
}

impl SineSeries {
    fn new(modes: Modes, t: f64) -> Self {
        let size = modes.n as f64;
        let weights = modes.at(t).map(|mode| 2.0 / size / libm::tan(mode.angle) * libm::exp(mode.ln_remaining));
        Self { size, weights: weights.collect() }
    }

    /// The argument of the first sine.
    fn base_angle(&self, distance: u64) -> f64 {
        2.0 * PI * distance as f64 / self.size
    }

    /// The argument of the last sine.
    fn max_angle(&self, distance: u64) -> f64 {
        self.base_angle(distance) * self.weights.len() as f64
    }

    fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    fn at(&self, distance: u64) -> f64 {
        let (base_sin, base_cos) = libm::sincos(self.base_angle(distance));
        let mut sin = base_sin;
        let mut cos = base_cos;
        let mut sum = 0.0;
        for weight in &self.weights {
            sum += weight * sin;
            // The addition theorems give the next multiple of the angle.
            let next_sin = sin * base_cos + cos * base_sin;
            cos = cos * base_cos - sin * base_sin;
            sin = next_sin;
        }
        sum
    }

    /// The sum without its part that is linear in the distance. No angle may exceed [`MAX_SERIES_ANGLE`].
    fn nonlinear_part(&self, distance: u64) -> f64 {
        let angle = self.base_angle(distance);
        (1..).zip(&self.weights).map(|(k, weight)| weight * sine_minus_angle(f64::from(k) * angle)).sum()
    }
}

/// sin x − x without cancellation, from twelve terms of its Taylor series.
fn sine_minus_angle(x: f64) -> f64 {
    x * (1..=12).rev().fold(0.0, |sum, i| -(1.0 + sum) * x * x / f64::from(2 * i * (2 * i + 1)))
}

#[cfg(test)]
mod tests {
    use super::super::modes::ProductStart;
    use super::*;
    use crate::random::{Streams, below};

    /// Large rings take other paths: a smaller stand-in ring early on, and no linear terms for a cluster.
    #[test]
    fn the_pfaffian_has_the_known_means_on_large_rings() {
        let mut rng = Streams::new(1, "large").block(0);
        for case in 0..60 {
            let n = [101, 10_001, 2_000_001][case % 3];
            let mut draw_gap = || 1 + (below(&mut rng, n / 3) >> below(&mut rng, 20)) as u32;
            let a = draw_gap();
            let b = draw_gap();
            let modes = Modes { n, diffusion: [0.25, 0.21, 1e-4, 1.0][case % 4], discrete: case % 4 < 3 };
            let pairing = Pairing::new(modes, &[0, a, a + b]);

            let summed = modes.moments(|t| pairing.smooth_tails(t)).mean;
            let known = pairing.mean_of_three().unwrap();
            assert!((summed.value - known.value).abs() <= summed.error, "{a}, {b} on {modes:?}: {summed:?}");
            assert!(summed.error < 1e-7 * known.value, "{a}, {b} on {modes:?}: {summed:?}");
        }
    }

    #[test]
    fn the_pfaffian_of_the_full_start_is_the_product() {
        let modes = Modes { n: 151, diffusion: 0.21, discrete: true };
        let pairing = Pairing::new(modes, &(0..151).collect::<Vec<_>>());
        for t in [100.0, 2000.0, 100_000.0] {
            let paired = pairing.tails(t).beyond;
            let product = modes.product_tails(ProductStart::Full, t).beyond;
            let context = format!("{t}: {paired:?} and {product:?}");
            assert!((paired.value - product.value).abs() <= paired.error + product.error, "{context}");
            assert!(paired.error < 1e-7 * product.value, "{context}");
        }
    }
}
