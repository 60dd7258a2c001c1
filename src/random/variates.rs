//! Common variates. Their exponentials and logarithms come from `libm`, never from the platform.

use rand::Rng;

use super::{Stream, normal};
use crate::numerics::factorial::ln_poisson_probability;

/// A uniform variate strictly between 0 and 1.
#[inline]
pub fn uniform(rng: &mut Stream) -> f64 {
    ((rng.next_u64() >> 12) as i64 as f64 + 0.5) * f64::EPSILON
}

/// A whole number below `bound`, each equally likely (Lemire 2019).
#[inline]
pub fn below(rng: &mut Stream, bound: u64) -> u64 {
    loop {
        let product = u128::from(rng.next_u64()) * u128::from(bound);
        let fraction = product as u64;
        if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
            return (product >> 64) as u64;
        }
    }
}

/// The time of the `count`-th event of a Poisson process with rate 1 (Marsaglia and Tsang 2000).
#[inline]
pub fn gamma(rng: &mut Stream, count: u64) -> f64 {
    if count == 0 {
        return 0.0;
    }
    let d = count as f64 - 1.0 / 3.0;
    let c = 1.0 / (9.0 * d).sqrt();
    loop {
        let (x, u) = (normal(rng), uniform(rng));
        let y = c * x;
        if y <= -1.0 {
            continue;
        }
        // The log-acceptance is 3d(ln(1+y) − y + y²/2 − y³/3), at least −3d·y⁴/(4·min(1, 1+y)).
        let sure = (1.0 - u) * (1.0 + y.min(0.0)) > 0.75 * d * (y * y) * (y * y);
        if sure || libm::log(u) < 3.0 * d * (libm::log1p(y) - y * (1.0 - y * (0.5 - y / 3.0))) {
            return d * (1.0 + y) * (1.0 + y) * (1.0 + y);
        }
    }
}

/// The successes in `trials` tries: by inversion if few are expected, else by transformed rejection (Hörmann 1993).
pub fn binomial(rng: &mut Stream, trials: u64, p: f64) -> u64 {
    if p > 0.5 {
        return trials - binomial(rng, trials, 1.0 - p);
    }
    let (n, mean) = (trials as f64, trials as f64 * p);
    if mean < 10.0 {
        let (mut count, mut mass, mut rest) = (0, libm::exp(n * libm::log1p(-p)), uniform(rng));
        let odds = p / (1.0 - p);
        while rest > mass && mass > 1e-20 && count < trials {
            rest -= mass;
            mass *= odds * (trials - count) as f64 / (count + 1) as f64;
            count += 1;
        }
        return count;
    }
    let deviation = (mean * (1.0 - p)).sqrt();
    let b = 1.15 + 2.53 * deviation;
    let a = -0.0873 + 0.0248 * b + 0.01 * p;
    // Counting from the mean's whole part keeps the last digits of a count beyond 2^53.
    let whole = mean as u64;
    let fraction = mean - whole as f64;
    // A binomial is a pair of Poisson variates with a given sum.
    let ln_weight = |offset: f64| {
        ln_poisson_probability(mean, offset - fraction) + ln_poisson_probability(n - mean, fraction - offset)
    };
    loop {
        let (u, v) = (uniform(rng) - 0.5, uniform(rng));
        let edge = 0.5 - u.abs();
        let offset = libm::floor((2.0 * a / edge + b) * u + fraction + 0.5);
        let Some(count) = whole.checked_add_signed(offset as i64).filter(|&count| count <= trials) else { continue };
        if edge >= 0.07 && v <= 0.92 - 4.2 / b {
            return count;
        }
        let height = v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b);
        if libm::log(height) <= ln_weight(offset) - ln_weight(libm::floor(fraction + p)) {
            return count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;
    use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Gamma, Normal, Poisson};

    #[test]
    fn bounded_numbers_are_even_where_a_plain_product_is_not() {
        assert_law(1_000_000, 0.0..3.0, |rng| (below(rng, 3 << 62) % 3) as f64, |x| (x.floor() + 1.0) / 3.0);
    }

    #[test]
    fn gamma_variates_have_their_law() {
        for count in [1, 2, 7, 300] {
            let law = Gamma::new(count as f64, 1.0).unwrap();
            let range = law.inverse_cdf(1e-4)..law.inverse_cdf(0.9999);
            assert_law(2_000_000, range, |rng| gamma(rng, count), |x| law.cdf(x));
        }
    }

    #[test]
    fn binomial_variates_have_their_law() {
        for (trials, p) in [(1, 0.3), (5, 0.9), (99, 0.1), (20, 0.5), (100, 0.1), (573, 0.77), (9000, 0.4)] {
            let (law, mean) = (Binomial::new(p, trials).unwrap(), trials as f64 * p);
            let range = (mean - 4.0 * mean.sqrt()).max(0.0)..mean + 4.0 * mean.sqrt();
            assert_law(2_000_000, range, |rng| binomial(rng, trials, p) as f64, |x| law.cdf(x as u64));
        }
        let rare = Poisson::new(30.0).unwrap();
        assert_law(
            2_000_000,
            10.0..60.0,
            |rng| binomial(rng, 3_000_000_000_000_000, 1e-14) as f64,
            |x| rare.cdf(x as u64),
        );
    }

    #[test]
    fn huge_counts_are_normal_and_keep_their_last_digit() {
        let standard = |x| Normal::standard().cdf(x);
        assert_law(
            500_000,
            -4.0..4.0,
            |rng| (binomial(rng, 1 << 62, 0.5) as f64 - 2f64.powi(61)) / 2f64.powi(30),
            standard,
        );
        assert_law(500_000, -4.0..4.0, |rng| (gamma(rng, 1 << 50) - 2f64.powi(50)) / 2f64.powi(25), standard);
        assert_law(500_000, 0.0..4.0, |rng| (binomial(rng, 1 << 62, 0.5) % 4) as f64, |x| (x.floor() + 1.0) / 4.0);
    }
}
