//! One trial, event by event: as text, as a table, as a space-time diagram and as an animation.
//!
//! All four work from a recording of the trial's [`Event`](crate::model::Event)s, so they serve any protocol.
//!
//! - `recorder` runs the trial again and keeps its events in a `recording`. `ending` says how it ended.
//! - `overtaking` adds the messages that pass each other to the recording.
//! - `text` writes a line for each event, and `table` the same for programs.
//! - `diagram` draws them, with the paths round a ring from `ring_paths`.
//! - `animation/` makes a page that plays them.
//! - `variables/` has the same four forms for a trial that declares named variables, as a protocol file's does.

mod animation;
mod diagram;
mod ending;
mod overtaking;
mod recorder;
mod recording;
mod ring_paths;
mod table;
mod text;
mod variables;

use self::animation::page::Heading;
use self::recorder::{Capacity, Record, Replayed};
use self::recording::Rounded;
use self::variables::HistoryCapacity;
use super::TablePieces;
use super::figure::{Drawing, Image, Width};
use crate::error::{InputError, Result};
use crate::model::{Number, SIZE};
use crate::sweep::PreparedJob;

/// The most processes in a diagram or an animation.
const MAX_DRAWN_PROCESSES: u64 = 2001;

/// A watch is a pass over all processes after each step. So that a trace of a large system ends soon, the steps times
/// the processes stay within this.
const MAX_PROCESS_STEPS: usize = 200_000_000;

/// The most lines in a table that has all processes after each step.
const MAX_TABLE_LINES: usize = 10_000_000;

const TEXT_CAPACITY: Capacity = Capacity {
    layout_items: 2_000_000,
    other_events: 500_000,
    has_visuals: false,
    history: HistoryCapacity { items: 2_000_000, process_steps: MAX_PROCESS_STEPS, has_moves: true },
};
const ANIMATION_CAPACITY: Capacity = Capacity {
    layout_items: 200_000,
    other_events: 50_000,
    has_visuals: true,
    history: HistoryCapacity { items: 400_000, process_steps: MAX_PROCESS_STEPS, has_moves: true },
};

/// A diagram thins out the paths of tokens, but draws each message.
const DIAGRAM_CAPACITY: Capacity = Capacity {
    layout_items: 4_000_000,
    other_events: 4000,
    has_visuals: false,
    history: HistoryCapacity { items: 8_000_000, process_steps: MAX_PROCESS_STEPS, has_moves: false },
};

/// A trial to watch.
///
/// ```
/// use selfstab::model::{Cancel, Number};
/// use selfstab::report::{figure::Width, trace::Trace};
/// use selfstab::sweep::{Sampling, Sweep};
///
/// let jobs = Sweep::new("herman").value("n", 9).jobs(&selfstab::protocols::registry(), &Sampling::default())?;
/// let trace = Trace { job: &jobs[0].prepare(&Cancel::new())?, trial: 0, from: Number::ZERO };
/// assert!(trace.render("svg", None, Width::default())?.bytes.starts_with(b"<svg"));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub struct Trace<'a> {
    /// The point, with its seed and its cut.
    pub job: &'a PreparedJob,
    /// Which of its plain trials, counted from 0.
    pub trial: u64,
    /// The time from which to show it.
    pub from: Number,
}

/// A trace in one form.
pub struct Rendering {
    /// The content of its file.
    pub bytes: Vec<u8>,
    /// The fault of the protocol that ended the trial, if one did. The trace shows the steps up to it.
    pub fault: Option<InputError>,
}

/// The processes that get a line after each step, in the table of a trial with named variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TracedProcesses {
    /// All of them.
    #[default]
    All,
    /// All at the start, and later those that moved or got a new value.
    Changed,
}

/// A trace as a table for programs.
pub struct TraceTable {
    replayed: Replayed,
    processes: TracedProcesses,
}

impl TraceTable {
    /// The table, at full precision.
    pub fn pieces(&self) -> TablePieces<'_> {
        match &self.replayed.record {
            Record::Events(recording) => table::pieces(recording),
            Record::Variables(history) => variables::table::pieces(history, self.processes),
        }
    }

    /// How the trial ended, or why the table does.
    pub fn ending(&self) -> &str {
        match &self.replayed.record {
            Record::Events(recording) => &recording.ending,
            Record::Variables(history) => &history.ending,
        }
    }

    /// The fault of the protocol that ended the trial, if one did. The table has the steps up to it.
    pub fn into_fault(self) -> Option<InputError> {
        self.replayed.fault
    }
}

impl Trace<'_> {
    /// The file endings that choose a form: `html` for an animation, `txt` for text, and the others for a diagram.
    pub const ENDINGS: [&'static str; 5] = ["html", "svg", "png", "pdf", "txt"];

    /// The trace as a file with one of the [`Trace::ENDINGS`]. A diagram has the given `width`.
    ///
    /// A trial that meets a fault of its protocol is shown as far as it came.
    pub fn render(&self, ending: &str, title: Option<&str>, width: Width) -> Result<Rendering> {
        if ending != "txt" {
            self.validate_picture_size()?;
        }
        let capacity = match ending {
            "txt" => TEXT_CAPACITY,
            "html" => ANIMATION_CAPACITY,
            _ => DIAGRAM_CAPACITY,
        };
        let replayed = recorder::record(self.job, self.trial, self.from, capacity);
        let bytes = match ending {
            "txt" => text_of(&replayed.record, title).into_bytes(),
            "html" => self.animation(&replayed.record, title).into_bytes(),
            _ => self.image(&replayed.record, title.unwrap_or_default(), width)?.encode(ending)?,
        };
        Ok(Rendering { bytes, fault: replayed.fault })
    }

    /// The trace as a table. Only a trial with named variables has `processes` to choose among.
    pub fn table(&self, processes: TracedProcesses) -> TraceTable {
        let mut capacity = TEXT_CAPACITY;
        if processes == TracedProcesses::All {
            capacity.history.process_steps = MAX_TABLE_LINES;
        }
        TraceTable { replayed: recorder::record(self.job, self.trial, self.from, capacity), processes }
    }

    fn animation(&self, record: &Record, title: Option<&str>) -> String {
        match record {
            Record::Events(recording) => {
                animation::events::render(recording, &self.heading(title, recording.start, recording.end))
            }
            Record::Variables(history) => {
                variables::animation::render(history, &self.heading(title, history.start(), history.end()))
            }
        }
    }

    /// The heading of an animation that runs from the time `start` to the time `end`.
    fn heading(&self, title: Option<&str>, start: f64, end: f64) -> Heading {
        let point = &self.job.point;
        let description = point.description();
        let sentence = format!(
            "This is one run of {} with N = {}, from time {} to {}: {}.",
            description.name,
            point.n(),
            Rounded(start),
            Rounded(end),
            description.summary.trim_end_matches('.')
        );
        Heading { title: title.map_or_else(|| format!("{point}, trial {}", self.trial), str::to_owned), sentence }
    }

    fn image(&self, record: &Record, title: &str, width: Width) -> Result<Image> {
        let origin = |command: &str| format!("Command: {command}\nSeed: {}", self.job.sampling.seed);
        match record {
            Record::Events(recording) => {
                let chart = diagram::chart(recording, title);
                Image::new(Drawing { chart, origin: origin(&recording.command), ..Drawing::default() }, width)
            }
            Record::Variables(history) => {
                Ok(Image::of_sheet(&variables::picture::sheet(history, title), width, origin(&history.command)))
            }
        }
    }

    fn validate_picture_size(&self) -> Result<(), InputError> {
        let n = self.job.point.n();
        if n > MAX_DRAWN_PROCESSES {
            let problem = format!(
                "a picture has room for {MAX_DRAWN_PROCESSES} processes; use fewer, or leave out --out to get text"
            );
            return Err(InputError::setting(SIZE, n, problem));
        }
        Ok(())
    }
}

fn text_of(record: &Record, title: Option<&str>) -> String {
    match record {
        Record::Events(recording) => text::render(recording, title),
        Record::Variables(history) => variables::text::render(history, title),
    }
}
