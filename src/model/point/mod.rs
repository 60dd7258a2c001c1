//! A protocol with a value for each parameter that applies.

mod expressions;

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use super::{
    ArgumentColumn, Cell, Condition, DIGEST, Description, Fallback, Model, Number, Parameter, Purpose,
    RegisteredProtocol, SIZE, Value,
};
use crate::error::InputError;
use crate::input::quoted_expression;

/// One point of a sweep.
///
/// The typed accessors are for a protocol's own parameters, and panic if asked for one that is not
/// declared with that type or does not apply at this point.
#[derive(Clone, Debug)]
pub struct Point {
    protocol: Arc<RegisteredProtocol>,
    /// One for each parameter, in the order of the declaration. They are shared, since a sweep can have a million points.
    values: Box<[Option<Arc<Value>>]>,
    /// The expression of each value that was given as one. The list is empty if none was.
    expressions: Box<[Option<Arc<Value>>]>,
}

impl Point {
    /// A point with no values yet.
    pub(crate) fn empty(protocol: Arc<RegisteredProtocol>) -> Self {
        Self { values: vec![None; protocol.description.parameters.len()].into(), expressions: Box::default(), protocol }
    }

    /// An expression stands in for its value until the point is [`completed`](Point::completed).
    pub(crate) fn set(&mut self, index: usize, value: Option<Arc<Value>>) {
        let expression = value.clone().filter(|value| value.expression().is_some());
        if expression.is_some() && self.expressions.is_empty() {
            self.expressions = vec![None; self.values.len()].into();
        }
        if let Some(own) = self.expressions.get_mut(index) {
            *own = expression;
        }
        self.values[index] = value;
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.description().parameters.iter().position(|parameter| parameter.name == name)
    }

    /// This point with its expressions worked out, and the size for each parameter that defaults to that and has no value.
    pub(crate) fn completed(&self) -> Result<Self, InputError> {
        let mut point = self.clone();
        for (parameter, value) in self.description().parameters.iter().zip(&mut point.values) {
            if value.is_none() && parameter.fallback == Fallback::Size && self.meets(parameter.condition.as_ref()) {
                value.clone_from(&self.values[0]);
            }
        }
        point.evaluated()
    }

    /// This point with another value for one parameter alone.
    pub(crate) fn with(mut self, name: &str, value: &Value) -> Self {
        if let Some(index) = self.index_of(name) {
            self.set(index, Some(Arc::new(value.clone())));
        }
        self
    }

    /// This point with the default value of each parameter that concerns only trials.
    pub(crate) fn without_trial_settings(&self) -> Self {
        let mut point = self.clone();
        for (index, parameter) in self.description().parameters.iter().enumerate() {
            if parameter.is_for_trials() && self.values[index].is_some() {
                point.set(index, self.fallback(parameter).cloned().map(Arc::new));
            }
        }
        point
    }

    /// A point on the line from this one to a `neighbour`, at which the parameter `name` has `value`.
    ///
    /// If that parameter is the size, any other that equals the size at both ends changes with it. So do expressions,
    /// and there is no such point if one of them has no valid value there.
    pub(crate) fn toward(&self, neighbour: &Self, name: &str, value: &Value) -> Option<Self> {
        let mut point = self.clone();
        for (index, parameter) in self.description().parameters.iter().enumerate() {
            let moves_along = name == SIZE && self.follows_size(parameter) && neighbour.follows_size(parameter);
            if parameter.name == name || moves_along {
                point.set(index, Some(Arc::new(value.clone())));
            }
        }
        point.evaluated().ok()
    }

    /// Whether a parameter defaults to the size, and has that value here other than through an expression.
    pub(crate) fn follows_size(&self, parameter: &Parameter) -> bool {
        parameter.fallback == Fallback::Size && self.written(&parameter.name) == self.get(SIZE)
    }

    /// The declaration of its protocol.
    pub fn description(&self) -> &Description {
        &self.protocol.description
    }

    /// Its protocol.
    pub(crate) fn protocol(&self) -> &Arc<RegisteredProtocol> {
        &self.protocol
    }

    /// Its protocol, set up here as far as is quick.
    pub(crate) fn model(&self) -> Result<Box<dyn Model>, InputError> {
        let model = self.protocol.model(self).map_err(|error| self.blame_expression(error))?;
        model.validate_size()?;
        Ok(model)
    }

    /// Its protocol as a model in the language of the PRISM model checker. That must be a protocol file.
    pub fn export(&self) -> crate::error::Result<String> {
        self.protocol.model(self)?.export()
    }

    /// Checks that it meets its protocol's [`requirement`](Description::requirement).
    pub(crate) fn check_requirement(&self) -> Result<(), InputError> {
        let Some(requirement) = &self.description().requirement else { return Ok(()) };
        requirement(self).map_err(|error| self.blame_expression(error))
    }

    /// The version of its samples. Trials of different versions do not mix.
    pub fn stream_version(&self) -> u32 {
        self.description().stream_version + (self.description().stream_revision)(self)
    }

    /// Whether faults keep coming here, so that a trial has no end and only the long run is measured.
    pub(crate) fn is_long_run(&self) -> bool {
        self.settings().any(|(parameter, _)| parameter.purpose == Purpose::LongRun)
    }

    /// The indices of the measures that it has, other than watches.
    pub(crate) fn measure_indices(&self) -> Range<usize> {
        let tallied = self.description().tallied_measures().len();
        if self.is_long_run() { tallied..self.description().outcome_measures().len() } else { 0..tallied }
    }

    /// The parameters that have a value, in the order of the declaration.
    pub fn settings(&self) -> impl Iterator<Item = (&Parameter, &Value)> {
        self.description()
            .parameters
            .iter()
            .zip(self.values())
            .filter_map(|(parameter, value)| Some((parameter, value?)))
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

    /// Its entry in the column `protocol` or `digest`, in that of a parameter or its argument, or in one of the `derived` columns.
    pub(crate) fn cell(&self, derived: &[Cell], column: &str) -> Cell {
        match self.description().derived.iter().position(|derived| derived.name == column) {
            Some(index) => derived.get(index).cloned().unwrap_or_default(),
            None if column == "protocol" => self.description().name.as_str().into(),
            None if column == DIGEST => self.description().digest().into(),
            None => match ArgumentColumn::called(column, self.description()) {
                Some(argument) => argument.number(self).map(Value::Number).as_ref().into(),
                None => self.get(column).into(),
            },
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

    /// Whether it meets a condition, if there is one.
    pub(crate) fn meets(&self, condition: Option<&Condition>) -> bool {
        let Some(Condition { parameter, choices }) = condition else { return true };
        choices.iter().any(|choice| self.is(parameter, choice))
    }

    /// The value that a parameter has here when it is not given.
    pub(crate) fn fallback<'a>(&'a self, parameter: &'a Parameter) -> Option<&'a Value> {
        match &parameter.fallback {
            Fallback::Value(value) => Some(value),
            Fallback::Size => self.get(SIZE),
            Fallback::Required | Fallback::Absent => None,
        }
    }

    /// The text that tells it from all other points: the shortest command that asks for it.
    ///
    /// It leaves out defaults and lists the rest by name, so that a new parameter changes no key.
    pub fn key(&self) -> String {
        self.key_after(self.description().id())
    }

    /// The text from which its random streams derive. That is the key, but without the name of a protocol file, so that
    /// renaming the file changes no sample.
    pub(crate) fn stream_key(&self) -> String {
        self.key_after(self.description().digest().unwrap_or(&self.description().name))
    }

    /// The key, with another word for the `protocol`.
    fn key_after(&self, protocol: &str) -> String {
        self.format_command(protocol, |parameter, value| self.text_unless_default(parameter, value, Value::to_string))
    }

    /// The key, with the expressions in place of their values. It tells the point from its other spellings.
    pub fn written_key(&self) -> String {
        self.format_command(self.description().id(), |parameter, value| self.written_text(parameter, value))
    }

    /// The written key without one parameter, which the points that differ only in that parameter share.
    pub(crate) fn key_without(&self, name: &str) -> String {
        self.format_command(self.description().id(), |parameter, value| {
            self.written_text(parameter, value).filter(|_| parameter.name != name)
        })
    }

    /// The written key with a list or range of `sizes` in place of the size, and without the parameter `left_out`.
    ///
    /// A graph that a key has only the digest of is named by its file, so this works within a result folder.
    pub(crate) fn command_at_sizes(&self, sizes: &str, left_out: Option<&str>) -> String {
        self.format_command(self.description().id(), |parameter, value| match parameter.name.as_str() {
            name if Some(name) == left_out => None,
            SIZE => Some(sizes.to_owned()),
            _ => match value.custom().and_then(|custom| custom.source_file.as_ref()) {
                Some(file) => Some(format!("file:{}", file.path_in_result_folder())),
                None => self.written_text(parameter, value),
            },
        })
    }

    fn written_text(&self, parameter: &Parameter, value: &Value) -> Option<String> {
        match self.expression(&parameter.name) {
            Some(expression) => Some(quoted_expression(expression)),
            None => self.text_unless_default(parameter, value, Value::to_string),
        }
    }

    /// The arguments that ask for it. They are its key, except that whatever came from a file is given by its path.
    pub fn command(&self) -> String {
        self.format_command(&self.description().typed(), |parameter, value| {
            self.text_unless_default(parameter, value, Value::typed)
        })
    }

    fn text_unless_default(
        &self,
        parameter: &Parameter,
        value: &Value,
        format: fn(&Value) -> String,
    ) -> Option<String> {
        (self.fallback(parameter) != Some(value)).then(|| format(value))
    }

    /// The `protocol`, and in alphabetical order an option for each value that `format` has a text for.
    fn format_command<'a>(&'a self, protocol: &str, format: impl Fn(&Parameter, &Value) -> Option<String>) -> String {
        let option =
            |(parameter, value): (&'a Parameter, &Value)| format(parameter, value).map(|text| (&parameter.name, text));
        let mut options: Vec<(&String, String)> = self.settings().filter_map(option).collect();
        options.sort_unstable();
        let mut command = protocol.to_owned();
        for (name, text) in options {
            command.extend([" --", name, " ", &text]);
        }
        command
    }
}

/// Its key, but with a protocol file as the user named it.
impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.key_after(&self.description().typed()))
    }
}

/// The declaration of each protocol among some points, in the order of their ids.
pub fn protocols_of<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<&'a Description> {
    let mut all = BTreeMap::new();
    all.extend(points.into_iter().map(|point| (point.description().id(), point.description())));
    all.into_values().collect()
}

/// The notes on how the values of some points were read, such as what a graph file held. Each comes once.
pub fn remarks_on<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<&'a str> {
    let values = points.into_iter().flat_map(Point::settings).filter_map(|(_, value)| value.custom());
    let mut heard = HashSet::new();
    let unheard = values.filter(|custom| !custom.remarks.is_empty() && heard.insert(&custom.remarks));
    unheard.flat_map(|custom| &custom.remarks).map(String::as_str).collect()
}
