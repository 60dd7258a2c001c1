//! What the protocols declare, as tables.

use super::short::{Short, published};
use crate::model::{Condition, Description, Domain, Fallback, Registry};
use crate::sweep::{Kind, Table};

fn section<const N: usize>(heading: &str, names: [&str; N], rows: &[[String; N]]) -> Short {
    let mut table = Table::default();
    names.iter().enumerate().for_each(|(index, name)| table.add(name, Kind::Text, rows, |row| row[index].as_str()));
    Short { heading: heading.to_owned(), table, notes: Vec::new() }
}

/// A line for each protocol.
pub fn protocols(registry: &Registry) -> Short {
    let line = |description: &Description| {
        let parameters: Vec<_> = description.parameters.iter().map(|parameter| parameter.name).collect();
        let measures: Vec<_> = description.measures.iter().map(|measure| measure.name).collect();
        [description.name.to_owned(), description.summary.to_owned(), parameters.join(", "), measures.join(", ")]
    };
    let rows: Vec<_> = registry.entries().iter().map(|entry| line(&entry.description)).collect();
    let notes = vec!["`selfstab list PROTOCOL` describes one of them.".to_owned()];
    Short { notes, ..section("Protocols", ["protocol", "what it is", "parameters", "measures"], &rows) }
}

/// One protocol's parameters, measures and claims.
pub fn protocol(description: &Description) -> Vec<Short> {
    let meaning = |help: &str, condition: Option<Condition>| {
        condition.map_or(help.to_owned(), |condition| format!("{help} (with {condition})"))
    };
    let mut parameters = Vec::new();
    for parameter in &description.parameters {
        let default = match &parameter.fallback {
            Fallback::Required => "required".to_owned(),
            Fallback::Value(value) => value.to_string(),
            Fallback::Size => "n".to_owned(),
            Fallback::Absent => String::new(),
        };
        let (name, help) = (format!("--{}", parameter.name), meaning(parameter.help, parameter.condition));
        if let Domain::Choices(choices) = &parameter.domain {
            parameters.push([name, default, help]);
            parameters.extend(
                choices
                    .iter()
                    .map(|choice| [format!("  {choice}"), String::new(), meaning(choice.help, choice.condition)]),
            );
        } else {
            parameters.push([name, default, format!("{help}: {}", parameter.domain)]);
        }
    }
    let measures = description.measures.iter().map(|measure| [measure.name, measure.help].map(str::to_owned));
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
