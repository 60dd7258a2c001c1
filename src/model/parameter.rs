//! The declaration of a parameter.

use super::{Choice, Condition, Domain, Point, Value};

/// The parameter that every protocol has, and that growth laws are functions of.
pub const SIZE: &str = "n";

/// One parameter of a protocol.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The option, study key and column.
    pub name: String,
    /// What it means, in a line.
    pub help: String,
    /// What an axis calls it, from the most fitting title to the least. Without any, its name does.
    pub titles: Vec<Title>,
    /// The values that it takes.
    pub domain: Domain,
    /// The value that it has when none is given.
    pub fallback: Fallback,
    /// The points to which it applies; all, if there is no condition.
    pub condition: Option<Condition>,
    /// What it is for, where messages need to know.
    pub purpose: Purpose,
    /// The values that a search for its optimum tries first at a point, if they do not follow from its domain.
    pub search_grid: Option<fn(&Point) -> Vec<Value>>,
}

/// A few words for an axis, such as `ring size N`.
#[derive(Clone, Debug)]
pub struct Title {
    /// The words.
    pub text: String,
    /// The points at which they are true; all, if there is no condition.
    pub condition: Option<Condition>,
}

/// What a parameter is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It describes the system or the protocol's settings.
    Ordinary,
    /// It chooses among versions of the algorithm. A search points out that the best value may depend on it.
    Variant,
    /// It limits the length of a trial. A note on censored trials names it as the remedy.
    Cap,
    /// It says where a trial starts, or what it counts. A check covers every start and counts nothing, so it refuses this.
    Trial,
    /// It makes faults keep coming, so that the measures of the long run take the place of all others.
    LongRun,
}

/// What a parameter is when it is not given.
#[derive(Clone, Debug, PartialEq)]
pub enum Fallback {
    /// It must be given.
    Required,
    /// This value.
    Value(Value),
    /// The value of the size.
    Size,
    /// It has no value.
    Absent,
}

impl Parameter {
    /// A parameter that must be given.
    pub fn new(name: &str, help: &str, domain: Domain) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
            titles: Vec::new(),
            domain,
            fallback: Fallback::Required,
            condition: None,
            purpose: Purpose::Ordinary,
            search_grid: None,
        }
    }

    /// The parameter `variant`, which chooses among versions of an algorithm.
    pub fn variant(help: &str, variants: Vec<Choice>) -> Self {
        Self { purpose: Purpose::Variant, ..Self::new("variant", help, Domain::Choices(variants)) }
    }

    /// A limit on the length of a trial, past which the trial is censored.
    pub fn cap(name: &str, help: &str, domain: Domain) -> Self {
        Self { purpose: Purpose::Cap, ..Self::new(name, help, domain) }
    }

    /// Gives it a title for axes, such as `ring size N`.
    #[must_use]
    pub fn titled(mut self, title: &str) -> Self {
        self.titles.push(Title { text: title.to_owned(), condition: None });
        self
    }

    /// Gives it a title that is true only where the earlier `parameter` has one of the `choices`.
    #[must_use]
    pub fn titled_with(mut self, parameter: &str, choices: &[&str], title: &str) -> Self {
        self.titles.insert(0, Title { text: title.to_owned(), condition: Some(Condition::new(parameter, choices)) });
        self
    }

    /// Gives it a default.
    ///
    /// # Panics
    /// If `text` is not one of its values.
    #[must_use]
    pub fn or(self, text: &str) -> Self {
        let value = self.domain.parse(text).expect("a default is a valid value");
        self.otherwise(Fallback::Value(value))
    }

    /// Says what it is when it is not given.
    #[must_use]
    pub fn otherwise(self, fallback: Fallback) -> Self {
        Self { fallback, ..self }
    }

    /// Makes it apply only where the earlier `parameter` has one of the `choices`.
    #[must_use]
    pub fn only_with(self, parameter: &str, choices: &[&str]) -> Self {
        Self { condition: Some(Condition::new(parameter, choices)), ..self }
    }

    /// Whether it concerns only trials, and not the rules, the graph or the schedule.
    pub(crate) fn is_for_trials(&self) -> bool {
        matches!(self.purpose, Purpose::Cap | Purpose::Trial | Purpose::LongRun)
    }

    /// The condition of the choice that `value` names, if it has one.
    pub(crate) fn condition_of(&self, value: &Value) -> Option<&Condition> {
        let Domain::Choices(choices) = &self.domain else { return None };
        choices.iter().find(|choice| choice.name == value.name())?.condition.as_ref()
    }
}
