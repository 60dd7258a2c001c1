//! The table of a check, and the counterexamples that go below it.

use std::collections::BTreeMap;

use super::display_table::DisplayTable;
use super::shared_values::take_constant_columns;
use crate::analysis::CheckedPoint;
use crate::model::{Counterexample, Flaw};
use crate::report::table::markup::Markup;
use crate::report::table::text;
use crate::sweep::{ColumnType, Table};

/// The table of some checked points, with a line for each.
pub fn checks(all: &[CheckedPoint]) -> DisplayTable {
    let mut table = CheckedPoint::identify(all);
    let mut display = DisplayTable::new(take_constant_columns(&mut table, None), table);
    let table = &mut display.table;
    table.add("configurations", ColumnType::Whole, all, |at| at.report.configurations);
    table.add("stabilizes", ColumnType::Text, all, |at| match &at.report.convergence {
        Some(counterexample) => format!("no: {}", counterexample.flaw.name()),
        None => "yes".to_owned(),
    });
    table.add("stays stable", ColumnType::Text, all, |at| if at.report.closure.is_none() { "yes" } else { "no" });
    display
}

/// For each kind of flaw that was found, its counterexample at the point with the fewest configurations.
pub fn counterexamples(all: &[CheckedPoint]) -> Vec<String> {
    let mut by_size: Vec<&CheckedPoint> = all.iter().collect();
    by_size.sort_by_key(|at| at.report.configurations);
    let mut texts = BTreeMap::new();
    for at in by_size {
        for counterexample in at.report.counterexamples() {
            texts.entry(counterexample.flaw).or_insert_with(|| in_full(at, counterexample));
        }
    }
    texts.into_values().collect()
}

fn in_full(at: &CheckedPoint, counterexample: &Counterexample) -> String {
    let mut lines = vec![format!("{} {}", at.point.command(), explain(counterexample))];
    lines.extend(run_lines(counterexample).iter().map(|line| format!("  {line}")));
    lines.extend(
        counterexample.turn.map(|process| {
            format!("At step 0 it is the turn of process {process}, or of the next one that is enabled.")
        }),
    );
    lines.extend(starvation(&counterexample.starved));
    if counterexample.flaw != Flaw::NotClosed {
        lines.extend(at.replay().map(|command| format!("To watch a trial from there, run: {command}")));
    }
    lines.join("\n")
}

/// The line that names the processes which a cycle starves, if there are any.
fn starvation(starved: &[usize]) -> Option<String> {
    let names = starved.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    match starved {
        [] => None,
        [_] => Some(format!("This cycle is unfair: process {names} is enabled throughout and never moves.")),
        _ => Some(format!("This cycle is unfair: processes {names} are enabled throughout and never move.")),
    }
}

/// What a counterexample shows, worded to follow the point.
fn explain(counterexample: &Counterexample) -> String {
    let cycle = if counterexample.is_shortest { "A shortest cycle" } else { "The shortest cycle that was found" };
    match counterexample.flaw {
        Flaw::DeadEnd => "has a dead end.\nThis configuration is not stable, and no rule applies in it:".to_owned(),
        Flaw::Livelock => {
            format!("has a livelock.\nFrom some configurations, no run leads to a stable one. {cycle} among them:")
        }
        Flaw::Adversary => format!(
            "can be kept from stabilizing.\nFrom some configurations, the daemon can avoid the stable ones for ever, \
             whatever is drawn. {cycle} among them:"
        ),
        Flaw::NotClosed => {
            "does not stay stable.\nThis step can lead from a stable configuration to one that is not:".to_owned()
        }
    }
}

/// A line for each configuration of a counterexample, with the moves that lead to it.
fn run_lines(Counterexample { start, steps, length, .. }: &Counterexample) -> Vec<String> {
    if steps.is_empty() {
        return vec![start.clone()];
    }
    let indices: Vec<usize> = (0..=steps.len()).collect();
    let step_to = |index: usize| Some(&steps[index.checked_sub(1)?]);
    let mut table = Table::default();
    table.add("step", ColumnType::Whole, &indices, |&index| index as u64);
    table.add("configuration", ColumnType::Text, &indices, |&index| {
        step_to(index).map_or(start, |step| &step.configuration).as_str()
    });
    table.add("who moved", ColumnType::Text, &indices, |&index| Some(step_to(index)?.moves.as_str()));
    let mut lines: Vec<String> = text::render(&table, Markup::Terminal, 0).lines().map(str::to_owned).collect();
    if *length > steps.len() {
        lines.push(format!("and so on, until step {length} leads back to the first"));
    }
    lines
}
