//! `selfstab merge`

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::output::Format;
use super::{Ending, output, session};
use crate::error::{Error, Result};
use crate::model::Registry;
use crate::report::short;
use crate::study::{Folder, Study};
use crate::sweep::Row;

/// More unfinished points than this are counted rather than named.
const MOST_NAMED: usize = 50;

pub fn command() -> Command {
    let folder =
        |name: &'static str| Arg::new(name).required(true).value_name("DIR").value_parser(value_parser!(PathBuf));
    Command::new("merge")
        .about("Join result folders, and write the tables of all that they hold")
        .after_help("The order does not matter, and what several folders hold counts once. Unfinished points are named, and give exit status 1.")
        .arg(folder("folders").num_args(1..).help("The folders to join"))
        .arg(folder("out").long("out").help("The folder to join them in, which may be one of them"))
        .arg(Format::option())
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let paths = |name| matches.get_many::<PathBuf>(name).into_iter().flatten().cloned().collect::<Vec<_>>();
    let study = Study::default();
    let mut folder = Folder::open(&study, &paths("out")[0])?;
    folder.merge(&paths("folders"))?;
    let (findings, unfinished) = folder.report(registry, None)?;
    if !findings.rows.is_empty() {
        Format::of(matches).print(|| Row::table(&findings.rows), || short::summary(&findings.rows))?;
    }
    let ending = session::conclude(&findings);
    for (command, trials, missing) in unfinished.iter().take(MOST_NAMED) {
        output::message(&format!("missing: {missing} of {trials} trials of {command}"));
    }
    match unfinished.len() {
        0 => Ok(ending),
        count => Err(Error::Failed(format!(
            "the tables leave out {count} unfinished point(s); merge the other shards, or run the same command into this folder"
        ))),
    }
}
