//! `selfstab list`

use std::sync::Arc;

use clap::{Arg, Command};

use crate::cli::{Call, Status, options, output};
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::report::table::reference;

const EXAMPLES: &str = "\
Examples:
  selfstab list
  selfstab list herman
  selfstab list herman --source";

pub fn declare(command: Command, _: &Registry) -> Command {
    let protocol = Arg::new("protocol").value_name(options::PROTOCOL).help("The protocol or .rules file to describe");
    command
        .about("Show the protocols, or one protocol's parameters, measures and claims")
        .after_help(EXAMPLES)
        .arg(protocol)
        .arg(options::switch("source", "Print the protocol as the text of a .rules file, to copy and change"))
}

pub fn execute(call: &Call<'_>) -> Result<Status> {
    let name = call.text("protocol");
    if call.flag("source") {
        output::print(source(call.registry, name.as_deref())?.as_bytes())?;
        return Ok(Status::Done);
    }
    let sections = match name {
        Some(name) => reference::protocol(&call.registry.find(&name)?.description),
        None => vec![reference::protocols(call.registry)],
    };
    let texts: Vec<_> = sections.iter().map(|section| section.for_terminal("", output::width())).collect();
    output::print(texts.join("\n").as_bytes())?;
    Ok(Status::Done)
}

/// The text of the protocol of that `name`.
fn source(registry: &Registry, name: Option<&str>) -> Result<Arc<str>, InputError> {
    let problem = match name {
        Some(name) => match &registry.find(name)?.description.source {
            Some(text) => return Ok(text.clone()),
            None => format!("{name} is not written as a protocol file, so it has no text"),
        },
        None => "--source prints the text of one protocol".to_owned(),
    };
    let names = registry.names_with_source();
    let remedy =
        if names.is_empty() { "none here has one".to_owned() } else { format!("name one of {}", names.join(", ")) };
    Err(InputError::new(format!("{problem}; {remedy}")))
}
