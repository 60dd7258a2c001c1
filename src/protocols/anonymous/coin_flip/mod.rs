//! Election by coin flipping (Prodinger 1993; with a bias, Janson and Szpankowski 1997).
//!
//! In each round every candidate flips a coin, and stays with chance r. All then learn whether none, one or
//! several stayed. One that stays alone has won. If none stays, the round is played again by the same
//! candidates, or else the election has failed.

mod exact;

use std::f64::consts::LN_2;

use rand::Rng;

use self::exact::Rounds;
use crate::error::{InputError, Result};
use crate::model::Relation::Equals;
use crate::model::{
    Assertion, Block, Cancel, Choice, Claim, Description, Domain, Event, Exact, Fallback, Formula, Kernel, Measure,
    Number, Observer, Outcome, Parameter, Point, Protocol, Reach, Role, SIZE, Statistic, TIME, Tallies, Trial, Worker,
};
use crate::numerics::counts::Counts;
use crate::random::alias::Alias;
use crate::random::{Coin, binomial};
use crate::stats::{Growth, Law, Tally};

/// Where these stand among the measures.
const TIME_INDEX: usize = 0;
const FLIPS_INDEX: usize = 1;
const ELECTED_INDEX: usize = 2;

/// With a side that is rarer than this, there are no exact values, and by default a trial has only so many rounds.
const RAREST: f64 = 1e-4;
const HOPELESS_ROUNDS: u64 = 4000;

/// A plain trial of more processes than this only counts them.
const MAX_NAMED: u64 = 100_000;
/// The kernel has a table for each number of candidates up to this. None of those leaves out the count 0.
const MAX_TABLED: u64 = 64;

/// An election by coin flipping at one point.
pub struct CoinFlip {
    n: u64,
    coin: Coin,
    /// The chances to stay and to leave. Each is rounded by itself, as either may be tiny.
    stay: f64,
    leave: f64,
    replay: bool,
    max_rounds: Option<u64>,
    /// The rounds after which a trial is censored if neither those nor a cut are given.
    usual_cap: u64,
}

impl CoinFlip {
    /// Plays rounds until at most one candidate is left. `stayers` gets the round and the number of candidates.
    #[inline]
    fn elect(&self, cut: u64, mut stayers: impl FnMut(u64, u64) -> Option<u64>) -> Outcome {
        let (mut rounds, mut flips, mut candidates) = (0, 0, self.n);
        let most = self.max_rounds.unwrap_or(if cut < Tally::MAX { cut } else { self.usual_cap });
        while candidates > 1 {
            rounds += 1;
            let allowed = rounds <= cut.min(most) && flips <= Tally::MAX - candidates;
            let Some(stayed) = allowed.then(|| stayers(rounds, candidates)).flatten() else { break };
            flips += candidates;
            if stayed > 0 || !self.replay {
                candidates = stayed;
            }
        }
        let elected = (!self.replay).then_some(u64::from(candidates == 1));
        Outcome::settled([Some(rounds), Some(flips), elected]).censored_if(candidates > 1).violated_if(candidates == 0)
    }

    /// The chance of the coin's rarer side.
    fn rare(&self) -> f64 {
        self.stay.min(self.leave)
    }

    /// How many of the `candidates` stay, if this many see the rarer side.
    fn stayers(&self, candidates: u64, rare: u64) -> u64 {
        if self.stay <= self.leave { rare } else { candidates - rare }
    }

    /// The mean rounds of two candidates, which are the slowest to part.
    fn last_pair(&self) -> f64 {
        1.0 / (self.leave * if self.replay { 2.0 * self.stay } else { 1.0 + self.stay })
    }
}

fn claims() -> Vec<Claim> {
    let fair = |variant, least| {
        move |point: &Point| {
            point.is("variant", variant) && point.number("r") == Number::fraction(1, 2) && point.n() >= least
        }
    };
    let rounds = Formula::new(1.0, "(log₂ N + ½)", |point| libm::log2(point.n() as f64) + 0.5).within(0.002);
    let flips = Formula::of_law(2.0, Law::Linear);
    let elected = Formula::of_law(0.5 / LN_2, Law::Bounded).within(0.001);
    vec![
        Claim::new("coin-flip-rounds", "fair coin: rounds", "Prodinger 1993", Assertion::Mean(Equals, rounds))
            .only_if(fair("replay", 100)),
        Claim::new("coin-flip-flips", "fair coin: flips", "derived", Assertion::Mean(Equals, flips))
            .about("flips")
            .only_if(fair("replay", 2)),
        Claim::new("coin-flip-elected", "fair coin, no replay: a winner", "computed", Assertion::Mean(Equals, elected))
            .about("elected")
            .only_if(fair("no-replay", 10)),
    ]
}

impl Protocol for CoinFlip {
    /// The candidates, and those of them that stay.
    type Scratch = (Vec<usize>, Vec<usize>);

    fn describe() -> Description {
        let whole = |least, most| Domain::Whole { least, most, odd: false };
        let variants = vec![
            Choice::new("replay", "the same candidates flip again"),
            Choice::new("no-replay", "the election ends without a leader, which is a violation"),
        ];
        Description {
            name: "coin-flip".to_owned(),
            summary: "Leader election by rounds of coin flips".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "the number of processes", whole(2, 1_000_000_000_000)),
                Parameter::variant("what happens when all lose", variants).or("replay"),
                Parameter::new("r", "the chance that a candidate stays", Domain::Probability).or("0.5"),
                Parameter::cap(
                    "max-rounds",
                    "rounds after which a trial is censored, by default enough unless r is within 0.0001 of 0 or 1",
                    whole(1, 1_000_000_000),
                )
                .otherwise(Fallback::Absent),
            ],
            measures: vec![
                Measure {
                    growth: |_| Some(Growth::new(Law::Log, &[Law::Bounded])),
                    ..Measure::new(TIME, "rounds until at most one is left")
                },
                Measure { growth: |_| Some(Law::Linear.into()), ..Measure::new("flips", "flips of all candidates") },
                Measure::indicator("elected", "without replay, 1 if there is a winner and else 0"),
            ],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let r = point.number("r");
        let (stays, of) = r.parts();
        let (stay, leave) = (r.to_f64(), Number::fraction(of - stays, of).to_f64());
        let rare = stay.min(leave);
        Ok(Self {
            n: point.n(),
            coin: r.coin(),
            stay,
            leave,
            replay: point.is("variant", "replay"),
            max_rounds: point.get("max-rounds").map(|_| point.whole("max-rounds")),
            usual_cap: if rare < RAREST { HOPELESS_ROUNDS } else { (100.0 / rare) as u64 },
        })
    }

    fn trial<O: Observer>(&self, (standing, staying): &mut Self::Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        if self.n > MAX_NAMED {
            return self.elect(trial.cut(), |round, candidates| {
                let stayed = self.stayers(candidates, binomial(&mut trial.rng, candidates, self.rare()));
                trial.observer.see(round, Event::Note(0, format_args!("sees {stayed} of {candidates} stay")));
                (!trial.must_stop(round)).then_some(stayed)
            });
        }
        standing.clear();
        standing.extend(0..self.n as usize);
        standing.iter().for_each(|&process| trial.observer.see(0, Event::Role(process, Role::Candidate)));
        self.elect(trial.cut(), |round, _| {
            staying.clear();
            staying.extend(standing.iter().filter(|_| self.coin.toss(&mut trial.rng)));
            let stayed = staying.len() as u64;
            if stayed == 0 && self.replay {
                trial.observer.see(round, Event::Note(standing[0], format_args!("sees that all lost and flip again")));
            } else {
                for &loser in standing.iter().filter(|process| O::WATCHING && staying.binary_search(process).is_err()) {
                    trial.observer.see(round, Event::Role(loser, Role::Passive));
                }
                std::mem::swap(standing, staying);
                match standing[..] {
                    [] => trial.observer.see(round, Event::Violation("all have lost")),
                    [winner] => trial.observer.see(round, Event::Role(winner, Role::Leader)),
                    _ => {}
                }
            }
            (!trial.must_stop(round)).then_some(stayed)
        })
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        let table = |candidates| Alias::new(&Counts::binomial(candidates, self.rare()).probabilities);
        Some(Box::new(ByRounds { election: self, tables: (2..=MAX_TABLED).map(table).collect() }))
    }

    fn block_size(&self) -> usize {
        let rounds = libm::log(self.n as f64) / self.leave + self.last_pair();
        (65_536.0 / rounds.min(self.max_rounds.unwrap_or(self.usual_cap) as f64)) as usize
    }

    fn tail_scale(&self, index: usize) -> f64 {
        [1.0, 2.0, 0.0][index] * self.last_pair()
    }

    fn is_monitored(&self) -> bool {
        !self.replay
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        match index {
            ELECTED_INDEX if self.replay => Err("with replay there is always a winner".to_owned()),
            _ if index != TIME_INDEX && statistic != Statistic::Mean => Err("only the mean is known".to_owned()),
            _ if self.rare() < RAREST => Err("r must be from 0.0001 to 0.9999".to_owned()),
            _ => Ok(1e-3 + 2e-5 / self.rare()),
        }
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let rounds = Rounds::new(self, cancel)?;
        Ok(match index {
            TIME_INDEX => rounds.tails.statistics(statistics),
            FLIPS_INDEX => vec![rounds.flips; statistics.len()],
            _ => vec![rounds.elected; statistics.len()],
        })
    }
}

/// Only the number that stay matters, and that is one binomial draw.
struct ByRounds<'a> {
    election: &'a CoinFlip,
    /// How many of 2, 3, … candidates see the coin's rarer side.
    tables: Vec<Alias>,
}

impl Kernel for ByRounds<'_> {
    fn worker(&self) -> Worker<'_> {
        let Self { election, tables } = self;
        Box::new(move |block: &Block<'_>, tallies: &mut Tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                tallies.record(election.elect(tallies.cut(), |_, candidates| {
                    let rare = match tables.get(candidates as usize - 2) {
                        Some(table) => table.pick(rng.next_u64()) as u64,
                        None => binomial(&mut rng, candidates, election.rare()),
                    };
                    (!block.cancel.is_raised()).then_some(election.stayers(candidates, rare))
                }));
            }
        })
    }
}
