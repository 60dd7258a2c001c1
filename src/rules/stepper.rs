//! A ring with a local rule, one step at a time.

use super::rule::{MoveTable, Schedule, behind};
use crate::model::{Event, Observer, Outcome, Trial};
use crate::random::{Stream, below, exponential, uniform};

/// In continuous time, the ticks in the mean wait of the busiest kind of process.
pub const TICKS_PER_WAIT: u64 = 1 << 28;

/// The states of a ring, and the working memory to step it.
#[derive(Default)]
pub struct Stepper {
    pub(crate) states: Vec<u8>,
    /// The processes that can move, and where each stands in that list.
    enabled: Vec<usize>,
    places: Vec<usize>,
    holders: Vec<usize>,
}

/// The move in which a `point` falls if their weights are laid end to end; none if it lies beyond them.
#[inline]
fn pick(moves: &[(u8, f64)], mut point: f64) -> Option<u8> {
    let found = moves.iter().find(|&&(_, weight)| {
        point -= weight;
        point < 0.0
    });
    found.map(|&(next, _)| next)
}

#[inline]
fn toss(moves: &[(u8, f64)], rng: &mut Stream) -> u8 {
    if let [(only, _)] = *moves { only } else { pick(moves, uniform(rng)).unwrap_or(moves[0].0) }
}

impl Stepper {
    /// Runs until there is one token, for at most `most` steps. No process moves faster than `top_rate`.
    pub(crate) fn run<O: Observer>(
        &mut self,
        table: &MoveTable,
        top_rate: f64,
        most: u64,
        trial: &mut Trial<'_, O>,
    ) -> Outcome {
        let (mut time, mut tokens) = (0u64, table.holders(&self.states).count());
        self.enabled.clear();
        self.places.clear();
        self.places.resize(self.states.len(), usize::MAX);
        (0..self.states.len()).for_each(|process| self.review(table, process));
        for step in 0.. {
            if O::WATCHING {
                self.holders.clear();
                self.holders.extend(table.holders(&self.states));
                trial.observer.see(time, Event::Tokens(&self.holders));
                if table.states > 2 {
                    trial.observer.see(time, Event::States(&self.states));
                }
            }
            if tokens == 1 || step == most || self.enabled.is_empty() || trial.must_stop(time) {
                break;
            }
            let count = self.enabled.len();
            let wait = |rng: &mut Stream| (exponential(rng) / count as f64 * TICKS_PER_WAIT as f64) as u64 + 1;
            time = time.saturating_add(if table.schedule == Schedule::Continuous { wait(&mut trial.rng) } else { 1 });
            if table.schedule == Schedule::Synchronous {
                tokens = self.step_all(table, time, trial);
                continue;
            }
            let process = self.enabled[below(&mut trial.rng, count as u64) as usize];
            let moves = table.of(behind(&self.states, process), self.states[process]);
            // Every clock rings at the top rate, and a slower process lets some of its rings pass.
            let next = match table.schedule {
                Schedule::Continuous => pick(moves, top_rate * uniform(&mut trial.rng)),
                _ => Some(toss(moves, &mut trial.rng)),
            };
            if let Some(next) = next {
                self.show_move(table, process, behind(&self.states, process), next, time, trial);
                tokens = self.change(table, process, next, tokens);
            }
        }
        Outcome::settled([time]).censored_if(tokens != 1)
    }

    /// Returns the number of tokens afterwards.
    fn step_all<O: Observer>(&mut self, table: &MoveTable, time: u64, trial: &mut Trial<'_, O>) -> usize {
        let mut predecessor = behind(&self.states, 0);
        for process in 0..self.states.len() {
            let next = toss(table.of(predecessor, self.states[process]), &mut trial.rng);
            self.show_move(table, process, predecessor, next, time, trial);
            predecessor = std::mem::replace(&mut self.states[process], next);
        }
        table.holders(&self.states).count()
    }

    /// A holder that gives up its token is taken to pass it on.
    #[inline]
    fn show_move<O: Observer>(
        &self,
        table: &MoveTable,
        from: usize,
        predecessor: u8,
        next: u8,
        time: u64,
        trial: &mut Trial<'_, O>,
    ) {
        if O::WATCHING && table.holds_token(predecessor, self.states[from]) && !table.holds_token(predecessor, next) {
            trial.observer.see(time, Event::Moved { from, to: (from + 1) % self.states.len() });
        }
    }

    /// Changes one process's state, and returns the number of `tokens` afterwards.
    fn change(&mut self, table: &MoveTable, process: usize, next: u8, tokens: usize) -> usize {
        let affected = [process, if process + 1 == self.states.len() { 0 } else { process + 1 }];
        let count = |ring: &[u8]| affected.iter().filter(|&&at| table.holds_token(behind(ring, at), ring[at])).count();
        let before = count(&self.states);
        self.states[process] = next;
        affected.into_iter().for_each(|at| self.review(table, at));
        tokens + count(&self.states) - before
    }

    /// Puts a process on the list of those that can move, or takes it off.
    #[inline]
    fn review(&mut self, table: &MoveTable, process: usize) {
        match (table.of(behind(&self.states, process), self.states[process]).is_empty(), self.places[process]) {
            (false, usize::MAX) => {
                self.places[process] = self.enabled.len();
                self.enabled.push(process);
            }
            (true, place) if place != usize::MAX => {
                self.places[self.enabled[self.enabled.len() - 1]] = place;
                self.places[self.enabled.swap_remove(place)] = usize::MAX;
            }
            _ => {}
        }
    }
}
