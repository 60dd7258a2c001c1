//! Dijkstra's K-state self-stabilizing ring (1974).
//!
//! Each of N processes has one of K states, and reads its predecessor's. Process 0 holds a token when the
//! two are equal, and moves by adding 1 modulo K. Any other holds one when they differ, and moves by copying.
//! There is always a token, and a trial runs from independent random states until there is only one.
//!
//! This file has the plain trial and the claims. `shift_register` samples the synchronous ring faster, `random_moves`
//! samples the other, and `exact` has the exact values.

mod exact;
mod random_moves;
mod shift_register;

use self::random_moves::RandomMoves;
use self::shift_register::ShiftRegister;
use super::files::built_in;
use crate::error::{InputError, Result};
use crate::model::Relation::AtMost;
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Event, Exact, Fallback, Formula, Kernel, Measure, Observer,
    Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, Symbol, Trial, Visual, WatchValues, needs_rules,
};
use crate::random::{Stream, below};
use crate::rules::{ProcessSet, predecessor_state, successor};
use crate::stats::{Growth, Law};
use crate::tokens::{BlockCourse, TrialCourse};

/// With few states a trial takes over N² moves, which is a second at this size.
const MAX_PROCESSES: u64 = 10_000;

const MAX_STATES: u64 = 1_000_000_000;

/// The index of `moves` among the measures.
const MOVES: usize = 1;

/// The index of the watch `tokens`.
const TOKENS: usize = 2;

/// Dijkstra's ring at one point.
pub struct Dijkstra {
    n: usize,
    /// The number of states of a process, K.
    k: u32,
    /// Whether all holders move at once. Otherwise one moves in each step, picked at random.
    synchronous: bool,
}

/// The processes' states, and who holds a token.
#[derive(Default)]
pub struct Ring {
    states: Vec<u32>,
    holders: ProcessSet,
}

impl Protocol for Dijkstra {
    type Scratch = Ring;

    fn describe() -> Description {
        let schedules = vec![
            Choice::new("random", "one holder moves in each step, picked with equal chance"),
            Choice::new("sync", "all holders move at once; with fewer than N states they may cycle"),
        ];
        let from_two_to = |max| Domain::Whole { least: 2, most: max, odd: false };
        let time = Measure::stabilization_time("steps until one token is left");
        let moves = Measure::new("moves", "moves in those steps, for sync; otherwise each step is one move");
        Description {
            name: "dijkstra".to_owned(),
            summary: "Dijkstra's K-state self-stabilizing ring, from random states".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            requirement: None,
            knows_its_rare_trials: true,
            exact_version: 1,
            source: Some(built_in!("dijkstra").text.into()),
            version: None,
            parameters: vec![
                Parameter::new(SIZE, "processes on the ring", from_two_to(MAX_PROCESSES)).titled("ring size N"),
                Parameter::new("schedule", "who acts when", Domain::Choices(schedules)).or("random"),
                Parameter::new("states", "the K states that a process can have", from_two_to(MAX_STATES))
                    .titled("number of states K")
                    .otherwise(Fallback::Size),
            ],
            measures: vec![
                Measure { growth: time_growth, ..time },
                Measure { growth: moves_growth, ..moves },
                Measure::tokens(),
            ],
            derived: Vec::new(),
            claims: claims(),
            symbols: vec![Symbol::new("K", "the number of states")],
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        Ok(Self { n: point.n() as usize, k: point.whole("states") as u32, synchronous: point.is("schedule", "sync") })
    }

    fn trial<O: Observer>(&self, ring: &mut Ring, trial: &mut Trial<'_, O>) -> Outcome {
        self.run(ring, trial, &mut BlockCourse::default().trial())
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        if self.synchronous { Some(Box::new(ShiftRegister::new(self))) } else { Some(Box::new(RandomMoves(self))) }
    }

    fn validate_check(&self) -> Result<(), InputError> {
        Err(needs_rules("checked", Some("dijkstra")))
    }

    fn export(&self) -> Result<String> {
        Err(needs_rules("exported", Some("dijkstra")).into())
    }

    fn block_size(&self) -> usize {
        // A trial costs about N for each of these laps. Fewer states keep more tokens on their way.
        let laps = if self.synchronous { 1 } else { self.n.isqrt().max(self.n / self.k as usize) };
        ((1 << 17) / (self.n * laps)).min(8192)
    }

    /// A ring of two always has exactly one token.
    fn is_certain(&self, _: usize) -> bool {
        self.n == 2
    }

    /// The mean is infinite where a start can cycle, even if no trial has met one.
    fn tail_scale(&self, _: usize) -> f64 {
        if self.can_cycle() { f64::INFINITY } else { 0.0 }
    }

    fn watch_values(&self, _: usize) -> WatchValues {
        WatchValues::whole(1, self.n as u64)
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        exact::reach(self, index, statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        exact::compute(self, index, statistics, cancel)
    }

    fn memory(&self, is_exact: bool) -> u64 {
        if is_exact { exact::chain_cost(self).bytes() } else { 0 }
    }
}

#[inline]
fn holds_token(states: &[u32], process: usize) -> bool {
    let equals_predecessor = states[process] == predecessor_state(states, process);
    if process == 0 { equals_predecessor } else { !equals_predecessor }
}

/// The processes that hold a token, in increasing order.
fn holders(states: &[u32]) -> impl Iterator<Item = usize> {
    (0..states.len()).filter(|&process| holds_token(states, process))
}

/// The event that makes an animation write a state in its process.
fn shown_state(process: usize, state: u32) -> Event<'static> {
    Event::Visual(Visual::Value { process, name: "state", value: Some(state.into()) })
}

impl Dijkstra {
    /// The plain trial. It also tells the `course` of its tokens, which costs far less than reporting their holders.
    fn run<O: Observer>(&self, ring: &mut Ring, trial: &mut Trial<'_, O>, course: &mut TrialCourse<'_>) -> Outcome {
        self.draw_start(&mut trial.rng, &mut ring.states);
        for (process, &state) in ring.states.iter().enumerate() {
            trial.observer.see(0, Event::Note(process, format_args!("starts in state {state}")));
            trial.observer.see(0, shown_state(process, state));
        }
        ring.holders.reset(self.n, holders(&ring.states));
        let mut time = 0;
        let mut moves = 0;
        loop {
            if O::WATCHING {
                trial.observer.see(time, Event::Tokens(&ring.holders.sorted()));
            }
            if ring.holders.len() == 1 || time == self.step_cap() || trial.must_stop(time) {
                self.end_course(course, time, ring.holders.len());
                return self.outcome(time, moves, ring.holders.len());
            }
            time += 1;
            course.hold_until(time, ring.holders.len());
            if self.synchronous {
                moves += ring.holders.len() as u64;
                self.move_all_holders(ring, time, trial);
            } else {
                moves += 1;
                self.move_random_holder(ring, time, trial);
            }
        }
    }

    fn draw_start(&self, rng: &mut Stream, states: &mut Vec<u32>) {
        states.clear();
        states.extend((0..self.n).map(|_| below(rng, self.k.into()) as u32));
    }

    /// `state` + 1 modulo K.
    fn increment(&self, state: u32) -> u32 {
        if state + 1 == self.k { 0 } else { state + 1 }
    }

    /// Moves some holders at once. They must be listed in increasing order.
    #[inline]
    fn apply_moves(&self, states: &mut [u32], movers: &[usize]) {
        // Going backward, each process copies the state that its predecessor had before the step.
        for &mover in movers.iter().rev() {
            states[mover] = if mover == 0 { self.increment(states[0]) } else { states[mover - 1] };
        }
    }

    fn move_all_holders<O: Observer>(&self, ring: &mut Ring, time: u64, trial: &mut Trial<'_, O>) {
        self.apply_moves(&mut ring.states, ring.holders.members());
        for &mover in ring.holders.members() {
            self.report_move(ring, mover, time, trial);
        }
        ring.holders.reset(self.n, holders(&ring.states));
    }

    fn move_random_holder<O: Observer>(&self, ring: &mut Ring, time: u64, trial: &mut Trial<'_, O>) {
        let mover = ring.holders.pick(&mut trial.rng);
        let next = successor(mover, self.n);
        let next_held = holds_token(&ring.states, next);
        self.apply_moves(&mut ring.states, &[mover]);
        self.report_move(ring, mover, time, trial);
        // The mover loses its token, and only its successor can gain or lose one.
        ring.holders.remove(mover);
        match (next_held, holds_token(&ring.states, next)) {
            (false, true) => ring.holders.insert(next),
            (true, false) => ring.holders.remove(next),
            _ => {}
        }
    }

    fn report_move<O: Observer>(&self, ring: &Ring, mover: usize, time: u64, trial: &mut Trial<'_, O>) {
        trial.observer.see(time, Event::Note(mover, format_args!("takes state {}", ring.states[mover])));
        trial.observer.see(time, shown_state(mover, ring.states[mover]));
        trial.observer.see(time, Event::Moved { from: mover, to: successor(mover, self.n) });
    }

    /// Whether some starts never stabilize. The number of tokens that go round together for ever is 1 modulo K.
    fn can_cycle(&self) -> bool {
        self.synchronous && (self.k as usize) < self.n
    }

    /// The steps after which a trial is known to be in a cycle, and is censored.
    ///
    /// Within one synchronous lap every token has reached process 0, and within another that process has stopped
    /// swallowing them. From then on all go round together.
    fn step_cap(&self) -> u64 {
        if self.synchronous { 2 * self.n as u64 } else { u64::MAX }
    }

    /// Tells the `course` that a trial ends with this many `tokens`. One that is in a cycle keeps them all.
    fn end_course(&self, course: &mut TrialCourse<'_>, time: u64, tokens: usize) {
        if time == self.step_cap() { course.keep(tokens) } else { course.end(time, tokens) }
    }

    /// The outcome of a trial that ends with this many `tokens`. Only the synchronous ring reports its moves.
    fn outcome(&self, time: u64, moves: u64, tokens: usize) -> Outcome {
        Outcome::settled([Some(time), self.synchronous.then_some(moves)]).censored_if(tokens > 1)
    }
}

fn claims() -> Vec<Claim> {
    let any_schedule = Formula::new(1.0, "(3N(N − 1)/2 − N − 1)", |point| {
        let n = point.n() as f64;
        1.5 * n * (n - 1.0) - n - 1.0
    });
    let synchronous = Formula::new(1.0, "(2N − 3)", |point| 2.0 * point.n() as f64 - 3.0);
    vec![
        Claim::new(
            "dijkstra-worst",
            "K ≥ N ≥ 4, any start and schedule",
            "Altisen, Corbineau, Devismes 2021",
            Assertion::Mean(AtMost, any_schedule),
        )
        .only_if(|point| has_enough_states(point) && point.n() >= 4),
        Claim::new("dijkstra-sync", "K ≥ N, sync, any start", "derived", Assertion::Mean(AtMost, synchronous))
            .only_if(|point| has_enough_states(point) && point.is("schedule", "sync")),
    ]
}

fn has_enough_states(point: &Point) -> bool {
    point.whole("states") >= point.n()
}

fn time_growth(point: &Point) -> Option<Growth> {
    let law = if point.is("schedule", "sync") { Law::Linear } else { Law::power(1.5) };
    growth_with_n_states(point, law)
}

fn moves_growth(point: &Point) -> Option<Growth> {
    growth_with_n_states(point, Law::Square)
}

/// The laws of growth are stated only for a ring with K = N.
fn growth_with_n_states(point: &Point, law: Law) -> Option<Growth> {
    (point.whole("states") == point.n()).then(|| law.into())
}
