//! A protocol with a value for each parameter that applies.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display, Write};
use std::sync::Arc;

use super::{Cell, Condition, Description, Fallback, Number, Parameter, SIZE, Value};

/// One point of a sweep.
///
/// The typed accessors are for a protocol's own parameters, and panic if asked for one that is not
/// declared with that type or does not apply at this point.
#[derive(Clone, Debug)]
pub struct Point {
    description: Arc<Description>,
    /// One for each parameter, in the order of the declaration. They are shared, since a sweep can have a million points.
    values: Box<[Option<Arc<Value>>]>,
}

impl Point {
    /// A point with no values yet.
    pub(crate) fn empty(description: Arc<Description>) -> Self {
        Self { values: vec![None; description.parameters.len()].into(), description }
    }

    pub(crate) fn set(&mut self, index: usize, value: Option<Arc<Value>>) {
        self.values[index] = value;
    }

    /// This point at a size, which the parameters that follow the size take too.
    pub(crate) fn sized(&self, size: &Arc<Value>) -> Self {
        let mut point = self.clone();
        for (parameter, value) in self.description.parameters.iter().zip(&mut point.values) {
            let follows_size = parameter.fallback == Fallback::Size && self.meets(parameter.condition.as_ref());
            if parameter.name == SIZE || follows_size {
                value.get_or_insert_with(|| size.clone());
            }
        }
        point
    }

    /// This point with another value for one parameter alone.
    #[cfg(feature = "store")]
    pub(crate) fn with(mut self, name: &str, value: &Value) -> Self {
        if let Some(index) = self.description.parameters.iter().position(|parameter| parameter.name == name) {
            self.set(index, Some(Arc::new(value.clone())));
        }
        self
    }

    /// This point with another value for a parameter. Parameters that follow the size go on doing so if they do at
    /// the `neighbour` too.
    pub(crate) fn toward(&self, neighbour: &Self, name: &str, value: &Value) -> Self {
        let mut point = self.clone();
        for (parameter, own) in self.description.parameters.iter().zip(&mut point.values) {
            let follows = |point: &Self| point.get(&parameter.name) == point.get(SIZE);
            let follows_size =
                name == SIZE && parameter.fallback == Fallback::Size && follows(self) && follows(neighbour);
            if parameter.name == name || follows_size {
                *own = Some(Arc::new(value.clone()));
            }
        }
        point
    }

    /// The declaration of its protocol.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The version of its samples. Trials of different versions do not mix.
    pub fn stream_version(&self) -> u32 {
        self.description.stream_version + (self.description.stream_revision)(self)
    }

    /// The parameters that have a value, in the order of the declaration.
    pub fn settings(&self) -> impl Iterator<Item = (&Parameter, &Value)> {
        self.description.parameters.iter().zip(self.values()).filter_map(|(parameter, value)| Some((parameter, value?)))
    }

    /// The value of each parameter, if it has one, in the order of the declaration.
    pub(crate) fn values(&self) -> impl Iterator<Item = Option<&Value>> {
        self.values.iter().map(Option::as_deref)
    }

    /// The value of a parameter, if it has one here.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.settings().find(|(parameter, _)| parameter.name == name).map(|(_, value)| value)
    }

    /// The value of a parameter.
    pub fn value(&self, name: &str) -> &Value {
        self.get(name).unwrap_or_else(|| panic!("{name} has no value at {self}"))
    }

    /// The value of a numeric parameter.
    pub fn number(&self, name: &str) -> Number {
        self.value(name).number().unwrap_or_else(|| panic!("{name} is not a number"))
    }

    /// The value of a whole-number parameter.
    pub fn whole(&self, name: &str) -> u64 {
        self.number(name).as_whole().unwrap_or_else(|| panic!("{name} is not a whole number"))
    }

    /// The entry in a column that describes it, given the values of its `derived` columns.
    pub(crate) fn cell(&self, derived: &[Cell], column: &str) -> Cell {
        match self.description.derived.iter().position(|derived| derived.name == column) {
            Some(index) => derived.get(index).cloned().unwrap_or_default(),
            None if column == "protocol" => self.description.name.as_str().into(),
            None => self.get(column).into(),
        }
    }

    /// The size N.
    pub fn n(&self) -> u64 {
        self.whole(SIZE)
    }

    /// Whether a parameter has the named choice here.
    pub fn is(&self, parameter: &str, choice: &str) -> bool {
        self.get(parameter).is_some_and(|value| value.name() == choice)
    }

    pub(crate) fn meets(&self, condition: Option<&Condition>) -> bool {
        condition.is_none_or(|c| c.choices.iter().any(|choice| self.is(&c.parameter, choice)))
    }

    /// The value that a parameter has here when it is not given.
    pub(crate) fn fallback<'a>(&'a self, parameter: &'a Parameter) -> Option<&'a Value> {
        match &parameter.fallback {
            Fallback::Value(value) => Some(value),
            Fallback::Size => self.get(SIZE),
            Fallback::Required | Fallback::Absent => None,
        }
    }

    /// The text from which the point's random streams derive: the shortest command that asks for it.
    ///
    /// It leaves out defaults and lists the rest by name, so that a new parameter changes no key.
    pub fn key(&self) -> String {
        self.format_command(Value::to_string, None)
    }

    /// The key of the points that differ from it only in one parameter.
    pub(crate) fn key_without(&self, name: &str) -> String {
        self.format_command(Value::to_string, Some(name))
    }

    /// The same, except that a value from a file is given by the file's path, if that is known.
    pub fn command(&self) -> String {
        self.format_command(Value::typed, None)
    }

    fn format_command(&self, spell: fn(&Value) -> String, left_out: Option<&str>) -> String {
        let is_needed = |(parameter, value): &(&Parameter, &Value)| {
            self.fallback(parameter) != Some(value) && Some(parameter.name.as_str()) != left_out
        };
        let mut settings: Vec<_> = self.settings().filter(is_needed).collect();
        settings.sort_by_key(|(parameter, _)| parameter.name.as_str());
        settings.iter().fold(self.description.name.to_owned(), |mut key, (parameter, value)| {
            let _ = write!(key, " --{} {}", parameter.name, spell(value));
            key
        })
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.key())
    }
}

/// The declaration of each protocol among some points, by name.
pub fn protocols_of<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<&'a Description> {
    let mut all = BTreeMap::new();
    all.extend(points.into_iter().map(|point| (point.description.name.as_str(), point.description())));
    all.into_values().collect()
}

/// What the user should hear about how the values of some points were read, each once.
pub fn remarks_on<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<&'a str> {
    let texts = points.into_iter().flat_map(Point::settings).filter_map(|(_, value)| value.custom());
    let mut heard = HashSet::new();
    let new_texts = texts.filter(|text| !text.remarks.is_empty() && heard.insert(&text.remarks));
    new_texts.flat_map(|text| &text.remarks).map(String::as_str).collect()
}
