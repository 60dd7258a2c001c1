//! What a figure or a table divides its values by.

use super::factors::names::{find_column, symbol};
use crate::model::{Description, Number};
use crate::stats::Law;
use crate::sweep::Row;

/// A growth law, perhaps over a multiple of a column: `n^2`, or `n^2/4d`. The default divides by 1.
///
/// ```
/// use selfstab::model::Number;
/// use selfstab::report::Scale;
/// use selfstab::stats::Law;
///
/// let scale = Scale::from(Law::Square).over(Number::whole(4), "d");
/// assert_eq!(scale.column(), Some("d"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    law: Law,
    denominator: Option<Denominator>,
}

/// A multiple of a column, such as the `4d` of `n^2/4d`.
#[derive(Clone, Debug, PartialEq)]
struct Denominator {
    multiple: Number,
    column: String,
}

impl Default for Scale {
    fn default() -> Self {
        Law::Bounded.into()
    }
}

impl From<Law> for Scale {
    fn from(law: Law) -> Self {
        Self { law, denominator: None }
    }
}

impl Scale {
    /// The help text of an option that takes a scale.
    pub(crate) const HELP: &str =
        "Divide by a law such as n^2 or n log n, by one over a column such as n^2/4d, or by none";

    /// The same law over a `multiple` of a `column`.
    #[must_use]
    pub fn over(self, multiple: Number, column: &str) -> Self {
        Self { denominator: Some(Denominator { multiple, column: column.to_owned() }), ..self }
    }

    /// Reads a scale, which can name a column of these `protocols`. The error gives the remedy.
    pub fn parse(text: &str, protocols: &[&Description]) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::default());
        }
        let problem = match Law::parse(text) {
            Ok(law) => return Ok(law.into()),
            Err(problem) => problem,
        };
        match text.rsplit_once('/') {
            // A slash that no letter follows belongs to an exponent.
            Some((law, denominator)) if denominator.contains(char::is_alphabetic) => {
                let denominator = Some(Denominator::parse(denominator)?);
                Self { law: Law::parse(law)?, denominator }.resolved(protocols)
            }
            _ => Err(problem),
        }
    }

    /// The same scale, with its column named as one of the `protocols` declares it. The error gives the remedy.
    pub(super) fn resolved(mut self, protocols: &[&Description]) -> Result<Self, String> {
        if let Some(denominator) = &mut self.denominator {
            denominator.column = find_column(&denominator.column, protocols)?;
        }
        Ok(self)
    }

    /// The column that a row needs in order to be scaled, if any.
    pub fn column(&self) -> Option<&str> {
        self.denominator.as_ref().map(|denominator| denominator.column.as_str())
    }

    /// Another law over the same column.
    #[cfg(feature = "figures")]
    pub(super) fn with_law(&self, law: Law) -> Self {
        Self { law, ..self.clone() }
    }

    /// The scale as the unit of a constant, such as `N²/4D`. It is empty if the scale is 1.
    #[cfg(feature = "figures")]
    pub(super) fn unit(&self, protocols: &[&Description]) -> String {
        let law = if self.law == Law::Bounded { String::new() } else { self.law.to_string() };
        match &self.denominator {
            Some(denominator) => format!("{law}/{}", denominator.label(protocols)),
            None => law,
        }
    }

    /// The value of the scale at a row, unless the row lacks the column or the value is zero.
    pub(super) fn at(&self, row: &Row) -> Option<f64> {
        self.at_size(row.point.n(), |column| row.cell(column).number())
    }

    /// The value of the scale at the size `n`, where `value_of` gives the value of a column.
    pub(super) fn at_size(&self, n: u64, value_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
        let denominator = match &self.denominator {
            Some(Denominator { multiple, column }) => multiple.to_f64() * value_of(column)?,
            None => 1.0,
        };
        let value = self.law.at(n as f64) / denominator;
        value.is_normal().then_some(value)
    }

    /// The label of a `quantity` that is divided by the scale, such as `mean time / (N²/4D)`.
    /// The `protocols` supply the symbol for the column.
    pub(super) fn label(&self, quantity: &str, protocols: &[&Description]) -> String {
        let law = self.law.to_string();
        match self.denominator.as_ref().map(|denominator| denominator.label(protocols)) {
            Some(denominator) if self.law == Law::Bounded => format!("{denominator} · {quantity}"),
            Some(denominator) => format!("{quantity} / ({law}/{denominator})"),
            None if self.law == Law::Bounded => quantity.to_owned(),
            None if law.contains([' ', '/']) && self.law.power != 0.0 => format!("{quantity} / ({law})"),
            None => format!("{quantity} / {law}"),
        }
    }
}

impl Denominator {
    /// Reads a text such as `d`, `4d` or `(4 * D)`. The error gives the remedy.
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase().replace([' ', '*', '·', '(', ')'], "");
        let (digits, column) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
        let multiple = if digits.is_empty() { Ok(Number::ONE) } else { digits.parse() };
        match multiple {
            Ok(multiple) if multiple > Number::ZERO => Ok(Self { multiple, column: column.to_owned() }),
            _ => Err("write a law over a multiple of a column, such as n^2/4d".to_owned()),
        }
    }

    fn label(&self, protocols: &[&Description]) -> String {
        let symbol = symbol(&self.column, protocols);
        if self.multiple == Number::ONE { symbol } else { format!("{}{symbol}", self.multiple) }
    }
}
