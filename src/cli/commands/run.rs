//! `selfstab run`

use clap::Command;

use crate::cli::call::GivenOption;
use crate::cli::{Call, Status, launch, options, sections};
use crate::error::{InputError, Result};
use crate::model::{RULES_ENDING, Registry};
use crate::study::{Study, quoted};

const EXAMPLES: &str = "\
Examples:
  selfstab run herman --n 3..99
  selfstab run herman --n 21 --r 0.1..0.9:0.1 --start equilateral,full --trials 1e6
  selfstab run herman --schedule async --n 99 --start tokens:0/10/50 --within 100
  selfstab run itai-rodeh --n 4..64:x2 --out results/election";

pub fn declare(command: Command, registry: &Registry) -> Command {
    command
        .about("Sample one point, a sweep or a study file")
        .after_help(format!("{}\n\n{EXAMPLES}", options::LISTS))
        .args(options::for_points(registry, &options::all_settings()))
        .args(launch::options())
        .mut_arg(options::SUBJECT, |subject| {
            subject
                .value_name("PROTOCOL|STUDY.toml")
                .help("A protocol or a .rules file, several with commas between them, or a study file")
        })
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let is_file = names_a_study(call);
    let study = if is_file { study_of_file(call)? } else { study_of_options(call)? };
    let default_folder = is_file.then(|| Study::folder_of(call.subject()));
    launch::run_study(call, &study, default_folder.as_deref(), |findings| sections::show(call, findings, is_file))
}

/// Whether the first argument is meant as a study. A path that does not end in `.toml` may be a misnamed protocol file.
fn names_a_study(call: &Call<'_>) -> bool {
    let subject = call.subject().to_lowercase();
    let is_path = subject.contains(['.', '/', '\\']);
    let seems_a_protocol = subject.contains(RULES_ENDING) || !call.given_parameters().is_empty();
    subject.ends_with(".toml") || is_path && !seems_a_protocol
}

fn study_of_options(call: &Call<'_>) -> Result<Study> {
    let mut study = Study::default();
    study.add(call.registry, &call.sweep(), &call.sampling()?)?;
    Ok(study)
}

fn study_of_file(call: &Call<'_>) -> Result<Study> {
    if let Some(GivenOption { name, text }) = call.given_parameters().first() {
        let problem = "a study file has its own parameters; change them in the file";
        return Err(InputError::setting(name, text, problem).into());
    }
    let path = call.subject();
    let mut study = Study::parse_with(call.registry, path, &Study::read(path)?, &|sampling| call.adjust(sampling))?;
    // Only what changes the results is named, so that a figure has the same bytes wherever it is made.
    for GivenOption { name, text } in call.given_settings() {
        study.command += &format!(" --{name} {}", quoted(&text));
    }
    Ok(study)
}
