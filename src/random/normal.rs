//! The standard normal distribution, by the ziggurat method (Marsaglia and Tsang 2000).

use std::sync::LazyLock;

use rand::Rng;

use super::{Stream, exponential, uniform};

const LAYERS: usize = 256;
/// Where the tail starts, if 256 layers of equal area are to cover the density.
const TAIL: f64 = 3.654_152_885_361_009;

fn density(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

/// The half-width of each layer from the bottom up; the bottom one is stretched to hold the tail.
static WIDTHS: LazyLock<[f64; LAYERS + 1]> = LazyLock::new(|| {
    let tail_area = std::f64::consts::FRAC_PI_2.sqrt() * libm::erfc(TAIL * std::f64::consts::FRAC_1_SQRT_2);
    let area = TAIL * density(TAIL) + tail_area;
    let mut widths = [0.0; LAYERS + 1];
    (widths[0], widths[1]) = (area / density(TAIL), TAIL);
    for layer in 2..LAYERS {
        let below = widths[layer - 1];
        widths[layer] = (-2.0 * libm::log(density(below) + area / below)).sqrt();
    }
    widths
});

/// A standard normal variate.
#[inline]
pub fn normal(rng: &mut Stream) -> f64 {
    let widths = &*WIDTHS;
    loop {
        let bits = rng.next_u64();
        let layer = bits as usize % LAYERS;
        let x = ((bits as i64 >> 11) as f64 + 0.5) * f64::EPSILON * widths[layer];
        if x.abs() < widths[layer + 1] {
            return x;
        }
        if layer == 0 {
            return normal_beyond(rng, TAIL).copysign(x);
        }
        let (floor, ceiling) = (density(widths[layer]), density(widths[layer + 1]));
        if floor + uniform(rng) * (ceiling - floor) < density(x) {
            return x;
        }
    }
}

/// The size of a standard normal variate, given that it exceeds `limit`.
pub(super) fn normal_beyond(rng: &mut Stream, limit: f64) -> f64 {
    loop {
        if limit < 1.3 {
            let x = normal(rng).abs();
            if x > limit {
                return x;
            }
        } else {
            let excess = exponential(rng) / limit;
            if 2.0 * exponential(rng) > excess * excess {
                return limit + excess;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;

    fn upper_tail(x: f64) -> f64 {
        0.5 * libm::erfc(x / 2f64.sqrt())
    }

    #[test]
    fn the_top_layer_has_the_area_of_the_others() {
        let area = |layer: usize| WIDTHS[layer] * (density(WIDTHS[layer + 1]) - density(WIDTHS[layer]));
        assert!((area(LAYERS - 1) / area(1) - 1.0).abs() < 1e-11);
    }

    #[test]
    fn the_body_and_the_tails_have_the_normal_law() {
        assert_law(20_000_000, -5.0..5.0, normal, |x| upper_tail(-x));
        for limit in [0.5, 2.0, 6.0] {
            let draw = |rng: &mut Stream| normal_beyond(rng, limit);
            assert_law(500_000, limit..limit + 2.0, draw, |x| 1.0 - upper_tail(x) / upper_tail(limit));
        }
    }
}
