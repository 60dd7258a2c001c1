//! One-dimensional searches.

/// The least whole number in `low..=high` that passes a monotone test, or `high` if none does.
pub fn first_passing(mut low: u64, mut high: u64, mut passes: impl FnMut(u64) -> bool) -> u64 {
    while low < high {
        let middle = low + (high - low) / 2;
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// Where `f` is least in an interval that holds one dip, to within `tolerance`, by golden section.
pub fn minimum(mut low: f64, mut high: f64, tolerance: f64, mut f: impl FnMut(f64) -> f64) -> f64 {
    const SHORT: f64 = 0.381_966_011_250_105;
    let mut best = low + SHORT * (high - low);
    let mut least = f(best);
    while high - low > tolerance {
        let upward = high - best > best - low;
        let probe = best + SHORT * (if upward { high } else { low } - best);
        let value = f(probe);
        match (value < least, upward) {
            (true, true) => (low, best, least) = (best, probe, value),
            (true, false) => (high, best, least) = (best, probe, value),
            (false, true) => high = probe,
            (false, false) => low = probe,
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_find_their_marks() {
        assert_eq!(first_passing(0, 1000, |x| x * x >= 50), 8);
        assert_eq!(first_passing(0, 5, |_| false), 5);
        assert!((minimum(-1.0, 4.0, 1e-7, |x| (x - 2.5).abs()) - 2.5).abs() < 1e-7);
    }
}
