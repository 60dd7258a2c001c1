//! The page for a recording of events, and the data that its scripts read.

use std::collections::BTreeMap;

use maud::html;
use serde_json::{Value, json};

use super::incidents::{Failure, Incident, Timeline};
use super::page::{self, Heading, Player};
use crate::model::variables::Wiring;
use crate::model::{DUPLICATE_SUFFIX, Event, Role, Visual};
use crate::report::figure::chart::Position;
use crate::report::trace::recording::{Recording, format_bits, format_message, format_states};
use crate::report::trace::text::describe;
use crate::report::trace::variables::{UNDRAWN_CLIQUE, fitted_layout, on_circle, radius_among};

const SCRIPTS: [&str; 4] =
    [include_str!("state.js"), include_str!("processes.js"), include_str!("messages.js"), include_str!("player.js")];

/// The whole page.
pub fn render(recording: &Recording, heading: &Heading) -> String {
    let network = Network::of(recording);
    let is_undrawn_clique = network.wiring == Wiring::Complete && network.links.is_empty();
    let player = Player {
        data: recording_to_json(recording, &network),
        scripts: &SCRIPTS,
        picture_label: "The processes, with their tokens and messages",
        choices: html! {},
        caveat: is_undrawn_clique.then_some(UNDRAWN_CLIQUE),
        timeline: timeline(recording, &network),
    };
    let footer = html! {
        p #ending { (recording.ending) }
        pre { (recording.command) }
    };
    page::render(heading, Some(&player), &footer)
}

/// What a recording says of its processes as a whole.
struct Network {
    wiring: Wiring,
    /// The links that are there at the start.
    links: Vec<[usize; 2]>,
    /// Where the trial first puts each process, if anywhere.
    places: BTreeMap<usize, Position>,
    token_message: Option<&'static str>,
}

impl Network {
    fn of(recording: &Recording) -> Self {
        let mut network =
            Self { wiring: Wiring::Links, links: Vec::new(), places: BTreeMap::new(), token_message: None };
        recording.for_each(|time, event| match event {
            Event::Visual(Visual::Wiring(wiring)) => network.wiring = wiring,
            Event::Tokens(_) => network.wiring = Wiring::Ring,
            Event::Link { ends, .. } if time <= recording.start => network.links.push(ends),
            Event::Place(process, position) => {
                network.places.entry(process).or_insert(position);
            }
            Event::Visual(Visual::TokenMessage(word)) => network.token_message = Some(word),
            _ => {}
        });
        network
    }

    /// Whether the graph has no drawing of its own, and a circle would tangle it.
    fn needs_layout(&self) -> bool {
        self.wiring == Wiring::Links && self.places.is_empty() && !self.links.is_empty()
    }

    /// Where the `n` processes stand at first, in a unit square.
    fn positions(&self, n: usize) -> Vec<Position> {
        if self.needs_layout() {
            return fitted_layout(n, &self.links);
        }
        (0..n).map(|process| self.places.get(&process).copied().unwrap_or_else(|| on_circle(process, n))).collect()
    }
}

/// What the scripts read. The items are lists, as keys would double the size of the page. `state.js` names their parts.
fn recording_to_json(recording: &Recording, network: &Network) -> Value {
    let mut changes = Vec::new();
    let mut messages = Vec::new();
    let mut log = Vec::new();
    recording.for_each(|time, event| {
        changes.extend(change_to_json(event).map(|change| json!([time, change])));
        if let Event::Sent { from, to, arrives, lost, message } = event {
            messages.push(json!([from, to, time, recording.clock.time(arrives), lost, format_message(message)]));
        }
        if let Some(words) = describe(recording, time, event) {
            log.push(json!([time, words, log_style(event, network)]));
        }
    });
    let overtakings: Value = recording
        .overtakings
        .iter()
        .map(|overtaking| json!([overtaking.message, overtaking.overtaken, overtaking.ahead_at]))
        .collect();
    let positions = network.positions(recording.n);
    json!({
        "n": recording.n,
        "start": recording.start,
        "end": recording.end,
        "isRing": network.wiring == Wiring::Ring,
        "isCircle": network.places.is_empty() && !network.needs_layout(),
        "radius": radius_among(&positions),
        "positions": positions,
        "tokenKind": network.token_message,
        "changes": changes,
        "messages": messages,
        "overtakings": overtakings,
        "log": log,
    })
}

/// What an event changes in the picture: the name of one of the `CHANGES` in `state.js`, and its arguments.
fn change_to_json(event: Event<'_>) -> Option<Value> {
    Some(match event {
        Event::Tokens(holders) | Event::Visual(Visual::TokenHolders(holders)) => json!(["holders", holders]),
        Event::States(states) => json!(["digits", "state", format_states(states)]),
        Event::Bits(bits) => json!(["digits", "bit", format_bits(bits)]),
        Event::Moved { from, to } => json!(["moved", from, to]),
        Event::Role(process, role) => json!(["role", process, role.to_string()]),
        Event::Note(process, _) => json!(["acted", process]),
        Event::Dropped { from, to } => json!(["dropped", from, to]),
        Event::Link { ends, up } => json!(["link", ends, up]),
        Event::Place(process, position) => json!(["place", process, position]),
        Event::Violation(_) => json!(["violation"]),
        // A value goes as text, since JavaScript would round a large one.
        Event::Visual(Visual::Value { process, name, value }) => {
            json!(["value", name, process, value.map(|value| value.to_string())])
        }
        Event::Visual(Visual::Waiting { from, to, message }) => {
            json!(["waiting", from, to, format_message(&format_args!("{message}"))])
        }
        Event::Visual(Visual::Blocked(links)) => json!(["blocked", links]),
        _ => return None,
    })
}

/// The class of an event's line in the log.
fn log_style(event: Event<'_>, network: &Network) -> &'static str {
    match event {
        Event::Violation(_) => "failure",
        _ if incident_kind(event, network).is_some() => "incident",
        _ => "",
    }
}

/// What the key calls an event, if it is an incident.
fn incident_kind(event: Event<'_>, network: &Network) -> Option<&'static str> {
    match event {
        Event::Overtook { .. } => Some("overtaking"),
        Event::Sent { lost, message, .. } => {
            let text = format_message(message);
            let is_token = network.token_message.is_some_and(|word| text.starts_with(word));
            if lost {
                Some(if is_token { "lost token" } else { "loss" })
            } else {
                text.ends_with(DUPLICATE_SUFFIX).then_some(if is_token { "duplicate token" } else { "duplicate" })
            }
        }
        Event::Dropped { .. } => Some("loss"),
        Event::Role(_, Role::Crashed) => Some("crash"),
        Event::Role(_, Role::Paused) => Some("pause"),
        Event::Visual(Visual::FalseSuspicion { .. }) => Some("false suspicion"),
        Event::Remark(_) => Some("remark in the log"),
        _ => None,
    }
}

fn timeline(recording: &Recording, network: &Network) -> Timeline {
    let mut incidents = Vec::new();
    let mut failure = None;
    // They are in the order of their events.
    let mut overtakings = recording.overtakings.iter();
    recording.for_each(|time, event| {
        if let Event::Violation(words) = event {
            let incidents_before = incidents.len();
            failure.get_or_insert(Failure { time, kind: "Violation", words: words.to_owned(), incidents_before });
        }
        // A remark at the very end says only why the trial stopped.
        let is_closing_remark = matches!(event, Event::Remark(_)) && time == recording.end;
        if time < recording.start || is_closing_remark {
            return;
        }
        let Some(kind) = incident_kind(event, network) else { return };
        let words = match event {
            Event::Visual(Visual::FalseSuspicion { process, peer }) => {
                format!("{process} suspects {peer}, which has not crashed")
            }
            _ => describe(recording, time, event).unwrap_or_default(),
        };
        let mut incident = Incident::new(time, kind, words);
        if let Event::Overtook { .. } = event
            && let Some(overtaking) = overtakings.next()
        {
            incident.shown_at = overtaking.ahead_at;
        }
        incidents.push(incident);
    });
    Timeline { start: recording.start, end: recording.end, incidents, failure }
}
