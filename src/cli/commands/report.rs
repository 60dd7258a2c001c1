//! `selfstab report`

use clap::Command;

use crate::cli::notes::Conclusion;
use crate::cli::{Call, Status, options, stored};
use crate::error::Result;
use crate::model::Registry;
use crate::report::figure::Image;
use crate::study::REPORT;

const DETAILS: &str = "\
The page needs no other file and no network. If a study was run into the folder, it has that study's
title, claims, tables and figures.

Examples:
  selfstab run herman --n 3..41 --out results/ring
  selfstab report results/ring
  selfstab report results/ring --title Stabilization --out ring.html";

pub fn declare(command: Command, _: &Registry) -> Command {
    command.about("Write one HTML page on a result folder").after_help(DETAILS).args([
        stored::folder_argument(),
        options::path("out", "FILE", "A file that ends in .html [default: DIR/report.html]"),
        options::valued("title", "TEXT", "The page's title").allow_hyphen_values(true),
    ])
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    if let Some(path) = call.path("out") {
        Image::ending_of(path, &["html"])?;
    }
    let results = stored::open(call)?;
    let mut study = stored::study(call, &results);
    if study.command.is_empty() {
        study.command = call.command_line();
    }
    if let Some(title) = call.text("title") {
        study.title = title;
    }
    let (findings, page) = results.into_report(&study);
    stored::write(call, REPORT, page.as_bytes())?;
    Ok(Conclusion::of(&findings).tell())
}
