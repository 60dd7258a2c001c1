//! The gamma distribution with a whole shape (Marsaglia and Tsang 2000).
//!
//! The method proposes d(1 + y)³, where y is a normal variate scaled by c, and corrects it by rejection.
//! The constants c and d are named as in the paper.

use super::Stream;
use super::uniform::uniform;
use super::ziggurat::normal;

/// The time of the `count`-th event of a Poisson process with rate 1, which is a gamma variate of that shape.
#[inline]
pub fn gamma(rng: &mut Stream, count: u64) -> f64 {
    if count == 0 {
        return 0.0;
    }
    let d = count as f64 - 1.0 / 3.0;
    let c = 1.0 / (9.0 * d).sqrt();
    loop {
        let y = c * normal(rng);
        let u = uniform(rng);
        if y <= -1.0 {
            continue;
        }
        // The logarithm of the chance to accept is 3d(ln(1+y) − y + y²/2 − y³/3), which is at least
        // −3d·y⁴/(4·min(1, 1+y)). That bound accepts nearly every proposal without taking a logarithm.
        let surely_accepted = (1.0 - u) * (1.0 + y.min(0.0)) > 0.75 * d * (y * y) * (y * y);
        if surely_accepted || libm::log(u) < 3.0 * d * (libm::log1p(y) - y * (1.0 - y * (0.5 - y / 3.0))) {
            return d * (1.0 + y) * (1.0 + y) * (1.0 + y);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;
    use statrs::distribution::{ContinuousCDF, Gamma, Normal};

    #[test]
    fn gamma_variates_have_their_law() {
        for count in [1, 2, 7, 300] {
            let law = Gamma::new(count as f64, 1.0).unwrap();
            let range = law.inverse_cdf(1e-4)..law.inverse_cdf(0.9999);
            assert_law(2_000_000, range, |rng| gamma(rng, count), |x| law.cdf(x));
        }
    }

    #[test]
    fn a_huge_shape_is_normal() {
        let standardized = |rng: &mut Stream| (gamma(rng, 1 << 50) - 2f64.powi(50)) / 2f64.powi(25);
        assert_law(500_000, -4.0..4.0, standardized, |x| Normal::standard().cdf(x));
    }
}
