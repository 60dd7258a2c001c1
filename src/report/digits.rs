//! Printing no more digits than an error justifies.

use crate::model::Exact;

/// `value` down to the second significant digit of `error`.
pub fn to_error(value: f64, error: f64) -> String {
    if error <= 0.0 || !error.is_finite() || value == 0.0 {
        return significant(value, 6);
    }
    let first = value.abs().log10().floor() as i32;
    let last = (error.log10().floor() as i32 - 1).max(first - 15);
    if !(-4..7).contains(&first) {
        format!("{value:.*e}", (first - last).max(0) as usize)
    } else if last > 0 {
        format!("{:.0}", (value / 10f64.powi(last)).round() * 10f64.powi(last))
    } else {
        format!("{value:.*}", -last as usize)
    }
}

/// `value` to at most so many significant digits, without trailing zeros. A whole number is printed whole.
pub fn significant(value: f64, digits: usize) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return value.to_string();
    }
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// An exact value with the digits that its error supports, up to `most_digits`.
pub fn exactly(exact: Exact, most_digits: usize) -> String {
    let rounded = exact.rounded(most_digits);
    rounded.map_or_else(|| format!("below {:e}", exact.bound()), |value| significant(value, most_digits))
}

/// A share as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 12))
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
        assert_eq!([significant(12.0, 3), significant(0.25, 4), significant(3.689e-5, 2)], ["12", "0.25", "3.7e-5"]);
    }
}
