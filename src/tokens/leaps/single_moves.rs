//! One move at a time, for tokens that are too close for a long leap and move too seldom for plain steps.

use fearless_simd::Simd;
use rand::Rng;

use crate::random::lanes::{LaneStream, Words};
use crate::random::{Stream, exponential};

/// A token and the places of its living neighbours. One that has vanished is its own neighbour.
#[derive(Clone, Copy)]
struct Link {
    position: i32,
    next: u32,
    previous: u32,
}

/// Whether a token stands where the next one does.
#[inline(always)]
fn has_caught_up(links: &[Link], token: usize, n: i32) -> bool {
    let Link { position, next, .. } = links[token];
    links[next as usize].position + (n & -i32::from(next as usize <= token)) <= position
}

/// Removes a token and the next if it has caught up with that one, and says so.
#[inline(always)]
fn collide(links: &mut [Link], token: usize, n: i32) -> bool {
    let Link { next, previous, .. } = links[token];
    let met = has_caught_up(links, token, n);
    if met {
        let beyond = links[next as usize].next;
        links[previous as usize].next = beyond;
        links[beyond as usize].previous = previous;
        links[token].next = token as u32;
        links[next as usize].next = next;
    }
    met
}

/// Removes a token if it has caught up with the next, and says so.
#[inline(always)]
fn merge(links: &mut [Link], token: usize, n: i32) -> bool {
    let met = has_caught_up(links, token, n);
    if met {
        let Link { next, previous, .. } = links[token];
        links[previous as usize].next = next;
        links[next as usize].previous = previous;
        (links[token].next, links[token].previous) = (token as u32, token as u32);
    }
    met
}

/// The number below `bound` that 32 fair bits pick. Passing over a few makes all equally likely (Lemire 2019).
#[inline(always)]
fn picker(bound: u64) -> impl Fn(u64) -> Option<usize> {
    let uneven = (bound as u32).wrapping_neg() % bound as u32;
    #[inline(always)]
    move |bits| ((bits * bound) as u32 >= uneven).then_some(((bits * bound) >> 32) as usize)
}

/// Runs a batch of moves. Vanished tokens keep their slots until its end, so that the rates stay fixed.
#[derive(Default)]
pub struct Singly {
    links: Vec<Link>,
    movers: Vec<u32>,
    alive: usize,
}

impl Singly {
    /// Continuous time, in which each event falls on a slot that half a random word picks. Returns the events.
    #[inline(always)]
    pub fn events<S: Simd>(
        &mut self,
        words: &mut Words,
        rng: &mut LaneStream<S>,
        n: i32,
        tokens: &mut Vec<i32>,
    ) -> u64 {
        let slots = self.link(tokens);
        let pick = picker(slots);
        let (links, mut events, mut alive) = (&mut self.links[..], 0, self.alive);
        'batch: while 4 * alive as u64 > 3 * slots && events < 8 * slots {
            for word in words.take(rng, slots as usize / 2 + 8) {
                for bits in [word >> 32, word & 0xffff_ffff] {
                    let Some(token) = pick(bits) else { continue };
                    events += 1;
                    links[token].position += 1;
                    if collide(links, token, n) {
                        alive -= 2;
                        if alive == 1 {
                            break 'batch;
                        }
                    }
                }
            }
        }
        self.alive = alive;
        self.unlink(tokens);
        events
    }

    /// Moves either way, of tokens that merge. Half a random word picks a slot and a way. Returns the moves of living tokens.
    pub fn wander(&mut self, rng: &mut Stream, n: i32, tokens: &mut Vec<i32>) -> u64 {
        let slots = self.link(tokens);
        let pick = picker(2 * slots);
        let (links, mut moves, mut alive, mut own) = (&mut self.links[..], 0, self.alive, rng.clone());
        'batch: while moves < 8 * slots + 64 {
            let word = own.next_u64();
            for bits in [word >> 32, word & 0xffff_ffff] {
                let Some(choice) = pick(bits) else { continue };
                let (token, forward) = (choice / 2, choice % 2 == 1);
                let link = &mut links[token];
                moves += u64::from(link.next as usize != token);
                link.position += 2 * i32::from(forward) - 1;
                let rear = std::hint::select_unpredictable(forward, token, link.previous as usize);
                if merge(links, rear, n) {
                    alive -= 1;
                    if 4 * alive as u64 <= 3 * slots {
                        break 'batch;
                    }
                }
            }
        }
        (self.alive, *rng) = (alive, own);
        self.unlink(tokens);
        moves
    }

    /// Steps in which each token moves with probability 1 − exp(−1 / `mean_skip`). Returns the steps taken.
    ///
    /// The tokens' chances, step after step, form one row of coins, and the way to the next head is geometric.
    #[inline(always)]
    pub fn steps(&mut self, rng: &mut Stream, n: i32, tokens: &mut Vec<i32>, mean_skip: f64) -> u64 {
        let slots = self.link(tokens);
        let batch = slots + 16;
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
            for &mover in &self.movers {
                self.alive -= 2 * usize::from(collide(&mut self.links, mover as usize, n));
            }
        }
        self.unlink(tokens);
        steps
    }

    /// Returns the number of slots.
    #[inline(always)]
    fn link(&mut self, tokens: &[i32]) -> u64 {
        let last = tokens.len() as u32 - 1;
        self.links.clear();
        self.links.extend((0..).zip(tokens).map(|(i, &position)| Link {
            position,
            next: if i == last { 0 } else { i + 1 },
            previous: if i == 0 { last } else { i - 1 },
        }));
        self.alive = tokens.len();
        tokens.len() as u64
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
