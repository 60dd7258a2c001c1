//! Exact rounds and messages, by following the number of candidates from round to round.

use std::collections::BTreeMap;

use super::Variant;
use super::geometric::Geometric;
use crate::model::{Cancel, Reach, Statistic};
use crate::numerics::Exact;
use crate::numerics::counts::{Counts, NEGLIGIBLE};
use crate::numerics::waiting::Tails;

/// The rounds are followed until an election outlasts them with less than this probability.
const LAST: f64 = 1e-290;

/// The law of the rounds.
pub struct Rounds {
    tails: Law,
    pub mean: Exact,
    pub deviation: Exact,
    /// The mean of the messages, if they differ from round to round.
    pub messages: Option<Exact>,
}

enum Law {
    /// The tails after 0, 1, 2, … rounds.
    Table(Vec<Tails>),
    Geometric(Geometric),
}

/// How a round thins the candidates out.
#[derive(Clone, Copy)]
enum Thinning {
    MaxId { ids: u64 },
    Volunteer,
    Coin,
}

/// Σ (v/K)^m over v from 0 to K − 1, divided by K: the chance that m ids are all below another.
fn all_below(ids: u64, m: u64) -> f64 {
    // The Bernoulli numbers over their factorials.
    const BERNOULLI: [f64; 7] = [
        1.0 / 12.0,
        -1.0 / 720.0,
        1.0 / 30_240.0,
        -1.0 / 1_209_600.0,
        1.0 / 47_900_160.0,
        -691.0 / 1_307_674_368_000.0,
        1.0 / 74_724_249_600.0,
    ];
    let (k, power) = (ids as f64, m as f64);
    if m == 0 {
        return 1.0;
    }
    if ids < 4 * m {
        return top_shares(ids, m).skip(1).sum::<f64>() / k;
    }
    // Faulhaber's formula.
    let (mut sum, mut falling) = (1.0 / (power + 1.0) - 0.5 / k, power / (k * k));
    for (i, bernoulli) in (1..).zip(BERNOULLI).take_while(|&(i, _)| 2 * i <= m) {
        sum += bernoulli * falling;
        falling *= (m + 1 - 2 * i) as f64 * (m - 2 * i) as f64 / (k * k);
    }
    sum
}

/// The chance that m ids all avoid the top 0, 1, 2, … values, as long as it matters.
fn top_shares(ids: u64, m: u64) -> impl Iterator<Item = f64> {
    (0..ids)
        .map(move |top| libm::exp(m as f64 * libm::log1p(-(top as f64) / ids as f64)))
        .take_while(|&share| share > NEGLIGIBLE)
}

/// Adds to `next` the law of the candidates after a round that `k` began, times `weight`.
fn play(thinning: Thinning, k: u64, weight: f64, next: &mut BTreeMap<u64, f64>) {
    let mut add = |left: u64, chance: f64| *next.entry(left).or_default() += weight * chance;
    match thinning {
        // Round the ring the bits change an even number of times, and every other change costs a candidate.
        Thinning::Coin => Counts::binomial(k, 0.5)
            .iter()
            .filter(|&(changes, _)| changes % 2 == 0)
            .for_each(|(changes, chance)| add(k - changes / 2, 2.0 * chance)),
        Thinning::Volunteer => Counts::binomial(k, 1.0 / k as f64)
            .iter()
            .for_each(|(count, chance)| add(if count == 0 { k } else { count }, chance)),
        // With few ids, go through the values that the greatest can have.
        Thinning::MaxId { ids } if ids < 4 * k => {
            for (values, share) in (1..=ids).rev().zip(top_shares(ids, k)) {
                match values {
                    1 => add(k, share),
                    _ => Counts::binomial(k, 1.0 / values as f64)
                        .iter()
                        .filter(|&(count, _)| count > 0)
                        .for_each(|(count, chance)| add(count, share * chance)),
                }
            }
        }
        // With many, go through the few numbers of candidates that can share it.
        Thinning::MaxId { ids } => {
            let mut ways = k as f64;
            for count in 1..=k.min(24) {
                add(count, ways * all_below(ids, k - count));
                ways *= (k - count) as f64 / ((count + 1) as f64 * ids as f64);
            }
        }
    }
}

/// The mean laps of all messages in a round, for each number of candidates up to `n`.
///
/// One volunteer is expected. A bid crosses the (d + 1)-th gap if the d ids before it are no
/// greater, and the (d + 1)-th gaps of all candidates add up to one lap.
fn laps(thinning: Thinning, n: u64) -> impl Fn(u64) -> f64 {
    let mut sums = vec![0.0, 1.0];
    if let Thinning::MaxId { ids } = thinning {
        // Compensated summation, since there are up to a million terms.
        let mut lost = 0.0;
        for d in 1..n {
            let (sum, term) = (sums[d as usize], all_below(ids, d) + 1.0 / ids as f64 - lost);
            lost = (sum + term - sum) - term;
            sums.push(sum + term);
        }
    }
    move |k| sums.get(k as usize).copied().unwrap_or(1.0)
}

impl Rounds {
    /// Roughly how many seconds [`Rounds::new`] takes, if the law gives this statistic.
    pub fn reach(variant: Variant, n: u64, statistic: Statistic) -> Reach {
        match variant {
            Variant::MaxId { ids } => Ok(2e-3 + n as f64 * (4e-7 + 3e-5 / ids as f64)),
            Variant::Volunteer => Ok(2e-3),
            Variant::Coin => Ok(2e-3 + n as f64 * 3e-5),
            Variant::UniqueId(point) => Geometric::reach(point, statistic),
            Variant::Redrawing => Err("the rounds of fokkink-pang-b overlap, and no recurrence is known".to_owned()),
        }
    }

    /// There is no result if it is cancelled, or out of reach.
    pub fn new(variant: Variant, n: u64, cancel: &Cancel) -> Option<Self> {
        match variant {
            Variant::MaxId { ids } => Self::follow(Thinning::MaxId { ids }, n, cancel),
            Variant::Volunteer => Self::follow(Thinning::Volunteer, n, cancel),
            Variant::Coin => Some(Self { messages: None, ..Self::follow(Thinning::Coin, n, cancel)? }),
            Variant::UniqueId(point) => Geometric::new(point, cancel).map(|law| Self {
                tails: Law::Geometric(law),
                mean: law.mean(),
                deviation: law.deviation(),
                messages: None,
            }),
            Variant::Redrawing => None,
        }
    }

    fn follow(thinning: Thinning, n: u64, cancel: &Cancel) -> Option<Self> {
        let laps = laps(thinning, n);
        let (mut candidates, mut tails) = (BTreeMap::from([(n, 1.0)]), vec![Tails::NOT_YET]);
        let (mut within, mut sums) = (0.0, [0.0; 3]);
        // What one round can add to the relative error: a table's rounding grows with its width.
        let accuracy = f64::EPSILON * (60.0 + 2.0 * (n as f64).sqrt());
        let mut beyond = 1.0;
        while beyond > LAST {
            let round = tails.len() as f64;
            (sums[0], sums[1]) = (sums[0] + beyond, sums[1] + (2.0 * round - 1.0) * beyond);
            let mut next = BTreeMap::new();
            for (&k, &weight) in candidates.iter().filter(|&(_, &weight)| weight > NEGLIGIBLE * NEGLIGIBLE * beyond) {
                (!cancel.is_raised()).then_some(())?;
                sums[2] += weight * laps(k);
                play(thinning, k, weight, &mut next);
            }
            within += next.remove(&1).unwrap_or(0.0);
            (beyond, candidates) = (next.values().sum(), next);
            let within =
                Exact { value: within.min(1.0), error: within * round.min(50.0) * accuracy + round * 1e3 * NEGLIGIBLE };
            tails.push(Tails { within, beyond: Exact::relative(beyond, round * accuracy) });
        }
        let [mean, square, laps] = sums.map(|sum| Exact::relative(sum, 2.0 * (sums[0] + 1.0) * accuracy));
        let messages = Some(laps.times(n as f64));
        Some(Self { tails: Law::Table(tails), mean, deviation: Exact::deviation(mean, square), messages })
    }

    /// The tails after the whole part of so many rounds.
    pub fn tails(&self, rounds: f64) -> Tails {
        let over = Tails { within: Exact::relative(1.0, f64::EPSILON), beyond: Exact { value: 0.0, error: LAST } };
        match &self.tails {
            Law::Table(tails) => tails.get(rounds as usize).copied().unwrap_or(over),
            Law::Geometric(_) if rounds < 1.0 => Tails::NOT_YET,
            Law::Geometric(law) => law.tails(rounds.floor()),
        }
    }
}
