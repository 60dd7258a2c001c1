//! The variant `volunteer`, on the synchronous ring.
//!
//! In each round, each of the k candidates volunteers with chance 1/k. Each volunteer sends a pebble once round the
//! ring, so after N steps every process has counted them. The volunteers are the candidates of the next round, unless
//! there are none, in which case the round is played again. A lone volunteer has won.

use super::lockstep::{show_lap, show_start};
use crate::model::{Event, Observer, Outcome, Role, Trial};
use crate::random::below;

/// On a larger ring than this, an observer is told only the winner's role.
const MAX_SIZE_WITH_ROLES: u64 = 1_000_000;

/// The working memory of a plain trial.
#[derive(Default)]
pub(super) struct Candidates {
    standing: Standing,
    volunteers: Vec<usize>,
}

/// The processes that are still candidates.
#[derive(Default)]
struct Standing {
    /// All processes below this number stand. It is N until somebody has volunteered, and 0 afterwards, because a list
    /// of all N could fill the memory.
    all_below: usize,
    /// Those that stand once somebody has volunteered.
    listed: Vec<usize>,
}

/// One plain trial.
pub(super) fn elect<O: Observer>(n: u64, candidates: &mut Candidates, trial: &mut Trial<'_, O>) -> Outcome {
    let Candidates { standing, volunteers } = candidates;
    let shows_roles = O::WATCHING && n <= MAX_SIZE_WITH_ROLES;
    standing.reset(n as usize);
    if shows_roles {
        show_start(trial, n as usize);
    }

    let mut rounds = 0;
    let mut messages = 0;
    while standing.count() > 1 {
        let start = rounds * n;
        let end = start + n;
        rounds += 1;

        volunteers.clear();
        for candidate in standing.iter() {
            if trial.must_stop(end) {
                return Outcome::settled([rounds, messages, end]).censored_if(true);
            }
            if below(&mut trial.rng, standing.count()) == 0 {
                volunteers.push(candidate);
                trial.observer.see(start, Event::Note(candidate, format_args!("volunteers")));
            }
        }
        show_lap(trial, start, n, volunteers.iter().map(|&volunteer| (volunteer, format_args!("pebble"))));
        messages += volunteers.len() as u64 * n;
        if volunteers.is_empty() {
            continue;
        }

        if shows_roles {
            for loser in standing.iter().filter(|candidate| !volunteers.contains(candidate)) {
                trial.observer.see(end, Event::Role(loser, Role::Passive));
            }
        }
        standing.replace_with(volunteers);
    }
    trial.observer.see(rounds * n, Event::Role(standing.listed[0], Role::Leader));
    Outcome::settled([rounds, messages, rounds * n])
}

impl Standing {
    fn reset(&mut self, n: usize) {
        self.all_below = n;
        self.listed.clear();
    }

    fn count(&self) -> u64 {
        (self.all_below + self.listed.len()) as u64
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.all_below).chain(self.listed.iter().copied())
    }

    /// Takes the list of `volunteers`, and leaves the old list in its place so that its memory is used again.
    fn replace_with(&mut self, volunteers: &mut Vec<usize>) {
        self.all_below = 0;
        std::mem::swap(&mut self.listed, volunteers);
    }
}
