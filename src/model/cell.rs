//! One entry of a table.

use std::fmt::{self, Display};

/// A number, some text or nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub enum Cell {
    /// Does not apply, or is not known.
    #[default]
    Empty,
    /// A count.
    Whole(u64),
    /// Any other number.
    Real(f64),
    /// Text.
    Text(String),
}

impl Cell {
    /// The entry, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            Self::Empty | Self::Text(_) => None,
        }
    }

    /// Replaces a number by a short decimal that it differs from only by rounding, so that 0.1 × 0.9 prints as 0.09.
    #[must_use]
    pub(crate) fn without_rounding_noise(self) -> Self {
        let Self::Real(value) = self else { return self };
        let short: f64 = format!("{value:.11e}").parse().unwrap_or(value);
        Self::Real(if (short - value).abs() <= 4.0 * f64::EPSILON * value.abs() { short } else { value })
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Whole(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<u64> for Cell {
    fn from(value: u64) -> Self {
        Self::Whole(value)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Real(value)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
