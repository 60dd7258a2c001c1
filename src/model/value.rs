//! The value of one parameter.

use std::fmt::{self, Display};

use super::{Cell, Number};

/// A value in its canonical form: equal values print alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// `9`, `0.3`
    Number(Number),
    /// A name and its arguments, if any: `full`, `uniform:0.5/1.5`.
    Choice(&'static str, Vec<Number>),
    /// A name and a string of bits: `bits:00101`.
    Bits(&'static str, Vec<bool>),
}

impl Value {
    /// The name of a choice; empty for a number.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number(_) => "",
            Self::Choice(name, _) | Self::Bits(name, _) => name,
        }
    }

    /// The numeric arguments of a choice.
    pub fn arguments(&self) -> &[Number] {
        if let Self::Choice(_, arguments) = self { arguments } else { &[] }
    }

    /// The value, if it is a number.
    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Choice(_, arguments) => {
                arguments.iter().enumerate().try_for_each(|(i, x)| write!(f, "{}{x}", if i == 0 { ':' } else { '/' }))
            }
            Self::Bits(_, bits) => {
                write!(f, ":{}", bits.iter().map(|&bit| if bit { '1' } else { '0' }).collect::<String>())
            }
        }
    }
}

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        match value.number() {
            Some(number) => number.as_whole().map_or(Self::Real(number.to_f64()), Self::Whole),
            None => Self::Text(value.to_string()),
        }
    }
}
