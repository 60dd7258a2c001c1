//! The stretch of an axis that an author asks for.

use std::fmt::{self, Display};
use std::ops::{Bound, RangeBounds};

use crate::model::Number;

/// The ends of an axis. An end that is left open follows the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AxisRange {
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl AxisRange {
    pub fn new(bounds: impl RangeBounds<f64>) -> Self {
        let end = |bound: Bound<&f64>| match bound {
            Bound::Included(&value) | Bound::Excluded(&value) => Some(value),
            Bound::Unbounded => None,
        };
        Self { low: end(bounds.start_bound()), high: end(bounds.end_bound()) }
    }

    /// Reads `LOW..HIGH`, of which either end may be missing, or a list of the two ends. The error gives the remedy.
    pub fn parse(text: &str) -> Result<Self, String> {
        const REMEDY: &str = "a range is LOW..HIGH; write one like 0..0.2, or ..0.2 to let the data choose an end";
        let text = text.replace('−', "-");
        // Three dots could be a range from 0. or one to .5.
        let ends = text.split_once("..").or_else(|| text.split_once(',')).filter(|_| !text.contains("..."));
        let (low, high) = ends.ok_or(REMEDY)?;
        let end = |text: &str| match text.trim() {
            "" => Ok(None),
            // A fraction is a `Number`, and 1e-30 is only a float.
            number => number.parse().map(Number::to_f64).or_else(|_| number.parse()).map(Some).map_err(|_| REMEDY),
        };
        Ok(Self { low: end(low)?, high: end(high)? })
    }

    /// Checks its ends, for an axis that may have been asked to be logarithmic. The error gives the remedy.
    pub fn validate(self, is_log: Option<bool>) -> Result<(), &'static str> {
        if self.ends().any(|end| !end.is_finite()) {
            return Err("the ends of a range are finite numbers; leave an end out to let the data choose it");
        }
        if self.low.zip(self.high).is_some_and(|(low, high)| low >= high) {
            return Err("a range runs from a lower number to a higher one; write the lower first");
        }
        if is_log == Some(true) && self.reaches_zero() {
            return Err("a logarithmic axis has only values above 0; raise the range, or make the axis linear");
        }
        Ok(())
    }

    fn ends(self) -> impl Iterator<Item = f64> {
        self.low.into_iter().chain(self.high)
    }

    pub fn is_open(self) -> bool {
        self == Self::default()
    }

    /// Whether an end is at or below zero, which rules out a logarithmic axis.
    pub fn reaches_zero(self) -> bool {
        self.ends().any(|end| end <= 0.0)
    }

    /// Whether a value lies beyond one of its ends.
    pub fn excludes(self, value: f64) -> bool {
        self.low.is_some_and(|low| value < low) || self.high.is_some_and(|high| value > high)
    }

    /// This range, with the ends of `other` where it has none.
    pub fn or(self, other: Self) -> Self {
        Self { low: self.low.or(other.low), high: self.high.or(other.high) }
    }
}

impl Display for AxisRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |end: Option<f64>| end.map(|value| value.to_string()).unwrap_or_default();
        write!(f, "{}..{}", written(self.low), written(self.high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_as_people_type_it() {
        for (text, expected) in [
            ("0..0.2", AxisRange::new(0.0..0.2)),
            (" −1 .. 1/4 ", AxisRange::new(-1.0..0.25)),
            ("1e-30..", AxisRange::new(1e-30..)),
            ("..5", AxisRange::new(..5.0)),
            ("3,99", AxisRange::new(3.0..99.0)),
        ] {
            assert_eq!(AxisRange::parse(text), Ok(expected), "{text}");
        }
        for text in ["5", "0,5..1,5", "0...5", "1-9", "a..b", "1,2,3"] {
            assert!(AxisRange::parse(text).is_err(), "{text}");
        }
    }
}
