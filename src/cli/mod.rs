//! The command line.
//!
//! Each file of `commands/` declares one command's options, calls the library and prints. The other files are what
//! the commands share: `call` and `options` read options, `launch` runs a study, `stored` opens a result folder, and
//! `output` and `notes` print.

mod call;
mod commands;
mod dry_run;
mod interrupt;
mod launch;
mod notes;
mod options;
mod output;
mod progress;
mod stored;
mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::error::{Error, Result};
use crate::model::Registry;
use call::Call;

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
    let program = commands::program(registry);
    options::check_parameter_names(&program, registry)?;
    let parsed = program
        .mut_subcommands(|command| options::focus_help(command, registry, arguments))
        .try_get_matches_from(words);
    let matches = match parsed {
        Ok(matches) => matches,
        Err(error) => return usage::answer(&error),
    };
    let (name, matches) = matches.subcommand().expect("clap requires a command");
    commands::execute(name, &Call::new(registry, matches, arguments))
}
