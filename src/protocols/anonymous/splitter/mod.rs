//! Election with atomic read-write registers: the elimination path of Giakkoupis and Woelfel (2012), whose
//! stages each have a splitter (Lamport 1987; Moir and Anderson 1995) and a duel (Tromp and Vitányi 2002).
//!
//! At a splitter a process writes its name and reads the door. If that is closed, it has lost. Otherwise it closes
//! the door and reads the name: if that is still its own it stops, and else it goes on to the next stage. At most
//! one stops, not all lose and not all go on, so some process stops within N stages.
//!
//! One that stops walks back, and must win the duel of each stage from its own to the first. A duel has at most two
//! parties: the process that stopped there, and the winner of the next stage's duel. Each votes for itself and reads the
//! other's vote. While both say "me" or both say "you", it takes its vote back, reads again, and votes to agree
//! with the other, or by a coin if the other is undecided too. The winner of the first stage's duel is the leader.
//!
//! Each step is one read or write, by a process chosen at random among those that have neither won nor lost.

mod exact;
mod memory;

use rand::Rng;

use self::memory::{Fate, Memory};
use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Event, Exact, Formula, Measure, Observer, Outcome,
    Parameter, Point, Protocol, Reach, Role, SIZE, Statistic, TIME, Trial,
};
use crate::random::below;
use crate::stats::Law;

/// Where `time` stands among the measures.
const TIME_INDEX: usize = 0;
/// The most processes whose chain is built.
const MAX_EXACT: usize = 4;

/// An election with splitters at one point.
pub struct Splitter {
    n: usize,
    single: bool,
}

/// The working memory of a trial.
#[derive(Default)]
pub struct Scratch {
    memory: Memory,
    /// Each process that has neither won nor lost, and its accesses so far.
    running: Vec<(u32, u32)>,
}

fn claims() -> Vec<Claim> {
    let stages = Assertion::Mean(AtMost, Formula::of_law(1.0, Law::Linear));
    let alone = Assertion::Mean(Equals, Formula::of_law(4.0, Law::Bounded));
    vec![
        Claim::new("splitter-stages", "splitters entered", "Giakkoupis, Woelfel 2012", stages)
            .about("splitters")
            .only_if(|point| point.is("variant", "path")),
        Claim::new("splitter-alone", "one splitter, one process: accesses", "Moir, Anderson 1995", alone)
            .only_if(|point| point.is("variant", "single") && point.n() == 1),
    ]
}

impl Protocol for Splitter {
    type Scratch = Scratch;

    fn describe() -> Description {
        let size = Domain::Whole { least: 1, most: 1_000_000, odd: false };
        let variants = vec![
            Choice::new("path", "a row of splitters and duels, which always elects exactly one"),
            Choice::new("single", "one splitter, at which nobody may stop; that is a violation"),
        ];
        Description {
            name: "splitter".to_owned(),
            summary: "Leader election with shared registers, by splitters and duels".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "the number of processes", size),
                Parameter::variant("the construction", variants).or("path"),
            ],
            measures: vec![
                Measure::new(TIME, "reads and writes of all processes until the winner knows, or all have lost"),
                Measure::new("accesses", "reads and writes of the winner"),
                Measure::new("splitters", "splitters on the path that any process enters"),
            ],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        Ok(Self { n: point.n() as usize, single: point.is("variant", "single") })
    }

    fn trial<O: Observer>(&self, Scratch { memory, running }: &mut Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        memory.reset(self.n, self.single);
        running.clear();
        running.extend((0..self.n as u32).map(|id| (id, 0)));
        (0..self.n).for_each(|id| trial.observer.see(0, Event::Role(id, Role::Candidate)));

        // The others run on after a win, so that a second winner would be seen.
        let (mut step, mut time, mut winners, mut winners_accesses) = (0, 0, 0, None);
        while !running.is_empty() {
            step += 1;
            time += u64::from(winners == 0);
            if trial.must_stop(time) {
                break;
            }
            let place = below(&mut trial.rng, running.len() as u64) as usize;
            running[place].1 += 1;
            let (id, accesses) = running[place];
            let stage = memory.stage_of(id);
            let (fate, words) = memory.access(id, || trial.rng.next_u64() >> 63 == 1);
            trial.observer.see(step, Event::Note(id as usize, format_args!("{words} at stage {stage}")));
            if fate == Fate::Won {
                winners += 1;
                winners_accesses.get_or_insert(u64::from(accesses));
            }
            if fate != Fate::Open {
                running.swap_remove(place);
                let role = if fate == Fate::Won { Role::Leader } else { Role::Passive };
                trial.observer.see(step, Event::Role(id as usize, role));
            }
        }
        let (censored, splitters) = (!running.is_empty(), (!self.single).then_some(memory.splitters() as u64));
        let violated = winners > 1 || winners == 0 && !censored;
        if violated {
            trial.observer.see(step, Event::Violation(if winners == 0 { "all have lost" } else { "two have won" }));
        }
        Outcome::settled([Some(time), winners_accesses.or(censored.then_some(0)), splitters])
            .censored_if(censored)
            .violated_if(violated)
    }

    fn block_size(&self) -> usize {
        (1 << 15) / (self.n + 8)
    }

    fn is_certain(&self, index: usize) -> bool {
        self.n == 1 || self.single && index != TIME_INDEX
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, _: Statistic) -> Reach {
        match index {
            _ if self.n > MAX_EXACT => Err(format!("the chain is built for at most {MAX_EXACT} processes")),
            TIME_INDEX if self.single => Ok(5e-3),
            TIME_INDEX => Ok(1e-7 * 60f64.powi(self.n as i32)),
            _ => Err("only the time is known".to_owned()),
        }
    }

    fn exact(&self, _: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let mut start = Memory::default();
        start.reset(self.n, self.single);
        Ok(exact::tails(start, cancel)?.statistics(statistics))
    }
}
