//! `selfstab optimize`

use clap::{Arg, ArgMatches, Command};

use super::output::{self, Format};
use super::{Ending, launch, request};
use crate::error::Result;
use crate::model::{Domain, Purpose, Registry};
use crate::study::Study;
use crate::sweep::Sampling;

const DETAILS: &str = "\
The search covers the values that you give the parameter, or else a wide range: 0.01 to 0.99 for a
probability, and T/2T for a timeout. It is exact where it can be, and then lists every minimum. Otherwise, or with --trials,
it samples, and lists the values that cannot be told from the best. The default value is listed too.
Lists of other parameters get a search for each point. With --out, every value that it tries is kept
as an ordinary point, so `plot` draws the curve.

Examples:
  selfstab optimize herman --variant bit --n 11 --start worst --over r
  selfstab optimize herman --variant bit --n 31 --start random --over r --r 0.1..0.5:0.05
  selfstab optimize itai-rodeh --n 16 --over ids --measure messages
  selfstab optimize raft --n 5 --delay uniform:30/40 --over timeout --trials 1e4";

pub fn command(registry: &Registry) -> Command {
    request::command("optimize", registry, &["trials", "seed", "confidence", "censor-at"])
        .args(launch::options())
        .about("Find the value of a parameter with the least mean")
        .after_help(DETAILS)
        .arg(
            Arg::new("over")
                .long("over")
                .required(true)
                .value_name("NAME")
                .help("The parameter to vary: a number, or a range such as timeout"),
        )
        .arg(
            Arg::new("measure")
                .long("measure")
                .value_name("NAME")
                .help("The measure to minimise [default: time, or else the first]"),
        )
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let (mut study, mut sampling) = (Study::default(), Sampling::default());
    request::adjust(matches, &mut sampling)?;
    let text = |name: &str| matches.get_one::<String>(name).map(String::as_str);
    study.add_search(
        registry,
        &request::sweep(registry, matches),
        text("over").unwrap_or_default(),
        text("measure"),
        &sampling,
        text("trials").is_some(),
    )?;
    let ending =
        launch::carry_out(registry, &study, matches, None, |findings| Format::encode(matches, &findings.optima))?;
    for parameter in &registry.find(request::what(matches))?.description.parameters {
        if let (Purpose::Variant, Domain::Choices(choices)) = (parameter.purpose, &parameter.domain)
            && text(&parameter.name).is_none()
        {
            let names: Vec<_> = choices.iter().map(|choice| choice.name.as_str()).collect();
            let option = &parameter.name;
            output::message(&format!("note: the best value may depend on --{option}, which takes {}", names.join(",")));
        }
    }
    Ok(ending)
}
