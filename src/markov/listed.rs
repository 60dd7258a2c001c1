//! A small Markov chain in which each step goes to one of a listed few states, with equal chance.
//!
//! It serves rules that [`Chain`](super::Chain) cannot state: a move that changes two processes, or a special process.

use super::absorbing::{Absorbing, MAX_SECONDS, SPENT, Transitions};
use crate::error::Result;
use crate::model::{Cancel, Exact, Reach, Statistic};

const SECONDS_PER_TRANSITION: f64 = 2e-9;

/// What the cost of a chain depends on.
pub struct ChainCost {
    /// The length of all its lists.
    pub transitions: f64,
    /// The most steps in which the upper tail falls by a factor of e, in the long run.
    pub slowest: f64,
    /// The steps after which the tails no longer change, if there are such.
    pub longest: Option<f64>,
}

impl ChainCost {
    /// Roughly how much memory a chain of so many `states` takes, if each has up to `n` transitions.
    pub fn bytes(states: u64, n: u64) -> u64 {
        // The solver keeps about a dozen vectors, and a transition takes four bytes.
        states.saturating_mul(100 + 4 * n)
    }

    pub fn reach(&self, statistic: Statistic) -> Reach {
        let seconds = |passes: f64| SECONDS_PER_TRANSITION * self.transitions * (passes + 10.0);
        let steps = match statistic {
            Statistic::Mean => return Ok(seconds(150.0)),
            Statistic::StdDev => return Ok(seconds(300.0)),
            Statistic::Within(t) | Statistic::Beyond(t) => t.to_f64(),
            Statistic::Quantile(level) => self.slowest * (2.0 - (1.0 - level.to_f64()).ln()),
        };
        Some(seconds(2.0 * steps.min(self.longest.unwrap_or(-SPENT.ln() * self.slowest))))
            .filter(|&seconds| seconds <= MAX_SECONDS)
            .ok_or_else(|| format!("the Markov chain is stepped for about {MAX_SECONDS} seconds at most"))
    }
}

struct Lists {
    /// The lists, one after another.
    next: Vec<u32>,
    /// Where each list begins, and where the last ends.
    bounds: Vec<u32>,
    /// The length of the longest.
    longest: usize,
}

impl Lists {
    fn each(&self) -> impl Iterator<Item = &[u32]> {
        self.bounds.windows(2).map(|ends| &self.next[ends[0] as usize..ends[1] as usize])
    }
}

impl Transitions for Lists {
    fn apply(&mut self, values: &[f64], expected: &mut [f64]) {
        for (expected, list) in expected.iter_mut().zip(self.each()).filter(|(_, list)| !list.is_empty()) {
            *expected = list.iter().map(|&next| values[next as usize]).sum::<f64>() / list.len() as f64;
        }
    }

    fn rounding(&self) -> f64 {
        (self.longest + 2) as f64 * f64::EPSILON
    }
}

/// A chain and its start. A state with an empty list is stable.
pub struct ListedChain<'a> {
    chain: Absorbing<'a, Lists>,
    start: Vec<(usize, f64)>,
}

impl<'a> ListedChain<'a> {
    /// `list` appends the states that can follow one of the `states`. Each of the `starts` is equally likely.
    pub fn new(
        states: usize,
        starts: &[usize],
        cancel: &'a Cancel,
        mut list: impl FnMut(usize, &mut Vec<u32>),
    ) -> Self {
        let mut lists = Lists { next: Vec::new(), bounds: vec![0], longest: 0 };
        for state in 0..states {
            list(state, &mut lists.next);
            lists.bounds.push(lists.next.len() as u32);
        }
        lists.longest = lists.each().map(<[u32]>::len).max().unwrap_or(0);
        let waits = lists.each().map(|list| f64::from(!list.is_empty())).collect();
        let start = starts.iter().map(|&state| (state, 1.0 / starts.len() as f64)).collect();
        Self { chain: Absorbing { transitions: lists, in_steps: true, waits, cancel }, start }
    }

    /// The mean sum of a positive `cost` that each step has in the state that it leaves.
    pub fn mean_cost(&mut self, cost: impl FnMut(usize) -> f64) -> Result<Exact> {
        Ok(self.chain.costs(cost)?.at(&self.start))
    }

    /// Statistics of the steps until a stable state. All but probabilities need that to be reached for sure.
    pub fn steps(&mut self, statistics: &[Statistic]) -> Result<Vec<Exact>> {
        let most_steps =
            2.0 * MAX_SECONDS / (SECONDS_PER_TRANSITION * (self.chain.transitions.next.len() + 100) as f64);
        self.chain.answer(&self.start, statistics, None, (most_steps as usize).min(10_000_000))
    }
}
