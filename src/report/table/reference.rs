//! What the protocols declare, as tables.

use std::collections::HashSet;

use super::display::{DisplayTable, published};
use super::markup::Markup;
use crate::model::{Condition, Description, Domain, Fallback, Parameter, Registry};
use crate::sweep::{ColumnType, Table};

fn section<const N: usize>(heading: &str, names: [&str; N], rows: &[[String; N]]) -> DisplayTable {
    let mut table = Table::default();
    names
        .iter()
        .enumerate()
        .for_each(|(index, name)| table.add(name, ColumnType::Text, rows, |row| row[index].as_str()));
    DisplayTable { heading: heading.to_owned(), table, notes: Vec::new() }
}

/// A line for each protocol.
pub fn protocols(registry: &Registry) -> DisplayTable {
    let line = |description: &Description| {
        let measures: Vec<_> = description.measures.iter().map(|measure| measure.name.as_str()).collect();
        [description.name.to_owned(), description.summary.to_owned(), measures.join(", ")]
    };
    let rows: Vec<_> = registry.entries().iter().map(|entry| line(&entry.description)).collect();
    let notes = vec!["`selfstab list PROTOCOL` describes one of them.".to_owned()];
    DisplayTable { notes, ..section("Protocols", ["protocol", "what it is", "measures"], &rows) }
}

/// Every protocol's parameters, measures and claims, in Markdown. A parameter that several share is explained once.
pub fn manual(registry: &Registry) -> String {
    let (mut page, mut explained) = ("# Protocol reference\n".to_owned(), HashSet::new());
    for description in registry.entries().iter().map(|entry| &entry.description) {
        let (own, shared): (Vec<_>, Vec<_>) =
            description.parameters.iter().partition(|one| explained.insert(parameter(one)));
        let mut sections = sections(description, own);
        let shared: Vec<_> = shared.iter().map(|one| format!("--{}", one.name)).collect();
        sections[0].notes.extend((!shared.is_empty()).then(|| format!("As above: {}.", shared.join(", "))));
        page += &format!("\n## `{}`\n", description.name);
        sections.iter().for_each(|section| page += &format!("\n{}", section.render(Markup::Markdown)));
    }
    page
}

/// One protocol's parameters, measures and claims.
pub fn protocol(description: &Description) -> Vec<DisplayTable> {
    sections(description, description.parameters.iter().collect())
}

/// The lines about one parameter.
fn parameter(parameter: &Parameter) -> Vec<[String; 3]> {
    let meaning = |help: &str, condition: Option<&Condition>| {
        condition.map_or(help.to_owned(), |condition| format!("{help} (with {condition})"))
    };
    let default = match &parameter.fallback {
        Fallback::Required => "required".to_owned(),
        Fallback::Value(value) => value.to_string(),
        Fallback::Size => "n".to_owned(),
        Fallback::Absent => String::new(),
    };
    let (name, help) = (format!("--{}", parameter.name), meaning(&parameter.help, parameter.condition.as_ref()));
    let Domain::Choices(choices) = &parameter.domain else {
        return vec![[name, default, format!("{help}: {}", parameter.domain)]];
    };
    let choices = choices
        .iter()
        .map(|choice| [format!("  {choice}"), String::new(), meaning(&choice.help, choice.condition.as_ref())]);
    [[name, default, help]].into_iter().chain(choices).collect()
}

fn sections(description: &Description, parameters: Vec<&Parameter>) -> Vec<DisplayTable> {
    let parameters: Vec<_> = parameters.into_iter().flat_map(parameter).collect();
    let measures = description.measures.iter().map(|measure| [measure.name.clone(), measure.help.clone()]);
    let derived =
        description.derived.iter().map(|column| [format!("{} (a column)", column.name), column.help.to_owned()]);
    let claims = description.claims.iter().map(|claim| {
        [
            claim.id.clone(),
            claim.statement.clone(),
            format!("{} {}", claim.measure, published(claim)),
            claim.source.clone(),
        ]
    });
    vec![
        section(
            &format!("{}: {}", description.name, description.summary),
            ["parameter", "default", "meaning"],
            &parameters,
        ),
        section("Results", ["measure", "meaning"], &measures.chain(derived).collect::<Vec<_>>()),
        section("Claims", ["id", "claim", "mean", "source"], &claims.collect::<Vec<_>>()),
    ]
}
