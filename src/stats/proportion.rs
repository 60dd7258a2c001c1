//! The share of trials in which something happened, and the confidence interval for its probability.

use super::binomial;
use super::interval::Interval;
use super::moments::Moments;

/// How often something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proportion {
    /// The number of trials in which it happened.
    pub hits: u64,
    /// The number of trials that were censored before that was known.
    pub undecided: u64,
    /// The number of all trials.
    pub trials: u64,
}

impl Proportion {
    /// How often it did not happen.
    #[must_use]
    pub(crate) fn complement(self) -> Self {
        Self { hits: self.trials - self.hits - self.undecided, ..self }
    }

    /// The moments of the trials, with 1 for a hit and 0 for a miss. There are none if a trial is undecided.
    pub(crate) fn moments(&self) -> Option<Moments> {
        if self.undecided > 0 {
            return None;
        }
        // These are the moments of the Bernoulli distribution.
        let mean = self.hits as f64 / self.trials as f64;
        let std_dev = (mean * (1.0 - mean)).sqrt();
        let skewness = if std_dev > 0.0 { (1.0 - 2.0 * mean) / std_dev } else { 0.0 };
        Some(Moments { count: self.trials, mean, std_dev, skewness, tail_scale: 0.0 })
    }

    /// The Clopper-Pearson interval that misses with probability `alpha`.
    ///
    /// Undecided trials count as misses for the lower limit, and as hits for the upper one.
    pub fn interval(&self, alpha: f64) -> Interval {
        let low = binomial::lower_limit(self.hits, self.trials, alpha);
        let high = binomial::upper_limit(self.hits + self.undecided, self.trials, alpha);
        Interval { low, high: Some(high) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    #[test]
    fn no_hits_give_an_upper_limit() {
        for trials in [1, 10, 9999, 10_001, 1_000_000_000, 1 << 50] {
            let interval = Proportion { hits: 0, undecided: 0, trials }.interval(0.05);
            // This p solves (1 − p)^trials = 0.025.
            let expected = -(0.025f64.ln() / trials as f64).exp_m1();
            assert_eq!(interval.low, 0.0);
            assert_near(interval.high.unwrap(), expected, 1e-9);
        }
    }
}
