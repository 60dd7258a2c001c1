//! The page for a history of variables, and the data that `player.js` reads.

use maud::html;
use serde_json::{Value, json};

use super::history::{History, TimedStep};
use super::palette::{Classing, Palette};
use super::placement::Placement;
use super::words::{describe_moves, list};
use crate::model::variables::{ValueSet, VariableKind};
use crate::report::figure::sheet::{Colour, ink_on, scale_colour};
use crate::report::trace::animation::incidents::{Failure, Incident, Timeline};
use crate::report::trace::animation::page::{self, Heading, Player};
use crate::report::trace::ending::FailedEnding;

const SCRIPTS: [&str; 1] = [include_str!("player.js")];

/// The number of colours in a scale.
const SCALE_STEPS: u8 = 64;

/// The whole page.
pub fn render(history: &History, heading: &Heading) -> String {
    let footer = html! {
        p #ending { (history.ending) }
        @if !history.notes.is_empty() {
            details { summary { "The processes" } pre { (history.notes.join("\n")) } }
        }
        pre { (history.command) }
    };
    let player = (!history.steps.is_empty()).then(|| player(history));
    page::render(heading, player.as_ref(), &footer)
}

fn player(history: &History) -> Player {
    let placement = Placement::new(history);
    let first_shown = first_shown(history);
    let choices = html! {
        label.entry {
            "Colour by "
            select #shown {
                @for (index, variable) in history.variables().iter().enumerate() {
                    option value=(index) selected[index == first_shown] { (variable.name) }
                }
            }
        }
        " "
    };
    Player {
        data: history_to_json(history, &placement),
        scripts: &SCRIPTS,
        picture_label: "The processes, with their variables",
        choices,
        caveat: placement.caveat(history),
        timeline: timeline(history),
    }
}

fn timeline(history: &History) -> Timeline {
    let corruptions = history.steps.iter().filter(|timed| !timed.step.corrupted.is_empty());
    let incidents: Vec<Incident> = corruptions
        .map(|timed| Incident::new(timed.time, "corruption", format!("{} corrupted", list(&timed.step.corrupted))))
        .collect();
    let failure = history.failure.as_ref().map(|failure| {
        let (kind, words) = match failure {
            FailedEnding::DeadEnd => ("Dead end", "it is not stable, and no rule applies".to_owned()),
            FailedEnding::Fault(message) => ("Fault of the rules", message.clone()),
        };
        Failure { time: history.end(), kind, words, incidents_before: incidents.len() }
    });
    Timeline { start: history.start(), end: history.end(), incidents, failure }
}

/// The variable that colours the processes at first. A formula, such as a token, is what the author thought worth a name.
fn first_shown(history: &History) -> usize {
    history.variables().iter().position(|variable| variable.kind == VariableKind::Formula).unwrap_or(0)
}

/// What the player reads.
fn history_to_json(history: &History, placement: &Placement) -> Value {
    let variables: Vec<Value> = (0..history.variables().len()).map(|index| variable_to_json(history, index)).collect();
    let steps: Vec<Value> = history.steps.iter().map(|timed| step_to_json(history, timed)).collect();
    let scale: Vec<Value> =
        (0..SCALE_STEPS).map(|step| paint(scale_colour(f64::from(step) / f64::from(SCALE_STEPS - 1)))).collect();
    json!({
        "n": history.n,
        "isRing": history.is_ring(),
        "positions": placement.positions,
        "radius": placement.radius,
        "links": placement.links.as_deref().unwrap_or_default(),
        "variables": variables,
        "enabled": history.enabled_variable(),
        "watches": history.declaration.watches,
        "scale": scale,
        "steps": steps,
    })
}

fn variable_to_json(history: &History, index: usize) -> Value {
    let variable = &history.variables()[index];
    let palette = Palette::new(history, index);
    let categories: Vec<Value> = palette
        .categories
        .iter()
        .map(|category| json!({ "class": number(category.class), "paint": paint(category.colour), "meaning": category.meaning }))
        .collect();
    let classing = match palette.classing {
        Classing::Value => "value",
        Classing::Side => "side",
        Classing::Presence => "presence",
    };
    let (kind, names) = match &variable.values {
        ValueSet::Range { .. } => ("range", None),
        ValueSet::Truth => ("truth", None),
        ValueSet::Names(names) => ("names", Some(names)),
        ValueSet::Neighbour => ("neighbour", None),
    };
    json!({
        "name": variable.name,
        "isState": variable.kind == VariableKind::State,
        "kind": kind,
        "names": names,
        "categories": categories,
        "classing": classing,
        "scale": palette.scale.map(|scale| json!({ "low": number(scale.low), "high": number(scale.high) })),
        "first": history.first.of(index).iter().copied().map(number).collect::<Value>(),
    })
}

/// A step is a list, as keys would double the size of the page. `player.js` names its parts.
fn step_to_json(history: &History, TimedStep { time, step }: &TimedStep) -> Value {
    let movers: Vec<usize> =
        step.firings.iter().flat_map(|firing| [Some(firing.process), firing.partner]).flatten().collect();
    let is_meeting = step.firings.iter().any(|firing| firing.partner.is_some());
    let changes: Value =
        step.changes.iter().map(|change| json!([change.variable, change.process, number(change.value)])).collect();
    json!([time, describe_moves(history, step), movers, is_meeting, step.corrupted, changes, step.watch_texts()])
}

/// A value as a number, or as its digits if JavaScript would round it.
fn number(value: i64) -> Value {
    if value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS { value.into() } else { value.to_string().into() }
}

/// A colour, and that of text on it.
fn paint(colour: Colour) -> Value {
    let css = |Colour(red, green, blue)| format!("#{red:02x}{green:02x}{blue:02x}");
    json!({ "fill": css(colour), "ink": css(ink_on(colour)) })
}
