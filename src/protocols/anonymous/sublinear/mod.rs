//! The election with sublinear messages of Kutten, Pandurangan, Peleg, Robinson and Trehan (2015).
//!
//! The network is complete, synchronous and anonymous, and all know N. In the first round each process becomes a
//! candidate with chance 2 ln N / N, draws a rank, and sends it to 2⌈√(N ln N)⌉ others at random, its referees.
//! In the second, each referee answers the greatest rank that it got. A candidate that all its referees answer has won.
//!
//! It can fail: there may be no candidate, or a second one whose referees heard of none greater. Either is a violation.
//! Ranks have 64 bits, in place of the paper's N⁴ values, so that ties play no part.

mod kernel;

use std::collections::HashMap;

use foldhash::fast::FixedState;
use rand::Rng;

use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Claim, Description, Domain, Event, Exact, Fallback, Formula, Kernel, Measure, Number, Observer,
    Outcome, Parameter, Point, Protocol, Reach, Role, SIZE, Statistic, TIME, Trial,
};
use crate::numerics::waiting::Tails;
use crate::random::{below, uniform};
use crate::stats::Law;

/// Where these stand among the measures.
const TIME_INDEX: usize = 0;
const REQUESTS_INDEX: usize = 2;

const ROUNDS: u64 = 2;
/// These bound the time of a trial, and the memory of a plain one.
const MAX_CANDIDATES: u64 = 1000;
const MAX_REQUESTS: f64 = 2e7;

/// The sublinear election at one point.
#[derive(Clone, Copy)]
pub struct Sublinear {
    n: u64,
    /// The chance that a process is a candidate.
    chance: f64,
    /// The referees of each candidate.
    referees: u64,
}

/// Those that take part in a trial. The other processes take no room.
#[derive(Default)]
pub struct Participants {
    candidates: Vec<Candidate>,
    referees: Vec<Referee>,
    /// Where a process stands among the referees.
    places: HashMap<u32, u32, FixedState>,
}

struct Candidate {
    process: usize,
    rank: u64,
    answers: u64,
}

struct Referee {
    process: u32,
    /// The greatest and the latest candidate to ask it.
    best: u32,
    latest: u32,
}

impl Participants {
    /// Delivers a candidate's request, unless it has asked this process already.
    fn ask(&mut self, candidate: u32, process: u32) -> bool {
        let place = *self.places.entry(process).or_insert(self.referees.len() as u32);
        let Some(referee) = self.referees.get_mut(place as usize) else {
            self.referees.push(Referee { process, best: candidate, latest: candidate });
            return true;
        };
        if self.candidates[candidate as usize].rank > self.candidates[referee.best as usize].rank {
            referee.best = candidate;
        }
        std::mem::replace(&mut referee.latest, candidate) != candidate
    }
}

fn outcome(requests: u64, answers: u64, leaders: u64) -> Outcome {
    Outcome::settled([ROUNDS, requests + answers, requests]).violated_if(leaders != 1)
}

impl Sublinear {
    fn mean_candidates(&self) -> f64 {
        self.n as f64 * self.chance
    }

    fn mean_requests(&self) -> f64 {
        self.mean_candidates() * self.referees as f64
    }

    /// Finds the candidates by the gaps between them.
    fn nominate<O: Observer>(&self, candidates: &mut Vec<Candidate>, trial: &mut Trial<'_, O>) {
        let mut next = 0u64;
        loop {
            next = next.saturating_add((libm::log(uniform(&mut trial.rng)) / libm::log1p(-self.chance)) as u64);
            if next >= self.n {
                return;
            }
            candidates.push(Candidate { process: next as usize, rank: trial.rng.next_u64(), answers: 0 });
            trial.observer.see(0, Event::Role(next as usize, Role::Candidate));
            next += 1;
        }
    }
}

fn claims() -> Vec<Claim> {
    const KUTTEN: &str = "Kutten, Pandurangan, Peleg, Robinson, Trehan 2015";
    let rounds = Formula::of_law(ROUNDS as f64, Law::Bounded);
    // The paper gives the order. The constant follows from at most one answer to each request.
    let messages = Formula::of_law(8.0, Law::power(0.5).times_log(1.5));
    vec![
        Claim::new("sublinear-rounds", "rounds", KUTTEN, Assertion::Mean(Equals, rounds)),
        Claim::new(
            "sublinear-messages",
            "messages",
            "derived, from the order in Kutten et al. 2015",
            Assertion::Mean(AtMost, messages),
        )
        .about("messages")
        .only_if(|point| point.get("candidates").is_none() && point.get("referees").is_none()),
    ]
}

impl Protocol for Sublinear {
    type Scratch = Participants;

    fn describe() -> Description {
        let whole = |least| Domain::Whole { least, most: 1_000_000_000, odd: false };
        Description {
            name: "sublinear".to_owned(),
            summary: "The election of Kutten et al., which sends few messages and can fail".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                // Two processes could have no referee in common.
                Parameter::new(SIZE, "the number of processes", whole(3)),
                Parameter::new(
                    "candidates",
                    "the mean number of candidates, up to N; by default 2 ln N",
                    Domain::Positive,
                )
                .otherwise(Fallback::Absent),
                Parameter::new("referees", "referees of a candidate, up to N − 1; by default 2⌈√(N ln N)⌉", whole(1))
                    .otherwise(Fallback::Absent),
            ],
            measures: vec![
                Measure::new(TIME, "rounds, whether or not one process wins"),
                Measure::new("messages", "requests and answers"),
                Measure::new("requests", "messages from candidates to referees"),
            ],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let (n, log) = (point.n() as f64, libm::log(point.n() as f64));
        let given = |name| point.get(name).map(|_| point.number(name).to_f64());
        if given("candidates").is_some() && point.number("candidates") > Number::whole(MAX_CANDIDATES) {
            let problem = format!("a trial has room for about {MAX_CANDIDATES} candidates; use at most that many");
            return Err(InputError::setting("candidates", point.value("candidates"), problem));
        }
        let election = Self {
            n: point.n(),
            chance: (given("candidates").unwrap_or(2.0 * log) / n).min(1.0),
            referees: given("referees").unwrap_or(2.0 * (n * log).sqrt().ceil()).min(n - 1.0) as u64,
        };
        if election.mean_requests().max(election.referees as f64) > MAX_REQUESTS {
            let name = if given("referees").is_some() { "referees" } else { "candidates" };
            let problem = format!("a trial has room for about {MAX_REQUESTS:e} requests; use fewer {name}");
            return Err(InputError::setting(name, point.value(name), problem));
        }
        Ok(election)
    }

    fn trial<O: Observer>(&self, all: &mut Participants, trial: &mut Trial<'_, O>) -> Outcome {
        all.candidates.clear();
        all.referees.clear();
        all.places.clear();
        self.nominate(&mut all.candidates, trial);

        let mut requests = 0;
        for candidate in 0..all.candidates.len() {
            let Candidate { process: from, rank, .. } = all.candidates[candidate];
            let other = |index: u64| (index + u64::from(index >= from as u64)) as u32;
            // Floyd's way to draw without replacement.
            for top in self.n - 1 - self.referees..self.n - 1 {
                if trial.must_stop(0) {
                    return outcome(requests, 0, 1).censored_if(true);
                }
                let mut to = other(below(&mut trial.rng, top + 1));
                if !all.ask(candidate as u32, to) {
                    to = other(top);
                    all.ask(candidate as u32, to);
                }
                requests += 1;
                let message = &format_args!("Rank({:.6})", rank as f64 / u64::MAX as f64);
                trial.observer.see(0, Event::Sent { from, to: to as usize, arrives: 1, lost: false, message });
            }
        }

        for referee in &all.referees {
            let best = &mut all.candidates[referee.best as usize];
            best.answers += 1;
            let (from, to, message) = (referee.process as usize, best.process, &format_args!("Best"));
            trial.observer.see(1, Event::Sent { from, to, arrives: ROUNDS, lost: false, message });
        }

        let mut leaders = 0;
        for candidate in &all.candidates {
            let wins = candidate.answers == self.referees;
            leaders += u64::from(wins);
            trial.observer.see(ROUNDS, Event::Role(candidate.process, if wins { Role::Leader } else { Role::Passive }));
        }
        match leaders {
            0 => trial.observer.see(ROUNDS, Event::Violation("no process became a candidate")),
            1 => {}
            _ => trial.observer.see(ROUNDS, Event::Violation("more than one process has won")),
        }
        outcome(requests, all.referees.len() as u64, leaders)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(kernel::ByCandidates(*self)))
    }

    fn block_size(&self) -> usize {
        (4096.0 / (1.0 + self.mean_candidates())) as usize
    }

    fn is_certain(&self, index: usize) -> bool {
        let asks_all = self.referees == self.n - 1;
        index == TIME_INDEX || self.chance == 1.0 && (asks_all || index == REQUESTS_INDEX)
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        let known = index == TIME_INDEX || statistic == Statistic::Mean;
        known.then_some(0.0).ok_or_else(|| "only the mean of the messages is known".to_owned())
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        if index == TIME_INDEX {
            let tails = |time: f64| Some(if time < ROUNDS as f64 { Tails::NOT_YET } else { Tails::OVER });
            let answer = |&statistic: &Statistic| match statistic {
                Statistic::Mean => Some(Exact::sure(ROUNDS as f64)),
                Statistic::StdDev => Some(Exact::sure(0.0)),
                _ => statistic.of_tails(true, 1.0, tails),
            };
            return Ok(statistics.iter().filter_map(answer).collect());
        }
        // A process answers unless none of the others asks it, and each decides that by itself.
        let others = (self.n - 1) as f64;
        let asked = -libm::expm1(others * libm::log1p(-self.chance * self.referees as f64 / others));
        let answers = if index == REQUESTS_INDEX { 0.0 } else { self.n as f64 * asked };
        Ok(vec![Exact::relative(self.mean_requests() + answers, 16.0 * f64::EPSILON); statistics.len()])
    }
}
