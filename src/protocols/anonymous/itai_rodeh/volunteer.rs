//! `volunteer`, candidate by candidate.
//!
//! Each volunteer sends a pebble once round the ring, so after N steps every process has counted them.

use super::rounds::show_lap;
use crate::model::{Event, Observer, Outcome, Role, Trial};
use crate::random::below;

/// The roles of all processes are shown up to this size.
const MAX_SHOWN: usize = 1_000_000;

#[derive(Default)]
pub struct Candidates {
    /// Empty for as long as all stand, since a list of those could fill the memory.
    standing: Vec<usize>,
    volunteers: Vec<usize>,
}

/// The candidates among `n` processes.
fn each(standing: &[usize], n: usize) -> impl Iterator<Item = usize> {
    (0..if standing.is_empty() { n } else { 0 }).chain(standing.iter().copied())
}

impl Candidates {
    pub fn elect<O: Observer>(&mut self, n: u32, trial: &mut Trial<'_, O>) -> Outcome {
        let (lap, n, Self { standing, volunteers }) = (u64::from(n), n as usize, self);
        let shown = if O::WATCHING && n <= MAX_SHOWN { n } else { 0 };
        standing.clear();
        (0..shown).for_each(|process| trial.observer.see(0, Event::Role(process, Role::Candidate)));
        let (mut rounds, mut messages) = (0, 0);
        while standing.len() != 1 {
            let (start, end) = (rounds * lap, (rounds + 1) * lap);
            let count = if standing.is_empty() { lap } else { standing.len() as u64 };
            volunteers.clear();
            for candidate in each(standing, n) {
                if trial.must_stop(end) {
                    return Outcome::settled([rounds + 1, messages, end]).censored_if(true);
                }
                if below(&mut trial.rng, count) == 0 {
                    volunteers.push(candidate);
                    trial.observer.see(start, Event::Note(candidate, format_args!("volunteers")));
                }
            }
            show_lap(trial, start, lap, volunteers.iter().map(|&volunteer| (volunteer, format_args!("pebble"))));
            rounds += 1;
            messages += volunteers.len() as u64 * lap;
            if !volunteers.is_empty() {
                for loser in each(standing, n).take(shown).filter(|candidate| !volunteers.contains(candidate)) {
                    trial.observer.see(end, Event::Role(loser, Role::Passive));
                }
                std::mem::swap(standing, volunteers);
            }
        }
        trial.observer.see(rounds * lap, Event::Role(standing[0], Role::Leader));
        Outcome::settled([rounds, messages, rounds * lap])
    }
}
