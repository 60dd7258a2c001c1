//! The Clopper-Pearson limits for the probability of a hit, given the hits among some trials.
//!
//! With k hits in n trials, the lower limit is the probability at which k hits or more have the chance `alpha`/2,
//! and the upper limit is that at which k or fewer have. A binomial tail is an incomplete beta function, so these are
//! quantiles of Beta(k, n − k + 1) and of Beta(k + 1, n − k).

use statrs::distribution::{Beta, ContinuousCDF};
use statrs::function::gamma::{gamma_lr, gamma_ur};

use super::critical::normal_critical;
use crate::numerics::search::first_passing;

/// The incomplete beta function goes wrong for large counts, so it is used only while a + b is at most this.
const MAX_TOTAL_FOR_BETA: f64 = 10_000.0;

/// For larger counts, the Poisson limit is used while a is at most this, and the normal limit beyond.
const MAX_A_FOR_POISSON: f64 = 200.0;

/// The search for a quantile starts from here.
const MIN_QUANTILE: f64 = 1e-30;

/// The search for a quantile of Gamma(a) ends here, far out in the tail for any a up to [`MAX_A_FOR_POISSON`].
const MAX_GAMMA_QUANTILE: f64 = 1000.0;

/// The lower limit of the interval that misses with probability `alpha`.
pub fn lower_limit(hits: u64, trials: u64, alpha: f64) -> f64 {
    let misses = trials - hits;
    if hits > misses {
        return 1.0 - upper_limit(misses, trials, alpha);
    }
    if hits == 0 {
        return 0.0;
    }
    let k = hits as f64;
    let n = trials as f64;
    beta_quantile(k, n - k + 1.0, Tail::Lower, alpha / 2.0)
}

/// The upper limit of the interval that misses with probability `alpha`.
pub fn upper_limit(hits: u64, trials: u64, alpha: f64) -> f64 {
    let misses = trials - hits;
    if hits > misses {
        return 1.0 - lower_limit(misses, trials, alpha);
    }
    let k = hits as f64;
    let n = trials as f64;
    beta_quantile(k + 1.0, n - k, Tail::Upper, alpha / 2.0)
}

/// The ranks, counted from 1, of the two values of a sample between which the `level` quantile lies.
///
/// The number of values below that quantile is binomial with the probability `level`, whatever their distribution.
/// So the ranks enclose the counts of hits whose Clopper-Pearson interval contains `level`.
///
/// The first is 0, and the second is beyond the sample, where there are too few trials for that limit.
pub fn quantile_ranks(trials: u64, level: f64, alpha: f64) -> (u64, u64) {
    let low = first_passing(0, trials, |hits| upper_limit(hits, trials, alpha) > level);
    let high = first_passing(1, trials + 1, |hits| lower_limit(hits, trials, alpha) >= level);
    (low, high)
}

/// One end of a distribution.
#[derive(Clone, Copy)]
enum Tail {
    Lower,
    Upper,
}

/// The point that cuts off a `tail` of the given `probability` from Beta(a, b). It needs a ≤ b + 1.
fn beta_quantile(a: f64, b: f64, tail: Tail, probability: f64) -> f64 {
    if a + b <= MAX_TOTAL_FOR_BETA
        && let Ok(beta) = Beta::new(a, b)
    {
        return bisect(1.0, |x| match tail {
            Tail::Lower => beta.cdf(x) >= probability,
            Tail::Upper => beta.sf(x) <= probability,
        });
    }
    if a <= MAX_A_FOR_POISSON {
        beta_quantile_near_poisson(a, b, tail, probability)
    } else {
        beta_quantile_near_normal(a, b, tail, probability)
    }
}

/// Bol'shev's refinement of the Poisson limit, for b much greater than a.
///
/// If X is Beta(a, b), then Y = −log(1 − X)·(2b + a − 1)/2 is nearly Gamma(a). This finds Y and solves for X.
fn beta_quantile_near_poisson(a: f64, b: f64, tail: Tail, probability: f64) -> f64 {
    let gamma_quantile = bisect(MAX_GAMMA_QUANTILE, |y| match tail {
        Tail::Lower => gamma_lr(a, y) >= probability,
        Tail::Upper => gamma_ur(a, y) <= probability,
    });
    let log_of_complement = -2.0 * gamma_quantile / (2.0 * b + a - 1.0);
    -log_of_complement.exp_m1()
}

/// The normal limit, with Cornish and Fisher's terms for skewness and kurtosis.
fn beta_quantile_near_normal(a: f64, b: f64, tail: Tail, probability: f64) -> f64 {
    // These are the moments of (a + b)·X, where X is Beta(a, b). Its mean is a.
    let total = a + b;
    let std_dev = (a * b / (total + 1.0)).sqrt();
    let skewness = 2.0 * (b - a) * ((total + 1.0) / (a * b)).sqrt() / (total + 2.0);
    let excess_kurtosis = 1.5 * skewness * skewness * (total + 2.0) / (total + 3.0) - 6.0 / (total + 3.0);

    let z = match tail {
        Tail::Lower => -normal_critical(2.0 * probability),
        Tail::Upper => normal_critical(2.0 * probability),
    };
    let first_order = (z * z - 1.0) * skewness / 6.0;
    let kurtosis_term = z * (z * z - 3.0) * excess_kurtosis / 24.0;
    let squared_skewness_term = z * (2.0 * z * z - 5.0) * skewness * skewness / 36.0;
    let second_order = kurtosis_term - squared_skewness_term;
    let standard_quantile = z + first_order + second_order;
    (a + standard_quantile * std_dev) / total
}

/// The least number from [`MIN_QUANTILE`] to `max` that passes a monotone test, to the last bit.
fn bisect(max: f64, passes: impl Fn(f64) -> bool) -> f64 {
    // Positive floats are ordered like their bits.
    let bits = first_passing(MIN_QUANTILE.to_bits(), max.to_bits(), |bits| passes(f64::from_bits(bits)));
    f64::from_bits(bits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    /// Returns r₁ + r₁r₂ + r₁r₂r₃ + …, as far as the terms matter.
    fn sum_of_products(ratios: impl Iterator<Item = f64>) -> f64 {
        let mut sum = 0.0;
        let mut term = 1.0;
        for ratio in ratios {
            term *= ratio;
            if term <= 1e-18 {
                break;
            }
            sum += term;
        }
        sum
    }

    /// The binomial tail that begins at `hits`. Its terms are summed outward, in units of the term at `hits`.
    fn binomial_tail(hits: u64, trials: u64, p: f64, tail: Tail) -> f64 {
        let ratio_to_next = |k: u64| (trials - k) as f64 / (k + 1) as f64 * p / (1.0 - p);
        let above = sum_of_products((hits..trials).map(ratio_to_next));
        let below = sum_of_products((0..hits).rev().map(|k| 1.0 / ratio_to_next(k)));
        let beyond = match tail {
            Tail::Lower => below,
            Tail::Upper => above,
        };
        (1.0 + beyond) / (1.0 + above + below)
    }

    #[test]
    fn each_limit_leaves_its_share_in_the_binomial_tail() {
        for trials in [20, 9000, 11_000, 1_000_000, 1_000_000_000] {
            for hits in [1, 7, 190, 210, 480, 520, trials / 3, trials - 2].into_iter().filter(|&hits| hits < trials) {
                for alpha in [0.05, 1e-5] {
                    let low = lower_limit(hits, trials, alpha);
                    let high = upper_limit(hits, trials, alpha);
                    assert_near(binomial_tail(hits, trials, low, Tail::Upper), alpha / 2.0, 0.02);
                    assert_near(binomial_tail(hits, trials, high, Tail::Lower), alpha / 2.0, 0.02);
                }
            }
        }
    }
}
