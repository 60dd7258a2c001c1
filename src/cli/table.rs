//! `selfstab table`

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::output::Format;
use super::{Ending, request, stored};
use crate::error::{InputError, Result};
use crate::model::{Registry, protocols_of, switch};
use crate::report::table::pivot::TableSpec;
use crate::study::Study;

const DETAILS: &str = "\
With --rows or --cols, each cell is one row's mean. Whatever else varies gets lines of its own, so nothing is averaged.

Examples:
  selfstab run itai-rodeh --variant max-id,volunteer --n 4..64:x2 --out results/election
  selfstab table results/election --where measure=rounds --format csv
  selfstab table results/election --rows n --cols variant --where measure=messages --format latex --title Messages
  selfstab table results/election --rows variant,n --cols measure --value p99
  selfstab table results/election --rows n --cols variant --where measure=messages --scale n --published";

pub fn command() -> Command {
    let option = |(name, placeholder, help)| {
        let option = Arg::new(name).long(name).value_name(placeholder).help(help);
        if name == "published" {
            option.num_args(0..=1).default_missing_value("true")
        } else {
            option.action(ArgAction::Append)
        }
    };
    stored::command("table")
        .about("Print a result folder's rows, filtered or pivoted")
        .after_help(DETAILS)
        .arg(stored::where_option())
        .arg(Arg::new("optima").long("optima").action(ArgAction::SetTrue).help("Print the minima that searches found"))
        .args(TableSpec::SETTINGS.map(option))
        .args([Format::option(), Format::title_option()])
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let mut results = stored::open(registry, matches)?;
    if matches.get_flag("optima") {
        if results.optima.is_empty() {
            return Err(InputError::new(
                "this folder has no finished search; run `optimize` into it, which also finishes one that has begun",
            )
            .into());
        }
        results.rows.clear();
    }
    // Only a claim that is asked for by name can be the study's own.
    let names_claim = request::given(matches, "published").is_some_and(|text| switch(&text).is_err());
    let study = if names_claim { stored::study(registry, matches, &results) } else { Study::default() };
    let rows = stored::chosen_rows(registry, matches, results)?;
    let claims = study.all_claims(rows.iter().map(|row| &*row.point));
    let mut layout = TableSpec::default();
    let protocols = protocols_of(rows.iter().map(|row| &*row.point));
    for (name, ..) in TableSpec::SETTINGS {
        request::given(matches, name).map_or(Ok(()), |text| layout.set(name, &text, &protocols, &claims))?;
    }
    Format::print(matches, &layout.arrange(&rows)?).map(|()| Ending::Done)
}
