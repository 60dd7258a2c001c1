//! One call of a command, and the reading of its options.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::options::{self, SUBJECT};
use crate::error::InputError;
use crate::model::{Domain, Number, Parameter, Registry};
use crate::study::quoted;
use crate::sweep::{Sampling, Sweep};

/// The options that a command was given, and the protocols that it knows.
pub struct Call<'a> {
    pub registry: &'a Registry,
    pub matches: &'a ArgMatches,
    /// All the words after the program's name.
    arguments: &'a [OsString],
}

/// An option that was given, and its values as one list.
pub struct GivenOption<'a> {
    pub name: &'a str,
    pub text: String,
}

impl<'a> Call<'a> {
    pub fn new(registry: &'a Registry, matches: &'a ArgMatches, arguments: &'a [OsString]) -> Self {
        Self { registry, matches, arguments }
    }

    /// Whether a switch was given.
    pub fn flag(&self, name: &str) -> bool {
        self.matches.get_flag(name)
    }

    /// Each value of an option. There are none if it was not given, or the command does not have it.
    pub fn items(&self, name: &str) -> Vec<String> {
        self.matches.try_get_many::<String>(name).ok().flatten().into_iter().flatten().cloned().collect()
    }

    /// An option's values as one list with commas, however often it was given.
    pub fn text(&self, name: &str) -> Option<String> {
        let items = self.items(name);
        (!items.is_empty()).then(|| items.join(","))
    }

    /// The value of an option that takes a path.
    pub fn path(&self, name: &str) -> Option<&'a Path> {
        self.matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
    }

    /// The value of an option as `parse` reads it. Its error gives the rule and the remedy.
    pub fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, InputError> {
        let Some(text) = self.text(name) else { return Ok(None) };
        parse(&text).map(Some).map_err(|problem| InputError::setting(name, &text, problem))
    }

    /// The value of an option that takes one number.
    pub fn number(&self, name: &str, domain: &Domain) -> Result<Option<Number>, InputError> {
        Ok(self.parsed(name, |text| domain.parse(text))?.and_then(|value| value.number()))
    }

    /// The value of an option that counts from 1 to `most`.
    pub fn count(&self, name: &str, most: u64) -> Result<Option<u64>, InputError> {
        Ok(self.number(name, &Domain::Whole { least: 1, most, odd: false })?.and_then(Number::as_whole))
    }

    /// The command's first argument: protocols, or a study file.
    pub fn subject(&self) -> &'a str {
        self.matches.get_one::<String>(SUBJECT).map_or("", String::as_str)
    }

    fn given(&self, name: &'a str) -> Option<GivenOption<'a>> {
        Some(GivenOption { name, text: self.text(name)? })
    }

    /// The protocols' parameters that were given.
    pub fn given_parameters(&self) -> Vec<GivenOption<'a>> {
        let given = |(option, parameter): (String, &'a Parameter)| {
            Some(GivenOption { name: &parameter.name, text: self.text(&option)? })
        };
        options::parameter_options(self.registry).into_iter().filter_map(given).collect()
    }

    /// The [`Sampling::SETTINGS`] that were given.
    pub fn given_settings(&self) -> Vec<GivenOption<'a>> {
        Sampling::SETTINGS.iter().filter_map(|setting| self.given(setting.name)).collect()
    }

    /// The sweep that the protocols and their parameters ask for.
    pub fn sweep(&self) -> Sweep {
        let mut sweep = Sweep::new(self.subject());
        for GivenOption { name, text } in self.given_parameters() {
            sweep = sweep.with(name, &text);
        }
        sweep
    }

    /// The default settings, with those that were given in their place.
    pub fn sampling(&self) -> Result<Sampling, InputError> {
        let mut sampling = Sampling::default();
        self.adjust(&mut sampling)?;
        Ok(sampling)
    }

    /// Applies the settings that were given.
    pub fn adjust(&self, sampling: &mut Sampling) -> Result<(), InputError> {
        self.given_settings().iter().try_for_each(|option| sampling.set(option.name, &option.text))
    }

    /// The whole command, as a shell would take it.
    pub fn command_line(&self) -> String {
        let mut line = "selfstab".to_owned();
        for argument in self.arguments {
            line += " ";
            line += &quoted(&argument.to_string_lossy());
        }
        line
    }
}
