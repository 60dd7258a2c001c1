//! `selfstab submit`

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::{Ending, notes, output, request};
use crate::error::{Error, InputError, Result};
use crate::model::Registry;
use crate::sampler::Shard;
use crate::study::{Folder, Queued, Request, Study, Submission};
use crate::sweep::Sampling;

const DETAILS: &str = "\
The folder and this program must be on a file system that the nodes share. Submitting again finishes
whatever was pre-empted. Options after -- go to sbatch, for the shards and the report alike.

Example:
  selfstab submit study.toml --shards 16 --out results/big --dry-run -- --time=2:00:00 --cpus-per-task=8";

pub fn command() -> Command {
    Command::new("submit")
        .about("Run a study on a Slurm cluster")
        .after_help(DETAILS)
        .arg(Arg::new("what").required(true).value_name("STUDY.toml").help("The study file"))
        .arg(Arg::new("shards").long("shards").required(true).value_name("COUNT").help("The tasks of the job array"))
        .arg(Arg::new("throttle").long("throttle").value_name("COUNT").help("The most shards that run at once"))
        .arg(
            Arg::new("out")
                .long("out")
                .value_name("DIR")
                .value_parser(value_parser!(PathBuf))
                .help("The result folder [default: results/NAME]"),
        )
        .arg(
            Arg::new("dry-run")
                .long("dry-run")
                .action(ArgAction::SetTrue)
                .help("Print the batch script, and submit nothing"),
        )
        .args(request::settings(&Sampling::SETTINGS.map(|(name, ..)| name)))
        .arg(Arg::new("sbatch").last(true).num_args(0..).value_name("SBATCH OPTIONS").help("Options for sbatch"))
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let (name, shards) = (request::what(matches), request::count(matches, "shards", Shard::MOST)?.unwrap_or(1));
    let text = Study::read(name)?;
    let study = Study::parse(registry, name, &text, &|sampling| request::adjust(matches, sampling))?;
    output::remarks(study.points());
    let given = matches.get_one::<PathBuf>("out").cloned().unwrap_or_else(|| Study::folder_of(name));
    let located =
        std::path::absolute(&given).and_then(|folder| Ok([folder, std::env::current_exe()?, std::env::current_dir()?]));
    let [folder, program, here] =
        located.map_err(|cause| Error::failed(format!("cannot locate the folder or this program: {cause}")))?;
    // The jobs read a copy, so that the study and its graphs can be edited while they wait.
    let file_name = Path::new(name).file_name().unwrap_or_default();
    let copy = study.place_of_copy(&folder, file_name);

    let as_text = |path: &Path| {
        path.to_str()
            .map(str::to_owned)
            .ok_or_else(|| InputError::new(format!("{} is not UTF-8; rename it", path.display())))
    };
    let mut command =
        vec![as_text(&program)?, "run".to_owned(), as_text(&copy)?, "--out".to_owned(), as_text(&folder)?];
    command.extend(
        Sampling::SETTINGS.iter().filter_map(|(name, ..)| Some(format!("--{name}={}", request::given(matches, name)?))),
    );
    let options: Vec<String> = matches.get_many("sbatch").into_iter().flatten().cloned().collect();
    let throttle = request::count(matches, "throttle", Shard::MOST)?;
    let submission = Submission::new(&Request {
        command: &command,
        folder: &folder,
        shards,
        throttle,
        options: &options,
        here: &here,
    })?;
    if matches.get_flag("dry-run") {
        output::message(&format!(
            "{shards} shard(s) and then the report would run this, with: sbatch {}",
            submission.options()
        ));
        return output::print(submission.script(0).as_bytes()).map(|()| Ending::Done);
    }
    Folder::open(&study, &given)?;
    notes::mention_kept(&study.copy_into(&folder, file_name)?);
    // What the jobs could not read is better refused here than in every shard.
    Study::parse(registry, &as_text(&copy)?, &text, &|sampling| request::adjust(matches, sampling))?;
    // An id is printed at once, so that the job can be found whatever happens next.
    let queued = submission.submit(|job| drop(output::print(format!("{}\n", job.id).as_bytes())))?;
    output::message(&match queued.split_last() {
        Some((report, arrays)) => announcement(shards, arrays, report, &given),
        None => "That was only a test, and nothing was submitted.".to_owned(),
    });
    Ok(Ending::Done)
}

fn announcement(shards: u64, arrays: &[Queued], report: &Queued, folder: &Path) -> String {
    let ids = Vec::from_iter(arrays.iter().map(|array| array.id.to_string())).join(", ");
    let cluster = report.cluster.as_ref().map_or(String::new(), |cluster| format!(" on {cluster}"));
    format!(
        "Submitted {shards} shards as job {ids}{cluster}. Job {} then writes the tables and figures to {}.",
        report.id,
        folder.display()
    )
}
