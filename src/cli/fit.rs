//! `selfstab fit`

use clap::{Arg, ArgMatches, Command};

use super::output::Format;
use super::{Ending, stored};
use crate::analysis::SeriesFit;
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::stats::Law;

const DETAILS: &str = "\
A series is a sampled mean at several sizes, with all else the same. `plot --kind residuals` shows how well it fits.

Examples:
  selfstab run herman --n 3..99 --start equilateral,full --out results/ring
  selfstab fit results/ring
  selfstab fit results/ring --where start=full,n=21..99 --law n^2 --format csv";

pub fn command() -> Command {
    let law = "N^a·log^b N with the natural log, such as n^1.5, log^2 n or n^2 log n [default: the protocol's own, or else the best]";
    stored::command("fit").about("Fit growth laws to a result folder's series").after_help(DETAILS).args([
        stored::where_option(),
        Arg::new("law").long("law").value_name("LAW").help(law),
        Format::option(),
        Format::title_option(),
    ])
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let parse = |text: &String| Law::parse(text).map_err(|problem| InputError::setting("law", text, problem));
    let law = matches.get_one::<String>("law").map(parse).transpose()?;
    let fits = SeriesFit::all(&stored::chosen_rows(registry, matches, stored::open(registry, matches)?)?, law);
    if fits.is_empty() {
        return Err(InputError::new(SeriesFit::TOO_FEW).into());
    }
    Format::print(matches, &fits).map(|()| Ending::Done)
}
