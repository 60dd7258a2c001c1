//! `selfstab completions`

use std::collections::BTreeSet;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{Ending, output};
use crate::error::Result;
use crate::model::{Domain, Registry};

const EXAMPLES: &str = "\
Examples:
  selfstab completions bash > ~/.local/share/bash-completion/completions/selfstab
  selfstab completions zsh > ~/.zfunc/_selfstab
  selfstab completions fish > ~/.config/fish/completions/selfstab.fish";

pub fn command() -> Command {
    Command::new("completions")
        .about("Print a shell's completion script")
        .after_help(EXAMPLES)
        .arg(Arg::new("shell").required(true).value_name("SHELL").value_parser(value_parser!(Shell)).help("The shell"))
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let descriptions = || registry.entries().iter().map(|entry| &entry.description);
    // The parser takes any text for these, since they may be lists. The shell can still offer the names.
    let offer = |argument: Arg| {
        let mut names = BTreeSet::new();
        if argument.get_value_names().is_some_and(|names| names[0].starts_with("PROTOCOL")) {
            names.extend(descriptions().map(|description| description.name.clone()));
        }
        for parameter in descriptions().filter_map(|description| description.parameter(argument.get_id().as_str())) {
            if let Domain::Choices(choices) = &parameter.domain {
                names.extend(choices.iter().map(|choice| choice.name.clone()));
            }
        }
        if names.is_empty() { argument } else { argument.value_parser(PossibleValuesParser::new(names)) }
    };
    let (mut command, mut script) =
        (super::command(registry).mut_subcommands(|command| command.mut_args(offer)), Vec::new());
    clap_complete::generate(
        matches.get_one("shell").copied().unwrap_or(Shell::Bash),
        &mut command,
        "selfstab",
        &mut script,
    );
    output::print(&script).map(|()| Ending::Done)
}
