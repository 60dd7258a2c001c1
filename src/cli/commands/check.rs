//! `selfstab check`

use clap::Command;

use crate::analysis::check;
use crate::cli::output::Format;
use crate::cli::{Call, Status, interrupt, options, output};
use crate::error::Result;
use crate::model::{Cancel, Registry};
use crate::report::table::display;

const DETAILS: &str = "\
At each point it examines every configuration. Does the protocol stabilize with probability 1 from each, under
that schedule? Does it then stay stable? If not, it shows a shortest counterexample and exits with status 3.

Examples:
  selfstab check mis --n 3..7 --topology ring,star,complete
  selfstab check colouring --n 5 --topology ring --schedule sync,central,worst-distributed";

pub fn declare(command: Command, registry: &Registry) -> Command {
    command
        .about("Prove or refute, at small sizes, that a protocol file is self-stabilizing")
        .after_help(format!("{}\n\n{DETAILS}", options::LISTS))
        .args(options::for_points(registry, &[]))
        .arg(output::format_option())
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let cancel = Cancel::new();
    let farewell = || Some("The check was not finished.".to_owned());
    let checked = interrupt::cancel_on_signal(&cancel, farewell, || check(call.registry, &call.sweep(), &cancel))?;
    output::remarks(checked.iter().map(|at| &at.point));
    call.print_table(&checked)?;
    for counterexample in display::counterexamples(&checked) {
        // The other formats are read by programs, or pasted whole.
        if call.format() == Format::Table {
            output::print_text(&format!("\n{counterexample}"))?;
        } else {
            output::message(&counterexample);
        }
    }
    Ok(if checked.iter().all(|at| at.report.passes()) { Status::Done } else { Status::ClaimViolated })
}
