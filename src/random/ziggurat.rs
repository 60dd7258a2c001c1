//! The normal and the exponential distribution, by the ziggurat method (Marsaglia and Tsang 2000).

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::LazyLock;

use rand::Rng;

use super::{Stream, uniform};

const LAYERS: usize = 256;

/// Layers of equal area that cover a density which falls from 1 at 0.
struct Ziggurat {
    /// The width of each layer from the bottom up; the bottom one is stretched to hold the tail.
    widths: [f64; LAYERS + 1],
    density: fn(f64) -> f64,
}

static NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let tail = 3.654_152_885_361_009;
    let tail_area = FRAC_PI_2.sqrt() * libm::erfc(tail * FRAC_1_SQRT_2);
    Ziggurat::new(|x| libm::exp(-0.5 * x * x), |y| (-2.0 * libm::log(y)).sqrt(), tail, tail_area)
});

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let tail = 7.697_117_470_131_05;
    Ziggurat::new(|x| libm::exp(-x), |y| -libm::log(y), tail, libm::exp(-tail))
});

impl Ziggurat {
    /// `tail` is where the tail must start for the last layer to end at the top.
    fn new(density: fn(f64) -> f64, inverse: fn(f64) -> f64, tail: f64, tail_area: f64) -> Self {
        let area = tail * density(tail) + tail_area;
        let mut widths = [0.0; LAYERS + 1];
        (widths[0], widths[1]) = (area / density(tail), tail);
        for layer in 2..LAYERS {
            widths[layer] = inverse(density(widths[layer - 1]) + area / widths[layer - 1]);
        }
        Self { widths, density }
    }

    /// A variate and a spare fair bit. `beyond` draws from the tail that starts at its argument.
    #[inline(always)]
    fn draw(&self, rng: &mut Stream, beyond: fn(&mut Stream, f64) -> f64) -> (f64, u64) {
        loop {
            let bits = rng.next_u64();
            let (layer, spare) = (bits as usize % LAYERS, bits >> 8 & 1);
            let x = ((bits >> 12) as i64 as f64 + 0.5) * f64::EPSILON * self.widths[layer];
            if x < self.widths[layer + 1] {
                return (x, spare);
            }
            std::hint::cold_path();
            if layer == 0 {
                return (beyond(rng, self.widths[1]), spare);
            }
            let [floor, ceiling, height] = [self.widths[layer], self.widths[layer + 1], x].map(self.density);
            if floor + uniform(rng) * (ceiling - floor) < height {
                return (x, spare);
            }
        }
    }
}

/// A standard normal variate.
#[inline]
pub fn normal(rng: &mut Stream) -> f64 {
    let (size, sign) = NORMAL.draw(rng, normal_beyond);
    f64::from_bits(size.to_bits() | sign << 63)
}

/// An exponential variate with mean 1.
#[inline]
pub fn exponential(rng: &mut Stream) -> f64 {
    EXPONENTIAL.draw(rng, |rng, tail| tail + exponential(rng)).0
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
        for Ziggurat { widths, density } in [&*NORMAL, &*EXPONENTIAL] {
            let area = |layer: usize| widths[layer] * (density(widths[layer + 1]) - density(widths[layer]));
            assert!((area(LAYERS - 1) / area(1) - 1.0).abs() < 1e-11);
        }
    }

    #[test]
    fn exponential_variates_have_their_law() {
        assert_law(20_000_000, 0.0..12.0, exponential, |x| 1.0 - (-x).exp());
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
