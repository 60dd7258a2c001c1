//! Exact rounds and flips, by following the number of candidates from round to round.
//!
//! While many are left no round is replayed and nobody wins, so that after t rounds each process is still
//! there with chance r^t, whatever became of the others. That skips all the large numbers.

use super::CoinFlip;
use crate::error::{Error, Result};
use crate::markov::TailTable;
use crate::model::{Cancel, Exact};
use crate::numerics::counts::{Counts, NEGLIGIBLE};

/// Where this many are expected to be left, fewer than two are left with a negligible chance.
const MANY: f64 = 64.0;

/// The law of the rounds, the mean of the flips, and the chance of a winner.
pub struct Rounds {
    pub tails: TailTable,
    pub flips: Exact,
    pub elected: Exact,
}

impl Rounds {
    pub fn new(election: &CoinFlip, cancel: &Cancel) -> Result<Self> {
        let &CoinFlip { n, stay, replay, .. } = election;
        // Rounding grows with the rounds and with the width of the tables, and each table drops its far ends.
        let share = |round: f64| 200.0 * f64::EPSILON * (round + 1.0 / election.rare());
        let dropped = |round: f64| 10.0 * NEGLIGIBLE * round;
        let (mut tails, mut flips, mut survival) = (TailTable::new(), Exact::sure(0.0), 1.0);
        let mut flip = |round: f64, candidates: f64| {
            flips.value += candidates;
            flips.error += candidates * (share(round) + f64::EPSILON * round) + dropped(round) * n as f64;
        };
        while n as f64 * survival * stay >= MANY {
            flip(tails.next_step(), n as f64 * survival);
            survival *= stay;
            tails.push(0.0, 1.0, 0.0, NEGLIGIBLE);
        }
        let left =
            if survival < 1.0 { Counts::binomial(n, survival) } else { Counts { least: n, probabilities: vec![1.0] } };

        // The chance of each number of candidates. Elections that are over gather at 0 and 1.
        let mut chances = [vec![0.0; left.least as usize], left.probabilities].concat();
        let mut stayers: Vec<Option<Counts>> = chances.iter().map(|_| None).collect();
        while tails.beyond().value > NEGLIGIBLE {
            if cancel.is_raised() {
                return Err(Error::Interrupted);
            }
            let (round, mut candidates) = (tails.next_step(), 0.0);
            // Numbers only fall, so going upward moves nothing twice.
            for count in 2..chances.len() {
                let weight = std::mem::take(&mut chances[count]);
                if weight > NEGLIGIBLE * NEGLIGIBLE {
                    candidates += weight * count as f64;
                    let law = stayers[count].get_or_insert_with(|| Counts::binomial(count as u64, stay));
                    for (stayed, chance) in law.iter() {
                        chances[if stayed == 0 && replay { count } else { stayed as usize }] += weight * chance;
                    }
                }
            }
            chances.truncate(chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0).max(1) + 1);
            flip(round, candidates);
            tails.push(chances[0] + chances[1], chances[2..].iter().sum(), share(round), dropped(round));
        }
        let end = tails.next_step();
        Ok(Self { tails, flips, elected: Exact { value: chances[1], error: chances[1] * share(end) + dropped(end) } })
    }
}
