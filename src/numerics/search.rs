//! One-dimensional searches.

/// The shorter part of an interval of length 1 that is cut in the golden ratio, (3 − √5)/2.
const GOLDEN_SECTION: f64 = 0.381_966_011_250_105;

/// Bisects for the least whole number in `low..=high` that passes a test, and returns `high` if none does.
///
/// The test must be monotone: every number above one that passes must pass too.
pub fn first_passing(mut low: u64, mut high: u64, mut passes: impl FnMut(u64) -> bool) -> u64 {
    while low < high {
        let middle = low + (high - low) / 2;
        if passes(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}

/// Finds where `f` is least, to within `tolerance`, by golden-section search. The interval must hold only one dip.
pub fn golden_section_minimum(mut low: f64, mut high: f64, tolerance: f64, mut f: impl FnMut(f64) -> f64) -> f64 {
    let mut best = low + GOLDEN_SECTION * (high - low);
    let mut best_value = f(best);
    while high - low > tolerance {
        // The probe goes into the longer side.
        let probes_above = high - best > best - low;
        let far_end = if probes_above { high } else { low };
        let probe = best + GOLDEN_SECTION * (far_end - best);
        let value = f(probe);
        if value < best_value {
            if probes_above {
                low = best;
            } else {
                high = best;
            }
            best = probe;
            best_value = value;
        } else if probes_above {
            high = probe;
        } else {
            low = probe;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_the_first_number_that_passes() {
        assert_eq!(first_passing(0, 1000, |x| x * x >= 50), 8);
        assert_eq!(first_passing(0, 5, |_| false), 5);
    }

    #[test]
    fn golden_section_finds_the_dip() {
        assert!((golden_section_minimum(-1.0, 4.0, 1e-7, |x| (x - 2.5).abs()) - 2.5).abs() < 1e-7);
    }
}
