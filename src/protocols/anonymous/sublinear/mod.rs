//! The election with sublinear messages of Kutten, Pandurangan, Peleg, Robinson and Trehan (2015).
//!
//! The network is complete, synchronous and anonymous, and all know N. In the first round each process becomes a
//! candidate with chance 2 ln N / N, draws a *rank*, and sends it to 2⌈√(N ln N)⌉ others at random, its *referees*.
//! In the second, each referee answers the greatest rank that it got. A candidate that all its referees answer has won.
//!
//! It can fail: there may be no candidate, or a second one whose referees heard of none greater. Either is a violation.
//! Ranks have 64 bits, in place of the paper's N⁴ values, so that ties play no part.
//!
//! `rules` has the plain trial, `kernel` samples all of a candidate's requests at once, and `exact` has the formulas.

mod exact;
mod kernel;
mod rules;

use self::kernel::CandidateKernel;
use self::rules::ROUNDS;
pub use self::rules::Sublinear;
use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Claim, Description, Domain, Exact, Fallback, Formula, Kernel, Measure, Number, Observer,
    Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::stats::Law;

// The indices of the measures.
const TIME_INDEX: usize = 0;
const MESSAGES_INDEX: usize = 1;
const REQUESTS_INDEX: usize = 2;

const MAX_SIZE: u64 = 1_000_000_000;

// These limits on the means bound the time of a trial, and the memory of a plain one.
const MAX_CANDIDATES: u64 = 1000;
const MAX_REQUESTS: f64 = 2e7;

const CANDIDATES_PER_BLOCK: f64 = 4096.0;

impl Protocol for Sublinear {
    type Scratch = rules::Participants;

    fn describe() -> Description {
        let summary = "The election of Kutten et al., which sends few messages and can fail";
        // Two processes could have no referee in common, so there are at least three.
        let sizes = Domain::Whole { least: 3, most: MAX_SIZE, odd: false };
        let size = Parameter::new(SIZE, "the number of processes", sizes);
        let mut description = Description::new("sublinear", summary, size);

        let candidates =
            Parameter::new("candidates", "the mean number of candidates, up to N; by default 2 ln N", Domain::Positive);
        let referees = Parameter::new(
            "referees",
            "referees of a candidate, up to N − 1; by default 2⌈√(N ln N)⌉",
            Domain::Whole { least: 1, most: MAX_SIZE, odd: false },
        );
        description.parameters.extend([candidates.otherwise(Fallback::Absent), referees.otherwise(Fallback::Absent)]);

        description.measures = vec![
            Measure::new(TIME, "rounds, whether or not one process wins"),
            Measure::new("messages", "requests and answers"),
            Measure::new("requests", "messages from candidates to referees"),
        ];
        description.claims = claims();
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as f64;
        let log_n = libm::log(n);
        let mean_candidates = given(point, "candidates").map_or(2.0 * log_n, Number::to_f64);
        let referees = given(point, "referees").map_or(2.0 * (n * log_n).sqrt().ceil(), Number::to_f64);
        let election = Self {
            n: point.n(),
            candidate_chance: (mean_candidates / n).min(1.0),
            referees: referees.min(n - 1.0) as u64,
        };
        validate_work(point, &election)?;
        Ok(election)
    }

    fn trial<O: Observer>(&self, participants: &mut rules::Participants, trial: &mut Trial<'_, O>) -> Outcome {
        self.plain_trial(participants, trial)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(CandidateKernel::new(*self)))
    }

    fn block_size(&self) -> usize {
        (CANDIDATES_PER_BLOCK / (1.0 + self.mean_candidates())) as usize
    }

    fn is_certain(&self, index: usize) -> bool {
        let all_are_candidates = self.candidate_chance == 1.0;
        let all_are_referees = self.referees == self.n - 1;
        match index {
            TIME_INDEX => true,
            REQUESTS_INDEX => all_are_candidates,
            _ => all_are_candidates && all_are_referees,
        }
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        if index != TIME_INDEX && statistic != Statistic::Mean {
            return Err("only the mean of the messages is known".to_owned());
        }
        Ok(0.0)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        Ok(match index {
            TIME_INDEX => statistics.iter().copied().filter_map(exact::time).collect(),
            MESSAGES_INDEX => vec![exact::mean_messages(self); statistics.len()],
            _ => vec![exact::mean_requests(self); statistics.len()],
        })
    }
}

/// The value of an optional parameter.
fn given(point: &Point, parameter: &str) -> Option<Number> {
    point.get(parameter).is_some().then(|| point.number(parameter))
}

/// Refuses a point whose trials would have too many candidates or requests.
fn validate_work(point: &Point, election: &Sublinear) -> Result<(), InputError> {
    if given(point, "candidates").is_some_and(|candidates| candidates > Number::whole(MAX_CANDIDATES)) {
        let problem = format!("a trial has room for about {MAX_CANDIDATES} candidates; use at most that many");
        return Err(InputError::setting("candidates", point.value("candidates"), problem));
    }
    // However rare candidates are, there must be room for the requests of one.
    if election.mean_requests().max(election.referees as f64) > MAX_REQUESTS {
        let parameter = if given(point, "referees").is_some() { "referees" } else { "candidates" };
        let problem = format!("a trial has room for about {MAX_REQUESTS:e} requests; use fewer {parameter}");
        return Err(InputError::setting(parameter, point.value(parameter), problem));
    }
    Ok(())
}

fn claims() -> Vec<Claim> {
    let paper = "Kutten, Pandurangan, Peleg, Robinson, Trehan 2015";
    let rounds = Assertion::Mean(Equals, Formula::of_law(ROUNDS as f64, Law::Bounded));
    // The paper gives the order. The constant follows from at most one answer to each request.
    let messages = Assertion::Mean(AtMost, Formula::of_law(8.0, Law::power(0.5).times_log(1.5)));
    vec![
        Claim::new("sublinear-rounds", "rounds", paper, rounds),
        Claim::new("sublinear-messages", "messages", "derived, from the order in Kutten et al. 2015", messages)
            .about("messages")
            .only_if(|point| point.get("candidates").is_none() && point.get("referees").is_none()),
    ]
}
