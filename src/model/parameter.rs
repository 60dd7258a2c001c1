//! The declaration of a parameter, and the reading of one value against it.

use std::fmt::{self, Display};

use super::number::NOT_A_NUMBER;
use super::{Number, Point, Value};
use crate::error::suggestion;

/// The parameter that every protocol has, and that growth laws are functions of.
pub const SIZE: &str = "n";

/// The choice whose argument is the path of a file.
const FILE: &str = "file";

/// One parameter of a protocol.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The option, study key and column.
    pub name: String,
    /// What it means, in a line.
    pub help: String,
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

/// What a parameter is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It describes the system or the protocol's settings.
    Ordinary,
    /// It chooses among versions of the algorithm. A search points out that the best value may depend on it.
    Variant,
    /// It limits the length of a trial. A note on censored trials names it as the remedy.
    Cap,
}

/// The values that a parameter takes.
#[derive(Clone, Debug)]
pub enum Domain {
    /// Whole numbers.
    Whole {
        /// The least.
        least: u64,
        /// The greatest.
        most: u64,
        /// Whether only odd numbers will do.
        odd: bool,
    },
    /// Numbers strictly between 0 and 1.
    Probability,
    /// Numbers from 0 to below 1.
    Share,
    /// Numbers above 0.
    Positive,
    /// Numbers from 0 up.
    NotNegative,
    /// Names, some with arguments.
    Choices(Vec<Choice>),
    /// What this text describes and this parser reads. Such a value has no comma.
    Other(&'static str, Parser),
}

/// Reads one value. The error gives the rule and the remedy.
pub type Parser = fn(&str) -> Result<Value, String>;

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

/// Holds where an earlier parameter has one of some choices.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The earlier parameter.
    pub parameter: String,
    /// Its choices.
    pub choices: Vec<String>,
}

/// One named value of a parameter.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The name, without arguments.
    pub name: String,
    /// What follows the name.
    pub arguments: Arguments,
    /// What it means, in a line.
    pub help: String,
    /// The points at which it may be chosen; all, if there is no condition.
    pub condition: Option<Condition>,
}

/// What follows a choice's name and a colon. Each kind holds the way that help spells it.
#[derive(Clone, Copy, Debug)]
pub enum Arguments {
    /// Nothing.
    None,
    /// As many numbers as the spelling has, such as `A/B`.
    Numbers(&'static str),
    /// One or more whole numbers, whose order does not matter.
    Set(&'static str),
    /// A string of 0 and 1.
    Bits(&'static str),
    /// What this parser reads.
    Other(&'static str, Parser),
}

impl Parameter {
    /// A parameter that must be given.
    pub fn new(name: &str, help: &str, domain: Domain) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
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

    /// The condition under which it can have `value`, beyond its own.
    pub fn condition_of(&self, value: &Value) -> Option<&Condition> {
        let Domain::Choices(choices) = &self.domain else { return None };
        choices.iter().find(|choice| choice.name == value.name())?.condition.as_ref()
    }
}

impl Condition {
    fn new(parameter: &str, choices: &[&str]) -> Self {
        Self { parameter: parameter.to_owned(), choices: choices.iter().map(|&choice| choice.to_owned()).collect() }
    }
}

impl Choice {
    /// A name without arguments.
    pub fn new(name: &str, help: &str) -> Self {
        Self { name: name.to_owned(), arguments: Arguments::None, help: help.to_owned(), condition: None }
    }

    /// Gives it arguments.
    #[must_use]
    pub fn with(self, arguments: Arguments) -> Self {
        Self { arguments, ..self }
    }

    /// Allows it only where the earlier `parameter` has one of the `choices`.
    #[must_use]
    pub fn only_with(self, parameter: &str, choices: &[&str]) -> Self {
        Self { condition: Some(Condition::new(parameter, choices)), ..self }
    }

    fn parse(&self, arguments: Option<&str>) -> Result<Value, String> {
        let numbers = |text: &str| text.split('/').map(str::parse).collect::<Result<Vec<Number>, _>>().ok();
        let value = match (self.arguments, arguments) {
            (Arguments::Other(_, parse), Some(text)) => return parse(text.trim()),
            (Arguments::None, None) => Some(Value::Choice(self.name.clone(), Vec::new())),
            (Arguments::Numbers(form), Some(text)) => numbers(text)
                .filter(|list| list.len() == form.split('/').count())
                .map(|list| Value::Choice(self.name.clone(), list)),
            (Arguments::Set(_), Some(text)) => {
                numbers(text).filter(|list| list.iter().all(|x| x.as_whole().is_some())).map(|mut list| {
                    list.sort_unstable();
                    Value::Choice(self.name.clone(), list)
                })
            }
            (Arguments::Bits(_), Some(text)) => {
                let bits = text.trim().chars().map(|c| c.to_digit(2).map(|bit| bit == 1));
                bits.collect::<Option<_>>().map(|bits| Value::Bits(self.name.clone(), bits))
            }
            _ => None,
        };
        value.ok_or_else(|| format!("the arguments do not fit {}; write it as {self}", self.name))
    }
}

impl Domain {
    /// Reads one value. The error gives the rule and the remedy.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        if let Self::Other(_, parse) = self {
            return parse(text.trim());
        }
        let Self::Choices(choices) = self else {
            return self.admit(text.parse::<Number>().map_err(|problem| match self {
                _ if problem != NOT_A_NUMBER => problem.to_owned(),
                Self::Whole { .. } => format!("it must be {self}; write one like 9 or 1_001"),
                _ => format!("it must be {self}; write one like 0.3 or 3/10"),
            })?);
        };
        let (name, arguments) = match (self.path_in(text), text.split_once(':')) {
            (Some(path), _) => (FILE, Some(path)),
            (None, Some((name, arguments))) => (name, Some(arguments)),
            (None, None) => (text, None),
        };
        match choices.iter().find(|choice| choice.name.eq_ignore_ascii_case(name.trim())) {
            Some(choice) => choice.parse(arguments),
            None if name.starts_with(|c: char| c.is_ascii_digit()) => Err(format!(
                "a value here begins with a name; {}",
                suggestion("", choices.iter().map(Choice::to_string))
            )),
            None => Err(format!("there is no such value; {}", suggestion(name, choices.iter().map(|c| &c.name)))),
        }
    }

    /// The most numbers that a value has after its name, going by spellings such as `A/B`. A list of any length has none.
    pub fn argument_count(&self) -> usize {
        let count = |spelling: &str| {
            let is_placeholder = |word: &&str| word.chars().all(|c| c.is_ascii_uppercase());
            spelling.split('/').take_while(is_placeholder).count()
        };
        let of_choice =
            |choice: &Choice| if let Arguments::Numbers(spelling) = choice.arguments { count(spelling) } else { 0 };
        match self {
            Self::Choices(choices) => choices.iter().map(of_choice).max().unwrap_or(0),
            Self::Other(help, _) => help.split(',').next().map_or(0, count),
            _ => 0,
        }
    }

    /// The path in a value that names a file: `file:PATH`, or a path with a dot or a slash.
    pub fn path_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let Self::Choices(choices) = self else { return None };
        let (name, arguments) = text.split_once(':').unwrap_or((text, ""));
        match choices.iter().find(|choice| choice.name.eq_ignore_ascii_case(name.trim())) {
            Some(choice) => (choice.name == FILE && !arguments.is_empty()).then(|| arguments.trim()),
            None => (choices.iter().any(|choice| choice.name == FILE) && name.contains(['.', '/', '\\']))
                .then(|| text.trim()),
        }
    }

    /// Checks one number. The error gives the rule and the remedy.
    pub fn admit(&self, number: Number) -> Result<Value, String> {
        let remedy = match (self, number.as_whole()) {
            (&Self::Whole { most, .. }, _) if number > Number::whole(most) => format!("use at most {most}"),
            (&Self::Whole { least, .. }, _) if number < Number::whole(least) => format!("use at least {least}"),
            (Self::Whole { .. }, None) => "leave out the fraction".to_owned(),
            (Self::Whole { odd: true, .. }, Some(even)) if even % 2 == 0 => format!("use {} or {}", even - 1, even + 1),
            (Self::Probability, _) if number <= Number::ZERO || number >= Number::ONE => {
                "use one such as 0.5".to_owned()
            }
            (Self::Share, _) if number < Number::ZERO || number >= Number::ONE => "use one such as 0.01".to_owned(),
            (Self::Other(_, parse), _) => return parse(&number.to_string()),
            (Self::Positive, _) if number <= Number::ZERO => "use one such as 1".to_owned(),
            (Self::NotNegative, _) if number < Number::ZERO => "leave out the sign".to_owned(),
            _ => return Ok(Value::Number(number)),
        };
        Err(format!("it must be {self}; {remedy}"))
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole { least, most, odd } => {
                write!(f, "{} number from {least} to {most}", if *odd { "an odd" } else { "a whole" })
            }
            Self::Probability => f.write_str("a number strictly between 0 and 1"),
            Self::Share => f.write_str("a number from 0 to below 1"),
            Self::Other(form, _) => f.write_str(form),
            Self::Positive => f.write_str("a number above 0"),
            Self::NotNegative => f.write_str("0 or more"),
            Self::Choices(choices) => {
                write!(f, "one of {}", choices.iter().map(Choice::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.arguments {
            Arguments::None => f.write_str(&self.name),
            Arguments::Numbers(form) | Arguments::Set(form) | Arguments::Bits(form) | Arguments::Other(form, _) => {
                write!(f, "{}:{form}", self.name)
            }
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.parameter, self.choices.join(" or "))
    }
}

/// Reads a setting that is on or off. The error gives the remedy.
pub fn switch(text: &str) -> Result<bool, String> {
    text.trim().to_lowercase().parse().map_err(|_| "this is a switch; write true or false".to_owned())
}
