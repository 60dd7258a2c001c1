//! How the crowded engine lays out a ring in 32-bit words.
//!
//! Process p is bit p mod 32 of word ⌊p / 32⌋, and the bits beyond the last process are zero. So shifting a word left
//! by one moves everything on by one process. The bit that falls off the top, the *carry*, enters the next word at the
//! bottom, and the last process carries into the first word.
//!
//! A ring has one of two forms. In a *ring of tokens* a set bit is a token. A *ring of bits* has the processes' own
//! bits, and a process holds a token where its bit equals its predecessor's.

use fearless_simd::{prelude::*, u32x16};

/// The layout of a ring of `n` processes.
#[derive(Clone, Copy)]
pub struct RingLayout {
    pub n: u32,
}

impl RingLayout {
    pub fn new(n: u32) -> Self {
        Self { n }
    }

    /// How many words the ring takes.
    pub fn words(self) -> usize {
        self.n.div_ceil(32) as usize
    }

    /// Whether the ring leaves the high half of its one word unused.
    #[inline(always)]
    pub fn fits_in_half_a_word(self) -> bool {
        self.n <= 16
    }

    /// The index of the last process's bit in the last word.
    #[inline(always)]
    fn last_bit(self) -> u32 {
        (self.n - 1) % 32
    }

    /// The bits of the last word that stand for processes.
    #[inline(always)]
    pub fn last_word_mask(self) -> u32 {
        u32::MAX >> (31 - self.last_bit())
    }

    /// The number of slots on which an event can fall in continuous time: the processes, padded to a power of two.
    #[inline(always)]
    pub fn slots(self) -> u32 {
        self.n.next_power_of_two()
    }

    /// Calls `visit(index, word, holders)` for each word of a ring of bits, where `holders` marks the word's processes
    /// that hold a token. `visit` may change the word: all holders are those of the ring as it was.
    #[inline(always)]
    pub fn for_each_word<S: Simd>(
        self,
        ring: &mut [u32x16<S>],
        mut visit: impl FnMut(usize, &mut u32x16<S>, u32x16<S>),
    ) {
        let last = ring.len() - 1;
        let mut carry = ring[last] >> self.last_bit();
        for (index, word) in ring.iter_mut().enumerate() {
            let predecessors = (*word << 1) | carry;
            let processes = if index == last { self.last_word_mask() } else { u32::MAX };
            let holders = !(*word ^ predecessors) & processes;
            carry = *word >> 31;
            visit(index, word, holders);
        }
    }

    /// Counts the tokens of a ring of bits, and leaves the ring unchanged.
    #[inline(always)]
    pub fn count_holders<S: Simd>(self, ring: &mut [u32x16<S>]) -> u32x16<S> {
        let mut count = u32x16::splat(ring[0].simd, 0);
        self.for_each_word(
            ring,
            #[inline(always)]
            |_, _, holders| count += holders.count_ones(),
        );
        count
    }

    /// Moves on some tokens of a ring of tokens, and counts those that are left.
    /// `pick_movers(index, word)` picks the tokens that move, from the last word first and then from the others in
    /// order.
    #[inline(always)]
    pub fn pass_tokens<S: Simd>(
        self,
        ring: &mut [u32x16<S>],
        mut pick_movers: impl FnMut(usize, u32x16<S>) -> u32x16<S>,
    ) -> u32x16<S> {
        let last = ring.len() - 1;
        let last_movers = pick_movers(last, ring[last]);
        let mut carry = last_movers >> self.last_bit();
        let mut count = u32x16::splat(carry.simd, 0);
        for (index, word) in ring[..last].iter_mut().enumerate() {
            let movers = pick_movers(index, *word);
            let arrivals = (movers << 1) | carry;
            // One XOR removes the movers. The other adds the arrivals, and cancels any that find a token there.
            *word ^= movers ^ arrivals;
            carry = movers >> 31;
            count += word.count_ones();
        }
        let last_arrivals = ((last_movers << 1) & self.last_word_mask()) | carry;
        ring[last] ^= last_movers ^ last_arrivals;
        count + ring[last].count_ones()
    }
}
