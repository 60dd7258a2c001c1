//! What happens in a trial that someone watches, kept until the handler has returned.

use super::world::World;
use crate::model::{Event, Observer, Outcome, Role, Trial};

pub enum Logged {
    Role(usize, Role),
    Note(usize, String),
    Sent { from: usize, to: usize, arrives: u64, lost: bool, message: String },
    Dropped { from: usize, to: usize },
    Link(usize, usize, bool),
    Place(usize, (f64, f64)),
    Remark(String),
    Violation(&'static str),
}

/// Entries with their times. It is `None` if nobody watches.
#[derive(Default)]
pub struct Log(pub Option<Vec<(u64, Logged)>>);

impl Log {
    #[inline]
    pub fn add(&mut self, time: u64, entry: impl FnOnce() -> Logged) {
        if let Some(entries) = &mut self.0 {
            push(entries, time, entry);
        }
    }

    /// Hands the entries over.
    fn show(&mut self, observer: &mut impl Observer) {
        for (time, entry) in self.0.iter_mut().flat_map(|entries| entries.drain(..)) {
            match entry {
                Logged::Role(process, role) => observer.see(time, Event::Role(process, role)),
                Logged::Note(process, note) => observer.see(time, Event::Note(process, format_args!("{note}"))),
                Logged::Sent { from, to, arrives, lost, message } => {
                    observer.see(time, Event::Sent { from, to, arrives, lost, message: &format_args!("{message}") });
                }
                Logged::Dropped { from, to } => observer.see(time, Event::Dropped { from, to }),
                Logged::Link(a, b, up) => observer.see(time, Event::Link { ends: [a, b], up }),
                Logged::Place(process, place) => observer.see(time, Event::Place(process, place)),
                Logged::Remark(what) => observer.see(time, Event::Remark(&what)),
                Logged::Violation(what) => observer.see(time, Event::Violation(what)),
            }
        }
    }
}

/// Hands a world's log to the observer, if there is one.
pub type Show<'a> = Option<&'a mut dyn FnMut(&mut World)>;

/// Runs a trial for which being watched is a matter of data, so that each protocol is compiled once.
#[inline]
pub fn watched<O: Observer>(
    trial: &mut Trial<'_, O>,
    run: impl FnOnce(&Trial<'_, ()>, Show<'_>) -> Outcome,
) -> Outcome {
    let unwatched = trial.unwatched();
    let mut show = |world: &mut World| world.log.show(&mut trial.observer);
    run(&unwatched, O::WATCHING.then_some(&mut show))
}

/// Keeps the describing out of the handlers' own code.
#[cold]
#[inline(never)]
fn push(entries: &mut Vec<(u64, Logged)>, time: u64, entry: impl FnOnce() -> Logged) {
    entries.push((time, entry()));
}
