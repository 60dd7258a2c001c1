//! The synchronous ring as a shift register, in which a step takes constant time.
//!
//! Every process but 0 ends a step in its predecessor's old state, whether it held a token or not.
//! So the ring is a window on the states that process 0 has had.

use super::{Dijkstra, holders, holds};
use crate::model::{Kernel, Outcome, Worker};

pub struct Shift<'a>(pub &'a Dijkstra);

impl Shift<'_> {
    /// `line` comes with the states of the start.
    fn stabilize(&self, line: &mut Vec<u32>, cut: u64) -> Outcome {
        let (ring, mut tokens) = (self.0, holders(line).count());
        let mut beyond_first = tokens - usize::from(holds(line, 0));
        // From here on, the window is at the end of the line, and process 0 is its last entry.
        line.reverse();
        let (mut time, mut moves) = (0, 0);
        while tokens > 1 && time < ring.hopeless_from() && time <= cut {
            let (first, last, last_but_one) = (line[line.len() - 1], line[time as usize], line[time as usize + 1]);
            let next = if first == last { ring.raised(first) } else { first };
            line.push(next);
            (time, moves) = (time + 1, moves + tokens as u64);
            beyond_first = beyond_first + usize::from(next != first) - usize::from(last != last_but_one);
            tokens = beyond_first + usize::from(next == last_but_one);
        }
        ring.outcome(time, moves, tokens)
    }
}

impl Kernel for Shift<'_> {
    fn worker(&self) -> Worker<'_> {
        let mut line = Vec::new();
        Box::new(move |block, tallies| {
            // With the plain trials' streams, each trial is the one that `trace` shows.
            for trial in (block.first..).take(block.trials) {
                self.0.draw(&mut block.streams.trial(trial), &mut line);
                tallies.record(self.stabilize(&mut line, tallies.cut()));
            }
        })
    }
}
