//! One move at a time, for tokens that are too close for a long leap and move too seldom for plain steps.

use super::clock::event_ticks;
use crate::random::{Stream, below, exponential};

/// A token and the places of its living neighbours. One that has vanished is its own neighbour.
#[derive(Clone, Copy)]
struct Link {
    position: i32,
    next: u32,
    previous: u32,
}

/// Runs a batch of moves. Vanished tokens keep their slots until its end, so that the rates stay fixed.
#[derive(Default)]
pub struct Singly {
    links: Vec<Link>,
    movers: Vec<u32>,
    alive: usize,
    n: i32,
}

impl Singly {
    /// Continuous time. Returns the ticks taken.
    #[inline(always)]
    pub fn events(&mut self, rng: &mut Stream, n: i32, tokens: &mut Vec<i32>, ticks_per_unit: u64) -> u64 {
        let (slots, batch) = self.link(n, tokens);
        let mut events = 0;
        while events < batch && self.alive > 1 {
            let token = below(rng, slots) as usize;
            self.links[token].position += 1;
            self.collide(token);
            events += 1;
        }
        self.unlink(tokens);
        event_ticks(rng, events, slots as u32, ticks_per_unit as f64)
    }

    /// Steps in which each token moves with probability `p`. Returns the steps taken.
    ///
    /// The tokens' chances, step after step, form one row of coins, and the way to the next head is geometric.
    #[inline(always)]
    pub fn steps(&mut self, rng: &mut Stream, n: i32, tokens: &mut Vec<i32>, p: f64) -> u64 {
        let (slots, batch) = self.link(n, tokens);
        let mean_skip = -1.0 / libm::log1p(-p);
        let (mut steps, mut moves) = (0u64, 0);
        let mut slot = (exponential(rng) * mean_skip) as u64;
        while moves < batch && self.alive > 1 {
            steps = steps.saturating_add(slot / slots + 1);
            slot %= slots;
            self.movers.clear();
            while slot < slots {
                self.links[slot as usize].position += 1;
                self.movers.push(slot as u32);
                slot = (slot + 1).saturating_add((exponential(rng) * mean_skip) as u64);
            }
            slot -= slots;
            moves += self.movers.len() as u64;
            for index in 0..self.movers.len() {
                self.collide(self.movers[index] as usize);
            }
        }
        self.unlink(tokens);
        steps
    }

    /// Returns the number of slots, and of moves in a batch.
    #[inline(always)]
    fn link(&mut self, n: i32, tokens: &[i32]) -> (u64, u64) {
        let last = tokens.len() as u32 - 1;
        self.links.clear();
        self.links.extend((0..).zip(tokens).map(|(i, &position)| Link {
            position,
            next: if i == last { 0 } else { i + 1 },
            previous: if i == 0 { last } else { i - 1 },
        }));
        (self.alive, self.n) = (tokens.len(), n);
        (tokens.len() as u64, tokens.len() as u64 + 24)
    }

    #[inline(always)]
    fn collide(&mut self, token: usize) {
        let Link { position, next, previous } = self.links[token];
        let front = self.links[next as usize];
        if front.position + if next as usize <= token { self.n } else { 0 } <= position && self.alive > 1 {
            self.links[previous as usize].next = front.next;
            self.links[front.next as usize].previous = previous;
            self.links[token].next = token as u32;
            self.links[next as usize].next = next;
            self.alive -= 2;
        }
    }

    #[inline(always)]
    fn unlink(&self, tokens: &mut Vec<i32>) {
        let mut kept = 0;
        for (index, link) in self.links.iter().enumerate() {
            tokens[kept] = link.position - self.links[0].position;
            kept += usize::from(link.next as usize != index);
        }
        tokens.truncate(self.alive);
    }
}
