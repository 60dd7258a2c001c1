//! One trial, event by event: as text, as a space-time diagram and as an animation.
//!
//! All three work from a recording of the trial's [`Event`](crate::model::Event)s, so they serve any protocol.
//!
//! - `recorder` runs the trial again and keeps its events in a `recording`.
//! - `text` writes a line for each event.
//! - `diagram` draws them, with the paths round a ring from `ring_paths`.
//! - `animation` makes a page on which `player.js` plays them.

mod animation;
mod diagram;
mod recorder;
mod recording;
mod ring_paths;
mod text;

use self::recorder::Capacity;
use self::recording::Recording;
use super::figure::{Image, Width};
use crate::error::{InputError, Result};
use crate::model::{Number, SIZE};
use crate::sweep::PreparedJob;

/// The most processes in a diagram or an animation.
const MAX_DRAWN_PROCESSES: u64 = 2001;

const TEXT_CAPACITY: Capacity = Capacity { layout_items: 2_000_000, other_events: 500_000 };
const ANIMATION_CAPACITY: Capacity = Capacity { layout_items: 200_000, other_events: 50_000 };

/// A diagram thins out the paths of tokens, but draws each message.
const DIAGRAM_CAPACITY: Capacity = Capacity { layout_items: 4_000_000, other_events: 4000 };

/// A trial to watch.
///
/// ```
/// use selfstab::model::{Cancel, Number};
/// use selfstab::report::{figure::Width, trace::Trace};
/// use selfstab::sweep::{Sampling, Sweep};
///
/// let jobs = Sweep::new("herman").value("n", 9).jobs(&selfstab::protocols::registry(), &Sampling::default())?;
/// let trace = Trace { job: &jobs[0].prepare(&Cancel::new())?, trial: 0, from: Number::ZERO };
/// assert!(trace.encode("svg", None, Width::default())?.starts_with(b"<svg"));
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

impl Trace<'_> {
    /// The file endings that choose a form: `html` for an animation, `txt` for text, and the others for a diagram.
    pub const ENDINGS: [&'static str; 5] = ["html", "svg", "png", "pdf", "txt"];

    /// The bytes of a file with one of the [`Trace::ENDINGS`]. A diagram has the given `width`.
    pub fn encode(&self, ending: &str, title: Option<&str>, width: Width) -> Result<Vec<u8>> {
        if ending == "txt" {
            return Ok(text::render(&self.record(TEXT_CAPACITY), title).into_bytes());
        }
        self.validate_picture_size()?;
        if ending == "html" {
            let default_title = format!("{}, trial {}", self.job.point, self.trial);
            let page = animation::render(&self.record(ANIMATION_CAPACITY), title.unwrap_or(&default_title));
            return Ok(page.into_bytes());
        }
        let recording = self.record(DIAGRAM_CAPACITY);
        let chart = diagram::chart(&recording, title.unwrap_or_default());
        let origin = format!("Command: {}\nSeed: {}", recording.command, self.job.sampling.seed);
        Image::new(&chart, width, &origin)?.encode(ending)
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

    fn record(&self, capacity: Capacity) -> Recording {
        recorder::record(self.job, self.trial, self.from, capacity)
    }
}
