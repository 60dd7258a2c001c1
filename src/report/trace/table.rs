//! A trace as a table for programs: a line for each token at each time, or for each event.

use super::recording::{RecordedEvent, Recording, format_message};
use crate::model::{Cell, Event};
use crate::report::TablePieces;
use crate::sweep::ColumnType::{self, Real, Text, Whole};
use crate::sweep::Table;

/// A table is made in pieces of about this many lines, so that it need not be in memory at once.
pub(super) const LINES_AT_ONCE: usize = 1 << 12;

/// The table of a recording.
pub fn pieces(recording: &Recording) -> TablePieces<'_> {
    let time_type = number_type(recording.entries.iter().map(|entry| entry.time));
    let is_token_ring = recording.any(|event| matches!(event, Event::Tokens(_)));
    let mut rest = &recording.entries[..];
    in_pieces(move || {
        if is_token_ring {
            TokenLine::table(&next_lines(&mut rest, TokenLine::add), time_type)
        } else {
            let add = |lines: &mut Vec<EventLine>, entries: &[RecordedEvent]| EventLine::add(lines, entries, recording);
            EventLine::table(&next_lines(&mut rest, add), time_type)
        }
    })
}

/// The pieces that `next_piece` makes, until one is empty. The first is kept even then, since it has the header.
pub(super) fn in_pieces<'a>(mut next_piece: impl FnMut() -> Table + 'a) -> TablePieces<'a> {
    let first = next_piece();
    let further = std::iter::repeat_with(next_piece).take_while(|piece| piece.height() > 0);
    Box::new(std::iter::once(first).chain(further))
}

/// The type of a column that is to hold these `numbers`.
pub(super) fn number_type(mut numbers: impl Iterator<Item = f64>) -> ColumnType {
    if numbers.all(|number| number >= 0.0 && number.fract() == 0.0 && number < u64::MAX as f64) { Whole } else { Real }
}

/// A `number` as a cell in a column of that type.
pub(super) fn number_cell(number: f64, column_type: ColumnType) -> Cell {
    if column_type == Whole { Cell::Whole(number as u64) } else { Cell::Real(number) }
}

/// Takes enough entries for one piece off the `rest`. `add` makes the lines for the entries of one time.
fn next_lines<L>(rest: &mut &[RecordedEvent], add: impl Fn(&mut Vec<L>, &[RecordedEvent])) -> Vec<L> {
    let mut lines = Vec::new();
    for entries in rest.chunk_by(|entry, next| entry.time == next.time) {
        add(&mut lines, entries);
        *rest = &rest[entries.len()..];
        if lines.len() >= LINES_AT_ONCE {
            break;
        }
    }
    lines
}

/// A process of a ring that holds a token at some time, or whose state is known then.
struct TokenLine {
    time: f64,
    /// The tokens in the whole ring.
    token_count: usize,
    process: usize,
    has_token: bool,
    state: Option<u8>,
}

impl TokenLine {
    fn add(lines: &mut Vec<Self>, entries: &[RecordedEvent]) {
        let mut holders = Vec::new();
        for RecordedEvent { time, event } in entries {
            let line = |holders: &[usize], process, state| Self {
                time: *time,
                token_count: holders.len(),
                process,
                has_token: holders.binary_search(&process).is_ok(),
                state,
            };
            event.show(|event| {
                let states = match event {
                    Event::Tokens(new_holders) => {
                        holders = new_holders.to_vec();
                        lines.extend(holders.iter().map(|&process| line(&holders, process, None)));
                        return;
                    }
                    Event::States(states) => states.to_vec(),
                    Event::Bits(bits) => bits.iter().copied().map(u8::from).collect(),
                    _ => return,
                };
                // The states come just after their tokens, and the lines of all processes replace those of the holders.
                lines.truncate(lines.len() - holders.len());
                lines.extend((0..states.len()).map(|process| line(&holders, process, Some(states[process]))));
            });
        }
    }

    fn table(lines: &[Self], time_type: ColumnType) -> Table {
        let mut table = Table::default();
        table.add("time", time_type, lines, |line| number_cell(line.time, time_type));
        table.add("tokens", Whole, lines, |line| line.token_count as u64);
        table.add("process", Whole, lines, |line| line.process as u64);
        table.add("token", Whole, lines, |line| u64::from(line.has_token));
        table.add("state", Whole, lines, |line| line.state.map(u64::from));
        table
    }
}

/// An event that the text of a trace has a line for.
#[derive(Default)]
struct EventLine {
    time: f64,
    kind: &'static str,
    /// Whom it is about: the sender of a message, or one end of a link.
    process: Option<usize>,
    /// The receiver, or the other end.
    peer: Option<usize>,
    /// The message, the role or the words of a note.
    detail: String,
    arrives: Option<f64>,
}

impl EventLine {
    fn add(lines: &mut Vec<Self>, entries: &[RecordedEvent], recording: &Recording) {
        for entry in entries {
            entry.event.show(|event| lines.extend(Self::new(entry.time, event, recording)));
        }
    }

    fn new(time: f64, event: Event<'_>, recording: &Recording) -> Option<Self> {
        let of_network = |kind, detail: &str| Self { time, kind, detail: detail.to_owned(), ..Self::default() };
        let of_process = |kind, process, detail: &str| Self { process: Some(process), ..of_network(kind, detail) };
        let of_pair = |kind, from, to, detail: &str| Self { peer: Some(to), ..of_process(kind, from, detail) };
        Some(match event {
            Event::Sent { from, to, lost: true, message, .. } => of_pair("lost", from, to, &format_message(message)),
            Event::Sent { from, to, lost: false, message, arrives } => Self {
                arrives: Some(recording.clock.time(arrives)),
                ..of_pair("sent", from, to, &format_message(message))
            },
            Event::Dropped { from, to } => of_pair("dropped", from, to, ""),
            Event::Overtook { from, to, words } => of_pair("overtaking", from, to, words),
            Event::Role(process, role) => of_process("role", process, &role.to_string()),
            Event::Note(process, note) => of_process("note", process, &note.to_string()),
            // These links are the graph at the start.
            Event::Link { .. } if time == 0.0 => return None,
            Event::Link { ends: [a, b], up } => of_pair(if up { "link-up" } else { "link-down" }, a, b, ""),
            Event::Remark(remark) => of_network("remark", remark),
            Event::Violation(violation) => of_network("violation", violation),
            Event::Tokens(_) | Event::States(_) | Event::Bits(_) | Event::Moved { .. } => return None,
            Event::Place(..) | Event::Visual(_) | Event::Declared(_) | Event::Step(_) => return None,
        })
    }

    fn table(lines: &[Self], time_type: ColumnType) -> Table {
        let mut table = Table::default();
        table.add("time", time_type, lines, |line| number_cell(line.time, time_type));
        table.add("event", Text, lines, |line| line.kind);
        table.add("process", Whole, lines, |line| Some(line.process? as u64));
        table.add("peer", Whole, lines, |line| Some(line.peer? as u64));
        table.add("detail", Text, lines, |line| line.detail.as_str());
        table.add("arrives", Real, lines, |line| line.arrives);
        table
    }
}
