//! The plain trial of an election with splitters: a random scheduler that lets one process at a time make an access.

use rand::Rng;

use super::memory::{Access, Memory, Status};
use crate::model::{Event, Observer, Outcome, Role, Trial};
use crate::random::below;

/// An election with splitters at one point.
pub struct Splitter {
    pub(super) n: usize,
    /// Whether there is just one splitter, and no duel.
    pub(super) is_single: bool,
}

/// The working memory of a trial.
#[derive(Default)]
pub struct Scratch {
    memory: Memory,
    running: Vec<RunningProcess>,
}

/// A process that has neither won nor lost.
#[derive(Clone, Copy)]
struct RunningProcess {
    id: u32,
    /// How many accesses it has made.
    accesses: u32,
}

impl Splitter {
    pub(super) fn plain_trial<O: Observer>(&self, scratch: &mut Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        scratch.reset(self);
        for id in 0..self.n {
            trial.observer.see(0, Event::Role(id, Role::Candidate));
        }

        // The time stops at the first win. The others run on, so that a second winner would be seen.
        let mut steps = 0;
        let mut time = 0;
        let mut winners = 0;
        let mut first_winners_accesses = None;
        while !scratch.running.is_empty() {
            steps += 1;
            time += u64::from(winners == 0);
            if trial.must_stop(time) {
                break;
            }
            if let Some(winner) = scratch.step(steps, trial) {
                winners += 1;
                first_winners_accesses.get_or_insert(u64::from(winner.accesses));
            }
        }

        let is_censored = !scratch.running.is_empty();
        let violation = match winners {
            0 if !is_censored => Some("all have lost"),
            0 | 1 => None,
            _ => Some("two have won"),
        };
        if let Some(violation) = violation {
            trial.observer.see(steps, Event::Violation(violation));
        }
        // A censored trial without a winner gives only the lower bound 0.
        let accesses = first_winners_accesses.or(is_censored.then_some(0));
        let splitters = (!self.is_single).then_some(scratch.memory.stages_entered() as u64);
        Outcome::settled([Some(time), accesses, splitters]).censored_if(is_censored).violated_if(violation.is_some())
    }
}

impl Scratch {
    fn reset(&mut self, election: &Splitter) {
        self.memory.reset(election.n, election.is_single);
        self.running.clear();
        self.running.extend((0..election.n as u32).map(|id| RunningProcess { id, accesses: 0 }));
    }

    /// Lets a random running process make its next access. Returns that process if it has just won.
    #[inline]
    fn step<O: Observer>(&mut self, now: u64, trial: &mut Trial<'_, O>) -> Option<RunningProcess> {
        let index = below(&mut trial.rng, self.running.len() as u64) as usize;
        self.running[index].accesses += 1;
        let process = self.running[index];

        let stage = self.memory.stage_of(process.id);
        let Access { status, action } = self.memory.access(process.id, || trial.rng.next_u64() >> 63 == 1);
        trial.observer.see(now, Event::Note(process.id as usize, format_args!("{action} at stage {stage}")));

        let role = match status {
            Status::Running => return None,
            Status::Won => Role::Leader,
            Status::Lost => Role::Passive,
        };
        self.running.swap_remove(index);
        trial.observer.see(now, Event::Role(process.id as usize, role));
        (status == Status::Won).then_some(process)
    }
}
