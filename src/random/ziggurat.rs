//! The normal and the exponential distribution, by the ziggurat method (Marsaglia and Tsang 2000).
//!
//! A stack of rectangular layers of equal area covers the density. A draw picks a layer and a point along it. Nearly
//! always the point lies under the layer above, and so under the density, and is returned at once. Otherwise it is
//! tested against the density itself, or in the bottom layer is replaced by a draw from the tail.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::LazyLock;

use rand::Rng;

use super::Stream;
use super::uniform::{uniform, uniform_from_bits};

const LAYER_BITS: u32 = 8;
const LAYERS: usize = 1 << LAYER_BITS;

/// Layers of equal area that cover a density which falls from 1 at 0.
struct Ziggurat {
    /// The width of each layer from the bottom up, and then 0. The bottom one is stretched to hold the tail's area.
    widths: [f64; LAYERS + 1],
    density: fn(f64) -> f64,
}

/// The ziggurat for the absolute value of a normal variate.
static NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let density = |x: f64| libm::exp(-0.5 * x * x);
    let inverse = |y: f64| (-2.0 * libm::log(y)).sqrt();
    let tail_start = 3.654_152_885_361_009;
    let tail_area = FRAC_PI_2.sqrt() * libm::erfc(tail_start * FRAC_1_SQRT_2);
    Ziggurat::new(density, inverse, tail_start, tail_area)
});

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let density = |x: f64| libm::exp(-x);
    let inverse = |y: f64| -libm::log(y);
    let tail_start = 7.697_117_470_131_05;
    let tail_area = libm::exp(-tail_start);
    Ziggurat::new(density, inverse, tail_start, tail_area)
});

impl Ziggurat {
    /// `tail_start` must be the value for which the last layer ends at the top of the density.
    fn new(density: fn(f64) -> f64, inverse: fn(f64) -> f64, tail_start: f64, tail_area: f64) -> Self {
        let layer_area = tail_start * density(tail_start) + tail_area;
        let mut widths = [0.0; LAYERS + 1];
        widths[0] = layer_area / density(tail_start);
        widths[1] = tail_start;
        for layer in 2..LAYERS {
            let width_below = widths[layer - 1];
            widths[layer] = inverse(density(width_below) + layer_area / width_below);
        }
        Self { widths, density }
    }

    /// Returns a variate and a spare fair bit. `draw_tail` draws from the tail that starts at its argument.
    #[inline(always)]
    fn draw(&self, rng: &mut Stream, draw_tail: fn(&mut Stream, f64) -> f64) -> (f64, u64) {
        loop {
            // One word supplies the layer, the spare bit and the point, from separate bits.
            let bits = rng.next_u64();
            let layer = bits as usize % LAYERS;
            let spare_bit = (bits >> LAYER_BITS) & 1;
            let x = uniform_from_bits(bits) * self.widths[layer];
            if x < self.widths[layer + 1] {
                return (x, spare_bit);
            }
            std::hint::cold_path();
            if layer == 0 {
                return (draw_tail(rng, self.widths[1]), spare_bit);
            }
            let bottom = (self.density)(self.widths[layer]);
            let top = (self.density)(self.widths[layer + 1]);
            let density = (self.density)(x);
            if bottom + uniform(rng) * (top - bottom) < density {
                return (x, spare_bit);
            }
        }
    }
}

/// A standard normal variate.
#[inline]
pub fn normal(rng: &mut Stream) -> f64 {
    let (magnitude, sign_bit) = NORMAL.draw(rng, normal_tail);
    f64::from_bits(magnitude.to_bits() | (sign_bit << 63))
}

/// An exponential variate with mean 1.
#[inline]
pub fn exponential(rng: &mut Stream) -> f64 {
    // The distribution has no memory, so its tail is a shifted copy of the whole.
    let (variate, _) = EXPONENTIAL.draw(rng, |rng, tail_start| tail_start + exponential(rng));
    variate
}

/// The absolute value of a standard normal variate, given that it exceeds `limit`.
pub(super) fn normal_tail(rng: &mut Stream, limit: f64) -> f64 {
    /// Below this limit, whole normal variates are drawn until one is large enough.
    const MIN_DISTANT_LIMIT: f64 = 1.3;
    loop {
        if limit < MIN_DISTANT_LIMIT {
            let x = normal(rng).abs();
            if x > limit {
                return x;
            }
        } else {
            // An exponential excess over the limit is accepted with probability exp(−excess²/2).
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
            let draw = |rng: &mut Stream| normal_tail(rng, limit);
            assert_law(500_000, limit..limit + 2.0, draw, |x| 1.0 - upper_tail(x) / upper_tail(limit));
        }
    }
}
