//! The options that name a protocol's points and what to find out about them.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::error::{Error, InputError};
use crate::model::{Domain, Number, Parameter, RegisteredProtocol, Registry, SIZE};
use crate::sweep::{Row, Sampling, Sweep};

const PARAMETERS: &str = "Parameters";

pub const LISTS: &str = "\
Every parameter takes a list (3,5,9), a range (3..99:2), a geometric range (9..9999:x3) or a mix.
Name a protocol before --help to see its parameters; `selfstab list PROTOCOL` adds their values and defaults.";

/// The first parameter of each name in the registry.
fn parameters(registry: &Registry) -> impl Iterator<Item = &Parameter> {
    let (all, mut seen) = (registry.entries().iter().flat_map(|entry| &entry.description.parameters), BTreeSet::new());
    all.filter(move |parameter| seen.insert(parameter.name.as_str()))
}

fn option(name: &str) -> Arg {
    Arg::new(name.to_owned()).long(name.to_owned()).allow_hyphen_values(true).action(ArgAction::Append)
}

/// The options for the named settings.
pub fn settings(names: &[&str]) -> impl Iterator<Item = Arg> {
    let named = Sampling::SETTINGS.into_iter().filter(|(name, ..)| names.contains(name));
    named.map(|(name, placeholder, help)| {
        option(name).value_name(placeholder).help(help).conflicts_with_all((name == "precision").then_some("trials"))
    })
}

/// A command that takes a protocol, its parameters and the named settings.
pub fn command(name: &'static str, registry: &Registry, names: &[&str]) -> Command {
    let parameter = |parameter: &Parameter| {
        option(&parameter.name).value_name("VALUES").help(&parameter.help).help_heading(PARAMETERS)
    };
    Command::new(name)
        .arg(Arg::new("what").required(true).value_name("PROTOCOL").help("A protocol, as `selfstab list` names it"))
        .args(settings(names))
        .args(parameters(registry).map(parameter))
}

/// Keeps in a command's help only the size, and the parameters of the protocols that this process was started with.
pub fn focus_help(command: Command, registry: &Registry) -> Command {
    let words: Vec<_> = std::env::args_os().skip(2).map(|word| word.to_string_lossy().to_lowercase()).collect();
    let is_named = |entry: &&RegisteredProtocol| {
        words.iter().flat_map(|word| word.split(',')).any(|name| name == entry.description.name)
    };
    let named: Vec<_> = registry.entries().iter().filter(is_named).collect();
    command.mut_args(|option| {
        match named.iter().find_map(|entry| entry.description.parameter(option.get_id().as_str())) {
            _ if option.get_help_heading() != Some(PARAMETERS) => option,
            Some(parameter) => option.help(&parameter.help),
            None if option.get_id() == SIZE => option.help("the number of processes"),
            None => option.hide(true),
        }
    })
}

/// Refuses a user's protocol with a parameter that has the name of one of the commands' options, or of a column.
pub fn check_names(commands: &Command, registry: &Registry) -> Result<(), Error> {
    let columns = Row::table(&[]);
    let takes_parameters =
        |command: &&Command| command.get_arguments().any(|option| option.get_help_heading() == Some(PARAMETERS));
    let options = || commands.get_subcommands().filter(takes_parameters).flat_map(Command::get_arguments);
    let is_taken = |name: &str| {
        name == "help"
            || columns.column(name).is_some()
            || options().any(|option| option.get_id() == name && option.get_help_heading() != Some(PARAMETERS))
    };
    match parameters(registry).map(|parameter| parameter.name.as_str()).find(|name| is_taken(name)) {
        Some(name) => Err(Error::failed(format!(
            "a protocol has the parameter {name}, which is selfstab's own option or column; rename it"
        ))),
        None => Ok(()),
    }
}

/// The value of an option that counts from 1 to `most`.
pub fn count(matches: &ArgMatches, name: &str, most: u64) -> Result<Option<u64>, InputError> {
    Ok(number(matches, name, &Domain::Whole { least: 1, most, odd: false })?.and_then(Number::as_whole))
}

/// The value of an option that takes one number.
pub fn number(matches: &ArgMatches, name: &str, domain: &Domain) -> Result<Option<Number>, InputError> {
    let Some(text) = given(matches, name) else { return Ok(None) };
    Ok(domain.parse(&text).map_err(|problem| InputError::setting(name, &text, problem))?.number())
}

/// The command that this process was started with, as a shell would take it.
pub fn command_line() -> String {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:,=^%".contains(c));
    let quoted =
        words.map(|word| if is_plain(&word) { word } else { shlex::try_quote(&word).unwrap_or_default().into_owned() });
    ["selfstab".to_owned()].into_iter().chain(quoted).collect::<Vec<_>>().join(" ")
}

/// The command's first argument.
pub fn what(matches: &ArgMatches) -> &str {
    matches.get_one::<String>("what").map_or("", String::as_str)
}

/// An option's values as one list, however often it was given.
pub fn given(matches: &ArgMatches, name: &str) -> Option<String> {
    matches.try_get_many::<String>(name).ok()?.map(|values| values.cloned().collect::<Vec<_>>().join(","))
}

/// The parameters that were given, with their text.
pub fn given_parameters<'a>(
    registry: &'a Registry,
    matches: &'a ArgMatches,
) -> impl Iterator<Item = (&'a str, String)> + use<'a> {
    parameters(registry).filter_map(|Parameter { name, .. }| Some((name.as_str(), given(matches, name)?)))
}

pub fn sweep(registry: &Registry, matches: &ArgMatches) -> Sweep {
    given_parameters(registry, matches).fold(Sweep::new(what(matches)), |sweep, (name, text)| sweep.with(name, &text))
}

/// Applies the settings that were given.
pub fn adjust(matches: &ArgMatches, sampling: &mut Sampling) -> Result<(), InputError> {
    Sampling::SETTINGS
        .iter()
        .try_for_each(|(name, ..)| given(matches, name).map_or(Ok(()), |text| sampling.set(name, &text)))
}
