//! The values that a parameter takes, and the reading of one value.

use std::fmt::{self, Display};

use super::number::NOT_A_NUMBER;
use super::{Condition, Number, Value};
use crate::error::suggestion;

/// The choice whose argument is the path of a file.
const FILE: &str = "file";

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
    /// All numbers. A range without a step has the whole ones.
    Any,
    /// Names, some with arguments.
    Choices(Vec<Choice>),
    /// What this text describes and this parser reads. Such a value has no comma.
    Other(&'static str, Parser),
}

/// Reads one value. The error gives the rule and the remedy.
pub type Parser = fn(&str) -> Result<Value, String>;

/// One named value of a parameter.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The name, without arguments.
    pub name: String,
    /// What follows the name.
    pub arguments: Arguments,
    /// What it means, in a line.
    pub help: String,
    /// What an axis calls the number that follows its name, such as `initial tokens M`.
    pub argument_title: Option<String>,
    /// The points at which it may be chosen; all, if there is no condition.
    pub condition: Option<Condition>,
}

/// What follows a choice's name and a colon. Each kind holds its placeholder for the help, such as `A/B`.
#[derive(Clone, Copy, Debug)]
pub enum Arguments {
    /// Nothing.
    None,
    /// As many numbers as the placeholder has, such as `A/B`.
    Numbers(&'static str),
    /// The same, for numbers that count something. A range has only whole ones.
    Counts(&'static str),
    /// One number, of which a range has only the odd ones.
    OddCount(&'static str),
    /// One or more whole numbers, whose order does not matter.
    Set(&'static str),
    /// A string of 0 and 1.
    Bits(&'static str),
    /// What this parser reads.
    Other(&'static str, Parser),
}

impl Arguments {
    /// The placeholder, if it stands for a fixed count of numbers.
    fn numbers(self) -> Option<&'static str> {
        match self {
            Self::Numbers(placeholder) | Self::Counts(placeholder) | Self::OddCount(placeholder) => Some(placeholder),
            _ => None,
        }
    }
}

impl Choice {
    /// A name without arguments.
    pub fn new(name: &str, help: &str) -> Self {
        Self {
            name: name.to_owned(),
            arguments: Arguments::None,
            help: help.to_owned(),
            argument_title: None,
            condition: None,
        }
    }

    /// Gives its number a title for axes.
    #[must_use]
    pub fn titled(self, title: &str) -> Self {
        Self { argument_title: Some(title.to_owned()), ..self }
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

    /// Reads the `arguments` that follow this choice's name and a colon, if there are any.
    fn parse(&self, arguments: Option<&str>) -> Result<Value, String> {
        let name = self.name.clone();
        let value = match (self.arguments, arguments) {
            (Arguments::Other(_, parse), Some(text)) => return parse(text.trim()),
            (Arguments::None, None) => Some(Value::Choice(name, Vec::new())),
            (Arguments::Numbers(form) | Arguments::Counts(form) | Arguments::OddCount(form), Some(text)) => {
                parse_arguments(text, form).map(|numbers| Value::Choice(name, numbers))
            }
            (Arguments::Set(_), Some(text)) => parse_set(text).map(|members| Value::Choice(name, members)),
            (Arguments::Bits(_), Some(text)) => parse_bits(text).map(|bits| Value::Bits(name, bits)),
            _ => None,
        };
        value.ok_or_else(|| format!("the arguments do not fit {}; write it as {self}", self.name))
    }
}

/// Reads numbers with slashes between them.
fn parse_numbers(text: &str) -> Option<Vec<Number>> {
    text.split('/').map(|number| number.parse().ok()).collect()
}

/// Reads as many numbers as a `placeholder` has. A single one may be a fraction, since no other follows its slash.
fn parse_arguments(text: &str, placeholder: &str) -> Option<Vec<Number>> {
    match placeholder.split('/').count() {
        1 => Some(vec![text.parse().ok()?]),
        count => parse_numbers(text).filter(|numbers| numbers.len() == count),
    }
}

/// Reads whole numbers with slashes between them, and sorts them.
fn parse_set(text: &str) -> Option<Vec<Number>> {
    let mut members = parse_numbers(text)?;
    members.sort_unstable();
    members.iter().all(|member| member.as_whole().is_some()).then_some(members)
}

fn parse_bits(text: &str) -> Option<Vec<bool>> {
    text.trim().chars().map(|digit| digit.to_digit(2).map(|bit| bit == 1)).collect()
}

/// The choice that a user calls `name`.
fn find_choice<'a>(choices: &'a [Choice], name: &str) -> Option<&'a Choice> {
    choices.iter().find(|choice| choice.name.eq_ignore_ascii_case(name.trim()))
}

/// The names of the numbers that a placeholder such as `A/B` stands for. They are its leading words in capitals.
fn names_in(placeholder: &str) -> impl Iterator<Item = &str> {
    placeholder.split('/').take_while(|word| word.chars().all(|c| c.is_ascii_uppercase()))
}

impl Domain {
    /// Reads one value. The error gives the rule and the remedy.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        match self {
            Self::Other(_, parse) => parse(text.trim()),
            Self::Choices(choices) => self.parse_choice(choices, text),
            _ => self.admit(self.parse_number(text)?),
        }
    }

    fn parse_number(&self, text: &str) -> Result<Number, String> {
        text.parse().map_err(|problem: &str| match self {
            _ if problem != NOT_A_NUMBER => problem.to_owned(),
            Self::Whole { .. } => format!("it must be {self}; write one like 9 or 1_001"),
            _ => format!("it must be {self}; write one like 0.3 or 3/10"),
        })
    }

    fn parse_choice(&self, choices: &[Choice], text: &str) -> Result<Value, String> {
        let (name, arguments) = match (self.path_in(text), text.split_once(':')) {
            (Some(path), _) => (FILE, Some(path)),
            (None, Some((name, arguments))) => (name, Some(arguments)),
            (None, None) => (text, None),
        };
        if let Some(choice) = find_choice(choices, name) {
            return choice.parse(arguments);
        }
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(needs_a_name(choices));
        }
        let remedy = suggestion(name, choices.iter().map(|choice| &choice.name));
        Err(format!("there is no such value; {remedy}"))
    }

    /// How many columns a table needs for the numbers in a value such as `uniform:0.5/1.5`.
    /// A set, which can have any length, gets none.
    pub(crate) fn argument_count(&self) -> usize {
        match self {
            Self::Choices(choices) => {
                choices.iter().map(|choice| self.argument_names(&choice.name).len()).max().unwrap_or(0)
            }
            _ => self.argument_names("").len(),
        }
    }

    /// What the help calls each number in a value of the named `choice`, such as `A` and `B`.
    pub(crate) fn argument_names(&self, choice: &str) -> Vec<&'static str> {
        let placeholder = match self {
            // Such a help text begins with its placeholder, up to a comma.
            Self::Other(help, _) => help.split(',').next(),
            _ => self.choice(choice).and_then(|choice| choice.arguments.numbers()),
        };
        placeholder.into_iter().flat_map(names_in).collect()
    }

    /// The choice that a user calls `name`, if it has one.
    pub(crate) fn choice(&self, name: &str) -> Option<&Choice> {
        if let Self::Choices(choices) = self { find_choice(choices, name) } else { None }
    }

    /// The path in a value that names a file: `file:PATH`, or a path with a dot or a slash.
    pub(crate) fn path_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let Self::Choices(choices) = self else { return None };
        let (name, arguments) = text.split_once(':').unwrap_or((text, ""));
        if let Some(choice) = find_choice(choices, name) {
            return (choice.name == FILE && !arguments.is_empty()).then(|| arguments.trim());
        }
        let takes_files = choices.iter().any(|choice| choice.name == FILE);
        (takes_files && name.contains(['.', '/', '\\'])).then(|| text.trim())
    }

    /// Checks one number. The error gives the rule and the remedy.
    pub fn admit(&self, number: Number) -> Result<Value, String> {
        let remedy = match *self {
            Self::Choices(ref choices) => return Err(needs_a_name(choices)),
            Self::Other(_, parse) => return parse(&number.to_string()),
            Self::Whole { most, .. } if number > Number::whole(most) => format!("use at most {most}"),
            Self::Whole { least, .. } if number < Number::whole(least) => format!("use at least {least}"),
            Self::Whole { odd, .. } => match number.as_whole() {
                None => "leave out the fraction".to_owned(),
                Some(even) if odd && even % 2 == 0 => format!("use {} or {}", even - 1, even + 1),
                Some(_) => return Ok(Value::Number(number)),
            },
            Self::Probability if number <= Number::ZERO || number >= Number::ONE => "use one such as 0.5".to_owned(),
            Self::Share if number < Number::ZERO || number >= Number::ONE => "use one such as 0.01".to_owned(),
            Self::Positive if number <= Number::ZERO => "use one such as 1".to_owned(),
            Self::NotNegative if number < Number::ZERO => "leave out the sign".to_owned(),
            _ => return Ok(Value::Number(number)),
        };
        Err(format!("it must be {self}; {remedy}"))
    }
}

/// What is wrong with a bare number where one of some `choices` belongs.
fn needs_a_name(choices: &[Choice]) -> String {
    format!("a value here begins with a name; {}", suggestion("", choices.iter().map(Choice::to_string)))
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
            Self::Any => f.write_str("a number"),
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
            Arguments::Numbers(form)
            | Arguments::Counts(form)
            | Arguments::OddCount(form)
            | Arguments::Set(form)
            | Arguments::Bits(form)
            | Arguments::Other(form, _) => {
                write!(f, "{}:{form}", self.name)
            }
        }
    }
}

/// Reads a setting that is on or off. The error gives the remedy.
pub fn switch(text: &str) -> Result<bool, String> {
    text.trim().to_lowercase().parse().map_err(|_| "this is a switch; write true or false".to_owned())
}
