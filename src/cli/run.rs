//! `selfstab run`

use std::io::Read;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::output::{self, Format};
use super::{Ending, session};
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::report::{Markup, short};
use crate::study::Study;
use crate::sweep::{Row, Sampling, Sweep};

const LONGEST_STUDY: u64 = 16 << 20;

const EXAMPLES: &str = "\
Every parameter takes a list (3,5,9), a range (3..99:2), a geometric range (9..9999:x3) or a mix.
`selfstab list PROTOCOL` gives each parameter's values and default.

Examples:
  selfstab run herman --n 3..99
  selfstab run herman --n 21 --r 0.1..0.9:0.1 --start equilateral,full --trials 1e6
  selfstab run herman --schedule async --n 99 --start tokens:0/10/50 --within 100
  selfstab run itai-rodeh --n 4..64:x2 --out results/election";

/// Each parameter name of the registry once, with the help of every protocol that has it.
fn parameters(registry: &Registry) -> Vec<(&'static str, Vec<String>)> {
    let mut all: Vec<(&str, Vec<String>)> = Vec::new();
    for description in registry.entries().iter().map(|entry| &entry.description) {
        for parameter in &description.parameters {
            let help = format!("{}: {}", description.name, parameter.help);
            match all.iter_mut().find(|(name, _)| *name == parameter.name) {
                Some((_, helps)) => helps.push(help),
                None => all.push((parameter.name, vec![help])),
            }
        }
    }
    all
}

pub fn command(registry: &Registry) -> Command {
    let option = |name: &'static str| Arg::new(name).long(name).allow_negative_numbers(true).action(ArgAction::Append);
    let parameters =
        parameters(registry).into_iter().map(|(name, helps)| option(name).value_name("VALUES").help(helps.join("\n")));
    Command::new("run")
        .about("Sample one point, a sweep or a study file")
        .after_help(EXAMPLES)
        .arg(
            Arg::new("what")
                .required(true)
                .value_name("PROTOCOL|STUDY.toml")
                .help("A protocol, several with commas between them, or a study file"),
        )
        .args(Sampling::SETTINGS.map(|(name, placeholder, help)| option(name).value_name(placeholder).help(help)))
        .args(session::options())
        .next_help_heading("Parameters")
        .args(parameters)
}

/// An option's values as one list, however often it was given.
fn given(matches: &ArgMatches, name: &str) -> Option<String> {
    matches.get_many::<String>(name).map(|values| values.cloned().collect::<Vec<_>>().join(","))
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let what = matches.get_one::<String>("what").map_or("", String::as_str);
    let settings = |sampling: &mut Sampling| {
        Sampling::SETTINGS
            .iter()
            .try_for_each(|(name, ..)| given(matches, name).map_or(Ok(()), |text| sampling.set(name, &text)))
    };
    let mut parameters = parameters(registry).into_iter().filter_map(|(name, _)| Some((name, given(matches, name)?)));
    let (study, folder) = if what.contains(['.', '/', '\\']) {
        if let Some((name, text)) = parameters.next() {
            return Err(InputError::setting(
                name,
                text,
                "a study file has its own parameters; change them in the file",
            )
            .into());
        }
        let folder = Path::new("results").join(Path::new(what).file_stem().unwrap_or_default());
        (Study::parse(registry, what, &read(what)?, &settings)?, Some(folder))
    } else {
        let (mut study, mut sampling) = (Study::default(), Sampling::default());
        settings(&mut sampling)?;
        study.add(
            registry,
            &parameters.fold(Sweep::new(what), |sweep, (name, text)| sweep.with(name, &text)),
            sampling,
        )?;
        (study, None)
    };

    let findings = session::carry_out(&study, matches, folder.as_deref())?;
    let format = Format::of(matches);
    format.print(|| Row::table(&findings.rows), || short::summary(&findings.rows))?;
    if format == Format::Table {
        let fits = (!findings.fits.is_empty()).then(|| short::fits(&findings.fits));
        // The published bounds would crowd the answer to a question about a few points.
        let claims_matter = fits.is_some() || folder.is_some() || findings.violated().next().is_some();
        for section in fits.into_iter().chain(claims_matter.then(|| short::claims(&findings.judgements))) {
            output::print(format!("\n{}", section.render(Markup::Terminal)).as_bytes())?;
        }
    }
    Ok(session::conclude(&findings))
}

fn read(path: &str) -> Result<String> {
    let mut text = String::new();
    let problem = match std::fs::File::open(path)
        .and_then(|file| file.take(LONGEST_STUDY + 1).read_to_string(&mut text))
    {
        Ok(length) if length as u64 <= LONGEST_STUDY => return Ok(text),
        Ok(_) => format!("a study file has at most {} MB; use ranges in place of long lists", LONGEST_STUDY >> 20),
        Err(cause) => format!("cannot read this study file ({cause}); check its path, and that it is saved as UTF-8"),
    };
    Err(InputError::new(problem).at(path.to_owned()).into())
}
