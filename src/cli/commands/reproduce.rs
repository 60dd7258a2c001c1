//! `selfstab reproduce`

use std::path::Path;

use clap::Command;

use crate::cli::{Call, Status, launch, options, sections};
use crate::error::Result;
use crate::model::Registry;
use crate::study::Study;
use crate::sweep::Sampling;

const STUDY: &str = include_str!("../../../experiments/reproduce.toml");

const DETAILS: &str = "\
This runs experiments/reproduce.toml. It writes its tables, its figures and report.html to results/reproduce,
or with --quick to results/reproduce-quick.

Examples:
  selfstab reproduce --quick
  selfstab reproduce --quick --format latex";

/// `--quick` takes this many times fewer trials.
const QUICK_DIVISOR: u64 = 50;

pub fn declare(command: Command, _: &Registry) -> Command {
    command
        .about("Check the published bounds: tables, fits, verdicts and figures")
        .after_help(DETAILS)
        .arg(options::switch("quick", "Take a fiftieth of the trials"))
        .args(launch::options())
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let is_quick = call.flag("quick");
    let shorten = |sampling: &mut Sampling| {
        if is_quick {
            sampling.trials = sampling.trials.div_ceil(QUICK_DIVISOR);
        }
        Ok(())
    };
    let mut study = Study::parse_with(call.registry, "reproduce.toml", STUDY, &shorten)?;
    study.build_in(if is_quick { "selfstab reproduce --quick" } else { "selfstab reproduce" });
    let folder = if is_quick { "results/reproduce-quick" } else { "results/reproduce" };
    launch::run_study(call, &study, Some(Path::new(folder)), |findings| sections::verdicts(call, findings))
}
