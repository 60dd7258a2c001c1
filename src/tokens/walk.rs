//! Tokens that are followed move by move, for what the leaping engines cannot tell.

use crate::model::Trial;
use crate::random::{Stream, below, exponential};

/// How a walk ended.
pub struct Walk {
    pub time: u64,
    pub moves: u64,
    pub stable: bool,
}

/// Removes the pairs that have met from the first `count` of the positions, which go round the ring in order.
fn annihilate(positions: &mut [u64], count: usize) -> usize {
    let mut kept = 0;
    for index in 0..count {
        if kept > 0 && positions[kept - 1] == positions[index] {
            kept -= 1;
        } else {
            positions[kept] = positions[index];
            kept += 1;
        }
    }
    if kept > 1 && positions[0] == positions[kept - 1] {
        positions.copy_within(1..kept - 1, 0);
        kept -= 2;
    }
    kept
}

/// In each step, each token moves on if `passes` says so for its position at that time.
#[inline]
pub fn in_steps(
    positions: &mut [u64],
    n: u64,
    trial: &mut Trial<'_, ()>,
    mut passes: impl FnMut(usize, u64, &mut Stream) -> bool,
) -> Walk {
    let (mut count, mut time, mut moves) = (positions.len(), 0, 0);
    while count > 1 && !trial.must_stop(time) {
        let (mut before, mut met) = (u64::MAX, false);
        for position in &mut positions[..count] {
            let step = u64::from(passes(*position as usize, time, &mut trial.rng));
            *position = if *position + step == n { 0 } else { *position + step };
            (moves, met, before) = (moves + step, met | (*position == before), *position);
        }
        if met || before == positions[0] {
            count = annihilate(positions, count);
        }
        time += 1;
    }
    Walk { time, moves, stable: count == 1 }
}

/// Each token moves on at rate 1, in a time with so many ticks to the unit.
pub fn in_continuous_time(positions: &mut [u64], n: u64, ticks_per_unit: u64, trial: &mut Trial<'_, ()>) -> Walk {
    let (mut count, mut time, mut moves) = (positions.len(), 0u64, 0);
    while count > 1 && !trial.must_stop(time) {
        let token = below(&mut trial.rng, count as u64) as usize;
        positions[token] = if positions[token] + 1 == n { 0 } else { positions[token] + 1 };
        time = time.saturating_add((exponential(&mut trial.rng) / count as f64 * ticks_per_unit as f64) as u64 + 1);
        moves += 1;
        if positions[token] == positions[if token + 1 == count { 0 } else { token + 1 }] {
            count = annihilate(positions, count);
        }
    }
    Walk { time, moves, stable: count == 1 }
}
