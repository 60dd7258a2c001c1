//! Formatting numbers, intervals and durations, with no more digits than their errors justify.

use num_rational::Ratio;

use crate::analysis::Estimate;
use crate::model::{Cell, Exact};
use crate::stats::Interval;

/// The significant digits of a value that has no error to go by.
const DEFAULT_DIGITS: usize = 6;

/// An `f64` has no more than this many meaningful digits after its first.
const MAX_FURTHER_DIGITS: i32 = 15;

/// Formats `value` down to the second significant digit of `error`.
pub fn to_error(value: f64, error: f64) -> String {
    if error <= 0.0 || !error.is_finite() || value == 0.0 || value.is_infinite() {
        return significant(value, DEFAULT_DIGITS);
    }
    // These are the powers of ten of the first and the last digit to show.
    let first = value.abs().log10().floor() as i32;
    let last = (error.log10().floor() as i32 - 1).max(first - MAX_FURTHER_DIGITS);
    let needs_exponent = !(-4..7).contains(&first);
    if needs_exponent {
        let decimals = (first - last).max(0) as usize;
        format!("{value:.decimals$e}")
    } else if last > 0 {
        let unit = 10f64.powi(last);
        format!("{:.0}", (value / unit).round() * unit)
    } else {
        let decimals = -last as usize;
        format!("{value:.decimals$}")
    }
}

/// Formats `value` to at most this number of significant `digits`, without trailing zeros.
/// A whole number keeps all its digits.
pub fn significant(value: f64, digits: usize) -> String {
    if value == f64::INFINITY {
        return "∞".to_owned();
    }
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return value.to_string();
    }
    let decimals = digits - 1;
    let rounded: f64 = format!("{value:.decimals$e}").parse().unwrap_or(value);
    if (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Formats an exact value with the digits that its error supports, up to `max_digits`.
/// If the error supports no digit, the text gives an upper bound.
pub fn exact_value(exact: Exact, max_digits: usize) -> String {
    match exact.rounded(max_digits) {
        Some(value) => significant(value, max_digits),
        None => format!("below {:e}", exact.bound()),
    }
}

/// The smallest number of at least `size` that is 1, 2 or 5 times a power of ten.
#[cfg(feature = "figures")]
pub fn round_up(size: f64) -> f64 {
    let power = 10f64.powf(size.log10().floor());
    let candidates = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    candidates.into_iter().find(|&candidate| candidate >= size).unwrap_or(size)
}

/// Formats a count with commas between its thousands, or from a million on in millions.
pub fn count(count: u128) -> String {
    match count {
        0..1000 => count.to_string(),
        1000..1_000_000 => format!("{},{:03}", count / 1000, count % 1000),
        _ => format!("{} million", significant(count as f64 / 1e6, 4)),
    }
}

/// Formats a cell for people. A parameter such as 1/9 is written as that fraction, and not with 16 decimals.
pub fn cell_text(cell: &Cell) -> String {
    /// A decimal with more characters than this may stand for a fraction.
    const MAX_DECIMAL_LENGTH: usize = 14;
    /// Any float is near to some fraction with a larger denominator.
    const MAX_DENOMINATOR: i64 = 1_000_000;

    let text = cell.to_string();
    let Cell::Real(value) = *cell else { return text };
    let is_exactly = |ratio: &Ratio<i64>| {
        *ratio.denom() <= MAX_DENOMINATOR && *ratio.numer() as f64 / *ratio.denom() as f64 == value
    };
    if text.len() <= MAX_DECIMAL_LENGTH {
        return text;
    }
    Ratio::approximate_float(value).filter(is_exactly).map_or(text, |fraction| fraction.to_string())
}

/// Formats a share as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 12))
}

/// The confidence of those `estimates` that are sampled, as a percentage, if they share one.
pub fn shared_confidence(estimates: impl Iterator<Item = Estimate>) -> Option<String> {
    let mut confidences = estimates.filter_map(|estimate| estimate.confidence);
    let first = confidences.next()?;
    confidences.all(|confidence| confidence == first).then(|| percent(first))
}

/// Formats a length of time to two digits, in the largest unit of which it has at least two.
pub(crate) fn duration(seconds: f64) -> String {
    const UNITS: [(&str, f64); 4] = [("years", 31_557_600.0), ("days", 86_400.0), ("hours", 3600.0), ("min", 60.0)];
    for (name, unit_seconds) in UNITS {
        if seconds >= 2.0 * unit_seconds {
            return format!("{} {name}", significant(seconds / unit_seconds, 2));
        }
    }
    format!("{} s", significant(seconds, 2))
}

/// The error that decides an estimate's digits: half the interval's width, or else the distance to its lower limit.
pub fn error_of(estimate: Option<f64>, interval: Interval) -> f64 {
    match (interval.high, estimate) {
        (Some(high), _) => (high - interval.low) / 2.0,
        (None, Some(estimate)) => estimate - interval.low,
        (None, None) => 0.0,
    }
}

/// Formats an interval as `1.2 to 1.4` or `at least 1.2`, with the digits that `error` justifies.
pub fn limits(interval: Interval, error: f64) -> String {
    let low = to_error(interval.low, error);
    match interval.high {
        Some(high) => format!("{low} to {}", to_error(high, error)),
        None => format!("at least {low}"),
    }
}

/// Formats an estimate and its interval as `1.3 (1.2 to 1.4)`. An interval of no width is just its value.
pub fn with_limits(estimate: Option<f64>, interval: Interval) -> String {
    if interval.high == Some(interval.low) {
        return significant(interval.low, DEFAULT_DIGITS);
    }
    let error = error_of(estimate, interval);
    match estimate {
        Some(estimate) => format!("{} ({})", to_error(estimate, error), limits(interval, error)),
        None => limits(interval, error),
    }
}

/// Formats an estimate and its interval as `1.3 ± 0.1`, with the longer side. Where only one limit says anything, it
/// follows `≥` or `≤`.
fn plus_or_minus(estimate: Option<f64>, Interval { low, high }: Interval) -> String {
    match (estimate, high) {
        (Some(estimate), Some(high)) if high == low => significant(estimate, 8),
        (None | Some(0.0), Some(high)) if low == 0.0 => format!("≤ {}", significant(high, 2)),
        (Some(estimate), Some(high)) => {
            let error = (high - estimate).max(estimate - low);
            format!("{} ± {}", to_error(estimate, error), to_error(error, error))
        }
        (Some(estimate), None) => {
            let error = estimate - low;
            format!("{} (≥ {})", to_error(estimate, error), to_error(low, error))
        }
        (None, _) => format!("≥ {}", significant(low, 4)),
    }
}

/// Formats a value and its error for a sentence, as in `0.14815 ± 0.00007`. An error that starts with 4 to 9 gets one digit.
pub fn value_and_error(value: f64, error: f64) -> String {
    let precision = 3.0 * error;
    let value = to_error(value, precision);
    match value.split_once('.').filter(|_| !value.contains('e')) {
        Some((_, decimals)) if error > 0.0 => format!("{value} ± {error:.*}", decimals.len()),
        _ => format!("{value} ± {}", to_error(error, precision)),
    }
}

/// Formats an estimate for one cell: a sampled one as [`plus_or_minus`] does, and an exact one with up to eight digits.
pub fn estimate_text(estimate: Estimate) -> Option<String> {
    if estimate.is_infinite() {
        return Some(significant(f64::INFINITY, 1));
    }
    if !estimate.has_interval() {
        return Some(format!("{} ± ?", significant(estimate.value?, DEFAULT_DIGITS)));
    }
    if estimate.is_sampled() {
        return Some(plus_or_minus(estimate.value, estimate.interval));
    }
    Some(exact_value(estimate.exact?, 8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_stop_where_the_error_starts() {
        assert_eq!(to_error(12.003_456, 0.029), "12.003");
        assert_eq!(to_error(1452.34, 3.5), "1452.3");
        assert_eq!(to_error(147_852.3, 360.0), "147850");
        assert_eq!(to_error(14_811_852.3, 36_000.0), "1.4812e7");
        assert_eq!(to_error(2.4812e-11, 3e-13), "2.481e-11");
        assert_eq!(to_error(0.0, 3e-13), "0");
        assert_eq!(to_error(2.0 / 3.0, 0.0), "0.666667");
    }

    #[test]
    fn a_fraction_is_written_as_one() {
        for (value, text) in
            [(1.0 / 9.0, "1/9"), (200.0 / 3.0, "200/3"), (0.125, "0.125"), (2f64.sqrt(), "1.4142135623730951")]
        {
            assert_eq!(cell_text(&Cell::Real(value)), text);
        }
    }

    #[test]
    fn significant_digits_have_no_trailing_zeros() {
        assert_eq!(significant(12.0, 3), "12");
        assert_eq!(significant(0.25, 4), "0.25");
        assert_eq!(significant(3.689e-5, 2), "3.7e-5");
    }
}
