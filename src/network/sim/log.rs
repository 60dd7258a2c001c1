//! The events of a trial that someone watches, kept until the handler has returned.
//!
//! Other trials are generic over their [`Observer`]. The simulator instead checks at run time whether anyone watches,
//! so that each protocol's handlers are compiled only once.

use crate::model::{Event, Observer, Outcome, OwnedEvent, Trial, Visual};

/// Hands the events in a log to the trial's observer. It is `None` if nobody watches.
pub type LogReader<'a> = Option<&'a mut dyn FnMut(&mut Log)>;

/// The events that the observer has yet to see.
#[derive(Default)]
pub struct Log {
    is_watched: bool,
    entries: Vec<LoggedEvent>,
    /// The value that was last recorded for each process. It has no entry for those after the last that has had one.
    values: Vec<Option<u64>>,
    /// The holders of tokens that were last recorded.
    token_holders: Vec<usize>,
}

struct LoggedEvent {
    time: u64,
    event: OwnedEvent,
}

impl Log {
    pub fn reset(&mut self, is_watched: bool) {
        self.is_watched = is_watched;
        self.entries.clear();
        if is_watched {
            self.values.clear();
            self.token_holders.clear();
        }
    }

    /// Whether anyone watches. An event that takes work to describe should be built only then.
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    /// Keeps an event, if anyone watches.
    #[inline(always)]
    pub fn record(&mut self, time: u64, event: Event<'_>) {
        if self.is_watched {
            self.push(time, event);
        }
    }

    /// This is out of line to keep the copying out of the handlers' own code.
    #[cold]
    #[inline(never)]
    fn push(&mut self, time: u64, event: Event<'_>) {
        self.entries.push(LoggedEvent { time, event: OwnedEvent::new(event) });
    }

    /// Keeps something that only an animation shows, if anyone watches.
    #[inline(always)]
    pub fn record_visual(&mut self, time: u64, visual: Visual<'_>) {
        self.record(time, Event::Visual(visual));
    }

    /// Keeps the value that a protocol shows in a process, if it has changed.
    pub fn record_value(&mut self, time: u64, process: usize, name: &'static str, value: Option<u64>) {
        if self.values.len() <= process {
            self.values.resize(process + 1, None);
        }
        if std::mem::replace(&mut self.values[process], value) != value {
            self.record_visual(time, Visual::Value { process, name, value });
        }
    }

    pub fn token_holders(&self) -> &[usize] {
        &self.token_holders
    }

    /// Keeps the holders of tokens, if they have changed.
    pub fn record_token_holders(&mut self, time: u64, holders: Vec<usize>) {
        if holders != self.token_holders {
            self.record_visual(time, Visual::TokenHolders(&holders));
            self.token_holders = holders;
        }
    }

    /// Hands the events so far to the reader, if there is one.
    #[inline(always)]
    pub fn hand_over(&mut self, reader: &mut LogReader<'_>) {
        if let Some(read) = reader {
            read(self);
        }
    }

    fn drain_into(&mut self, observer: &mut impl Observer) {
        for entry in self.entries.drain(..) {
            entry.event.show(|event| observer.see(entry.time, event));
        }
    }
}

/// Calls `run` with an unwatched copy of the trial, and with a reader that stands for the trial's observer.
#[inline]
pub fn with_log_reader<O: Observer>(
    trial: &mut Trial<'_, O>,
    run: impl FnOnce(&Trial<'_, ()>, LogReader<'_>) -> Outcome,
) -> Outcome {
    let unwatched = trial.unwatched();
    let mut read = |log: &mut Log| log.drain_into(&mut trial.observer);
    let reader: LogReader<'_> = if O::WATCHING { Some(&mut read) } else { None };
    run(&unwatched, reader)
}
