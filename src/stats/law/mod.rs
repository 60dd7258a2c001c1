//! Growth laws of the form N^a·log^b N.
//!
//! This file has the type. `parse.rs` reads a law as people type it, and `format.rs` writes one.

mod format;
mod parse;

/// A function N^a·log^b N of the size N. The logarithm is natural. Of two laws, the greater grows faster.
// The derived order compares `power` first and `log_power` second, which is the order of growth.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Law {
    /// The exponent a of N.
    pub power: f64,
    /// The exponent b of log N.
    pub log_power: f64,
}

// These read like the cases of an enum, and can be matched like them.
#[allow(non_upper_case_globals)]
impl Law {
    /// 1
    pub const Bounded: Self = Self::power(0.0);
    /// log N
    pub const Log: Self = Self::Bounded.times_log(1.0);
    /// N
    pub const Linear: Self = Self::power(1.0);
    /// N log N
    pub const NLog: Self = Self::Linear.times_log(1.0);
    /// N²
    pub const Square: Self = Self::power(2.0);
}

impl Law {
    /// N to a power.
    pub const fn power(power: f64) -> Self {
        Self { power, log_power: 0.0 }
    }

    /// This law times log N to a power.
    #[must_use]
    pub const fn times_log(self, log_power: f64) -> Self {
        Self { log_power: self.log_power + log_power, ..self }
    }

    /// The value of the law at the size `n`.
    pub fn at(self, n: f64) -> f64 {
        let log_factor = if self.log_power == 0.0 { 1.0 } else { libm::pow(libm::log(n), self.log_power) };
        libm::pow(n, self.power) * log_factor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_law_gives_its_name_and_its_printed_form() {
        for (name, printed, spellings) in [
            ("1", "1", &["n^0"][..]),
            ("n log n", "N log N", &["N·ln(N)", "n*log(n)", "nlogn", "(log n) n"]),
            ("n^1.5", "N^1.5", &["n^(3/2)", "N**1.5", "n sqrt(n)", "n^{3/2}"]),
            ("n^3", "N³", &["n n^2"]),
            ("log^2 n", "log² N", &["(log n)^2", "log(n)^2", "ln²N", "(ln(N))²"]),
            ("n^2 log n", "N² log N", &["n^2*ln n"]),
            ("n^0.5 log^1.5 n", "√N log^1.5 N", &["sqrt n log^(3/2) n"]),
            ("n^(1/3)", "N^(1/3)", &[]),
            ("n^-1 log n", "log N/N", &[]),
            ("n log^-1 n", "N log^-1 N", &["n/log n"]),
        ] {
            for text in spellings.iter().chain([&name, &printed]) {
                let law = Law::parse(text).unwrap_or_else(|problem| panic!("{text}: {problem}"));
                assert_eq!(law.name(), name, "{text}");
                assert_eq!(law.to_string(), printed, "{text}");
            }
        }
    }

    #[test]
    fn what_is_no_law_or_could_be_two_is_refused() {
        for text in ["", "2", "2n", "2^n", "n^", "n^(1/0)", "n^(2", "n^99", "log2 n", "log n^2", "n^3/2", "log log n"] {
            assert!(Law::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn laws_are_ordered_by_their_growth_and_the_logarithm_is_natural() {
        let laws = ["1", "log n", "log^2 n", "n^0.1", "n", "n log n", "n^1.5"].map(|text| Law::parse(text).unwrap());
        assert!(laws.is_sorted_by(|a, b| a < b));
        assert!((Law::parse("n^2 log n").unwrap().at(10.0) - 230.258_509_299).abs() < 1e-8);
    }
}
