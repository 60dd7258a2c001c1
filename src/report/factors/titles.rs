//! What an axis calls a column or a measure, in words.

use super::factor::Factor;
use crate::model::{ArgumentColumn, Point, SIZE};
use crate::sweep::{AT_TIME, Row};

/// A name of at most this many letters is a symbol, and says nothing by itself.
const MAX_SYMBOL_LENGTH: usize = 2;

/// The most fitting title of a factor that is true of all `rows`, such as `passing probability r`.
pub fn axis_title(factor: &Factor, rows: &[&Row]) -> String {
    let titles_of = |row: &&Row| titles_at(factor, &row.point);
    let mut titles = rows.iter().map(titles_of);
    let mut shared = titles.next().unwrap_or_default();
    titles.for_each(|titles| shared.retain(|title| titles.contains(title)));
    shared.into_iter().next().unwrap_or_else(|| plain_title(&factor.name))
}

/// The title of the measure of some `rows`, which all have the same one.
pub fn measure_title(rows: &[&Row]) -> String {
    let measure = rows[0].base_measure();
    let is_shared = rows.iter().all(|row| row.base_measure().title == measure.title);
    if is_shared { measure.title.clone() } else { in_words(&measure.name) }
}

/// The titles that a protocol declares for a factor at a point, from the most fitting to the least.
fn titles_at(factor: &Factor, point: &Point) -> Vec<String> {
    let protocol = point.description();
    let own_argument = factor.differs_in_argument.then(|| ArgumentColumn { parameter: factor.name.clone(), index: 0 });
    if let Some(parameter) = protocol.parameter(&factor.name).filter(|_| own_argument.is_none()) {
        let titles = parameter.titles.iter().filter(|title| point.meets(title.condition.as_ref()));
        return titles.map(|title| title.text.clone()).collect();
    }
    if let Some(derived) = protocol.derived.iter().find(|derived| derived.name == factor.name) {
        return vec![derived.title.clone()];
    }
    let argument = own_argument.or_else(|| ArgumentColumn::called(&factor.name, protocol));
    argument.and_then(|argument| argument_titles(&argument, point)).unwrap_or_default()
}

/// The titles of the number within a value such as `flip:3`.
fn argument_titles(argument: &ArgumentColumn, point: &Point) -> Option<Vec<String>> {
    let parameter = point.description().parameter(&argument.parameter)?;
    let choice = parameter.domain.choice(point.get(&parameter.name)?.name());
    let placeholder = argument.placeholder(point)?;
    let mut titles = Vec::from_iter(choice.and_then(|choice| choice.argument_title.clone()));
    titles.extend(choice.map(|choice| format!("{placeholder} in {} {choice}", parameter.name)));
    titles.push(format!("{placeholder} in {}", parameter.name));
    Some(titles)
}

/// The title of a column for which nothing more is declared.
fn plain_title(column: &str) -> String {
    match column {
        SIZE => "number of processes N".to_owned(),
        AT_TIME => "time t".to_owned(),
        _ if column.chars().count() <= MAX_SYMBOL_LENGTH => format!("parameter {column}"),
        _ => in_words(column),
    }
}

fn in_words(name: &str) -> String {
    name.replace(['_', '-'], " ")
}
