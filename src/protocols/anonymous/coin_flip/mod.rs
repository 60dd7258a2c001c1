//! Election by coin flipping (Prodinger 1993; with a bias, Janson and Szpankowski 1997).
//!
//! In each round every candidate flips a coin, and stays with chance r. All then learn whether none, one or several
//! stayed. One that stays alone has won. If none stays, the same candidates *replay* the round, or in the variant
//! `no-replay` the election has failed.
//!
//! `rules` has the plain trial, `kernel` samples a round in one draw, and `exact` has the recurrence.

mod exact;
mod kernel;
mod rules;

use std::f64::consts::LN_2;

use self::exact::Solution;
use self::kernel::RoundKernel;
pub use self::rules::CoinFlip;
use crate::error::{InputError, Result};
use crate::model::Relation::Equals;
use crate::model::{
    Assertion, Cancel, Cap, Choice, Claim, Description, Domain, Exact, Fallback, Formula, Kernel, Measure, Number,
    Observer, Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::stats::{Growth, Law};

// The indices of the measures.
const TIME_INDEX: usize = 0;
const FLIPS_INDEX: usize = 1;
const ELECTED_INDEX: usize = 2;

/// If one side of the coin is rarer than this, there are no exact values, and the election is taken to be hopeless.
const MIN_RARE_CHANCE: f64 = 1e-4;

/// By default a hopeless election is censored after this many rounds.
const HOPELESS_ROUNDS: u64 = 4000;

/// By default any other is censored after this many times the mean wait for the coin's rarer side.
const MAX_RARE_WAITS: f64 = 100.0;

const ROUNDS_PER_BLOCK: f64 = 65_536.0;

impl Protocol for CoinFlip {
    type Scratch = rules::Candidates;

    fn describe() -> Description {
        let sizes = Domain::Whole { least: 2, most: 1_000_000_000_000, odd: false };
        let size = Parameter::new(SIZE, "the number of processes", sizes);
        let mut description = Description::new("coin-flip", "Leader election by rounds of coin flips", size);

        let variants = vec![
            Choice::new("replay", "the same candidates flip again"),
            Choice::new("no-replay", "the election ends without a leader, which is a violation"),
        ];
        let max_rounds = Parameter::cap(
            "max-rounds",
            "rounds after which a trial is censored, by default enough unless r is within 0.0001 of 0 or 1",
            Domain::Whole { least: 1, most: 1_000_000_000, odd: false },
        );
        description.parameters.extend([
            Parameter::variant("what happens when all lose", variants).or("replay"),
            Parameter::new("r", "the chance that a candidate stays", Domain::Probability)
                .titled("staying probability r")
                .or("0.5"),
            max_rounds.otherwise(Fallback::Absent),
        ]);

        let time = Measure::new(TIME, "rounds until at most one is left");
        let flips = Measure::new("flips", "flips of all candidates");
        description.measures = vec![
            Measure { growth: |_| Some(Growth::new(Law::Log, &[Law::Bounded])), ..time },
            Measure { growth: |_| Some(Law::Linear.into()), ..flips },
            Measure::indicator("elected", "without replay, 1 if there is a winner and else 0"),
        ];
        description.claims = claims();
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let r = point.number("r");
        let (numerator, denominator) = r.parts();
        let stay_chance = r.to_f64();
        let leave_chance = Number::fraction(denominator - numerator, denominator).to_f64();
        let rare_chance = stay_chance.min(leave_chance);
        let is_hopeless = rare_chance < MIN_RARE_CHANCE;
        let default_cap = if is_hopeless { HOPELESS_ROUNDS } else { (MAX_RARE_WAITS / rare_chance) as u64 };
        Ok(Self {
            n: point.n(),
            coin: r.coin(),
            stay_chance,
            leave_chance,
            replays: point.is("variant", "replay"),
            round_cap: Cap::new(point, "max-rounds", default_cap),
        })
    }

    fn trial<O: Observer>(&self, candidates: &mut rules::Candidates, trial: &mut Trial<'_, O>) -> Outcome {
        self.plain_trial(candidates, trial)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(RoundKernel::new(self)))
    }

    fn block_size(&self) -> usize {
        let rounds_to_thin_out = libm::log(self.n as f64) / self.leave_chance;
        let max_rounds = self.round_cap.without_cut();
        let rounds_per_trial = (rounds_to_thin_out + self.mean_rounds_of_a_pair()).min(max_rounds as f64);
        (ROUNDS_PER_BLOCK / rounds_per_trial) as usize
    }

    /// The long trials are those in which the last two candidates fail to part.
    fn tail_scale(&self, index: usize) -> f64 {
        match index {
            TIME_INDEX => self.mean_rounds_of_a_pair(),
            FLIPS_INDEX => 2.0 * self.mean_rounds_of_a_pair(),
            _ => 0.0,
        }
    }

    fn is_monitored(&self) -> bool {
        !self.replays
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        if index == ELECTED_INDEX && self.replays {
            return Err("with replay there is always a winner".to_owned());
        }
        if index != TIME_INDEX && statistic != Statistic::Mean {
            return Err("only the mean is known".to_owned());
        }
        if self.rare_chance() < MIN_RARE_CHANCE {
            return Err("r must be from 0.0001 to 0.9999".to_owned());
        }
        Ok(1e-3 + 2e-5 / self.rare_chance())
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let solution = Solution::new(self, cancel)?;
        Ok(match index {
            TIME_INDEX => solution.rounds.statistics(statistics),
            FLIPS_INDEX => vec![solution.mean_flips; statistics.len()],
            _ => vec![solution.winner_chance; statistics.len()],
        })
    }
}

fn claims() -> Vec<Claim> {
    let rounds = Formula::new(1.0, "(log₂ N + ½)", |point| libm::log2(point.n() as f64) + 0.5).within(0.002);
    let flips = Formula::of_law(2.0, Law::Linear);
    let elected = Formula::of_law(0.5 / LN_2, Law::Bounded).within(0.001);
    vec![
        Claim::new("coin-flip-rounds", "fair coin: rounds", "Prodinger 1993", Assertion::Mean(Equals, rounds))
            .only_if(|point| is_fair_variant(point, "replay") && point.n() >= 100),
        Claim::new("coin-flip-flips", "fair coin: flips", "derived", Assertion::Mean(Equals, flips))
            .about("flips")
            .only_if(|point| is_fair_variant(point, "replay")),
        Claim::new("coin-flip-elected", "fair coin, no replay: a winner", "computed", Assertion::Mean(Equals, elected))
            .about("elected")
            .only_if(|point| is_fair_variant(point, "no-replay") && point.n() >= 10),
    ]
}

fn is_fair_variant(point: &Point, variant: &str) -> bool {
    point.is("variant", variant) && point.number("r") == Number::fraction(1, 2)
}
