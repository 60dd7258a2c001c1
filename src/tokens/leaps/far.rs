//! The engine for tokens far apart: long leaps, one trial at a time.
//!
//! All tokens advance freely by a draw from a table, and each pair of neighbours is then asked
//! whether it met on the way. That is right as long as no three tokens come together, so a leap is
//! limited by the smallest *span*, the distance from a token to the next but one. One close pair
//! holds nobody back, and only the last meeting needs a time.

use fearless_simd::Simd;

use super::single_moves::Singly;
use super::tables::{Ladder, Rung};
use crate::random::Stream;
use crate::random::lanes::{LaneStream, Words};
use crate::tokens::Motion;
use crate::tokens::clock::event_ticks;
use crate::tokens::lanes::pool::Context;
use crate::tokens::motion::rarer;

/// The working memory of the far engine.
pub struct Far<'a> {
    ladder: &'a Ladder,
    motion: Motion,
    mirrored: bool,
    /// The scale of the wait for a move, counted in chances to move.
    mean_skip: f64,
    words: Words,
    n: i32,
    /// Increasing positions, within one lap of the first.
    tokens: Vec<i32>,
    /// Each token's advance in the last leap, and the first one's again.
    advances: Vec<i32>,
    suspects: Vec<bool>,
    /// The rear token of each pair that met in the last leap, and the pair's gap before it.
    meetings: Vec<(usize, i32)>,
    singly: Singly,
    /// How many advances have been drawn, on which the error bound depends.
    #[cfg(test)]
    drawn: u64,
}

impl<'a> Far<'a> {
    pub fn new(ladder: &'a Ladder, motion: Motion, n: u32) -> Self {
        let (p, mirrored) = if let Motion::Pass(r) = motion { rarer(r) } else { (0.5, false) };
        let (mean_skip, (words, tokens, advances, suspects, meetings, singly)) =
            (-1.0 / libm::log1p(-p), Default::default());
        Self {
            ladder,
            motion,
            mirrored,
            mean_skip,
            words,
            n: n as i32,
            tokens,
            advances,
            suspects,
            meetings,
            singly,
            #[cfg(test)]
            drawn: 0,
        }
    }

    /// Starts a block.
    pub fn reset(&mut self) {
        self.words.clear();
    }

    /// Runs a trial until it has at most `enough` tokens, and leaves those in `tokens`; none if it passes the cut.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, context: &mut Context<'_, S>, trial: usize, tokens: &mut Vec<u32>, enough: usize) {
        let Context { lanes, rng, clocks, cancel } = context;
        let cut = clocks.cut();
        let time = clocks.settle(rng, trial);
        self.tokens.clear();
        self.tokens.extend(tokens.drain(..).map(|position| position as i32));
        self.mirror();
        if self.suspects.len() < self.tokens.len() {
            self.suspects.resize(self.tokens.len(), false);
            self.advances.resize(self.tokens.len() + 1, 0);
        }
        while self.tokens.len() > enough {
            if *time > cut || cancel.is_raised() {
                return;
            }
            // Most leaps are made by three tokens, for which the loops unroll.
            let k = self.tokens.len();
            let span = if k == 3 { self.smallest_span(3) } else { self.smallest_span(k) };
            let ticks = match (self.ladder.rung(span), self.motion) {
                (Some(rung), _) => {
                    if k == 3 {
                        self.leap(lanes, rng, rung, 3)
                    } else {
                        self.leap(lanes, rng, rung, k)
                    }
                    if self.meetings.is_empty() { rung.ticks } else { self.annihilate(rng, rung) }
                }
                (None, Motion::Continuous(ticks_per_unit)) => {
                    let events = self.singly.events(&mut self.words, lanes, self.n, &mut self.tokens);
                    event_ticks(rng, events, k as u32, ticks_per_unit as f64)
                }
                (None, _) => self.singly.steps(rng, self.n, &mut self.tokens, self.mean_skip),
            };
            *time = time.saturating_add(ticks);
        }
        self.mirror();
        tokens.extend(self.tokens.iter().map(|position| (position - self.tokens[0]) as u32));
    }

    #[inline(always)]
    fn mirror(&mut self) {
        if self.mirrored {
            self.tokens.reverse();
            self.tokens.iter_mut().for_each(|position| *position = -*position);
        }
    }

    #[inline(always)]
    fn smallest_span(&self, k: usize) -> i32 {
        let tokens = &self.tokens[..k];
        let around = self.n + (tokens[0] - tokens[k - 2]).min(tokens[1] - tokens[k - 1]);
        tokens[2..].iter().zip(tokens).fold(around, |smallest, (front, rear)| smallest.min(front - rear))
    }

    /// Advances the tokens, and notes the pairs that met. Each loop is plain enough to be vectorised.
    #[inline(always)]
    fn leap<S: Simd>(&mut self, lanes: &mut LaneStream<S>, rng: &mut Stream, rung: &Rung, k: usize) {
        self.meetings.clear();
        #[cfg(test)]
        {
            self.drawn += k as u64;
        }
        let (picks, chances) = self.words.take(lanes, 2 * k).split_at(k);
        let (tokens, advances, suspects) = (&mut self.tokens[..k], &mut self.advances[..=k], &mut self.suspects[..k]);
        let mut unsettled = 0;
        for ((advance, &pick), &chance) in advances.iter_mut().zip(picks).zip(chances) {
            *advance = rung.advances.pick(pick, chance as u8);
            unsettled |= *advance;
        }
        if unsettled < 0 {
            advances[..k]
                .iter_mut()
                .filter(|advance| **advance < 0)
                .for_each(|advance| *advance = rung.advances.rest(rng));
        }
        advances[k] = advances[0];
        let around = tokens[0] + self.n - tokens[k - 1];
        let suspect = |i: usize, gap: i32| rung.may_have_met(chances[i], gap, gap + advances[i + 1] - advances[i]);
        suspects[k - 1] = suspect(k - 1, around);
        let mut any = suspects[k - 1];
        for i in 0..k - 1 {
            suspects[i] = suspect(i, tokens[i + 1] - tokens[i]);
            any |= suspects[i];
        }
        if any {
            for (base, some) in (0..).step_by(32).zip(suspects.chunks(32)) {
                let mut set = some.iter().rev().fold(0u32, |set, &suspect| set << 1 | u32::from(suspect));
                while set != 0 {
                    let i = base + set.trailing_zeros() as usize;
                    let gap = if i + 1 == k { around } else { tokens[i + 1] - tokens[i] };
                    if rung.met(chances[i], gap, advances[i], advances[i + 1]) {
                        self.meetings.push((i, gap));
                    }
                    set &= set - 1;
                }
            }
        }
        // The first token's advance is taken from all, which keeps positions small.
        for (token, advance) in tokens.iter_mut().zip(&*advances) {
            *token += advance - advances[k];
        }
    }

    /// Removes the pairs that met, and returns how much of the leap the trial lived through.
    fn annihilate(&mut self, rng: &mut Stream, rung: &Rung) -> u64 {
        let count = self.tokens.len();
        // Two pairs share a token only in the rare event that the error bound allows for.
        self.meetings.dedup_by(|later, earlier| later.0 == earlier.0 + 1);
        if self.meetings[0].0 == 0 {
            self.meetings.pop_if(|last| last.0 + 1 == count);
        }
        let wraps = self.meetings.last().is_some_and(|last| last.0 + 1 == count);
        let (mut from, mut kept) = (usize::from(wraps), 0);
        for end in self.meetings.iter().map(|&(rear, _)| rear).chain((!wraps).then_some(count)) {
            self.tokens.copy_within(from..end, kept);
            (from, kept) = (end + 2, kept + end - from);
        }
        self.tokens.truncate(kept);
        if self.tokens.len() > 1 {
            return rung.ticks;
        }
        self.meetings.iter().map(|&(_, gap)| rung.meeting_time(rng, gap)).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cancel, Number};
    use crate::random::lanes::with_instructions;
    use crate::random::{InstructionSet, Streams};
    use crate::tokens::Start;
    use crate::tokens::clock::Clocks;

    /// The error bound divides the error of a trial among this many advances.
    #[test]
    fn a_trial_draws_fewer_advances_than_the_error_bound_allows_for() {
        let motions = [
            Motion::Pass(Number::fraction(1, 2)),
            Motion::Pass(Number::fraction(1, 1000)),
            Motion::Continuous(1 << 19),
        ];
        let rings = [
            (3, 3, 500),
            (45, 3, 500),
            (99, 3, 500),
            (9999, 3, 500),
            (2_000_001, 3, 200),
            (99, 7, 200),
            (9999, 31, 30),
            (999, 301, 5),
            (99_999, 1001, 2),
        ];
        for (motion, (n, tokens, trials)) in motions.into_iter().flat_map(|motion| rings.map(|ring| (motion, ring))) {
            let (ladder, streams, mut clocks) =
                (Ladder::new(motion, n, tokens), Streams::new(1, "far"), Clocks::new(motion));
            let mut far = Far::new(&ladder, motion, n);
            clocks.reset(trials, u64::MAX);
            with_instructions!(InstructionSet::default(), simd => {
                let lanes = LaneStream::new(simd, streams.lanes(0));
                let mut context = Context { lanes, rng: streams.block(0), clocks: &mut clocks, cancel: &Cancel::new() };
                for trial in 0..trials {
                    far.run(&mut context, trial, &mut Start::Spaced(tokens).fixed(n).unwrap().tokens, 1);
                }
            });
            let (drawn, allowed) = (far.drawn as f64 / trials as f64, Ladder::advances_allowed(tokens, n));
            assert!(drawn < allowed, "{motion:?}, {tokens} tokens on {n}: {drawn} of {allowed}");
        }
    }
}
