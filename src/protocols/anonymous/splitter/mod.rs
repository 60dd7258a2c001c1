//! Election with atomic read-write registers: the elimination path of Giakkoupis and Woelfel (2012), whose
//! stages each have a splitter (Lamport 1987; Moir and Anderson 1995) and a duel (Tromp and Vitányi 2002).
//!
//! A *splitter* has two registers, a name and a door. A process writes its name and reads the door. If that is closed,
//! it has lost. Otherwise it closes the door and reads the name: if that is still its own it *stops*, and else it goes
//! on to the next stage. At most one stops, not all lose and not all go on, so some process stops within N stages.
//!
//! One that stops walks back, and must win the *duel* of each stage from its own to the first. A duel has at most two
//! parties: the process that stopped there, and the winner of the next stage's duel. Each votes for itself and reads the
//! other's vote. While both say "me" or both say "you", it takes its vote back, reads again, and votes to agree
//! with the other, or by a coin if the other is undecided too. The winner of the first stage's duel is the leader.
//!
//! Each step is one *access*, a read or a write, by a process chosen at random among those that have neither won nor lost.
//!
//! `memory` says what one access does, `rules` has the plain trial, and `exact` has the chain of all states.

mod exact;
mod memory;
mod rules;

pub use self::rules::Splitter;
use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Exact, Formula, Measure, Observer, Outcome, Parameter,
    Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::stats::Law;

/// The index of `time` among the measures.
const TIME_INDEX: usize = 0;

/// The most processes whose chain is built.
const MAX_EXACT_SIZE: usize = 4;

impl Protocol for Splitter {
    type Scratch = rules::Scratch;

    fn describe() -> Description {
        let summary = "Leader election with shared registers, by splitters and duels";
        let sizes = Domain::Whole { least: 1, most: 1_000_000, odd: false };
        let size = Parameter::new(SIZE, "the number of processes", sizes);
        let mut description = Description::new("splitter", summary, size);

        let variants = vec![
            Choice::new("path", "a row of splitters and duels, which always elects exactly one"),
            Choice::new("single", "one splitter, at which nobody may stop; that is a violation"),
        ];
        description.parameters.push(Parameter::variant("the construction", variants).or("path"));

        description.measures = vec![
            Measure::new(TIME, "reads and writes of all processes until the winner knows, or all have lost"),
            Measure::new("accesses", "reads and writes of the winner"),
            Measure::new("splitters", "splitters on the path that any process enters"),
        ];
        description.claims = claims();
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        Ok(Self { n: point.n() as usize, is_single: point.is("variant", "single") })
    }

    fn trial<O: Observer>(&self, scratch: &mut rules::Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        self.plain_trial(scratch, trial)
    }

    fn block_size(&self) -> usize {
        (1 << 15) / (self.n + 8)
    }

    fn is_certain(&self, index: usize) -> bool {
        self.n == 1 || (self.is_single && index != TIME_INDEX)
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, _: Statistic) -> Reach {
        if self.n > MAX_EXACT_SIZE {
            return Err(format!("the chain is built for at most {MAX_EXACT_SIZE} processes"));
        }
        if index != TIME_INDEX {
            return Err("only the time is known".to_owned());
        }
        let seconds = if self.is_single { 5e-3 } else { 1e-7 * 60f64.powi(self.n as i32) };
        Ok(seconds)
    }

    fn exact(&self, _: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        Ok(exact::time(self, cancel)?.statistics(statistics))
    }
}

fn claims() -> Vec<Claim> {
    let at_most_n = Assertion::Mean(AtMost, Formula::of_law(1.0, Law::Linear));
    let four_accesses = Assertion::Mean(Equals, Formula::of_law(4.0, Law::Bounded));
    vec![
        Claim::new("splitter-stages", "splitters entered", "Giakkoupis, Woelfel 2012", at_most_n)
            .about("splitters")
            .only_if(|point| point.is("variant", "path")),
        Claim::new("splitter-alone", "one splitter, one process: accesses", "Moir, Anderson 1995", four_accesses)
            .only_if(|point| point.is("variant", "single") && point.n() == 1),
    ]
}
