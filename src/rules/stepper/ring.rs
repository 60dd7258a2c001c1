//! What the stepper needs of a [`RingTable`]. Its marked processes are reported as the holders of tokens.

use super::{Reporter, Tracked};
use crate::error::InputError;
use crate::model::{Event, Observer};
use crate::rules::network::{predecessor, successor};
use crate::rules::ring_table::RingTable;
use crate::rules::system::{Mover, State, Write};

/// The marked processes of a ring.
#[derive(Default)]
pub(crate) struct Marks {
    is_marked: Vec<bool>,
    count: usize,
}

impl RingTable {
    /// Brings the mark of one process up to date, and returns whether it is enabled.
    #[inline]
    fn look_at(&self, marks: &mut Marks, configuration: &[State], process: usize) -> bool {
        let entry = self.entry(configuration, process);
        let was_marked = std::mem::replace(&mut marks.is_marked[process], entry.is_marked);
        marks.count = marks.count + usize::from(entry.is_marked) - usize::from(was_marked);
        !entry.moves.is_empty()
    }
}

impl Tracked for RingTable {
    type System = Self;
    type Tracker = Marks;

    fn system(&self) -> &Self {
        self
    }

    fn track_all(
        &self,
        marks: &mut Marks,
        configuration: &[State],
        mut review: impl FnMut(usize, bool),
    ) -> Result<bool, InputError> {
        marks.is_marked.clear();
        marks.is_marked.resize(configuration.len(), false);
        marks.count = 0;
        for process in 0..configuration.len() {
            review(process, self.look_at(marks, configuration, process));
        }
        Ok(self.is_stable_with(marks.count))
    }

    #[inline]
    fn track_changes(
        &self,
        marks: &mut Marks,
        configuration: &[State],
        changes: &[Write],
        mut review: impl FnMut(usize, bool),
    ) -> Result<bool, InputError> {
        for change in changes {
            // Only the process and its successor read the state that has changed.
            for reader in [change.process, successor(change.process, configuration.len())] {
                review(reader, self.look_at(marks, configuration, reader));
            }
        }
        Ok(self.is_stable_with(marks.count))
    }

    /// The only watch is the number of tokens.
    fn read_watches(&self, marks: &mut Marks, _: &[State], values: &mut Vec<i64>) -> Result<(), InputError> {
        values.push(marks.count as i64);
        Ok(())
    }
}

impl Reporter for RingTable {
    /// Shows the tokens, and the states.
    fn report_configuration(
        &self,
        _: &mut Self::Tracker,
        configuration: &[State],
        time: u64,
        observer: &mut impl Observer,
    ) {
        let holders: Vec<usize> = self.holders(configuration).collect();
        observer.see(time, Event::Tokens(&holders));
        if self.states() > 2 {
            let states: Vec<u8> = configuration.iter().map(|&state| state as u8).collect();
            observer.see(time, Event::States(&states));
        } else {
            let bits: Vec<bool> = configuration.iter().map(|&state| state == 1).collect();
            observer.see(time, Event::Bits(&bits));
        }
    }

    /// A holder that gives up its token is taken to pass it on.
    fn report_move(
        &self,
        _: &mut Self::Tracker,
        configuration: &[State],
        _: Mover,
        writes: &[Write],
        time: u64,
        observer: &mut impl Observer,
    ) {
        let n = configuration.len();
        for &Write { process, state } in writes {
            let before = configuration[predecessor(process, n)] as usize;
            if self.is_marked(before, configuration[process] as usize) && !self.is_marked(before, state as usize) {
                observer.see(time, Event::Moved { from: process, to: successor(process, n) });
            }
        }
    }
}
