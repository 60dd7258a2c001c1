//! `selfstab plot`

use clap::{ArgAction, Command};

use crate::cli::{Call, Status, options, output, stored};
use crate::error::{InputError, Result};
use crate::model::{Registry, protocols_of};
use crate::report::Markup;
use crate::report::figure::{Image, Material, Plot};
use crate::sweep::SettingHelp;

const DETAILS: &str = "\
Whatever you leave out is chosen to suit what varies. Nothing is sampled. It prints a caption for the figure.

Examples:
  selfstab run herman --n 9..99:10 --r 0.1,0.3,0.5 --start full,random --out results/ring
  selfstab plot results/ring
  selfstab plot results/ring --x r --by n --facet start --where n=9,99 --width column --out bias.pdf
  selfstab plot results/ring --where r=0.5 --y-range 0..0.2 --name full=crowded --hide note --out time.tex
  selfstab plot results/ring --x n --y r --scale n^2/d --out heat.png
  selfstab plot results/ring --relative-to r=0.5 --out ratios.png
  selfstab plot results/ring --kind survival --where n=99,r=0.5 --out tail.svg
  selfstab run herman --n 101,301 --start full --at 1..10000:x2 --trials 1e4 --out results/decay
  selfstab plot results/decay --scale n";

pub fn declare(command: Command, _: &Registry) -> Command {
    let settings = Plot::SETTINGS.map(|SettingHelp { name, placeholder, help }| {
        let option = options::valued(name, placeholder, help);
        match name {
            "log-x" | "log-y" | "latex-texts" => option.num_args(0..=1).default_missing_value("true"),
            "by" | "facet" | "claims" | "hide" => option.action(ArgAction::Append).value_delimiter(','),
            "name" => option.action(ArgAction::Append).allow_hyphen_values(true),
            "relative-to" | "match" => option.action(ArgAction::Append),
            "title" | "x-label" | "y-label" | "x-range" | "y-range" => option.allow_hyphen_values(true),
            _ => option,
        }
    });
    command
        .about("Draw a figure from a result folder")
        .after_help(DETAILS)
        .arg(stored::folder_argument())
        .arg(options::path("out", "FILE", "A file that ends in .svg, .png, .pdf or .tex [default: DIR/figure.png]"))
        .arg(stored::where_option())
        .args(settings)
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let ending = call.path("out").map_or(Ok("png"), |path| Image::ending_of(path, &Image::ENDINGS))?;
    let results = stored::open(call)?;
    if results.rows.is_empty() {
        let problem = "this folder holds only the minima of a search; make that again to keep its curve too";
        return Err(InputError::new(problem).into());
    }

    let mut plot = Plot::default();
    plot.filter = stored::filter(call, &results.rows)?;
    let points = || results.rows.iter().map(|row| &*row.point).filter(|point| plot.filter.admits(point));
    let protocols = protocols_of(points());
    let claims = stored::study(call, &results).all_claims(points());
    for SettingHelp { name, .. } in Plot::SETTINGS {
        let items = call.items(name);
        if !items.is_empty() {
            plot.set(name, &items, &protocols, &claims)?;
        }
    }

    let image = plot.draw(Material {
        rows: &results.rows,
        optima: &results.optima,
        distribution: &|row| results.distribution(row),
        claims: &claims,
        command: &call.command_line(),
    })?;
    stored::write(call, "figure.png", &image.encode(ending)?)?;
    for remark in &image.remarks {
        output::message(&format!("note: {remark}"));
    }
    output::print_text(&Markup::Terminal.escape(&image.caption))?;
    Ok(Status::Done)
}
