//! Carrying out a study: threads, progress, Ctrl-C and the result folder.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::{Arg, ArgMatches, value_parser};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::{Ending, output};
use crate::error::{Error, InputError, Result, suggestion};
use crate::model::{Cancel, Domain};
use crate::random::InstructionSet;
use crate::report::short;
use crate::sampler::Sampler;
use crate::store::Folder;
use crate::study::{Findings, Study};
use crate::sweep::Method;

const MOST_THREADS: u64 = 4096;

/// A run that is shorter than this does not report its length.
const NOTICEABLE: Duration = Duration::from_secs(1);

static CANCEL: Cancel = Cancel::new();
static SAMPLING: AtomicBool = AtomicBool::new(true);

/// The options that every sampling command has.
pub fn options() -> [Arg; 4] {
    [
        Arg::new("out")
            .long("out")
            .value_name("DIR")
            .value_parser(value_parser!(PathBuf))
            .help("The folder for tables and figures"),
        output::Format::option(),
        Arg::new("threads")
            .long("threads")
            .value_name("COUNT")
            .help("Threads to sample on, which changes no result [default: all]"),
        Arg::new("simd")
            .long("simd")
            .value_name("NAME")
            .help("Vector instructions to use, which changes no result [default: the fastest]"),
    ]
}

/// Runs a study, and writes its files to `--out` or else to `default_folder`.
pub fn carry_out(study: &Study, matches: &ArgMatches, default_folder: Option<&Path>) -> Result<Findings> {
    let (threads, instructions) = (threads(matches)?, instructions(matches)?);
    let path = matches.get_one::<PathBuf>("out").map(PathBuf::as_path).or(default_folder);
    let folder = path.map(|path| Folder::prepare(path, &study.file_names(), &study.results())).transpose()?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))?;
    // Without a handler Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(|| {
        if SAMPLING.swap(false, Ordering::Relaxed) { CANCEL.raise() } else { std::process::exit(130) }
    });

    let sampled = study.jobs().iter().filter(|job| job.sampling.method == Method::Sample);
    let trials = sampled.fold(0u64, |sum, job| sum.saturating_add(job.sampling.trials));
    let bar = progress_bar(trials);
    let began = Instant::now();
    let findings =
        pool.install(|| study.run(&Sampler { instructions, cancel: &CANCEL, progress: &|trials| bar.inc(trials) }));
    SAMPLING.store(false, Ordering::Relaxed);
    drop(bar);
    let findings = findings?;
    if trials > 0 && began.elapsed() > NOTICEABLE {
        output::message(&format!("Sampled {} trials in {:.1} s.", HumanCount(trials), began.elapsed().as_secs_f64()));
    }
    if let (Some(folder), Some(path)) = (folder, path) {
        folder.write(&study.table_files(&findings)?)?;
        folder.write(&pool.install(|| study.figure_files(&findings))?)?;
        output::message(&format!("Wrote the results to {}.", path.display()));
    }
    Ok(findings)
}

/// A bar for the trials, or a clock where the work cannot be counted in trials.
fn progress_bar(trials: u64) -> ProgressBar {
    let template = if trials > 0 {
        "{wide_bar} {percent:>3}%  {human_len} trials  {elapsed}"
    } else {
        "{spinner} working  {elapsed}"
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(trials).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Says what the printed tables may not have, and gives the ending.
pub fn conclude(findings: &Findings) -> Ending {
    [&findings.rows, &findings.optima]
        .into_iter()
        .flat_map(|rows| short::warnings(rows))
        .for_each(|warning| output::message(&format!("note: {warning}")));
    let mut ending = Ending::Done;
    for judgement in findings.violated() {
        let at = judgement.decisive.as_ref().map_or("", |test| &test.at);
        output::message(&format!(
            "violated: {:?} ({}) at {at}",
            judgement.claim.statement,
            short::published(&judgement.claim)
        ));
        ending = Ending::ClaimViolated;
    }
    ending
}

/// The number of threads; 0 stands for all.
fn threads(matches: &ArgMatches) -> Result<usize> {
    let Some(text) = matches.get_one::<String>("threads") else { return Ok(0) };
    let count = Domain::Whole { least: 1, most: MOST_THREADS, odd: false }
        .parse(text)
        .map_err(|problem| InputError::setting("threads", text, problem))?;
    Ok(count.number().map_or(0, |count| count.parts().0 as usize))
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
