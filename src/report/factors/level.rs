//! The value of one row in one column, in a form that can be sorted and compared.

use std::fmt::{self, Display};

use super::names::{BASE_MEASURE, RUN_COLUMNS};
use crate::error::shortened;
use crate::model::{Cell, Number, SIZE, Value};
use crate::report::digits::significant;
use crate::sweep::{AT_TIME, Row, WrittenStatistic};

/// A row's value in one column. Levels sort in the order in which readers expect them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The column does not apply to the row, or has a default that goes without saying.
    Omitted,
    /// The column is an optional parameter or setting that was not given.
    Unset,
    /// The value of a parameter or its expression, that of a setting, or the name of the protocol.
    Value(Value),
    /// The parameter equals the size N, whatever that is.
    Size,
    /// The name of a measure, and which of its statistics the row holds.
    Measure(String, WrittenStatistic),
    /// The bits of a derived number. It is not negative, so its bits sort as it does.
    DerivedNumber(u64),
    /// The value of a derived column of text, or the expression of a cut.
    DerivedText(String),
}

impl Level {
    /// The level of a row in the named column.
    pub fn of(row: &Row, column: &str) -> Self {
        let description = row.point.description();
        match column {
            "protocol" => Self::protocol(description.id().to_owned()),
            "measure" => Self::Measure(row.base_measure().name.clone(), row.written_statistic()),
            BASE_MEASURE => Self::Measure(row.base_measure().name.clone(), WrittenStatistic::MEAN),
            AT_TIME => row.course_time().map_or(Self::Omitted, Self::number),
            // An exact value does not come from a run.
            _ if RUN_COLUMNS.contains(&column) && !row.is_sampled() => Self::Omitted,
            "seed" => Self::number(Number::whole(row.sampling.seed)),
            "censor_at" => match row.sampling.cut_expression() {
                Some(expression) => Self::DerivedText(expression.to_string()),
                None => row.sampling.censor_at.map_or(Self::Unset, Self::number),
            },
            "confidence" => Self::DerivedNumber(row.sampling.confidence.to_bits()),
            _ => match description.parameter(column) {
                Some(parameter) if row.point.meets(parameter.condition.as_ref()) => {
                    row.point.written(column).cloned().map_or(Self::Unset, Self::Value)
                }
                _ => Self::derived(&row.cell(column)),
            },
        }
    }

    /// The level of the protocol that readers know by this `label`.
    pub(super) fn protocol(label: String) -> Self {
        Self::Value(Value::Choice(label, Vec::new()))
    }

    fn number(number: Number) -> Self {
        Self::Value(Value::Number(number))
    }

    /// The level of a cell in a derived column.
    pub fn derived(cell: &Cell) -> Self {
        if *cell == Cell::Empty {
            return Self::Omitted;
        }
        match cell.number() {
            // Two ways to compute one number can differ in their last bits, and must still line up.
            Some(number) => Self::DerivedNumber(format!("{number:.11e}").parse().unwrap_or(number).to_bits()),
            None => Self::DerivedText(cell.to_string()),
        }
    }

    /// The level as a cell of a table.
    pub fn cell(&self) -> Cell {
        match self {
            Self::Omitted | Self::Unset => Cell::Empty,
            Self::Value(value) => value.into(),
            Self::Size => "N".into(),
            Self::Measure(name, statistic) => statistic.label(name).into(),
            Self::DerivedNumber(bits) => f64::from_bits(*bits).into(),
            Self::DerivedText(text) => Cell::Text(text.clone()),
        }
    }

    /// Whether the row has a value in the column.
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Omitted | Self::Unset)
    }

    /// Whether the level is a name, such as `random`, which a reader can understand without the name of its column.
    pub(super) fn is_name(&self) -> bool {
        match self {
            Self::Value(value @ Value::Expression(_)) => !value.name().is_empty(),
            _ => {
                matches!(self, Self::Measure(..) | Self::Value(Value::Choice(..) | Value::Bits(..) | Value::Custom(_)))
            }
        }
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value @ Value::Expression(_)) => shortened(with_size_symbol(&value.to_string())).fmt(f),
            Self::Value(value) => shortened(value.to_string()).fmt(f),
            Self::DerivedNumber(bits) => f.write_str(&significant(f64::from_bits(*bits), 12)),
            Self::Unset => f.write_str("none"),
            _ => self.cell().fmt(f),
        }
    }
}

/// An expression with the size written as labels write it, so that `n^2` is `N²`.
pub fn with_size_symbol(expression: &str) -> String {
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.".contains(character);
    let mut text = String::new();
    for piece in expression.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        match word {
            SIZE => text.push('N'),
            "2" if text.ends_with('^') && !piece.ends_with('^') => text.replace_range(text.len() - 1.., "²"),
            _ => text += word,
        }
        text += &piece[word.len()..];
    }
    text
}
