//! Dijkstra's K-state self-stabilizing ring (1974).
//!
//! Each of N processes has one of K states, and reads its predecessor's. Process 0 holds a token when the
//! two are equal, and moves by adding 1 modulo K. Any other holds one when they differ, and moves by copying.
//! There is always a token, and a trial runs from independent random states until there is only one.

mod exact;
mod shift;

use crate::error::{InputError, Result};
use crate::model::Relation::AtMost;
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Event, Exact, Fallback, Formula, Kernel, Measure, Observer,
    Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::random::{Stream, below};
use crate::stats::{Growth, Law};

/// With few states a trial takes over N² moves, which is a second at this size.
const MAX_PROCESSES: u64 = 10_000;

/// Dijkstra's ring at one point.
pub struct Dijkstra {
    n: usize,
    states: u32,
    synchronous: bool,
}

/// The processes' states, and who holds a token.
#[derive(Default)]
pub struct Ring {
    states: Vec<u32>,
    /// In no order.
    holders: Vec<usize>,
    /// Where each holder stands among the `holders`.
    places: Vec<usize>,
}

fn predecessor(states: &[u32], process: usize) -> u32 {
    states[process.checked_sub(1).unwrap_or(states.len() - 1)]
}

fn holds(states: &[u32], process: usize) -> bool {
    (states[process] == predecessor(states, process)) == (process == 0)
}

fn holders(states: &[u32]) -> impl Iterator<Item = usize> {
    (0..states.len()).filter(|&process| holds(states, process))
}

impl Ring {
    fn find_holders(&mut self) {
        self.holders.clear();
        self.holders.extend(holders(&self.states));
        self.places.resize(self.states.len(), 0);
        self.holders.iter().enumerate().for_each(|(place, &holder)| self.places[holder] = place);
    }

    fn add_holder(&mut self, process: usize) {
        self.places[process] = self.holders.len();
        self.holders.push(process);
    }

    fn remove_holder(&mut self, process: usize) {
        let place = self.places[process];
        self.places[self.holders[self.holders.len() - 1]] = place;
        self.holders.swap_remove(place);
    }
}

impl Dijkstra {
    fn draw(&self, rng: &mut Stream, states: &mut Vec<u32>) {
        states.clear();
        states.extend((0..self.n).map(|_| below(rng, self.states.into()) as u32));
    }

    /// The state that follows `state` at process 0.
    fn raised(&self, state: u32) -> u32 {
        if state + 1 == self.states { 0 } else { state + 1 }
    }

    fn successor(&self, process: usize) -> usize {
        if process + 1 == self.n { 0 } else { process + 1 }
    }

    /// Moves some holders at once. They come in increasing order.
    fn act(&self, states: &mut [u32], movers: &[usize]) {
        for &mover in movers.iter().rev() {
            states[mover] = if mover == 0 { self.raised(states[0]) } else { states[mover - 1] };
        }
    }

    /// Whether some starts never stabilize. Tokens that go round together for ever number 1 modulo K.
    fn can_cycle(&self) -> bool {
        self.synchronous && (self.states as usize) < self.n
    }

    /// The steps after which a trial is known to be in a cycle, and is censored.
    ///
    /// Within one synchronous lap every token has reached process 0, and within another that process has stopped
    /// swallowing them. From then on all go round together.
    fn hopeless_from(&self) -> u64 {
        if self.synchronous { 2 * self.n as u64 } else { u64::MAX }
    }

    fn outcome(&self, time: u64, moves: u64, tokens: usize) -> Outcome {
        Outcome::settled([Some(time), self.synchronous.then_some(moves)]).censored_if(tokens > 1)
    }

    fn step_all<O: Observer>(&self, ring: &mut Ring, time: u64, trial: &mut Trial<'_, O>) -> u64 {
        let moves = ring.holders.len() as u64;
        self.act(&mut ring.states, &ring.holders);
        ring.holders.iter().for_each(|&mover| self.report(ring, mover, time, trial));
        ring.find_holders();
        moves
    }

    /// A mover loses its token, and only its successor can gain or lose one.
    fn step_one<O: Observer>(&self, ring: &mut Ring, time: u64, trial: &mut Trial<'_, O>) -> u64 {
        let mover = ring.holders[below(&mut trial.rng, ring.holders.len() as u64) as usize];
        let next = self.successor(mover);
        let held = holds(&ring.states, next);
        self.act(&mut ring.states, &[mover]);
        self.report(ring, mover, time, trial);
        ring.remove_holder(mover);
        match (held, holds(&ring.states, next)) {
            (false, true) => ring.add_holder(next),
            (true, false) => ring.remove_holder(next),
            _ => {}
        }
        1
    }

    fn report<O: Observer>(&self, ring: &Ring, mover: usize, time: u64, trial: &mut Trial<'_, O>) {
        trial.observer.see(time, Event::Note(mover, format_args!("takes state {}", ring.states[mover])));
        trial.observer.see(time, Event::Moved { from: mover, to: self.successor(mover) });
    }
}

fn claims() -> Vec<Claim> {
    let enough_states = |point: &Point| point.whole("states") >= point.n();
    let bound = |unit, size: fn(f64) -> f64| {
        Assertion::Mean(AtMost, Formula::new(1.0, unit, move |point| size(point.n() as f64)))
    };
    vec![
        Claim::new(
            "dijkstra-worst",
            "K ≥ N ≥ 4, any start and schedule",
            "Altisen, Corbineau, Devismes 2021",
            bound("(3N(N − 1)/2 − N − 1)", |n| 1.5 * n * (n - 1.0) - n - 1.0),
        )
        .only_if(move |point| enough_states(point) && point.n() >= 4),
        Claim::new("dijkstra-sync", "K ≥ N, sync, any start", "derived", bound("(2N − 3)", |n| 2.0 * n - 3.0))
            .only_if(move |point| enough_states(point) && point.is("schedule", "sync")),
    ]
}

/// The laws are those of a ring with N states.
fn growth(point: &Point, law: Law) -> Option<Growth> {
    (point.whole("states") == point.n()).then(|| law.into())
}

impl Protocol for Dijkstra {
    type Scratch = Ring;

    fn describe() -> Description {
        let schedules = vec![
            Choice::new("random", "one holder moves in each step, picked with equal chance"),
            Choice::new("sync", "all holders move at once; with fewer than N states they may cycle"),
        ];
        let from_two = |most| Domain::Whole { least: 2, most, odd: false };
        Description {
            name: "dijkstra".to_owned(),
            summary: "Dijkstra's K-state self-stabilizing ring, from random states".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "processes on the ring", from_two(MAX_PROCESSES)),
                Parameter::new("schedule", "who acts when", Domain::Choices(schedules)).or("random"),
                Parameter::new("states", "the K states that a process can have", from_two(1_000_000_000))
                    .otherwise(Fallback::Size),
            ],
            measures: vec![
                Measure {
                    growth: |point| {
                        growth(point, if point.is("schedule", "sync") { Law::Linear } else { Law::power(1.5) })
                    },
                    ..Measure::new(TIME, "steps until one token is left")
                },
                Measure {
                    growth: |point| growth(point, Law::Square),
                    ..Measure::new("moves", "moves in those steps, for sync; otherwise each step is one move")
                },
            ],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let states = point.whole("states") as u32;
        Ok(Self { n: point.n() as usize, states, synchronous: point.is("schedule", "sync") })
    }

    fn trial<O: Observer>(&self, ring: &mut Ring, trial: &mut Trial<'_, O>) -> Outcome {
        self.draw(&mut trial.rng, &mut ring.states);
        for (process, state) in ring.states.iter().enumerate() {
            trial.observer.see(0, Event::Note(process, format_args!("starts in state {state}")));
        }
        ring.find_holders();
        let (mut time, mut moves) = (0, 0);
        loop {
            if O::WATCHING {
                let mut sorted = ring.holders.clone();
                sorted.sort_unstable();
                trial.observer.see(time, Event::Tokens(&sorted));
            }
            if ring.holders.len() == 1 || time == self.hopeless_from() || trial.must_stop(time) {
                return self.outcome(time, moves, ring.holders.len());
            }
            time += 1;
            moves += if self.synchronous { self.step_all(ring, time, trial) } else { self.step_one(ring, time, trial) };
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        self.synchronous.then(|| Box::new(shift::Shift(self)) as _)
    }

    fn block_size(&self) -> usize {
        // Fewer states keep more tokens on their way.
        let laps = if self.synchronous { 1 } else { self.n.isqrt().max(self.n / self.states as usize) };
        ((1 << 17) / (self.n * laps)).min(8192)
    }

    fn is_certain(&self, _: usize) -> bool {
        self.n == 2
    }

    /// The mean is infinite where a start can cycle, even if no trial has met one.
    fn tail_scale(&self, _: usize) -> f64 {
        if self.can_cycle() { f64::INFINITY } else { 0.0 }
    }

    fn memory(&self, is_exact: bool) -> u64 {
        if is_exact { exact::memory(self) } else { 0 }
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        exact::reach(self, index, statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        exact::answer(self, index, statistics, cancel)
    }
}
