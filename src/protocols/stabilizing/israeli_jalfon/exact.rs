//! Exact statistics of Israeli and Jalfon's ring: the mean by formula, and the rest from the Markov chain.

use super::{IsraeliJalfon, neighbours};
use crate::error::Result;
use crate::markov::{ChainCost, ListedChain};
use crate::model::{Cancel, Exact, Reach, Statistic};
use crate::tokens::{Configuration, Start};

/// The largest ring whose chain is solved.
const MAX_IN_CHAIN: u32 = 18;

/// The most tokens in all the starts whose means are averaged, which takes about a second.
const MAX_AVERAGED: f64 = 1e8;

/// (N² − Σg²)/2. A gap g is a fair walk that ends at 0 or N after g(N − g) changes, and each move changes two gaps.
pub fn mean_from(ring: &Configuration, n: u32) -> u64 {
    let fronts = ring.tokens[1..].iter().copied().chain([ring.tokens[0] + n]);
    let gaps = ring.tokens.iter().zip(fronts).map(|(rear, front)| front - rear);
    gaps.map(|gap| u64::from(gap) * u64::from(n - gap)).sum::<u64>() / 2
}

fn mean(&IsraeliJalfon { n, ref start }: &IsraeliJalfon) -> Exact {
    if *start == Start::Random {
        // The formula counts the pairs of links with a token on both arcs between them, and an arc of d has none with chance 2^−d.
        let n = f64::from(n);
        return Exact::relative(n * (n - 3.0) / 2.0 + n * libm::exp2(1.0 - n), 2.0 * f64::EPSILON);
    }
    let (mut sum, mut ways) = (0u128, 0u32);
    start.for_each(n, &mut |ring| (sum, ways) = (sum + u128::from(mean_from(ring, n)), ways + 1));
    Exact::relative(sum as f64 / f64::from(ways), if ways == 1 { 0.0 } else { 2.0 * f64::EPSILON })
}

pub fn memory(&IsraeliJalfon { n, .. }: &IsraeliJalfon) -> u64 {
    if n > MAX_IN_CHAIN { 0 } else { ChainCost::bytes(1 << n, n.into()) }
}

pub fn reach(protocol: &IsraeliJalfon, statistic: Statistic) -> Reach {
    let &IsraeliJalfon { n, ref start } = protocol;
    let tokens = start.ways(n) * f64::from(start.most_tokens(n));
    match statistic {
        Statistic::Mean if tokens <= MAX_AVERAGED => Ok(1e-8 * tokens),
        Statistic::Mean => Err("there are too many ways to flip these bits to average them all".to_owned()),
        _ if n > MAX_IN_CHAIN => Err(format!("beyond n = {MAX_IN_CHAIN} only the mean is known")),
        _ => ChainCost { transitions: f64::from(n << n), slowest: protocol.slowest(), longest: None }.reach(statistic),
    }
}

/// A state has a bit for each holder.
fn chain<'a>(&IsraeliJalfon { n, ref start }: &IsraeliJalfon, cancel: &'a Cancel) -> ListedChain<'a> {
    let mut starts = Vec::new();
    match start {
        Start::Random => starts.extend((0..1usize << n).filter(|holders| holders.count_ones() % 2 == 1)),
        _ => start.for_each(n, &mut |ring| starts.push(ring.tokens.iter().map(|holder| 1usize << holder).sum())),
    }
    ListedChain::new(1 << n, &starts, cancel, |holders, next| {
        for from in (0..n as usize).filter(|from| holders.count_ones() > 1 && holders >> from & 1 == 1) {
            next.extend(neighbours(from, n as usize).map(|to| (holders & !(1 << from) | 1 << to) as u32));
        }
    })
}

/// The statistics, which are all within reach.
pub fn answer(protocol: &IsraeliJalfon, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
    let others: Vec<_> = statistics.iter().copied().filter(|&statistic| statistic != Statistic::Mean).collect();
    let mut others = if others.is_empty() { Vec::new() } else { chain(protocol, cancel).steps(&others)? }.into_iter();
    let answer =
        |&statistic: &Statistic| if statistic == Statistic::Mean { Some(mean(protocol)) } else { others.next() };
    Ok(statistics.iter().filter_map(answer).collect())
}
