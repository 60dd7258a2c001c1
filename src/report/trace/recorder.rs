//! Running a trial again, and keeping its events.
//!
//! A trial can have far more events than fit in memory. So the recorder stops it when its [`Capacity`] is used up, and
//! of the events before the time that the user asks for it keeps only those that are still in effect then.

use std::collections::BTreeMap;

use super::ending::Ending;
use super::overtaking::add_overtakings;
use super::recording::{Clock, MAX_PROCESSES_IN_LINE, RecordedEvent, Recording};
use super::variables::{History, HistoryCapacity, HistoryRecorder};
use crate::error::InputError;
use crate::model::{Cancel, Event, Number, OwnedEvent, Replay, TIME, Visual};
use crate::sweep::PreparedJob;

/// To find the tokens, a plain trial passes over the whole ring. A recording is charged one token of its
/// capacity for this many processes, which bounds the time for a large ring with few tokens.
const PROCESSES_PER_TOKEN: usize = 256;

/// The states of this many processes take about as much room as one token.
const STATES_PER_TOKEN: usize = 32;

/// How much a form of trace has room for.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// The positions of tokens, and the events that set states, links and the positions of processes.
    pub layout_items: usize,
    /// Any other events, such as messages and notes.
    pub other_events: usize,
    /// Whether the form shows the [`Visual`]s, and the states of more processes than a line of text has room for.
    pub has_visuals: bool,
    /// The room for a trial with named variables, which needs neither of the above.
    pub history: HistoryCapacity,
}

impl Capacity {
    /// Takes off the cost of an event among `n` processes.
    fn spend(&mut self, event: Event<'_>, n: usize) {
        let (remaining, cost) = match event {
            Event::Tokens(holders) => (&mut self.layout_items, holders.len() + n / PROCESSES_PER_TOKEN),
            // The token that moves has been counted already.
            Event::Moved { .. } => return,
            Event::States(_) | Event::Bits(_) => (&mut self.layout_items, 1 + n / STATES_PER_TOKEN),
            Event::Visual(Visual::Blocked(links)) => (&mut self.layout_items, links.len()),
            Event::Link { .. } | Event::Place(..) | Event::Visual(_) => (&mut self.layout_items, 1),
            _ => (&mut self.other_events, 1),
        };
        *remaining = remaining.saturating_sub(cost);
    }

    fn is_used_up(&self) -> bool {
        self.layout_items == 0 || self.other_events == 0
    }
}

/// A trial that has been run again.
pub struct Replayed {
    pub record: Record,
    /// The fault of the protocol that ended it, if one did.
    pub fault: Option<InputError>,
}

/// What is kept of a trial.
pub enum Record {
    Events(Recording),
    /// A trial that declares its variables is kept as their history.
    Variables(History),
}

/// Records a job's plain trial with the number `trial`, from the time `from` on.
pub fn record(job: &PreparedJob, trial: u64, from: Number, capacity: Capacity) -> Replayed {
    // A protocol without a measure `time` has some other time as its first measure.
    let time_index = job.point.description().measure(TIME).unwrap_or(0);
    let clock = Clock { ticks_per_unit: job.model.ticks_per_unit(time_index) };
    let n = job.point.n() as usize;
    let mut recorder = Recorder::new(n, clock, from.to_f64(), capacity);
    let mut history_recorder = None;

    let tallies = job.empty_tallies();
    let cut = tallies.cut();
    let stop = Cancel::new();
    let replay = Replay { streams: &job.streams(), trial, cut, cancel: &stop };
    let outcome = job.model.replay(replay, &mut |ticks, event| {
        if ticks > cut || stop.is_raised() {
            return;
        }
        if let Event::Declared(declaration) = event {
            history_recorder = Some(HistoryRecorder::new(declaration, n, from.to_f64(), capacity.history));
        }
        let is_full = if let Some(history_recorder) = &mut history_recorder {
            history_recorder.see(clock.time(ticks), event);
            history_recorder.has_overflowed
        } else {
            recorder.see(ticks, event);
            recorder.capacity.is_used_up()
        };
        if is_full {
            stop.raise();
        }
    });

    let ending = match outcome {
        _ if stop.is_raised() => Ending::Truncated,
        Ok(outcome) => Ending::Finished(tallies.after_cut(outcome)),
        Err(fault) => Ending::Failed(fault),
    };
    let command = trace_command(job, trial, from);
    let record = if let Some(history_recorder) = history_recorder {
        let history = history_recorder.finish();
        let failure = ending.failure();
        Record::Variables(History { command, ending: ending.describe_history(job, &history), failure, ..history })
    } else {
        let recording = recorder.finish(command);
        Record::Events(Recording { ending: ending.describe_recording(job, &recording), ..recording })
    };
    Replayed { record, fault: ending.into_fault() }
}

/// The observer of a trial that declares no variables.
struct Recorder {
    /// The size N, which leaves out any server.
    size: usize,
    clock: Clock,
    start: f64,
    /// The time of the latest event.
    end: f64,
    capacity: Capacity,
    backlog: Backlog,
    /// The events from the `start` on.
    entries: Vec<RecordedEvent>,
}

impl Recorder {
    fn new(size: usize, clock: Clock, start: f64, capacity: Capacity) -> Self {
        Self { size, clock, start, end: 0.0, capacity, backlog: Backlog::default(), entries: Vec::new() }
    }

    fn see(&mut self, ticks: u64, event: Event<'_>) {
        let is_visual = matches!(event, Event::Visual(_));
        let is_too_wide = matches!(event, Event::States(_) | Event::Bits(_)) && self.size > MAX_PROCESSES_IN_LINE;
        if (is_visual || is_too_wide) && !self.capacity.has_visuals {
            return;
        }
        let time = self.clock.time(ticks);
        // A trial ends at the same time in every form.
        if !is_visual {
            self.end = time;
        }
        if time < self.start {
            self.keep_if_in_effect_at_start(time, event);
        } else {
            self.capacity.spend(event, self.size);
            self.entries.push(RecordedEvent { time, event: OwnedEvent::new(event) });
        }
    }

    fn keep_if_in_effect_at_start(&mut self, time: f64, event: Event<'_>) {
        let entry = || RecordedEvent { time, event: OwnedEvent::new(event) };
        if let Event::Role(process, _) = event {
            self.backlog.waiting.remove(&process);
        }
        if let Event::Visual(Visual::Waiting { to, .. }) = event {
            self.backlog.waiting.entry(to).or_default().push(entry());
        } else if let Some(subject) = Subject::of(event) {
            self.backlog.latest.insert(subject, entry());
        } else if let Event::Sent { arrives, .. } = event
            && self.clock.time(arrives) >= self.start
        {
            self.backlog.in_flight.push(entry());
        }
    }

    /// The recording, which has no ending yet.
    fn finish(mut self, command: String) -> Recording {
        self.entries.splice(0..0, self.backlog.into_entries());
        let mut recording = Recording {
            n: self.size,
            command,
            entries: self.entries,
            overtakings: Vec::new(),
            start: self.start.min(self.end),
            end: self.end,
            ending: String::new(),
            clock: self.clock,
        };
        // A server comes on top of the N processes, and shows itself by the events that name it.
        let mut n = self.size;
        recording.for_each(|_, event| match event {
            Event::Sent { from: a, to: b, .. } | Event::Link { ends: [a, b], .. } => n = n.max(a.max(b) + 1),
            Event::Role(process, _) => n = n.max(process + 1),
            _ => {}
        });
        recording.n = n;
        add_overtakings(&mut recording);
        recording
    }
}

/// What still matters of the events before the start of a recording.
#[derive(Default)]
struct Backlog {
    /// The latest event about each subject.
    latest: BTreeMap<Subject, RecordedEvent>,
    /// The messages that arrive after the start.
    in_flight: Vec<RecordedEvent>,
    /// The messages that wait at each paused process.
    waiting: BTreeMap<usize, Vec<RecordedEvent>>,
}

impl Backlog {
    fn into_entries(self) -> Vec<RecordedEvent> {
        let messages = self.in_flight.into_iter().chain(self.waiting.into_values().flatten());
        let mut entries: Vec<RecordedEvent> = self.latest.into_values().chain(messages).collect();
        entries.sort_by(|a, b| a.time.total_cmp(&b.time));
        entries
    }
}

/// A thing whose state an event sets, so that the event makes any earlier one about it obsolete.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Tokens,
    /// It follows the tokens, as its events do.
    States,
    Role(usize),
    Link([usize; 2]),
    Place(usize),
    Safety,
    Wiring,
    TokenMessage,
    BlockedLinks,
    Value {
        process: usize,
        name: &'static str,
    },
}

impl Subject {
    fn of(event: Event<'_>) -> Option<Self> {
        match event {
            Event::Tokens(_) | Event::Visual(Visual::TokenHolders(_)) => Some(Self::Tokens),
            Event::States(_) | Event::Bits(_) => Some(Self::States),
            Event::Role(process, _) => Some(Self::Role(process)),
            Event::Link { ends, .. } => Some(Self::Link(ends)),
            Event::Place(process, _) => Some(Self::Place(process)),
            Event::Violation(_) => Some(Self::Safety),
            Event::Visual(Visual::Wiring(_)) => Some(Self::Wiring),
            Event::Visual(Visual::TokenMessage(_)) => Some(Self::TokenMessage),
            Event::Visual(Visual::Blocked(_)) => Some(Self::BlockedLinks),
            Event::Visual(Visual::Value { process, name, .. }) => Some(Self::Value { process, name }),
            _ => None,
        }
    }
}

fn trace_command(job: &PreparedJob, trial: u64, from: Number) -> String {
    let command = job.sampling.trace_command(&job.point.command(), trial);
    if from > Number::ZERO { format!("{command} --from {from}") } else { command }
}
