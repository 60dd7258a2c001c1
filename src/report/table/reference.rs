//! What the protocols declare, as tables: the output of `selfstab list`, and the reference in the manual.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::display::DisplayTable;
use super::markup::Markup;
use crate::model::{Condition, Description, Domain, Fallback, Parameter, Registry};
use crate::report::claim_text::published;
use crate::report::glossary::define_symbols;
use crate::sweep::{ColumnType, Table};

/// A line in a table of parameters. It is about a parameter, or about one of its choices.
#[derive(PartialEq)]
struct ParameterLine {
    name: String,
    default: String,
    meaning: String,
}

/// A line in a table of results. It is about a measure or a derived column.
struct ResultLine<'a> {
    name: String,
    meaning: &'a str,
}

/// A table with a line for each protocol.
pub fn protocols(registry: &Registry) -> DisplayTable {
    let protocols: Vec<&Description> = registry.entries().iter().map(|entry| &*entry.description).collect();
    let mut table = Table::default();
    table.add("protocol", ColumnType::Text, &protocols, |protocol| protocol.name.as_str());
    table.add("what it is", ColumnType::Text, &protocols, |protocol| protocol.summary.as_str());
    table.add("measures", ColumnType::Text, &protocols, |protocol| {
        let names: Vec<_> = protocol.measures.iter().map(|measure| measure.listed_name()).collect();
        names.join(", ")
    });
    let mut notes = vec!["`selfstab list PROTOCOL` describes one of them.".to_owned()];
    let with_text = registry.names_with_source();
    if !with_text.is_empty() {
        notes.push(format!("With --source it prints a .rules file to copy and change, for {}.", with_text.join(", ")));
    }
    DisplayTable { notes, ..DisplayTable::of_prose("Protocols", table) }
}

/// The tables of one protocol's parameters, measures and claims.
pub fn protocol(description: &Description) -> Vec<DisplayTable> {
    let lines: Vec<ParameterLine> = description.parameters.iter().flat_map(parameter_lines).collect();
    let mut parameters = parameter_table(description, &lines);
    parameters.notes.extend(description.digest().map(|digest| format!("The digest of its rules is {digest}.")));
    vec![parameters, result_table(description), claim_table(description)]
}

/// Every protocol's parameters, measures and claims, in Markdown. What several protocols share is explained once.
pub fn manual(registry: &Registry) -> String {
    let protocols: Vec<&Description> = registry.entries().iter().map(|entry| &*entry.description).collect();
    let mut page = "# Protocol reference\n".to_owned();
    for (index, description) in protocols.iter().enumerate() {
        let earlier = &protocols[..index];
        let mut tables = vec![new_parameter_table(description, earlier)];
        let results = result_table(description);
        match earlier.iter().find(|other| result_table(other).table == results.table) {
            Some(other) => tables[0].notes.push(format!("Its results are as for {}.", other.name)),
            None => tables.push(results),
        }
        if !description.claims.is_empty() {
            tables.push(claim_table(description));
        }

        page += &format!("\n## `{}`\n", description.name);
        for table in tables {
            page += "\n";
            page += &table.render(Markup::Markdown);
        }
    }
    page
}

/// The table of a protocol's parameters, which refers to the `earlier` protocols for those that they have explained.
fn new_parameter_table(description: &Description, earlier: &[&Description]) -> DisplayTable {
    let mut lines = Vec::new();
    let mut options_by_protocol = BTreeMap::<usize, Vec<String>>::new();
    for parameter in &description.parameters {
        let own_lines = parameter_lines(parameter);
        match earlier.iter().position(|other| lines_about(other, &parameter.name) == own_lines) {
            Some(index) => options_by_protocol.entry(index).or_default().push(format!("--{}", parameter.name)),
            None => lines.extend(with_shared_choices_in_one_line(parameter, earlier)),
        }
    }
    let mut table = parameter_table(description, &lines);
    let references = options_by_protocol
        .into_iter()
        .map(|(index, options)| format!("As for {}: {}.", earlier[index].name, options.join(", ")));
    let note = Vec::from_iter(references).join(" ");
    table.notes.extend((!note.is_empty()).then_some(note));
    table
}

/// The lines about a parameter. One of them stands for the choices that it shares with the most alike of the `earlier`
/// protocols, if those are many.
fn with_shared_choices_in_one_line(parameter: &Parameter, earlier: &[&Description]) -> Vec<ParameterLine> {
    const MIN_SHARED_CHOICES: usize = 4;
    let mut lines = parameter_lines(parameter);
    let shared_with = |other: &Description| {
        let mut shared = lines_about(other, &parameter.name);
        shared.retain(|line| lines[1..].contains(line));
        shared
    };
    // Of equals, the first has the choices in full.
    let Some(most_alike) = earlier.iter().min_by_key(|other| Reverse(shared_with(other).len())) else { return lines };
    let shared = shared_with(most_alike);
    if shared.len() >= MIN_SHARED_CHOICES {
        let names = Vec::from_iter(shared.iter().map(|line| line.name.trim()));
        let meaning = format!("as for {}: {}", most_alike.name, names.join(", "));
        lines.retain(|line| !shared.contains(line));
        lines.push(ParameterLine { name: "  …".to_owned(), default: String::new(), meaning });
    }
    lines
}

/// The lines about a protocol's parameter of that `name`. There are none if it has no such parameter.
fn lines_about(description: &Description, name: &str) -> Vec<ParameterLine> {
    description.parameter(name).map(parameter_lines).unwrap_or_default()
}

/// The table of some `lines` about a protocol's parameters, under the protocol's name and summary.
fn parameter_table(description: &Description, lines: &[ParameterLine]) -> DisplayTable {
    let mut table = Table::default();
    table.add("parameter", ColumnType::Text, lines, |line| line.name.as_str());
    table.add("default", ColumnType::Text, lines, |line| line.default.as_str());
    table.add("meaning", ColumnType::Text, lines, |line| line.meaning.as_str());
    DisplayTable::of_prose(format!("{}: {}", description.name, description.summary), table)
}

/// A line about a parameter, and an indented one about each of its choices.
fn parameter_lines(parameter: &Parameter) -> Vec<ParameterLine> {
    let name = format!("--{}", parameter.name);
    let default = match &parameter.fallback {
        Fallback::Required => "required".to_owned(),
        Fallback::Value(value) => value.to_string(),
        Fallback::Size => "n".to_owned(),
        Fallback::Absent => String::new(),
    };
    let meaning = with_condition(&parameter.help, parameter.condition.as_ref());
    let Domain::Choices(choices) = &parameter.domain else {
        return vec![ParameterLine { name, default, meaning: format!("{meaning}: {}", parameter.domain) }];
    };
    let mut lines = vec![ParameterLine { name, default, meaning }];
    for choice in choices {
        let meaning = with_condition(&choice.help, choice.condition.as_ref());
        lines.push(ParameterLine { name: format!("  {choice}"), default: String::new(), meaning });
    }
    lines
}

fn with_condition(help: &str, condition: Option<&Condition>) -> String {
    match condition {
        Some(condition) => format!("{help} (with {condition})"),
        None => help.to_owned(),
    }
}

fn result_table(description: &Description) -> DisplayTable {
    let mut lines = Vec::new();
    for measure in &description.measures {
        lines.push(ResultLine { name: measure.listed_name(), meaning: &measure.help });
    }
    for column in &description.derived {
        lines.push(ResultLine { name: format!("{} (a column)", column.name), meaning: &column.help });
    }
    let mut table = Table::default();
    table.add("measure", ColumnType::Text, &lines, |line| line.name.as_str());
    table.add("meaning", ColumnType::Text, &lines, |line| line.meaning);
    DisplayTable::of_prose("Results", table)
}

fn claim_table(description: &Description) -> DisplayTable {
    let claims = &description.claims;
    let mut table = Table::default();
    table.add("id", ColumnType::Text, claims, |claim| claim.id.as_str());
    table.add("claim", ColumnType::Text, claims, |claim| claim.statement.as_str());
    table.add("mean", ColumnType::Text, claims, |claim| format!("{} {}", claim.measure, published(claim)));
    table.add("source", ColumnType::Text, claims, |claim| claim.source.as_str());
    let statements = claims.iter().map(|claim| format!("{} {} ", claim.statement, published(claim)));
    let symbols = define_symbols(&statements.collect::<String>(), &[description]).join(" ");
    DisplayTable {
        notes: Vec::from_iter((!symbols.is_empty()).then_some(symbols)),
        ..DisplayTable::of_prose("Claims", table)
    }
}
