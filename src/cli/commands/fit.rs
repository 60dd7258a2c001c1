//! `selfstab fit`

use clap::Command;

use crate::analysis::{PowerLaw, SeriesFit};
use crate::cli::{Call, Status, options, output, stored};
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::stats::Law;

const DETAILS: &str = "\
A series is a sampled or exact mean at several sizes, with all else the same. `plot --kind residuals` shows how well it fits.
A time course gets a power of t instead, if there is no series to fit or --where leaves only the course.

Examples:
  selfstab run herman --n 3..99 --start equilateral,full --out results/ring
  selfstab fit results/ring
  selfstab fit results/ring --where start=full,n=21..99 --law n^2 --format csv
  selfstab run herman --n 101 --start full --at 1..1000:x2 --out results/decay
  selfstab fit results/decay --where measure=tokens";

pub fn declare(command: Command, _: &Registry) -> Command {
    let law = "N^a·log^b N with the natural log, such as n^1.5, log^2 n or n^2 log n \
               [default: the protocol's own, or else the best]";
    command
        .about("Fit growth laws to a result folder's series")
        .after_help(DETAILS)
        .args([
            stored::folder_argument(),
            stored::where_option(),
            options::valued("law", "LAW", law),
            output::format_option(),
        ])
        .args(output::caption_options())
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let law = call.parsed("law", Law::parse)?;
    let mut rows = stored::open(call)?.rows;
    let filter = stored::filter(call, &rows)?;
    rows.retain(|row| filter.admits_row(row, true));
    let fits = SeriesFit::picked(&rows, &filter, law);
    let has_course = rows.iter().any(|row| row.course_time().is_some());
    if !fits.is_empty() {
        call.print_table(&fits)?;
    } else if has_course && law.is_none() {
        let laws = PowerLaw::all(&rows);
        if laws.is_empty() {
            return Err(InputError::new(PowerLaw::TOO_FEW).into());
        }
        call.print_table(&laws)?;
    } else {
        return Err(InputError::new(SeriesFit::TOO_FEW).into());
    }
    Ok(Status::Done)
}
