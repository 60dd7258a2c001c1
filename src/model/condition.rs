//! Parameters and choices that apply to only some points.

use std::fmt::{self, Display};

/// Holds where an earlier parameter has one of some choices.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The earlier parameter.
    pub parameter: String,
    /// Its choices.
    pub choices: Vec<String>,
}

impl Condition {
    pub(super) fn new(parameter: &str, choices: &[&str]) -> Self {
        Self { parameter: parameter.to_owned(), choices: choices.iter().map(|&choice| choice.to_owned()).collect() }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.parameter, self.choices.join(" or "))
    }
}
