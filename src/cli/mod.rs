//! The command line. Each command parses its options, calls the library and prints.

mod completions;
mod dry_run;
mod exact;
mod fit;
mod interrupt;
mod launch;
mod list;
mod merge;
mod notes;
mod optimize;
mod output;
mod plot;
mod progress;
mod report;
mod reproduce;
mod request;
mod run;
mod stored;
mod submit;
mod table;
mod trace;
mod usage;

use std::process::ExitCode;

use clap::Command;

use crate::error::{Error, Result};
use crate::model::Registry;

const EXIT_STATUS: &str = "Exit status: 0 done, 1 failed, 2 bad input, 3 a claim was violated, 130 interrupted.";

/// How a command that did its work ended.
enum Ending {
    Done,
    ClaimViolated,
}

fn command(registry: &Registry) -> Command {
    Command::new("selfstab")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(EXIT_STATUS)
        .arg_required_else_help(true)
        .subcommand_required(true)
        .subcommands([
            reproduce::command(),
            run::command(registry),
            exact::command(registry),
            optimize::command(registry),
            table::command(),
            fit::command(),
            plot::command(),
            report::command(),
            trace::command(registry),
            submit::command(),
            merge::command(),
            list::command(),
            completions::command(),
        ])
}

/// Runs the command that this process was started with, on the protocols of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    match dispatch(registry) {
        Ok(Ending::Done) => ExitCode::SUCCESS,
        Ok(Ending::ClaimViolated) => ExitCode::from(3),
        Err(error) => {
            output::message(&format!("error: {error}"));
            ExitCode::from(match error {
                Error::Failed { .. } => 1,
                Error::Input(_) => 2,
                Error::Interrupted => interrupt::EXIT_STATUS,
            })
        }
    }
}

fn dispatch(registry: &Registry) -> Result<Ending> {
    let command = command(registry);
    request::check_names(&command, registry)?;
    let matches = command
        .mut_subcommands(|command| request::focus_help(command, registry))
        .try_get_matches()
        .map_err(usage::one_line)?;
    match matches.subcommand() {
        Some(("reproduce", matches)) => reproduce::execute(registry, matches),
        Some(("run", matches)) => run::execute(registry, matches),
        Some(("exact", matches)) => exact::execute(registry, matches),
        Some(("optimize", matches)) => optimize::execute(registry, matches),
        Some(("table", matches)) => table::execute(registry, matches),
        Some(("fit", matches)) => fit::execute(registry, matches),
        Some(("plot", matches)) => plot::execute(registry, matches),
        Some(("report", matches)) => report::execute(registry, matches),
        Some(("trace", matches)) => trace::execute(registry, matches),
        Some(("completions", matches)) => completions::execute(registry, matches),
        Some(("submit", matches)) => submit::execute(registry, matches),
        Some(("merge", matches)) => merge::execute(registry, matches),
        Some(("list", matches)) => list::execute(registry, matches),
        _ => unreachable!("clap requires one of the commands"),
    }
}
