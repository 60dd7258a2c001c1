//! One trial, event by event: as text, as a space-time diagram and as an animation.
//!
//! All three work from a recording of the [`Event`]s, so they serve any protocol.

mod animation;
mod diagram;
mod text;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::digits::significant;
use super::figure::{Image, Width};
use crate::error::{InputError, Result};
use crate::model::{Cancel, Event, MeasureKind, Number, Replay, Role, SIZE, TIME};
use crate::sweep::PreparedJob;

/// The most processes in a diagram or an animation.
const MAX_DRAWN: u64 = 2001;

/// A trial to watch.
pub struct Trace<'a> {
    /// The point, with its seed and its cut.
    pub work: &'a PreparedJob,
    /// Which of its plain trials, counted from 0.
    pub trial: u64,
    /// The time from which to show it.
    pub from: Number,
}

/// An [`Event`] that outlives its trial.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Tokens(Vec<usize>),
    States(String),
    Moved(usize, usize),
    Role(usize, #[serde(serialize_with = "as_text")] Role),
    Sent { from: usize, to: usize, arrives: f64, lost: bool, message: String },
    Dropped(usize, usize),
    Link([usize; 2], bool),
    Place(usize, (f64, f64)),
    Remark(String),
    Violation(String),
    Note(usize, String),
}

fn as_text<S: serde::Serializer>(value: &impl Display, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// What a form of trace has room for.
#[derive(Clone, Copy)]
struct Room {
    tokens: usize,
    others: usize,
}

/// The events of a trial, or of as much as there was room for.
struct Recording {
    n: usize,
    /// The command that asks for this trial.
    command: String,
    /// Each with its time, in the protocol's unit. Those before the `start` are the ones still in effect then.
    entries: Vec<(f64, Entry)>,
    start: f64,
    end: f64,
    /// How the trial ended, or why the recording did.
    ending: String,
}

impl Trace<'_> {
    /// The file endings that choose a form.
    pub const ENDINGS: [&'static str; 5] = ["html", "svg", "png", "pdf", "txt"];

    /// The bytes of a file with one of the [`Trace::ENDINGS`]. A diagram has the given `width`.
    pub fn encode(&self, ending: &str, title: Option<&str>, width: Width) -> Result<Vec<u8>> {
        let n = self.work.point.n();
        if ending != "txt" && n > MAX_DRAWN {
            let problem =
                format!("a picture has room for {MAX_DRAWN} processes; use fewer, or leave out --out to get text");
            return Err(InputError::setting(SIZE, n, problem).into());
        }
        let named = format!("{}, trial {}", self.work.point, self.trial);
        match ending {
            "txt" => Ok(self.record(Room { tokens: 2_000_000, others: 500_000 }).text(title).into_bytes()),
            "html" => Ok(self
                .record(Room { tokens: 200_000, others: 50_000 })
                .animation(title.unwrap_or(&named))
                .into_bytes()),
            _ => {
                let recording = self.record(Room { tokens: 4_000_000, others: 4000 });
                let origin = format!("Command: {}\nSeed: {}", recording.command, self.work.sampling.seed);
                Image::new(&recording.diagram(title.unwrap_or_default()), width, &origin)?.encode(ending)
            }
        }
    }

    fn record(&self, mut room: Room) -> Recording {
        let (work, description) = (self.work, self.work.point.description());
        let units = |index: usize, ticks: u64| Number::units(ticks, work.model.ticks_per_unit(index));
        let time = |ticks: u64| units(description.measure(TIME).unwrap_or(0), ticks);
        let (n, start, full) = (work.point.n() as usize, self.from.to_f64(), Cancel::new());
        let (mut entries, mut earlier, mut end) = (Vec::new(), Earlier::default(), 0.0);
        let streams = work.streams();
        let tallies = work.empty_tallies();
        let cut = tallies.cut();
        let outcome = work.model.replay(
            Replay { streams: &streams, trial: self.trial, cut, cancel: &full },
            &mut |ticks, event| {
                if full.is_raised() || ticks > cut || matches!(event, Event::States(_)) && n > text::MAX_PICTURED {
                    return;
                }
                let entry = Entry::new(event, time);
                end = time(ticks);
                if end < start {
                    return earlier.keep(end, entry, start);
                }
                // Finding the tokens takes the plain trial a pass over the ring, which must be bounded too.
                let (left, cost) = match &entry {
                    Entry::Tokens(holders) => (&mut room.tokens, holders.len() + n / 256),
                    Entry::Moved(..) => (&mut room.tokens, 0),
                    Entry::Link(..) | Entry::Place(..) | Entry::States(_) => (&mut room.tokens, 1),
                    _ => (&mut room.others, 1),
                };
                *left = left.saturating_sub(cost);
                if *left == 0 {
                    full.raise();
                }
                entries.push((end, entry));
            },
        );
        let outcome = tallies.after_cut(outcome);
        entries.splice(0..0, earlier.into_entries());

        let measured = description.measures.iter().enumerate().filter_map(|(index, measure)| {
            let ticks = outcome.value(index)?;
            let value = units(index, ticks);
            let name = measure.name.as_str();
            Some(match (measure.kind, outcome.is_censored_at(index)) {
                (_, true) if ticks == 0 => format!("{name} unknown"),
                (MeasureKind::Rate, _) => format!("{name} {}", Time(value.recip())),
                (_, true) => format!("{name} at least {}", Time(value)),
                (_, false) => format!("{name} {}", Time(value)),
            })
        });
        let measured = measured.collect::<Vec<_>>().join(", ");
        let reason = entries
            .iter()
            .find_map(|(_, entry)| if let Entry::Violation(what) = entry { Some(format!(": {what}")) } else { None });
        let verdict = if outcome.is_violated() {
            format!(" It broke the safety property{}.", reason.unwrap_or_default())
        } else {
            String::new()
        };
        let ending = match outcome.is_censored() {
            _ if full.is_raised() && end <= start => "There is no room for more; use fewer processes.".to_owned(),
            _ if full.is_raised() => format!("There is no room for more; --from {} shows what follows.", Time(end)),
            true => format!("It was censored. Its measures are: {measured}.{verdict}"),
            false => format!("It ended at time {}. Its measures are: {measured}.{verdict}", Time(end)),
        };
        let from = if self.from > Number::ZERO { format!(" --from {}", self.from) } else { String::new() };
        let command = format!("{}{from}", work.sampling.trace_command(&work.point.command(), self.trial));
        // A server comes on top of the N processes.
        let n = entries
            .iter()
            .map(|(_, entry)| if let Entry::Sent { from, to, .. } = entry { from.max(to) + 1 } else { 0 })
            .fold(n, usize::max);
        Recording { n, command, entries, start: start.min(end), end, ending }
    }
}

impl Entry {
    fn new(event: Event<'_>, time: impl Fn(u64) -> f64) -> Self {
        match event {
            Event::Tokens(holders) => Self::Tokens(holders.to_vec()),
            Event::States(states) => {
                Self::States(states.iter().filter_map(|&state| char::from_digit(state.into(), 32)).collect())
            }
            Event::Moved { from, to } => Self::Moved(from, to),
            Event::Role(process, role) => Self::Role(process, role),
            Event::Dropped { from, to } => Self::Dropped(from, to),
            Event::Link { ends, up } => Self::Link(ends, up),
            Event::Place(process, place) => Self::Place(process, place),
            Event::Remark(what) => Self::Remark(what.to_owned()),
            Event::Violation(what) => Self::Violation(what.to_owned()),
            Event::Sent { from, to, arrives, lost, message } => {
                Self::Sent { from, to, arrives: time(arrives), lost, message: in_words(&format!("{message:?}")) }
            }
            Event::Note(process, note) => Self::Note(process, note.to_string()),
        }
    }
}

/// `Bid { round: 1 }` as `Bid(round 1)`.
fn in_words(debug: &str) -> String {
    debug.replace(" { ", "(").replace(" }", ")").replace(": ", " ")
}

/// What still matters of the events before the start of a recording, each with its time.
#[derive(Default)]
struct Earlier {
    /// The latest state of each thing that has one.
    states: BTreeMap<Subject, (f64, Entry)>,
    in_flight: Vec<(f64, Entry)>,
}

/// A thing whose state an event sets.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Tokens,
    Role(usize),
    Link([usize; 2]),
    Place(usize),
    Safety,
}

impl Earlier {
    fn keep(&mut self, time: f64, entry: Entry, start: f64) {
        let subject = match entry {
            Entry::Tokens(_) => Subject::Tokens,
            Entry::Role(process, _) => Subject::Role(process),
            Entry::Link(ends, _) => Subject::Link(ends),
            Entry::Place(process, _) => Subject::Place(process),
            Entry::Violation(_) => Subject::Safety,
            Entry::Sent { arrives, .. } if arrives >= start => return self.in_flight.push((time, entry)),
            _ => return,
        };
        self.states.insert(subject, (time, entry));
    }

    fn into_entries(self) -> Vec<(f64, Entry)> {
        let mut entries: Vec<_> = self.states.into_values().chain(self.in_flight).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        entries
    }
}

/// A time with the digits that a reader can use.
struct Time(f64);

impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&significant(self.0, 4 + self.0.max(1.0).log10() as usize))
    }
}
