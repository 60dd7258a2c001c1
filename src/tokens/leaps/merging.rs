//! Tokens that wander both ways and merge, sampled in long leaps. A trial counts their moves.
//!
//! Picking one token after another is the same as giving each a Poisson clock. In a leap each token then
//! makes a Poisson number of moves each way, and a gap changes just as in [`Motion::Continuous`]. So that
//! motion's ladder serves, with its test for a meeting.
//!
//! A leap is fitted to a *width* s such that, of any two neighbouring gaps, one is at least s. The narrower
//! gaps share no token, and each is sampled exactly. The wide ones are taken to stay open.
//!
//! Let a merged token follow the front one's path. A leap is then wrong only if a token's free path meets that of
//! the next or the next but one, from at least s away. By reflection each has a chance of at most 2A, where A
//! is the chance of ending s or more nearer. The ladder keeps 20A below [`Ladder::ERROR`] over
//! [`Ladder::advances_allowed`], so a trial is within 10⁻¹² if it leaps a token at most five times that often on average.

use rand::Rng;

use super::single_moves::Singly;
use super::tables::{Ladder, Rung};
use crate::model::{Cancel, Kernel, Outcome, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::SmoothAlias;
use crate::random::{Stream, binomial};
use crate::tokens::{Configuration, Motion, Start};

/// The ladder's ticks in which a token expects one move.
const TICKS_PER_MOVE: u64 = 2;

/// Up to this size, the last two tokens are quicker to follow in words of random bits than in long leaps.
const MAX_BY_WORDS: u32 = 320;

/// Stands for the position of a token that has merged into the next.
const GONE: i32 = i32::MIN;

/// Samples the moves until a ring has one token.
pub struct MergingKernel {
    n: u32,
    start: Start,
    ladder: Ladder,
    /// One for each rung.
    one_way: Vec<OneWay>,
}

/// The moves that a token makes in one direction in a leap.
struct OneWay {
    least: u64,
    more: SmoothAlias,
}

/// One thread's working memory.
#[derive(Default)]
struct Ring {
    start: Configuration,
    /// Increasing positions, within one lap of the first.
    tokens: Vec<i32>,
    /// From each token to the next, before a leap.
    gaps: Vec<i32>,
    /// Each token's moves back and forth in a leap, less the least.
    moves: Vec<[i32; 2]>,
    singly: Singly,
    /// How often a token has leapt, on which the error bound depends.
    #[cfg(test)]
    leapt: u64,
}

impl MergingKernel {
    /// The kernel for a ring of `n`.
    pub fn new(n: u32, start: &Start) -> Self {
        let ladder = Ladder::new(Motion::Continuous(TICKS_PER_MOVE), n, start.most_tokens(n));
        let one_way = |rung: &Rung| {
            let Counts { least, probabilities } = Counts::poisson(rung.ticks as f64 / (2 * TICKS_PER_MOVE) as f64);
            OneWay { least, more: SmoothAlias::new(probabilities) }
        };
        Self { n, start: start.clone(), one_way: ladder.rungs().iter().map(one_way).collect(), ladder }
    }

    /// The moves until one token is left, or any number beyond the `cut`.
    fn trial(&self, ring: &mut Ring, rng: &mut Stream, cut: u64, cancel: &Cancel) -> u64 {
        self.start.draw(self.n, rng, &mut ring.start);
        ring.tokens.clear();
        ring.tokens.extend(ring.start.tokens.iter().map(|&position| position as i32));
        ring.gaps.resize(ring.tokens.len(), 0);
        ring.moves.resize(ring.tokens.len(), [0; 2]);
        let mut moves = 0;
        while ring.tokens.len() > 1 && moves <= cut && !cancel.is_raised() {
            // Most leaps are made by two or three tokens, for which the loops unroll.
            moves += match ring.tokens.len() {
                2 if self.n <= MAX_BY_WORDS => {
                    return moves + last_gap(rng, (ring.tokens[1] - ring.tokens[0]).unsigned_abs(), self.n);
                }
                2 => self.advance(ring, rng, 2),
                3 => self.advance(ring, rng, 3),
                k => self.advance(ring, rng, k),
            };
        }
        moves
    }

    /// Takes the `k` tokens through a leap, or through some single moves if none is safe. Returns the moves.
    #[inline(always)]
    fn advance(&self, ring: &mut Ring, rng: &mut Stream, k: usize) -> u64 {
        let (n, next) = (self.n as i32, |i: usize| if i + 1 == k { 0 } else { i + 1 });
        let (tokens, gaps, moves) = (&mut ring.tokens[..k], &mut ring.gaps[..k], &mut ring.moves[..k]);
        (0..k - 1).for_each(|i| gaps[i] = tokens[i + 1] - tokens[i]);
        gaps[k - 1] = tokens[0] + n - tokens[k - 1];
        let around = gaps[k - 1].max(gaps[0]).min(n);
        let width = gaps.iter().zip(&gaps[1..]).fold(around, |width, (&rear, &front)| width.min(rear.max(front)));
        let level = self.ladder.level(width);
        let Some((rung, one_way)) = self.ladder.rungs().get(level).zip(self.one_way.get(level)) else {
            return ring.singly.wander(rng, n, &mut ring.tokens);
        };

        #[cfg(test)]
        {
            ring.leapt += k as u64;
        }
        let count = |[back, forth]: [i32; 2]| 2 * one_way.least + (back + forth) as u64;
        let mut total = 0;
        for (token, moves) in tokens.iter_mut().zip(&mut *moves) {
            *moves = one_way.more.draw_two(rng);
            *token += moves[1] - moves[0];
            total += count(*moves);
        }
        let (offset, mut any_merged) = ((2 * one_way.least as i64 - rung.least_advance as i64) as i32, false);
        for i in 0..k {
            let (gap, rear, front, bits) = (gaps[i], moves[i], moves[next(i)], rng.next_u64());
            let (closing, opening) = (rear[1] + front[0] + offset, rear[0] + front[1] + offset);
            if rung.may_have_met(bits, gap, gap + opening - closing)
                && gap < width
                && rung.met(bits, gap, closing, opening)
            {
                // Of the pair's free moves, nothing is kept but that they met.
                let (made, shift) = meeting(rng, rung, gap, k == 2);
                total = total - count(rear) - count(front) + made;
                tokens[next(i)] += shift - (front[1] - front[0]);
                (tokens[i], any_merged) = (GONE, true);
            }
        }
        if any_merged {
            ring.tokens.retain(|&position| position != GONE);
        }
        total
    }
}

/// The moves until the only two tokens meet. Each widens or narrows their `gap` on one random bit,
/// and they cannot meet in fewer than the shorter way round, so that many are made at once.
fn last_gap(rng: &mut Stream, mut gap: u32, n: u32) -> u64 {
    let mut moves = 0;
    while let safe @ 1.. = gap.min(n.saturating_sub(gap)).min(64) {
        gap = gap - safe + 2 * (rng.next_u64() >> (64 - safe)).count_ones();
        moves += u64::from(safe);
    }
    moves
}

/// A leap of two tokens, given that they meet in it: their moves, and how far the front one gets.
/// If they are the `last` two, it ends when they meet.
#[cold]
fn meeting(rng: &mut Stream, rung: &Rung, gap: i32, last: bool) -> (u64, i32) {
    let (before, both) = rung.closing_change(rng, gap);
    if last {
        return (before, 0);
    }
    let after = binomial(rng, both - before, 0.5);
    let mut walk = |moves: u64| (2 * binomial(rng, moves, 0.5) as i64 - moves as i64) as i32;
    // Each move changes the sum of the two positions by one, either way, whatever it does to the gap.
    (before + after, (walk(before) - gap) / 2 + walk(after))
}

impl Kernel for MergingKernel {
    fn worker(&self) -> Worker<'_> {
        let mut ring = Ring::default();
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in (0..block.trials).take_while(|_| !block.cancel.is_raised()) {
                tallies.record(Outcome::settled([self.trial(&mut ring, &mut rng, tallies.cut(), block.cancel)]));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;

    /// The risk that the ladder allows for, 20A, over that of a leap here, 4A.
    const SPARE: f64 = 5.0;

    #[test]
    fn the_leaps_stay_within_their_error_bound() {
        let few = [(400, 2, 500), (99, 3, 500), (9999, 3, 500), (2_000_001, 2, 200)];
        for (n, tokens, trials) in few.into_iter().chain([(9999, 31, 30), (99_999, 1000, 2), (9999, 9999, 2)]) {
            let (kernel, mut ring) = (MergingKernel::new(n, &Start::Spaced(tokens)), Ring::default());
            let mut rng = Streams::new(1, "").block(0);
            (0..trials).for_each(|_| _ = kernel.trial(&mut ring, &mut rng, u64::MAX, &Cancel::new()));
            let allowed = SPARE * Ladder::advances_allowed(tokens, n);
            let bound = Ladder::ERROR * ring.leapt as f64 / f64::from(trials) / allowed;
            assert!(0.0 < bound && bound < 1e-12, "{tokens} tokens on {n}: {bound:e}");
        }
    }
}
