//! `selfstab run`

use std::path::Path;

use clap::{ArgMatches, Command};

use super::output::Format;
use super::{Ending, launch, request};
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::report::Markup;
use crate::report::table::display;
use crate::study::{Findings, Study};
use crate::sweep::Sampling;

const EXAMPLES: &str = "\
Examples:
  selfstab run herman --n 3..99
  selfstab run herman --n 21 --r 0.1..0.9:0.1 --start equilateral,full --trials 1e6
  selfstab run herman --schedule async --n 99 --start tokens:0/10/50 --within 100
  selfstab run itai-rodeh --n 4..64:x2 --out results/election";

pub fn command(registry: &Registry) -> Command {
    request::command("run", registry, &Sampling::SETTINGS.map(|(name, ..)| name))
        .args(launch::options())
        .about("Sample one point, a sweep or a study file")
        .after_help(format!("{}\n\n{EXAMPLES}", request::LISTS))
        .mut_arg("what", |what| {
            what.value_name("PROTOCOL|STUDY.toml").help("A protocol, several with commas between them, or a study file")
        })
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let what = request::what(matches);
    let (study, folder) = if what.contains(['.', '/', '\\']) {
        if let Some((name, text)) = request::given_parameters(registry, matches).next() {
            return Err(InputError::setting(
                name,
                text,
                "a study file has its own parameters; change them in the file",
            )
            .into());
        }
        let mut study =
            Study::parse(registry, what, &Study::read(what)?, &|sampling| request::adjust(matches, sampling))?;
        // Only what changes the results is named, so that a figure has the same bytes wherever it is made.
        let file = Path::new(what).file_name().unwrap_or_default().display();
        let options = Sampling::SETTINGS
            .iter()
            .filter_map(|(name, ..)| Some(format!(" --{name} {}", request::given(matches, name)?)));
        study.command = format!("selfstab run {file}{}", options.collect::<String>());
        (study, Some(Study::folder_of(what)))
    } else {
        let (mut study, mut sampling) = (Study::default(), Sampling::default());
        request::adjust(matches, &mut sampling)?;
        study.add(registry, &request::sweep(registry, matches), sampling)?;
        (study, None)
    };

    launch::carry_out(registry, &study, matches, folder.as_deref(), |findings| {
        show(findings, matches, folder.is_some())
    })
}

fn show(findings: &Findings, matches: &ArgMatches, is_study: bool) -> Result<Vec<u8>> {
    let mut text = Format::encode(matches, &findings.rows)?;
    if Format::of(matches) == Format::Table {
        let fits = (!findings.fits.is_empty()).then(|| display::fits(&findings.fits));
        // The published bounds would crowd the answer to a question about a few points.
        let claims_matter = fits.is_some() || is_study || findings.violated().next().is_some();
        let optima = (!findings.optima.is_empty()).then(|| display::summary(&findings.optima));
        for section in optima
            .into_iter()
            .chain(fits)
            .chain(claims_matter.then(|| display::claims(&findings.judgements)))
            .filter(|section| section.table.height() > 0)
        {
            text.extend(format!("\n{}", section.render(Markup::Terminal)).bytes());
        }
    }
    Ok(text)
}
