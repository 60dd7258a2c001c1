//! `selfstab list`

use clap::{Arg, Command};

use crate::cli::{Call, Status, output};
use crate::error::Result;
use crate::model::Registry;
use crate::report::Markup;
use crate::report::table::reference;

pub fn declare(command: Command, _: &Registry) -> Command {
    command
        .about("Show the protocols, or one protocol's parameters, measures and claims")
        .after_help("Examples:\n  selfstab list\n  selfstab list herman")
        .arg(Arg::new("protocol").value_name("PROTOCOL").help("The protocol to describe"))
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let sections = match call.text("protocol") {
        Some(name) => reference::protocol(&call.registry.find(&name)?.description),
        None => vec![reference::protocols(call.registry)],
    };
    let texts: Vec<_> = sections.iter().map(|section| section.render(Markup::Terminal)).collect();
    output::print(texts.join("\n").as_bytes())?;
    Ok(Status::Done)
}
