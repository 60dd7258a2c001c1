//! Tables of binomial and Poisson probabilities.

/// A table ends where its entries fall below this share of the likeliest.
pub const NEGLIGIBLE: f64 = 1e-22;

/// The law of a count, over the values that are not [`NEGLIGIBLE`].
pub struct Counts {
    /// The value of the first entry.
    pub least: u64,
    pub probabilities: Vec<f64>,
}

impl Counts {
    /// The successes in `trials` tries, for p below 1.
    pub fn binomial(trials: u64, p: f64) -> Self {
        let odds = p / (1.0 - p);
        Self::around(((trials as f64 * p) as u64).min(trials), |count| {
            (trials - count) as f64 * odds / (count + 1) as f64
        })
    }

    pub fn poisson(mean: f64) -> Self {
        Self::around(mean as u64, |count| mean / (count + 1) as f64)
    }

    /// Works outward from near the mode, so that nothing overflows. `rise` is the ratio of the next probability to a given one.
    fn around(mode: u64, rise: impl Fn(u64) -> f64) -> Self {
        let outward = |ratios: &mut dyn Iterator<Item = f64>| {
            let weights = ratios.scan(1.0, |weight, ratio| Some(*weight * ratio).inspect(|next| *weight = *next));
            weights.take_while(|&weight| weight > NEGLIGIBLE).collect::<Vec<_>>()
        };
        let mut probabilities = outward(&mut (0..mode).rev().map(|count| 1.0 / rise(count)));
        let least = mode - probabilities.len() as u64;
        probabilities.reverse();
        probabilities.push(1.0);
        probabilities.extend(outward(&mut (mode..).map(rise)));
        let total: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|weight| *weight /= total);
        Self { least, probabilities }
    }

    /// Each value with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (u64, f64)> {
        (self.least..).zip(self.probabilities.iter().copied())
    }
}
