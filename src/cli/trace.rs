//! `selfstab trace`

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};

use super::{Ending, output, request, stored};
use crate::error::{InputError, Result};
use crate::model::{Cancel, Domain, Number, Point, Registry};
use crate::report::figure::{Image, Width};
use crate::report::trace::Trace;
use crate::sweep::{Job, Sampling};

const DETAILS: &str = "\
It prints a line for each event. With --out it writes a space-time diagram (.svg, .png, .pdf), or a page
that animates the run (.html).

Examples:
  selfstab trace herman --n 15
  selfstab trace herman --n 41 --start full --out paths.pdf
  selfstab trace itai-rodeh --n 8 --schedule async --trial 3 --out election.html";

/// The size, if none is given.
const USUAL_SIZE: &str = "15";

pub fn command(registry: &Registry) -> Command {
    let option = |name, placeholder, help| {
        Arg::new(name).long(name).value_name(placeholder).allow_hyphen_values(true).help(help)
    };
    request::command("trace", registry, &["seed", "censor-at"]).about("Watch one run").after_help(DETAILS).args([
        option("trial", "I", "Which trial, counted from 0 [default: 0]"),
        option("from", "T", "Leave out what happens before time T"),
        stored::out_option("A file that ends in .html, .svg, .png, .pdf or .txt"),
        option("width", "WIDTH", "A diagram's width: column, slide or page [default: page]"),
        option("title", "TEXT", "A title"),
    ])
}

/// Whether a value of a point was read from the file at `path`, under whatever name.
fn is_input(path: &Path, point: &Point) -> bool {
    let Ok(target) = path.canonicalize() else { return false };
    point.settings().any(|(parameter, value)| {
        let typed = value.typed();
        parameter
            .domain
            .path_in(&typed)
            .is_some_and(|input| Path::new(input).canonicalize().is_ok_and(|input| input == target))
    })
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let path = matches.get_one::<PathBuf>("out");
    let ending = path.map_or(Ok("txt"), |path| Image::ending_of(path, &Trace::ENDINGS))?;
    let trial = request::number(matches, "trial", &Domain::Whole { least: 0, most: Sampling::MAX_TRIALS, odd: false })?;
    let from = request::number(matches, "from", &Domain::NotNegative)?.unwrap_or(Number::ZERO);
    let width = |text: String| Width::parse(&text).map_err(|problem| InputError::setting("width", text, problem));
    let width = request::given(matches, "width").map(width).transpose()?.unwrap_or_default();

    let (sweep, mut sampling) = (request::sweep(registry, matches), Sampling::default());
    request::adjust(matches, &mut sampling)?;
    let sized = |error| if sweep.has("n") { Err(error) } else { sweep.clone().with("n", USUAL_SIZE).points(registry) };
    let mut points = sweep.points(registry).or_else(sized)?;
    if points.len() != 1 {
        let problem = format!("a trace is of one point, and these are {}; give each parameter one value", points.len());
        return Err(InputError::new(problem).into());
    }
    if let Some(path) = path.filter(|path| is_input(path, &points[0])) {
        return Err(InputError::setting("out", path.display(), "the run reads this file; choose another name").into());
    }
    output::remarks(&points);
    let work = Job::new(registry, points.remove(0), sampling.into())?.prepare(&Cancel::new())?;
    let trace = Trace { work: &work, trial: trial.and_then(Number::as_whole).unwrap_or(0), from };
    let bytes = trace.encode(ending, request::given(matches, "title").as_deref(), width)?;
    match path {
        Some(path) => stored::write_file(path, &bytes)?,
        None => output::print(&bytes)?,
    }
    Ok(Ending::Done)
}
