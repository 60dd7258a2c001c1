//! One round of an election: how many candidates survive it, and how far its messages travel.
//!
//! In the formulas, k is the number of candidates and K is the number of ids.

use crate::numerics::counts::{Counts, NEGLIGIBLE};

/// With this many ids for each draw, ids are *plentiful*: few draws tie, and sums over the ids are replaced by series.
const PLENTIFUL_IDS_PER_DRAW: u64 = 4;

/// If ids are plentiful, the chance that more candidates than this share the greatest is negligible.
const MAX_TIES: u64 = 24;

/// B₂/2!, B₄/4!, …, where the B are Bernoulli's numbers.
const BERNOULLI_OVER_FACTORIAL: [f64; 7] = [
    1.0 / 12.0,
    -1.0 / 720.0,
    1.0 / 30_240.0,
    -1.0 / 1_209_600.0,
    1.0 / 47_900_160.0,
    -691.0 / 1_307_674_368_000.0,
    1.0 / 74_724_249_600.0,
];

/// How a round thins the candidates out.
#[derive(Clone, Copy)]
pub(super) enum Thinning {
    MaxId { ids: u64 },
    Volunteer,
    Coin,
}

/// The mean distance that all messages of a round cover, in laps of the ring.
pub(super) enum MeanLaps {
    /// One lap, however many candidates there are.
    One,
    /// The laps for 0, 1, 2, … candidates.
    ByCandidates(Vec<f64>),
}

impl Thinning {
    /// Calls `visit` with numbers of survivors and their chances. The chances of a number that comes again add up.
    pub(super) fn for_each_outcome(self, candidates: u64, visit: impl FnMut(u64, f64)) {
        match self {
            Self::Coin => coin_outcomes(candidates, visit),
            Self::Volunteer => volunteer_outcomes(candidates, visit),
            Self::MaxId { ids } if are_plentiful(ids, candidates) => max_of_plentiful_ids(ids, candidates, visit),
            Self::MaxId { ids } => max_of_scarce_ids(ids, candidates, visit),
        }
    }

    /// The mean laps of a round on a ring of `n` processes, or `None` if every round has the same messages.
    pub(super) fn mean_laps(self, n: u64) -> Option<MeanLaps> {
        match self {
            Self::MaxId { ids } => Some(MeanLaps::ByCandidates(max_id_laps(ids, n))),
            // One volunteer is expected, and its pebble goes once round.
            Self::Volunteer => Some(MeanLaps::One),
            Self::Coin => None,
        }
    }
}

impl MeanLaps {
    pub(super) fn of(&self, candidates: u64) -> f64 {
        match self {
            Self::One => 1.0,
            Self::ByCandidates(laps) => laps[candidates as usize],
        }
    }
}

/// Round the ring the bits change an even number of times, and every other change costs a candidate. The number of
/// changes is Binomial(k, ½) given that it is even, which doubles the chances.
fn coin_outcomes(candidates: u64, mut visit: impl FnMut(u64, f64)) {
    for (changes, chance) in Counts::binomial(candidates, 0.5).iter() {
        if changes % 2 == 0 {
            visit(candidates - changes / 2, 2.0 * chance);
        }
    }
}

/// The number of volunteers is Binomial(k, 1/k). If there are none, all candidates stay.
fn volunteer_outcomes(candidates: u64, mut visit: impl FnMut(u64, f64)) {
    for (volunteers, chance) in Counts::binomial(candidates, 1.0 / candidates as f64).iter() {
        let survivors = if volunteers == 0 { candidates } else { volunteers };
        visit(survivors, chance);
    }
}

/// Goes through the values that the greatest id can have, from the top down. Given that all draws are among the lowest
/// v ids, the number that hit the v-th is Binomial(k, 1/v).
fn max_of_scarce_ids(ids: u64, candidates: u64, mut visit: impl FnMut(u64, f64)) {
    for (lowest, all_among_lowest) in (1..=ids).rev().zip(chances_to_avoid_top_ids(ids, candidates)) {
        if lowest == 1 {
            visit(candidates, all_among_lowest);
            continue;
        }
        for (ties, chance) in Counts::binomial(candidates, 1.0 / lowest as f64).iter() {
            if ties > 0 {
                visit(ties, all_among_lowest * chance);
            }
        }
    }
}

/// Goes through the few numbers of candidates that can share the greatest id. For j of them, there are C(k, j) ways to
/// choose them, they agree with chance 1/K^(j − 1), and the other k − j must all draw less.
fn max_of_plentiful_ids(ids: u64, candidates: u64, mut visit: impl FnMut(u64, f64)) {
    // This is C(k, j)/K^(j − 1).
    let mut mean_agreeing_sets = candidates as f64;
    for ties in 1..=candidates.min(MAX_TIES) {
        let others = candidates - ties;
        visit(ties, mean_agreeing_sets * chance_all_below(ids, others));
        mean_agreeing_sets *= others as f64 / ((ties + 1) as f64 * ids as f64);
    }
}

/// The mean laps of all bids in a round of `max-id`, for each number of candidates up to `n`.
///
/// A bid crosses the (d + 1)-th gap between candidates on its way if the d ids before that gap are no greater than its
/// own. The (d + 1)-th gaps of all candidates add up to one lap. So laps(d + 1) = laps(d) + P(d ids are no greater).
fn max_id_laps(ids: u64, n: u64) -> Vec<f64> {
    let mut laps = vec![0.0, 1.0];
    let mut sum = 1.0;
    // Kahan's compensated summation, since there are up to a million terms.
    let mut compensation = 0.0;
    for passed in 1..n {
        let none_greater = chance_all_below(ids, passed) + 1.0 / ids as f64;
        let term = none_greater - compensation;
        let next_sum = sum + term;
        compensation = (next_sum - sum) - term;
        sum = next_sum;
        laps.push(sum);
    }
    laps
}

/// The chance that m `draws` are all below one further draw: (1/K) Σ (v/K)^m, over v from 0 to K − 1.
fn chance_all_below(ids: u64, draws: u64) -> f64 {
    if draws == 0 {
        1.0
    } else if are_plentiful(ids, draws) {
        faulhaber_series(ids, draws)
    } else {
        chances_to_avoid_top_ids(ids, draws).skip(1).sum::<f64>() / ids as f64
    }
}

/// The sum of [`chance_all_below`] by Faulhaber's formula:
/// 1/(m + 1) − 1/(2K) + Σ B₂ᵢ/(2i)! · m(m − 1)…(m − 2i + 2)/K^(2i), over i from 1 to m/2.
fn faulhaber_series(ids: u64, m: u64) -> f64 {
    let ids = ids as f64;
    let mut sum = 1.0 / (m as f64 + 1.0) - 0.5 / ids;
    // This is m(m − 1)…(m − 2i + 2)/K^(2i).
    let mut falling_power = m as f64 / (ids * ids);
    for (i, coefficient) in (1..=m / 2).zip(BERNOULLI_OVER_FACTORIAL) {
        sum += coefficient * falling_power;
        falling_power *= (m + 1 - 2 * i) as f64 * (m - 2 * i) as f64 / (ids * ids);
    }
    sum
}

/// The chances that all `draws` avoid the top 0, 1, 2, … ids, for as long as they are not negligible.
fn chances_to_avoid_top_ids(ids: u64, draws: u64) -> impl Iterator<Item = f64> {
    (0..ids)
        .map(move |top| libm::exp(draws as f64 * libm::log1p(-(top as f64) / ids as f64)))
        .take_while(|&chance| chance > NEGLIGIBLE)
}

fn are_plentiful(ids: u64, draws: u64) -> bool {
    ids >= PLENTIFUL_IDS_PER_DRAW * draws
}
