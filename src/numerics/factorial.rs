//! Logarithms of binomial and Poisson probabilities that stay accurate when the counts are huge.
//!
//! Differences of log-factorials lose a digit for every digit of the count. These forms follow the
//! saddle-point expansion (Loader 2000), in which the large parts cancel on paper.

use std::f64::consts::{LN_2, PI, TAU};

/// ln n! minus Stirling's approximation of it, for n ≥ 1.
fn stirling_error(n: f64) -> f64 {
    if n < 16.0 {
        return libm::lgamma(n + 1.0) - (n + 0.5) * libm::log(n) + n - 0.5 * libm::log(TAU);
    }
    // The first five terms of Stirling's series.
    let x = 1.0 / (n * n);
    (1.0 / 12.0 - x * (1.0 / 360.0 - x * (1.0 / 1260.0 - x * (1.0 / 1680.0 - x / 1188.0)))) / n
}

/// The log-probability that a fair ±1 walk stands at `offset` after `steps` steps. The two must have the same parity.
pub fn ln_walk_probability(steps: f64, offset: f64) -> f64 {
    if offset == steps {
        return -steps * LN_2;
    }
    let forward = (steps + offset) / 2.0;
    let backward = (steps - offset) / 2.0;
    let corrections = stirling_error(steps) - stirling_error(forward) - stirling_error(backward);
    // The rest is steps!/(forward!·backward!·2^steps) with Stirling's approximation for each factorial.
    let x = offset / steps;
    corrections
        - offset * libm::atanh(x)
        - 0.5 * (steps + 1.0) * libm::log1p(-x * x)
        - 0.5 * libm::log(PI * steps / 2.0)
}

/// The log-probability that a Poisson variate exceeds its `mean` by exactly `excess`.
pub fn ln_poisson_probability(mean: f64, excess: f64) -> f64 {
    let count = mean + excess;
    if count < 0.5 {
        return -mean;
    }
    -stirling_error(count) - deviance(mean, excess) - 0.5 * libm::log(TAU * count)
}

/// k·ln(k/`mean`) − `excess`, for the count k = `mean` + `excess`.
fn deviance(mean: f64, excess: f64) -> f64 {
    let count = mean + excess;
    let v = excess / (count + mean);
    if v.abs() < 0.1 {
        // Near the mean the two terms cancel, so the logarithm is expanded. The series is v²/3 + v⁴/5 + … + v¹⁶/17.
        let series = (1..=8).rev().fold(0.0, |sum, j| (sum + 1.0 / f64::from(2 * j + 1)) * v * v);
        v * (excess + 2.0 * count * series)
    } else {
        count * libm::log(count / mean) - excess
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ln_factorial(n: u32) -> f64 {
        (1..=n).map(|k| f64::from(k).ln()).sum()
    }

    #[test]
    fn small_counts_match_the_factorials() {
        for steps in 1..80 {
            for back in 0..=steps / 2 {
                let expected =
                    ln_factorial(steps) - ln_factorial(back) - ln_factorial(steps - back) - f64::from(steps) * LN_2;
                let got = ln_walk_probability(steps.into(), (steps - 2 * back).into());
                assert!((got - expected).abs() < 1e-12, "{steps} steps, {back} back");
            }
        }
        for count in 0..120 {
            let expected = f64::from(count) * 40.5f64.ln() - 40.5 - ln_factorial(count);
            assert!((ln_poisson_probability(40.5, f64::from(count) - 40.5) - expected).abs() < 1e-12, "{count}");
        }
    }

    #[test]
    fn huge_counts_reach_the_normal_limit() {
        let normal = |z: f64, deviation: f64| -z * z / 2.0 - (deviation * TAU.sqrt()).ln();
        assert!((ln_walk_probability(1e14, 3e7) - LN_2 - normal(3.0, 1e7)).abs() < 1e-12);
        assert!((ln_poisson_probability(1e18, 3e9) - normal(3.0, 1e9)).abs() < 1e-8);
    }
}
