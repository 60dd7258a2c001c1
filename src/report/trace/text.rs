//! A trace with a line for each event.

use super::recording::{MAX_PROCESSES_IN_LINE, Recording, Rounded, format_bits, format_message, format_states};
use crate::model::Event;
use crate::report::Markup;

const TIME_HEADING: &str = "time";

/// The whole text: any title, the command, the events and the ending.
pub fn render(recording: &Recording, title: Option<&str>) -> String {
    let mut text = String::new();
    if let Some(title) = title {
        text += &format!("{}\n", Markup::Terminal.escape(title));
    }
    text += &format!("{}\n", recording.command);

    let time_widths = recording.entries.iter().map(|entry| Rounded(entry.time).to_string().len());
    let width = time_widths.fold(TIME_HEADING.len(), usize::max);
    text += &format!("{TIME_HEADING:>width$}  event\n");
    let line_at = |time: f64, words: &str| format!("{:>width$}  {words}\n", Rounded(time));

    let mut is_before_start = recording.entries.first().is_some_and(|first| first.time < recording.start);
    recording.for_each(|time, event| {
        if is_before_start && time >= recording.start {
            is_before_start = false;
            text += &line_at(recording.start, "(the events above are those still in effect now)");
        }
        let Some(words) = describe(recording, time, event) else { return };
        if let Event::States(_) | Event::Bits(_) = event {
            // The states go on the line of the tokens that come just before them, so its line break is taken back.
            text.pop();
            text += &format!(", {words}\n");
        } else {
            text += &line_at(time, &words);
        }
    });
    text + &recording.ending + "\n"
}

/// An event in words, unless it is only for pictures.
pub fn describe(recording: &Recording, time: f64, event: Event<'_>) -> Option<String> {
    Some(match event {
        Event::Moved { .. } | Event::Place(..) | Event::Visual(_) => return None,
        // These belong to a trace of variables.
        Event::Declared(_) | Event::Step(_) => return None,
        // These links are the graph at the start, and no news.
        Event::Link { .. } if time == 0.0 => return None,
        Event::Link { ends: [a, b], up: true } => format!("the link {a}–{b} comes up"),
        Event::Link { ends: [a, b], up: false } => format!("the link {a}–{b} fails"),
        Event::Tokens(holders) => describe_tokens(holders, recording.n),
        Event::States(_) | Event::Bits(_) if recording.n > MAX_PROCESSES_IN_LINE => return None,
        Event::Bits(bits) => format!("bits {}", format_bits(bits)),
        Event::States(states) => format!("states {}", format_states(states)),
        Event::Note(process, note) => format!("{process} {note}"),
        Event::Role(process, role) => format!("{process} is {role}"),
        Event::Sent { from, to, lost: true, message, .. } => {
            format!("{from} → {to}  {}, lost", format_message(message))
        }
        Event::Sent { from, to, lost: false, message, arrives } => {
            let arrival = Rounded(recording.clock.time(arrives));
            format!("{from} → {to}  {}, arrives at {arrival}", format_message(message))
        }
        Event::Dropped { from, to } => format!("a message from {from} does not reach {to}"),
        Event::Overtook { words, .. } | Event::Remark(words) => words.to_owned(),
        Event::Violation(violation) => format!("VIOLATION: {violation}"),
    })
}

/// The tokens as a row of characters if the ring is small, and else as a list of their holders.
fn describe_tokens(holders: &[usize], n: usize) -> String {
    let plural = if holders.len() == 1 { "" } else { "s" };
    let count = format!("{} token{plural}", holders.len());
    if n <= MAX_PROCESSES_IN_LINE {
        let mark = |process| if holders.binary_search(&process).is_ok() { '●' } else { '·' };
        let ring: String = (0..n).map(mark).collect();
        format!("{ring}  {count}")
    } else {
        let numbers: Vec<String> = holders.iter().map(usize::to_string).collect();
        format!("{count} at {}", numbers.join(" "))
    }
}
