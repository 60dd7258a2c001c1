//! The value of one parameter.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Cell, Number, ValueExpression};

/// A value in its canonical form: equal values print alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// `9`, `0.3`
    Number(Number),
    /// A name and its arguments, if any: `full`, `uniform:0.5/1.5`. The name may be empty: `150/300`.
    Choice(String, Vec<Number>),
    /// A name and a string of bits: `bits:00101`.
    Bits(String, Vec<bool>),
    /// Anything with a syntax of its own: `crash:leader@50`.
    Custom(Arc<CustomValue>),
    /// `1/n`, as a sweep gives it. A protocol sees only the value that it works out to at each point.
    Expression(Arc<ValueExpression>),
}

/// A value that its parameter's own parser has read. Only the canonical text counts in comparisons and keys.
#[derive(Clone, Debug)]
pub struct CustomValue {
    /// The one way to write it.
    pub canonical: String,
    /// The way to ask for it again, if the canonical text will not do.
    pub typed: Option<String>,
    /// The size N that it implies, if any.
    pub size: Option<u64>,
    /// What the parser made of it.
    pub content: Option<Arc<dyn Any + Send + Sync>>,
    /// Notes for the user on how it was read.
    pub remarks: Vec<String>,
    /// The file that a result folder must keep for it, if the canonical text is only a digest.
    pub source_file: Option<SourceFile>,
}

/// A file from which a value can be read again, as `file:PATH`.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// A name that no other contents have.
    pub name: String,
    /// The contents, unless the value was read from its digest.
    pub contents: Option<Arc<str>>,
    /// A way to ask for the value without a file, if that is short enough for a command.
    pub inline: Option<String>,
}

impl SourceFile {
    /// The subfolder of a result folder that holds these files.
    pub(crate) const FOLDER: &str = "graphs";

    /// Where a result folder keeps it.
    pub(crate) fn path_in_result_folder(&self) -> String {
        format!("{}/{}", Self::FOLDER, self.name)
    }
}

impl CustomValue {
    /// A value that has only its canonical text.
    pub fn new(canonical: String) -> Self {
        Self { canonical, typed: None, size: None, content: None, remarks: Vec::new(), source_file: None }
    }
}

impl PartialEq for CustomValue {
    fn eq(&self, other: &Self) -> bool {
        self.canonical == other.canonical
    }
}

impl Eq for CustomValue {}

impl PartialOrd for CustomValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for CustomValue {
    fn cmp(&self, other: &Self) -> Ordering {
        self.canonical.cmp(&other.canonical)
    }
}

impl Hash for CustomValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.canonical.hash(state);
    }
}

impl From<CustomValue> for Value {
    fn from(custom: CustomValue) -> Self {
        Self::Custom(Arc::new(custom))
    }
}

impl Value {
    /// The value, if it has a syntax of its own.
    pub fn custom(&self) -> Option<&CustomValue> {
        if let Self::Custom(custom) = self { Some(custom) } else { None }
    }

    /// The value, if it depends on the point.
    pub(crate) fn expression(&self) -> Option<&ValueExpression> {
        if let Self::Expression(expression) = self { Some(expression) } else { None }
    }

    /// What the parser made of a custom value, if that has the type `T`.
    pub fn content<T: Any>(&self) -> Option<&T> {
        self.custom()?.content.as_ref()?.downcast_ref()
    }

    /// The size N that it implies, if any.
    pub(crate) fn size(&self) -> Option<u64> {
        self.custom()?.size
    }

    /// The way to ask for it on the command line.
    pub(crate) fn typed(&self) -> String {
        self.custom().and_then(|custom| custom.typed.clone()).unwrap_or_else(|| self.to_string())
    }

    /// The name of a choice; empty for anything else.
    pub fn name(&self) -> &str {
        match self {
            Self::Number(_) | Self::Custom(_) => "",
            Self::Choice(name, _) | Self::Bits(name, _) => name,
            Self::Expression(expression) => expression.choice(),
        }
    }

    /// The numeric arguments of a choice.
    pub fn arguments(&self) -> &[Number] {
        if let Self::Choice(_, arguments) = self { arguments } else { &[] }
    }

    /// How a choice with this `name` and these `arguments` is written. Either may be empty.
    pub(crate) fn format_choice(name: &str, arguments: impl IntoIterator<Item = impl Display>) -> String {
        let mut text = name.to_owned();
        let mut separator = if name.is_empty() { "" } else { ":" };
        for argument in arguments {
            text.extend([separator, &argument.to_string()]);
            separator = "/";
        }
        text
    }

    /// The value, if it is a number.
    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Choice(name, arguments) => f.write_str(&Self::format_choice(name, arguments)),
            Self::Expression(expression) => expression.fmt(f),
            Self::Custom(custom) => f.write_str(&custom.canonical),
            Self::Bits(name, bits) => {
                let digits: String = bits.iter().map(|&bit| if bit { '1' } else { '0' }).collect();
                write!(f, "{name}:{digits}")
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
