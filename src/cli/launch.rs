//! Carrying out a study: threads, progress, Ctrl-C and the result folder.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::notes::{self, Conclusion};
use super::output::{self, Format};
use super::{Ending, dry_run, interrupt, progress, request};
use crate::error::{Error, InputError, Result, suggestion};
use crate::model::{Cancel, Domain, Registry};
use crate::random::InstructionSet;
use crate::sampler::{Sampler, Shard};
use crate::study::{Findings, Folder, Study};
use crate::sweep::{Progress, Runner};

const MAX_THREADS: u64 = 4096;

/// The options that every sampling command has.
pub fn options() -> [Arg; 7] {
    [
        Arg::new("out")
            .long("out")
            .value_name("DIR")
            .value_parser(value_parser!(PathBuf))
            .help("The result folder; what it holds already is not done again"),
        Format::option(),
        Arg::new("shard")
            .long("shard")
            .value_name("I/K")
            .help("Do only share I of K, counted from 0, and save it in the result folder"),
        Arg::new("dry-run").long("dry-run").action(ArgAction::SetTrue).help("List the points and estimate the time"),
        Arg::new("threads")
            .long("threads")
            .value_name("COUNT")
            .help("Threads to sample on, which changes no result [default: all]"),
        Arg::new("chain-memory")
            .long("chain-memory")
            .value_name("GB")
            .help("The memory for Markov chains that are solved side by side; a larger one runs alone [default: 3]"),
        Arg::new("simd")
            .long("simd")
            .value_name("NAME")
            .help("Vector instructions to use, which changes no result [default: the fastest]"),
    ]
}

/// Runs a study, with `--out` or else `default_folder` as its folder, and prints what `show` makes of the findings.
pub fn carry_out(
    registry: &Registry,
    study: &Study,
    matches: &ArgMatches,
    default_folder: Option<&Path>,
    show: impl FnOnce(&Findings) -> Result<Vec<u8>> + Send,
) -> Result<Ending> {
    let threads = request::count(matches, "threads", MAX_THREADS)?.unwrap_or(0) as usize;
    let gigabytes = request::number(matches, "chain-memory", &Domain::Positive)?;
    let memory = gigabytes.map_or(Runner::USUAL_MEMORY, |gigabytes| (1e9 * gigabytes.to_f64()) as u64);
    let cancel = Cancel::new();
    let sampler = Sampler { instructions: instructions(matches)?, cancel: &cancel };
    let path = matches.get_one::<PathBuf>("out").map(PathBuf::as_path).or(default_folder);
    let shard = match matches.get_one::<String>("shard") {
        Some(text) if path.is_none() => {
            return Err(InputError::setting("shard", text, "a shard saves its work in a folder; add --out DIR").into());
        }
        text => text.map(|text| Shard::parse(text)).transpose()?,
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|cause| Error::failed(format!("cannot start threads: {cause}")))?;
    output::remarks(study.points());
    if matches.get_flag("dry-run") {
        return dry_run::execute(study, path, sampler, pool.current_num_threads(), matches);
    }
    let mut folder = pool.install(|| path.map(|path| Folder::open(study, path)).transpose())?;
    if let Some((folder, path)) = folder.as_ref().zip(path) {
        notes::mention_earlier_work(&pool.install(|| folder.missing_shares()), path);
    }

    let progress = Progress::default();
    let runner = Runner { shard: shard.unwrap_or(Shard::ALL), memory, ..Runner::new(sampler, &progress) };
    let work = || pool.install(|| folder.as_mut().map_or_else(|| study.run(runner), |folder| folder.run(runner)));
    let last_words = || (path.is_none() || progress.is_settled()).then(|| what_was_kept(path, &progress));
    let shown_work = || progress::showing(study, runner, pool.current_num_threads(), work);
    let findings = interrupt::watching(&cancel, last_words, shown_work);
    if let Err(Error::Interrupted) = findings {
        output::message(&what_was_kept(path, &progress));
    }
    let findings = findings?;
    if let Some(path) = path.filter(|_| shard.is_some()).map(Path::display) {
        output::message(&format!(
            "This shard is saved in {path}. When all are, merge them or run the same command without --shard."
        ));
        return Ok(Ending::Done);
    }
    let printed = output::print(&pool.install(|| show(&findings))?);
    let conclusion = Conclusion::of(&findings);
    let report = folder.map(|folder| pool.install(|| folder.report(registry, Some(findings))));
    if let Some((report, path)) = report.transpose()?.zip(path) {
        output::message(&format!("Wrote the results to {}.", path.display()));
        notes::mention_files(&report);
        conclusion.mention_further_violations(&report.findings);
    }
    printed.map(|()| conclusion.tell())
}

/// What the user is told after an interruption.
fn what_was_kept(folder: Option<&Path>, progress: &Progress) -> String {
    match folder.map(Path::display) {
        None => "Nothing was kept; with --out DIR, an interrupted run can go on.".to_owned(),
        Some(path) if progress.has_saved() => {
            format!("The finished work is in {path}; the same command goes on from there.")
        }
        Some(path) => format!("Nothing was finished, so {path} has no new results."),
    }
}

fn instructions(matches: &ArgMatches) -> Result<InstructionSet> {
    let Some(name) = matches.get_one::<String>("simd") else { return Ok(InstructionSet::default()) };
    let available = InstructionSet::available();
    let found = available.iter().find(|set| set.name().eq_ignore_ascii_case(name)).copied();
    let remedy = || suggestion("", available.iter().map(|set| set.name()));
    Ok(found.ok_or_else(|| {
        InputError::setting("simd", name, format!("this processor has no such instructions; {}", remedy()))
    })?)
}
