//! The plain trial of the sublinear election, request by request.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use rand::Rng;

use crate::model::{Event, Observer, Outcome, Role, Trial};
use crate::random::{below, uniform};

/// Every election takes one round of requests and one of answers.
pub(super) const ROUNDS: u64 = 2;

/// The sublinear election at one point.
#[derive(Clone, Copy)]
pub struct Sublinear {
    pub(super) n: u64,
    /// The chance that a process is a candidate.
    pub(super) candidate_chance: f64,
    /// How many referees each candidate has.
    pub(super) referees: u64,
}

/// The processes that take part in a trial. The others take no memory.
#[derive(Default)]
pub struct Participants {
    candidates: Vec<Candidate>,
    referees: Vec<Referee>,
    /// For each process that has been asked, its index in `referees`.
    referee_indices: HashMap<u32, u32, FixedState>,
}

struct Candidate {
    process: usize,
    rank: u64,
    answers: u64,
}

/// A process that has had a request. It knows candidates by their indices in [`Participants::candidates`].
struct Referee {
    process: u32,
    /// The candidate with the greatest rank that has asked it.
    best: u32,
    /// The candidate that asked it last.
    latest: u32,
}

/// What a trial counts.
pub(super) struct Totals {
    pub(super) requests: u64,
    pub(super) answers: u64,
    pub(super) leaders: u64,
}

impl Sublinear {
    pub(super) fn plain_trial<O: Observer>(
        &self,
        participants: &mut Participants,
        trial: &mut Trial<'_, O>,
    ) -> Outcome {
        participants.clear();
        self.nominate(&mut participants.candidates, trial);

        let mut requests = 0;
        for candidate in 0..participants.candidates.len() as u32 {
            let sent = self.send_requests(candidate, participants, trial);
            requests += sent;
            if sent < self.referees {
                // The trial was stopped, which is no violation.
                return Outcome::settled([ROUNDS, requests, requests]).censored_if(true);
            }
        }
        participants.send_answers(&mut trial.observer);
        let leaders = self.decide(&participants.candidates, &mut trial.observer);
        Totals { requests, answers: participants.referees.len() as u64, leaders }.outcome()
    }

    /// Finds the candidates by drawing the gaps between them, which are geometric, and gives each a rank.
    fn nominate<O: Observer>(&self, candidates: &mut Vec<Candidate>, trial: &mut Trial<'_, O>) {
        let mut process = 0u64;
        loop {
            let gap = libm::log(uniform(&mut trial.rng)) / libm::log1p(-self.candidate_chance);
            process = process.saturating_add(gap as u64);
            if process >= self.n {
                return;
            }
            candidates.push(Candidate { process: process as usize, rank: trial.rng.next_u64(), answers: 0 });
            trial.observer.see(0, Event::Role(process as usize, Role::Candidate));
            process += 1;
        }
    }

    /// Sends a candidate's rank to its referees. Returns how many it has asked, which is all unless the trial must stop.
    ///
    /// The referees are drawn without replacement by Floyd's algorithm: each is a random one of the first `top + 1`
    /// other processes, or the last of those if the random one has been taken already.
    fn send_requests<O: Observer>(
        &self,
        candidate: u32,
        participants: &mut Participants,
        trial: &mut Trial<'_, O>,
    ) -> u64 {
        let Candidate { process: from, rank, .. } = participants.candidates[candidate as usize];
        let nth_other = |index: u64| (index + u64::from(index >= from as u64)) as u32;
        let others = self.n - 1;
        let first_top = others - self.referees;
        for top in first_top..others {
            if trial.must_stop(0) {
                return top - first_top;
            }
            let mut referee = nth_other(below(&mut trial.rng, top + 1));
            if !participants.ask(candidate, referee) {
                referee = nth_other(top);
                participants.ask(candidate, referee);
            }
            let message = &format_args!("Rank({:.6})", rank as f64 / u64::MAX as f64);
            trial.observer.see(0, Event::Sent { from, to: referee as usize, arrives: 1, lost: false, message });
        }
        self.referees
    }

    /// Each candidate that all its referees have answered wins. Returns how many do.
    fn decide(&self, candidates: &[Candidate], observer: &mut impl Observer) -> u64 {
        let mut leaders = 0;
        for candidate in candidates {
            let wins = candidate.answers == self.referees;
            leaders += u64::from(wins);
            let role = if wins { Role::Leader } else { Role::Passive };
            observer.see(ROUNDS, Event::Role(candidate.process, role));
        }
        match leaders {
            0 => observer.see(ROUNDS, Event::Violation("no process became a candidate")),
            1 => {}
            _ => observer.see(ROUNDS, Event::Violation("more than one process has won")),
        }
        leaders
    }

    pub(super) fn mean_candidates(&self) -> f64 {
        self.n as f64 * self.candidate_chance
    }

    pub(super) fn mean_requests(&self) -> f64 {
        self.mean_candidates() * self.referees as f64
    }
}

impl Participants {
    fn clear(&mut self) {
        self.candidates.clear();
        self.referees.clear();
        self.referee_indices.clear();
    }

    /// Delivers a candidate's request to a process. Returns `false` if the candidate has asked that process already.
    fn ask(&mut self, candidate: u32, process: u32) -> bool {
        let index = *self.referee_indices.entry(process).or_insert(self.referees.len() as u32);
        let Some(referee) = self.referees.get_mut(index as usize) else {
            self.referees.push(Referee { process, best: candidate, latest: candidate });
            return true;
        };
        // A candidate sends all its requests before the next one begins.
        if referee.latest == candidate {
            return false;
        }
        referee.latest = candidate;
        if self.candidates[candidate as usize].rank > self.candidates[referee.best as usize].rank {
            referee.best = candidate;
        }
        true
    }

    /// Each referee answers the greatest rank that it got.
    fn send_answers(&mut self, observer: &mut impl Observer) {
        for referee in &self.referees {
            let best = &mut self.candidates[referee.best as usize];
            best.answers += 1;
            let from = referee.process as usize;
            let message = &format_args!("Best");
            observer.see(1, Event::Sent { from, to: best.process, arrives: ROUNDS, lost: false, message });
        }
    }
}

impl Totals {
    #[inline]
    pub(super) fn outcome(self) -> Outcome {
        Outcome::settled([ROUNDS, self.requests + self.answers, self.requests]).violated_if(self.leaders != 1)
    }
}
