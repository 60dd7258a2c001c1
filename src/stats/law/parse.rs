//! Reading a law as people type it.
//!
//! The many spellings are first reduced to one, without spaces or signs of multiplication. That has this grammar, in
//! which `L` stands for `(log n)`:
//!
//! ```text
//! law      = ("1" | factor) { ["/"] factor }
//! factor   = "n" [exponent] | "L" [exponent] | "log" [exponent] "n"
//! exponent = "^" number | "^(" number ["/" number] ")"
//! ```

use super::Law;

/// The largest size of an exponent. It keeps a law finite at every N that a protocol takes.
const MAX_EXPONENT: f64 = 12.0;

const HOW_TO_WRITE: &str =
    "a law is N^a·log^b N, where log is natural; write one like 1, n, n^1.5, log^2 n or n^2 log n";

/// Other spellings of the parts of a law, each with what replaces it. They are replaced in this order.
/// The text is in lower case by then, so no `L` can come from the user.
const SPELLINGS: [(&str, &str); 15] = [
    ("**", "^"),
    ("*", ""),
    ("·", ""),
    ("²", "^2"),
    ("³", "^3"),
    ("−", "-"),
    ("{", "("),
    ("}", ")"),
    ("ln", "log"),
    ("sqrt", "√"),
    ("log(n)^", "L^"),
    ("(n)", "n"),
    ("(logn)", "L"),
    ("√n", "n^0.5"),
    ("√logn", "L^0.5"),
];

impl Law {
    /// Reads a law, in any case and spacing. The error gives the rule and the remedy.
    ///
    /// ```
    /// use selfstab::stats::Law;
    ///
    /// assert_eq!(Law::parse("N·ln(N)"), Ok(Law::NLog));
    /// ```
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = normalize(text);
        let law = Parser { rest: &text }.law()?;
        if law.power.abs().max(law.log_power.abs()) > MAX_EXPONENT {
            return Err(format!("an exponent is from −{MAX_EXPONENT} to {MAX_EXPONENT}; use a smaller one"));
        }
        Ok(law)
    }
}

/// Rewrites `text` in the one spelling that the grammar knows.
fn normalize(text: &str) -> String {
    let mut text = text.to_lowercase();
    text.retain(|c| !c.is_whitespace());
    for (written, meant) in SPELLINGS {
        text = text.replace(written, meant);
    }
    text
}

/// Has a method for each rule of the grammar, which consumes what the rule matches.
struct Parser<'a> {
    /// The text that has not been read yet.
    rest: &'a str,
}

impl Parser<'_> {
    fn law(&mut self) -> Result<Law, String> {
        let mut law = Law::Bounded;
        if !self.accept("1") {
            multiply(&mut law, self.factor()?, 1.0);
        }
        while !self.rest.is_empty() {
            let exponent = if self.accept("/") { -1.0 } else { 1.0 };
            multiply(&mut law, self.factor()?, exponent);
        }
        Ok(law)
    }

    fn factor(&mut self) -> Result<Law, String> {
        if self.accept("n") {
            return Ok(Law::power(self.exponent()?));
        }
        if self.accept("L") {
            return Ok(Law::Bounded.times_log(self.exponent()?));
        }
        if self.accept("log") {
            let exponent = self.exponent()?;
            if self.accept("n^") {
                return Err("log n^2 could mean two things; write log^2 n for the square of the logarithm".to_owned());
            }
            if self.accept("n") {
                return Ok(Law::Bounded.times_log(exponent));
            }
        }
        Err(HOW_TO_WRITE.to_owned())
    }

    /// Reads `^2`, `^1.5` or `^(3/2)`. Without any of these, the exponent is 1.
    fn exponent(&mut self) -> Result<f64, String> {
        if !self.accept("^") {
            return Ok(1.0);
        }
        let (written, rest) = if self.accept("(") {
            self.rest.split_once(')').ok_or(HOW_TO_WRITE)?
        } else {
            let is_in_number = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
            let length = self.rest.find(|c| !is_in_number(c)).unwrap_or(self.rest.len());
            self.rest.split_at(length)
        };
        self.rest = rest;
        if rest.strip_prefix('/').is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
            return Err("a fraction in an exponent needs brackets; write one like n^(3/2)".to_owned());
        }
        parse_quotient(written).ok_or_else(|| HOW_TO_WRITE.to_owned())
    }

    /// Consumes `prefix` if it comes next, and says whether it did.
    fn accept(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }
}

/// Multiplies `law` by `factor` to the power `exponent`.
fn multiply(law: &mut Law, factor: Law, exponent: f64) {
    law.power += exponent * factor.power;
    law.log_power += exponent * factor.log_power;
}

/// The value of `1.5` or `3/2`, if it is finite.
fn parse_quotient(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let numerator: f64 = numerator.parse().ok()?;
    let denominator: f64 = denominator.parse().ok()?;
    let quotient = numerator / denominator;
    quotient.is_finite().then_some(quotient)
}
