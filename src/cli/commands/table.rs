//! `selfstab table`

use clap::{ArgAction, Command};

use crate::cli::output::Format;
use crate::cli::stored::ChosenRows;
use crate::cli::{Call, Status, options, output, stored};
use crate::error::{InputError, Result};
use crate::model::{Registry, protocols_of, switch};
use crate::report::table::pivot::TableSpec;
use crate::study::Study;
use crate::sweep::SettingHelp;

const DETAILS: &str = "\
With --rows or --cols, each cell is one row's mean. Whatever else varies gets lines of its own, so nothing is averaged.

Examples:
  selfstab run itai-rodeh --variant max-id,volunteer --n 4..64:x2 --out results/election
  selfstab table results/election --where measure=rounds --format csv
  selfstab table results/election --rows n --cols variant --where measure=messages --format latex --title Messages
  selfstab table results/election --rows variant,n --cols measure --value p99
  selfstab table results/election --rows n --cols variant --where measure=messages --scale n --published
  selfstab table results/election --relative-to variant=max-id --where measure=messages";

pub fn declare(command: Command, _: &Registry) -> Command {
    let settings = TableSpec::SETTINGS.map(|SettingHelp { name, placeholder, help }| {
        let option = options::valued(name, placeholder, help);
        match name {
            "published" => option.num_args(0..=1).default_missing_value("true"),
            _ => option.action(ArgAction::Append),
        }
    });
    command
        .about("Print a result folder's rows, filtered or pivoted")
        .after_help(DETAILS)
        .arg(stored::folder_argument())
        .arg(stored::where_option())
        .arg(options::switch("optima", "Print the minima that searches found"))
        .args(settings)
        .arg(output::format_option())
        .args(output::caption_options())
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let mut results = stored::open(call)?;
    if call.flag("optima") {
        if results.optima.is_empty() {
            let problem =
                "this folder has no finished search; run `optimize` into it, which also finishes one that has begun";
            return Err(InputError::new(problem).into());
        }
        results.rows.clear();
    }
    // Only a claim that is asked for by name can be the study's own.
    let names_claim = call.text("published").is_some_and(|text| switch(&text).is_err());
    let study = if names_claim { stored::study(call, &results) } else { Study::default() };

    let ChosenRows { picked: rows, others } = stored::chosen_rows(call, results)?;
    let points = || rows.iter().map(|row| &*row.point);
    let protocols = protocols_of(points());
    let claims = study.all_claims(points());
    let mut spec = TableSpec::default();
    for SettingHelp { name, .. } in TableSpec::SETTINGS {
        if let Some(text) = call.text(name) {
            spec.set(name, &text, &protocols, &claims)?;
        }
    }
    let table = spec.arrange(&rows, &others)?;
    call.print_table(&table)?;
    // The other formats have these among their notes.
    if matches!(call.format(), Format::Csv | Format::Json) {
        table.omissions().iter().for_each(|omission| output::message(&format!("note: {omission}")));
    }
    Ok(Status::Done)
}
