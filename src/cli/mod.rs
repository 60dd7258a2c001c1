//! The command line.
//!
//! Each file of `commands/` declares one command's options, calls the library and prints. The other files are what
//! the commands share: `preview` finds the protocol files that a command names, `call` and `options` read options,
//! `launch` runs a study, `stored` opens a result folder, `one_point` serves `trace` and `export`,
//! and `output`, `sections` and `notes` print.

mod call;
mod commands;
mod dry_run;
mod interrupt;
mod launch;
mod notes;
mod one_point;
mod options;
mod output;
mod preview;
mod progress;
mod sections;
mod stored;
mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Command;

use crate::analysis::SeriesFit;
use crate::error::{Error, Result};
use crate::model::Registry;
use crate::sweep::refuse_taken_names;
use call::Call;
use preview::Preview;

/// How a command ended, with the exit status that says so.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    ClaimViolated = 3,
    Interrupted = 130,
}

/// Runs the command that this process was started with, on the protocols of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    run_words(registry, &std::env::args_os().collect::<Vec<_>>())
}

/// Runs the command that some `arguments` give, without the program's name. It can be called any number of times.
///
/// A command that samples takes over Ctrl-C and SIGTERM, which from then on end the process once the work is saved.
///
/// ```
/// use std::process::ExitCode;
///
/// let registry = selfstab::protocols::registry();
/// assert_eq!(selfstab::cli::run(&registry, ["exact", "herman", "--n", "9"]), ExitCode::SUCCESS);
/// assert_eq!(selfstab::cli::run(&registry, ["exact", "herman", "--n", "10"]), ExitCode::from(2));
/// assert_eq!(selfstab::cli::run(&registry, ["--version"]), ExitCode::SUCCESS);
/// ```
pub fn run(registry: &Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let mut words = vec![OsString::from("selfstab")];
    words.extend(arguments.into_iter().map(Into::into));
    run_words(registry, &words)
}

/// The first of the `words` is the program's name, which the help shows.
fn run_words(registry: &Registry, words: &[OsString]) -> ExitCode {
    let status = dispatch(registry, words).unwrap_or_else(|error| {
        output::message(&format!("error: {error}"));
        match error {
            Error::Failed { .. } => Status::Failed,
            Error::Input(_) => Status::BadInput,
            Error::Interrupted => Status::Interrupted,
        }
    });
    ExitCode::from(status as u8)
}

fn dispatch(registry: &Registry, words: &[OsString]) -> Result<Status> {
    let arguments = words.get(1..).unwrap_or_default();
    let mut program = commands::program(registry);
    let preview = Preview::of(&program, arguments);
    let command_registry = registry_for(registry, &program, &preview)?;
    let has_read_files = command_registry.entries().len() > registry.entries().len();
    let registry = &command_registry;
    if has_read_files {
        program = commands::program(registry);
    }

    let names = preview.protocols.iter().flat_map(|list| registry.split_list(list));
    let named: Vec<_> = names.filter_map(|name| registry.find(name).ok()).collect();
    let program = usage::fit_help(program.mut_subcommands(|command| options::focus(command, &named)));
    let parsed = program.try_get_matches_from(words);
    let matches = match parsed {
        Ok(matches) => matches,
        Err(error) => return usage::answer(&error),
    };
    let (name, matches) = matches.subcommand().expect("clap requires a command");
    commands::execute(name, &Call::new(registry, matches, arguments))
}

/// The registry of one command. It has the protocol files that the command names, and no parameter in it is called like
/// one of the `program`'s own options or columns.
fn registry_for(registry: &Registry, program: &Command, preview: &Preview) -> Result<Registry> {
    let mut registry = registry.clone();
    registry.reserve(options::own_options(program));
    registry.reserve(SeriesFit::table(&[]).columns.iter().map(|column| column.name.as_str()));
    if let Some(list) = &preview.protocols {
        registry.load(list, preview.out.as_deref())?;
    }
    for protocol in registry.entries() {
        refuse_taken_names(&registry, &protocol.description)?;
    }
    Ok(registry)
}
