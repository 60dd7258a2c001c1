//! Exact statistics of Dijkstra's ring, from its Markov chain.
//!
//! Adding one number to all states changes nothing. So a *word* has the states of processes 1, 2 and so on as
//! its digits, each less that of process 0.

use super::{Dijkstra, holders};
use crate::error::Result;
use crate::markov::{ChainCost, ListedChain};
use crate::model::{Cancel, Exact, Reach, Statistic};

/// Enough for N = K = 8.
const MAX_WORDS: usize = 1 << 21;

/// Where `moves` stands among the measures.
const MOVES_INDEX: usize = 1;

impl Dijkstra {
    fn words(&self) -> usize {
        (self.states as usize).saturating_pow(self.n as u32 - 1)
    }

    fn word(&self, states: &[u32]) -> u32 {
        states[1..].iter().rfold(0, |word, state| word * self.states + (state + self.states - states[0]) % self.states)
    }

    fn spell(&self, word: usize, states: &mut [u32]) {
        let mut rest = word as u32;
        states[0] = 0;
        states[1..].iter_mut().for_each(|state| (*state, rest) = (rest % self.states, rest / self.states));
    }

    fn chain<'a>(&self, cancel: &'a Cancel) -> ListedChain<'a> {
        let (mut states, mut after, mut movers) = (vec![0; self.n], Vec::new(), Vec::new());
        let starts: Vec<usize> = (0..self.words()).collect();
        ListedChain::new(self.words(), &starts, cancel, |word, next| {
            self.spell(word, &mut states);
            movers.clear();
            movers.extend(holders(&states));
            for together in movers.chunks(if self.synchronous { self.n } else { 1 }).filter(|_| movers.len() > 1) {
                after.clone_from(&states);
                self.act(&mut after, together);
                next.push(self.word(&after));
            }
        })
    }
}

pub fn memory(ring: &Dijkstra) -> u64 {
    ChainCost::bytes(ring.words() as u64, ring.n as u64)
}

pub fn reach(ring: &Dijkstra, index: usize, statistic: Statistic) -> Reach {
    if ring.can_cycle() && !statistic.is_probability() {
        return Err("with fewer states than processes, some starts cycle for ever, so the mean is infinite".to_owned());
    }
    if ring.words() > MAX_WORDS {
        return Err(format!("the Markov chain is solved while K^(N − 1) is at most {MAX_WORDS}, as for N = K = 8"));
    }
    if index == MOVES_INDEX && !(ring.synchronous && statistic == Statistic::Mean) {
        return Err("of the moves, only the mean on the synchronous ring is known".to_owned());
    }
    let n = ring.n as f64;
    let longest = match ring.synchronous {
        true => Some(ring.hopeless_from() as f64),
        false => (ring.states as usize >= ring.n).then_some(1.5 * n * n),
    };
    ChainCost { transitions: ring.words() as f64 * n, slowest: n * n / 4.0, longest }.reach(statistic)
}

/// The statistics, which are all within reach.
pub fn answer(ring: &Dijkstra, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
    let mut chain = ring.chain(cancel);
    if index != MOVES_INDEX {
        return chain.steps(statistics);
    }
    let mut states = vec![0; ring.n];
    let mean = chain.mean_cost(|word| {
        ring.spell(word, &mut states);
        holders(&states).count() as f64
    })?;
    Ok(vec![mean; statistics.len()])
}
