//! Declaring the options that several commands have.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::error::Error;
use crate::model::{Parameter, RegisteredProtocol, Registry, SIZE};
use crate::sweep::{Row, Sampling};

/// The id of a command's first argument, which names protocols or a study file.
pub const SUBJECT: &str = "what";

/// The heading in the help for the options that are protocols' parameters.
const PARAMETERS: &str = "Parameters";

pub const LISTS: &str = "\
Every parameter takes a list (3,5,9), a range (3..99:2), a geometric range (9..9999:x3) or a mix.
Name a protocol before --help to see its parameters; `selfstab list PROTOCOL` adds their values and defaults.";

/// An option that takes a value.
pub fn valued(name: &str, placeholder: &'static str, help: &str) -> Arg {
    Arg::new(name.to_owned()).long(name.to_owned()).value_name(placeholder).help(help.to_owned())
}

/// An option that takes a path.
pub fn path(name: &str, placeholder: &'static str, help: &str) -> Arg {
    valued(name, placeholder, help).value_parser(value_parser!(PathBuf))
}

/// An option that takes no value.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// An option that takes a list, and may be repeated. A negative number reaches our own check, with its remedy.
fn list(name: &str, placeholder: &'static str, help: &str) -> Arg {
    valued(name, placeholder, help).allow_hyphen_values(true).action(ArgAction::Append)
}

/// The names of all the [`Sampling::SETTINGS`].
pub fn all_settings() -> Vec<&'static str> {
    Sampling::SETTINGS.iter().map(|setting| setting.name).collect()
}

/// The options for those of the [`Sampling::SETTINGS`] that have one of the `names`.
pub fn settings(names: &[&str]) -> Vec<Arg> {
    let mut options = Vec::new();
    for setting in Sampling::SETTINGS.iter().filter(|setting| names.contains(&setting.name)) {
        let option = list(setting.name, setting.placeholder, setting.help);
        options.push(if setting.name == "precision" { option.conflicts_with("trials") } else { option });
    }
    options
}

/// The first parameter of each name in the registry.
pub fn distinct_parameters(registry: &Registry) -> impl Iterator<Item = &Parameter> {
    let mut seen = BTreeSet::new();
    let all = registry.entries().iter().flat_map(|protocol| &protocol.description.parameters);
    all.filter(move |parameter| seen.insert(&parameter.name))
}

/// The arguments of a command that takes a protocol, its parameters and the named settings.
pub fn for_points(registry: &Registry, setting_names: &[&str]) -> Vec<Arg> {
    let protocol =
        Arg::new(SUBJECT).required(true).value_name("PROTOCOL").help("A protocol, as `selfstab list` names it");
    let parameters = distinct_parameters(registry)
        .map(|parameter| list(&parameter.name, "VALUES", &parameter.help).help_heading(PARAMETERS));
    [protocol].into_iter().chain(settings(setting_names)).chain(parameters).collect()
}

fn is_parameter(option: &Arg) -> bool {
    option.get_help_heading() == Some(PARAMETERS)
}

/// Hides the parameters from a command's help, except the size and those of the protocols that the `arguments` name.
pub fn focus_help(command: Command, registry: &Registry, arguments: &[OsString]) -> Command {
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_string_lossy().to_lowercase()).collect();
    let is_named = |protocol: &&RegisteredProtocol| {
        words.iter().flat_map(|word| word.split(',')).any(|name| name == protocol.description.name)
    };
    let named: Vec<_> = registry.entries().iter().filter(is_named).collect();
    command.mut_args(|option| {
        if !is_parameter(&option) {
            return option;
        }
        match named.iter().find_map(|protocol| protocol.description.parameter(option.get_id().as_str())) {
            Some(parameter) => option.help(&parameter.help),
            None if option.get_id() == SIZE => option.help("the number of processes"),
            None => option.hide(true),
        }
    })
}

/// Refuses a user's protocol with a parameter that has the name of one of the `program`'s own options, or of a column.
pub fn check_parameter_names(program: &Command, registry: &Registry) -> Result<(), Error> {
    let columns = Row::table(&[]).columns;
    let mut taken: BTreeSet<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    taken.insert("help");
    for command in program.get_subcommands().filter(|command| command.get_arguments().any(is_parameter)) {
        let own_options = command.get_arguments().filter(|option| !is_parameter(option));
        taken.extend(own_options.map(|option| option.get_id().as_str()));
    }
    match distinct_parameters(registry).find(|parameter| taken.contains(parameter.name.as_str())) {
        Some(Parameter { name, .. }) => Err(Error::failed(format!(
            "a protocol has the parameter {name}, which is selfstab's own option or column; rename it"
        ))),
        None => Ok(()),
    }
}
