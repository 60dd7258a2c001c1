//! `selfstab list`

use clap::{Arg, ArgMatches, Command};

use super::{Ending, output};
use crate::error::Result;
use crate::model::Registry;
use crate::report::Markup;
use crate::report::table::reference;

pub fn command() -> Command {
    Command::new("list")
        .about("Show the protocols, or one protocol's parameters, measures and claims")
        .after_help("Examples:\n  selfstab list\n  selfstab list herman")
        .arg(Arg::new("protocol").value_name("PROTOCOL").help("The protocol to describe"))
}

pub fn execute(registry: &Registry, matches: &ArgMatches) -> Result<Ending> {
    let sections = match matches.get_one::<String>("protocol") {
        Some(name) => reference::protocol(&registry.find(name)?.description),
        None => vec![reference::protocols(registry)],
    };
    output::print(
        sections.iter().map(|section| section.render(Markup::Terminal)).collect::<Vec<_>>().join("\n").as_bytes(),
    )?;
    Ok(Ending::Done)
}
