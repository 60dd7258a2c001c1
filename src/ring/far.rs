//! The engine for tokens far apart: long leaps, one trial at a time.
//!
//! All tokens advance freely by a draw from a table, and each pair of neighbours is then asked
//! whether it met on the way. That is right as long as no three tokens come together, so a leap is
//! limited by the smallest *span*, the distance from a token to the next but one. One close pair
//! holds nobody back, and only the last meeting needs a time.

use super::Motion;
use super::ladder::{Ladder, Rung};
use super::motion::rarer;
use super::single::Singly;
use crate::model::Cancel;
use crate::random::Stream;

/// The working memory of the far engine.
pub struct Far<'a> {
    ladder: &'a Ladder,
    motion: Motion,
    /// The chance of a move in a step, and whether the ring is seen in a mirror.
    rare_move: (f64, bool),
    n: i32,
    /// Increasing positions, within one lap of the first.
    tokens: Vec<i32>,
    /// The rear token of each pair that met in the last leap, and the pair's gap before it.
    meetings: Vec<(usize, i32)>,
    singly: Singly,
    /// How many advances have been drawn, on which the error bound depends.
    pub advances: u64,
}

impl<'a> Far<'a> {
    pub fn new(ladder: &'a Ladder, motion: Motion, n: u32) -> Self {
        let rare_move = if let Motion::Pass(r) = motion { rarer(r) } else { (0.0, false) };
        let (tokens, meetings, singly) = Default::default();
        Self { ladder, motion, rare_move, n: n as i32, tokens, meetings, singly, advances: 0 }
    }

    /// Runs a trial until it has at most `enough` tokens, and leaves those in `tokens`; none if it passes the cut.
    #[inline(always)]
    pub fn run(
        &mut self,
        rng: &mut Stream,
        tokens: &mut Vec<u32>,
        enough: usize,
        time: &mut u64,
        cut: u64,
        cancel: &Cancel,
    ) {
        self.tokens.clear();
        self.tokens.extend(tokens.drain(..).map(|position| position as i32));
        self.mirror();
        while self.tokens.len() > enough {
            if *time > cut || cancel.is_raised() {
                return;
            }
            let ticks = match (self.ladder.rung(self.smallest_span()), self.motion) {
                (Some(rung), _) => self.leap(rng, rung),
                (None, Motion::Continuous(ticks)) => self.singly.events(rng, self.n, &mut self.tokens, ticks),
                (None, _) => self.singly.steps(rng, self.n, &mut self.tokens, self.rare_move.0),
            };
            *time = time.saturating_add(ticks);
        }
        self.mirror();
        tokens.extend(self.tokens.iter().map(|position| (position - self.tokens[0]) as u32));
    }

    #[inline(always)]
    fn mirror(&mut self) {
        if self.rare_move.1 {
            self.tokens.reverse();
            self.tokens.iter_mut().for_each(|position| *position = -*position);
        }
    }

    #[inline(always)]
    fn smallest_span(&self) -> i32 {
        let (tokens, k) = (&self.tokens[..], self.tokens.len());
        let around = self.n + (tokens[0] - tokens[k - 2]).min(tokens[1] - tokens[k - 1]);
        tokens[2..].iter().zip(tokens).fold(around, |smallest, (front, rear)| smallest.min(front - rear))
    }

    /// Returns the ticks taken.
    #[inline(always)]
    fn leap(&mut self, rng: &mut Stream, rung: &Rung) -> u64 {
        let tokens = &mut self.tokens[..];
        self.meetings.clear();
        self.advances += tokens.len() as u64;
        // The first token's advance is taken from all, which keeps positions small.
        let first = rung.advance(rng);
        let (mut rear, mut rear_advance) = (tokens[0], first);
        for (index, token) in tokens.iter_mut().enumerate().skip(1) {
            let advance = rung.advance(rng);
            if rung.met(rng, *token - rear, rear_advance, advance) {
                self.meetings.push((index - 1, *token - rear));
            }
            (rear, rear_advance) = (*token, advance);
            *token += advance - first;
        }
        let around = tokens[0] + self.n - rear;
        if rung.met(rng, around, rear_advance, first) {
            self.meetings.push((tokens.len() - 1, around));
        }
        if self.meetings.is_empty() { rung.ticks } else { self.annihilate(rng, rung) }
    }

    /// Removes the pairs that met, and returns how much of the leap the trial lived through.
    fn annihilate(&mut self, rng: &mut Stream, rung: &Rung) -> u64 {
        const GONE: i32 = i32::MIN;
        let count = self.tokens.len();
        // Two pairs share a token only in the rare event that the error bound allows for.
        self.meetings.retain(|&(rear, _)| {
            let pair = [rear, if rear + 1 == count { 0 } else { rear + 1 }];
            let free = pair.iter().all(|&token| self.tokens[token] != GONE);
            pair.iter().filter(|_| free).for_each(|&token| self.tokens[token] = GONE);
            free
        });
        self.tokens.retain(|&position| position != GONE);
        if self.tokens.len() > 1 {
            return rung.ticks;
        }
        self.meetings.iter().map(|&(_, gap)| rung.meeting_time(rng, gap)).max().unwrap_or(0)
    }
}
