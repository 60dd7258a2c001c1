//! Election on a slotted radio channel without collision detection (after Nakano and Olariu 2000).
//!
//! Every station hears every other. In each slot all send with the same chance, and a message is heard only if it
//! is alone: a collision sounds like silence. The first to be heard is the leader. If N is known, the chance is 1/N.
//! If not, sweep i = 1, 2, … tries the chances 1/2, 1/4, …, 1/2^i.
//!
//! A sender that cannot listen does not know that it was heard. Then all carry on, and the others' messages name
//! the slot in which they heard it. The leader knows once one of those is alone.

mod kernel;

use std::f64::consts::E;

use self::kernel::BySlots;
use crate::error::{InputError, Result};
use crate::markov::TailTable;
use crate::model::Relation::AtMost;
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Event, Exact, Formula, Kernel, Measure, Observer, Outcome,
    Parameter, Point, Protocol, Reach, Role, SIZE, Statistic, TIME, Trial,
};
use crate::random::{below, binomial};
use crate::stats::{Growth, Law};

/// Where `time` stands among the measures.
const TIME_INDEX: usize = 0;
/// Sweeps grow no longer than this, which is far beyond log₂ N.
const LONGEST_SWEEP: usize = 63;
/// A plain trial of more stations than this only counts the senders.
const MAX_NAMED: u64 = 100_000;
/// The exact law is followed until an election outlasts it with less than this probability.
const LAST: f64 = 1e-100;

/// An election on a radio channel at one point.
pub struct Radio {
    n: u64,
    known: bool,
    deaf: bool,
}

impl Radio {
    /// The level of each slot in turn: 0 if N is known, and else its place in its sweep, from 1.
    fn levels(&self) -> impl Iterator<Item = usize> {
        let known = self.known;
        (1..).flat_map(move |sweep: usize| if known { 0..1 } else { 1..sweep.min(LONGEST_SWEEP) + 1 })
    }

    /// At a level, a station sends once in this many slots.
    fn odds(&self, level: usize) -> u64 {
        if level == 0 { self.n } else { 1 << level }
    }

    /// The stations that are expected to send at a level.
    fn load(&self, level: usize) -> f64 {
        self.n as f64 / self.odds(level) as f64
    }

    /// Runs the slots until the leader knows.
    ///
    /// `lone_sender` gets the slot and its level, and gives the station that is heard, or an error to stop.
    #[inline]
    fn elect(&self, mut lone_sender: impl FnMut(u64, usize) -> Result<Option<u64>, Stop>) -> Ending {
        let mut first = None;
        for (slot, level) in (1..).zip(self.levels()) {
            match lone_sender(slot, level) {
                Err(Stop) => return Ending { slot, leader: None },
                Ok(None) => {}
                Ok(Some(sender)) => {
                    let leader = *first.get_or_insert(sender);
                    if !self.deaf || sender != leader {
                        return Ending { slot, leader: Some(leader) };
                    }
                }
            }
        }
        unreachable!("the slots never run out")
    }

    /// The law of the slots, from the chances that nobody has been heard, and that only the leader has.
    fn tails(&self) -> TailTable {
        let n = self.n as f64;
        let alone = |level| self.load(level) * libm::exp((n - 1.0) * libm::log1p(-1.0 / self.odds(level) as f64));
        let alone: Vec<f64> = (0..=LONGEST_SWEEP).map(alone).collect();
        let (mut tails, mut unheard, mut unanswered, mut over) = (TailTable::new(), 1.0, 0.0, 0.0);
        let mut levels = self.levels();
        while let Some(level) = levels.next().filter(|_| tails.beyond().value > LAST) {
            let (heard, answered) = (unheard * alone[level], unanswered * alone[level] * (n - 1.0) / n);
            unheard -= heard;
            if self.deaf {
                unanswered += heard - answered;
            }
            over += if self.deaf { answered } else { heard };
            // An exponential magnifies its argument's rounding, by up to 230 before it falls below the last chance.
            tails.push(over, unheard + unanswered, f64::EPSILON * (700.0 + 8.0 * tails.next_step()), LAST);
        }
        tails
    }
}

/// The trial must not go on.
struct Stop;

/// The last slot of a trial, and the leader unless it was cut short.
struct Ending {
    slot: u64,
    leader: Option<u64>,
}

impl Ending {
    fn outcome(&self, messages: u64) -> Outcome {
        Outcome::settled([self.slot, messages]).censored_if(self.leader.is_none())
    }
}

fn claims() -> Vec<Claim> {
    let listening = |variant| move |point: &Point| point.is("variant", variant) && point.is("sender", "listens");
    let known = Formula::of_law(E, Law::Bounded);
    let unknown = Formula::new(0.5, "(log₂ N + 2)²", |point| (libm::log2(point.n() as f64) + 2.0).powi(2));
    vec![
        Claim::new("radio-known", "N known: slots", "derived", Assertion::Mean(AtMost, known))
            .only_if(listening("known")),
        Claim::new("radio-unknown", "N unknown: slots", "computed", Assertion::Mean(AtMost, unknown))
            .only_if(listening("unknown")),
    ]
}

/// Without knowing N, the stations need about log₂ N sweeps, each longer than the last.
fn growth_of_time(point: &Point) -> Option<Growth> {
    let known = point.is("variant", "known");
    Some(if known { Growth::in_whole_powers(Law::Bounded) } else { Law::Log.times_log(1.0).into() })
}

impl Protocol for Radio {
    type Scratch = ();

    fn describe() -> Description {
        let size = Domain::Whole { least: 2, most: 1_000_000_000_000, odd: false };
        let variants = vec![
            Choice::new("known", "each sends with chance 1/N"),
            Choice::new("unknown", "ever longer sweeps through the chances 1/2, 1/4, 1/8, …"),
        ];
        let senders = vec![
            Choice::new("listens", "it hears whether it was alone"),
            Choice::new("deaf", "it must wait until another station is heard, and tells it"),
        ];
        Description {
            name: "radio".to_owned(),
            summary: "Leader election on a slotted radio channel without collision detection".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "the number of stations", size),
                Parameter::variant("whether the stations know N", variants).or("known"),
                Parameter::new("sender", "what a station hears as it sends", Domain::Choices(senders)).or("listens"),
            ],
            measures: vec![
                Measure { growth: growth_of_time, ..Measure::new(TIME, "slots until the winner knows") },
                Measure::new("messages", "transmissions of all stations, heard or not"),
            ],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        Ok(Self { n: point.n(), known: point.is("variant", "known"), deaf: point.is("sender", "deaf") })
    }

    fn trial<O: Observer>(&self, (): &mut (), trial: &mut Trial<'_, O>) -> Outcome {
        let mut messages = 0;
        let ending = self.elect(|slot, level| {
            if trial.must_stop(slot) {
                return Err(Stop);
            }
            let (odds, mut senders, mut last) = (self.odds(level), 0, 0);
            if self.n > MAX_NAMED {
                (senders, last) = (binomial(&mut trial.rng, self.n, 1.0 / odds as f64), below(&mut trial.rng, self.n));
            } else {
                for station in (0..self.n).filter(|_| below(&mut trial.rng, odds) == 0) {
                    trial.observer.see(slot, Event::Note(station as usize, format_args!("sends, at 1 in {odds}")));
                    (senders, last) = (senders + 1, station);
                }
            }
            match senders {
                0 => {}
                1 => trial.observer.see(slot, Event::Note(last as usize, format_args!("is heard"))),
                _ => trial
                    .observer
                    .see(slot, Event::Note(last as usize, format_args!("is one of {senders} that collide"))),
            }
            messages += senders;
            Ok((senders == 1).then_some(last))
        });
        if let Some(leader) = ending.leader {
            trial.observer.see(ending.slot, Event::Role(leader as usize, Role::Leader));
        }
        ending.outcome(messages)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(BySlots::new(self)))
    }

    fn block_size(&self) -> usize {
        if self.known { 1 << 14 } else { (1 << 14) / self.n.ilog2() as usize }
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        let known = index == TIME_INDEX || statistic == Statistic::Mean;
        known.then_some(1e-3).ok_or_else(|| "only the mean of the messages is known".to_owned())
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        let tails = self.tails();
        if index == TIME_INDEX {
            return Ok(tails.statistics(statistics));
        }
        // Whether a slot takes place does not depend on who sends in it.
        let loads: Vec<f64> =
            self.levels().take(2 * tails.next_step() as usize).map(|level| self.load(level)).collect();
        Ok(vec![tails.total(|slot| loads[slot]); statistics.len()])
    }
}
