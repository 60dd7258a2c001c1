//! The binomial distribution: by inversion if few successes are expected, else by transformed rejection (Hörmann 1993).

use super::Stream;
use super::uniform::uniform;
use crate::numerics::factorial::ln_poisson_probability;

/// Transformed rejection needs at least this mean.
const MIN_REJECTION_MEAN: f64 = 10.0;

/// Inversion stops at a count with this probability, since rounding can leave a little of the uniform variate over.
const NEGLIGIBLE_PROBABILITY: f64 = 1e-20;

/// The number of successes in `trials` independent tries, each of which succeeds with probability `p`.
pub fn binomial(rng: &mut Stream, trials: u64, p: f64) -> u64 {
    if p > 0.5 {
        return trials - binomial(rng, trials, 1.0 - p);
    }
    let mean = trials as f64 * p;
    if mean < MIN_REJECTION_MEAN { by_inversion(rng, trials, p) } else { by_rejection(rng, trials, p) }
}

/// Subtracts the probabilities of 0, 1, 2 and so on from a uniform variate until it is used up.
#[inline]
fn by_inversion(rng: &mut Stream, trials: u64, p: f64) -> u64 {
    let odds = p / (1.0 - p);
    let mut count = 0;
    let mut probability = libm::exp(trials as f64 * libm::log1p(-p));
    let mut remaining = uniform(rng);
    while remaining > probability && probability > NEGLIGIBLE_PROBABILITY && count < trials {
        remaining -= probability;
        probability *= odds * (trials - count) as f64 / (count + 1) as f64;
        count += 1;
    }
    count
}

/// Transforms a uniform variate u into a proposal, which a second one, v, accepts or rejects.
/// The constants, and the names a, b, u and v, are Hörmann's.
#[inline]
fn by_rejection(rng: &mut Stream, trials: u64, p: f64) -> u64 {
    let n = trials as f64;
    let mean = n * p;
    let deviation = (mean * (1.0 - p)).sqrt();
    let b = 1.15 + 2.53 * deviation;
    let a = -0.0873 + 0.0248 * b + 0.01 * p;

    // A count is handled as an offset from the mean's whole part, which keeps its last digits beyond 2⁵³.
    let mean_whole = mean as u64;
    let mean_fraction = mean - mean_whole as f64;
    // The successes and the failures are a pair of Poisson variates with a given sum.
    let ln_weight = |offset: f64| {
        ln_poisson_probability(mean, offset - mean_fraction) + ln_poisson_probability(n - mean, mean_fraction - offset)
    };

    loop {
        let u = uniform(rng) - 0.5;
        let v = uniform(rng);
        let to_edge = 0.5 - u.abs();
        let offset = libm::floor((2.0 * a / to_edge + b) * u + mean_fraction + 0.5);
        let count = match mean_whole.checked_add_signed(offset as i64) {
            Some(count) if count <= trials => count,
            _ => continue,
        };
        let surely_accepted = to_edge >= 0.07 && v <= 0.92 - 4.2 / b;
        if surely_accepted {
            return count;
        }
        let height = v * (2.83 + 5.1 / b) * deviation / (a / (to_edge * to_edge) + b);
        let mode_offset = libm::floor(mean_fraction + p);
        if libm::log(height) <= ln_weight(offset) - ln_weight(mode_offset) {
            return count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;
    use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, Poisson};

    #[test]
    fn binomial_variates_have_their_law() {
        for (trials, p) in [(1, 0.3), (5, 0.9), (99, 0.1), (20, 0.5), (100, 0.1), (573, 0.77), (9000, 0.4)] {
            let law = Binomial::new(p, trials).unwrap();
            let mean = trials as f64 * p;
            let range = (mean - 4.0 * mean.sqrt()).max(0.0)..mean + 4.0 * mean.sqrt();
            assert_law(2_000_000, range, |rng| binomial(rng, trials, p) as f64, |x| law.cdf(x as u64));
        }
    }

    #[test]
    fn rare_successes_in_many_tries_are_poisson() {
        let law = Poisson::new(30.0).unwrap();
        let successes = |rng: &mut Stream| binomial(rng, 3_000_000_000_000_000, 1e-14) as f64;
        assert_law(2_000_000, 10.0..60.0, successes, |x| law.cdf(x as u64));
    }

    #[test]
    fn huge_counts_are_normal_and_keep_their_last_digit() {
        let standardized = |rng: &mut Stream| (binomial(rng, 1 << 62, 0.5) as f64 - 2f64.powi(61)) / 2f64.powi(30);
        assert_law(500_000, -4.0..4.0, standardized, |x| Normal::standard().cdf(x));

        let residue = |rng: &mut Stream| (binomial(rng, 1 << 62, 0.5) % 4) as f64;
        assert_law(500_000, 0.0..4.0, residue, |x| (x.floor() + 1.0) / 4.0);
    }
}
