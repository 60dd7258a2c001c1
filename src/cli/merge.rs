//! `selfstab merge`

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::Ending;
use super::notes::{self, Conclusion};
use super::output::{self, Format};
use crate::error::{Error, Result};
use crate::model::Registry;
use crate::store::Unfinished;
use crate::study::{Folder, Report, Study};

const DETAILS: &str = "\
The order does not matter, and what several folders hold counts once. Unfinished points are named, and give exit status 1.

Example:
  selfstab run herman --n 99 --trials 1e6 --shard 0/2 --out results/a
  selfstab run herman --n 99 --trials 1e6 --shard 1/2 --out results/b
  selfstab merge results/a results/b --out results/all";

/// More unfinished points than this are counted rather than named.
const MAX_NAMED: usize = 50;

pub fn command() -> Command {
    let folder =
        |name: &'static str| Arg::new(name).required(true).value_name("DIR").value_parser(value_parser!(PathBuf));
    Command::new("merge")
        .about("Join result folders, and write the tables of all that they hold")
        .after_help(DETAILS)
        .arg(folder("folders").num_args(1..).help("The folders to join"))
        .arg(folder("out").long("out").help("The folder to join them in, which may be one of them"))
        .arg(Format::option())
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let paths = |name| matches.get_many::<PathBuf>(name).into_iter().flatten().cloned().collect::<Vec<_>>();
    let study = Study::default();
    let report = Folder::merge(&study, &paths("out")[0], &paths("folders"))?.report(registry, None)?;
    notes::mention_files(&report);
    let Report { findings, unfinished, .. } = report;
    if !findings.rows.is_empty() {
        Format::print(matches, &findings.rows)?;
    }
    let ending = Conclusion::of(&findings).tell();
    for Unfinished { command, trials, missing } in unfinished.iter().take(MAX_NAMED) {
        let part = if *trials > 0 { format!("{missing} of {trials} trials of ") } else { String::new() };
        output::message(&format!("missing: {part}{command}"));
    }
    match unfinished.len() {
        0 => Ok(ending),
        count => Err(Error::failed(format!(
            "the tables leave out {count} unfinished point(s) or search(es); merge any other shards, and then run the same command into this folder"
        ))),
    }
}
