//! Tables for long leaps: a ladder of lengths, and which of them is safe for given tokens.
//!
//! docs/performance.md derives the error bound that [`Rung::risk`] computes.

use crate::numerics::counts::Counts;
use crate::numerics::search::first_passing;
use crate::random::alias::SmoothAlias;
use crate::random::passage::first_passage;
use crate::random::{Stream, binomial, gamma};
use crate::tokens::Motion;
use crate::tokens::motion::rarer;

/// Wider tables would cost more in memory and cache misses than their length saves.
const WIDEST: usize = 1 << 19;

/// One length of leap.
pub struct Rung {
    pub ticks: u64,
    /// A token's advance, less a constant that is the same for all tokens and so changes no gap.
    pub advances: SmoothAlias,
    /// That constant.
    pub least_advance: u64,
    /// A gap that goes from g to h has touched zero with probability at most 2^(−gh / halving).
    halving: f32,
    /// How often a gap changes, less `fewest_changes`.
    changes: SmoothAlias,
    fewest_changes: u64,
    most_changes: u64,
    continuous: bool,
}

impl Rung {
    /// For tokens that move with probability `p` a tick, or in `continuous` time at that rate.
    fn new(ticks: u64, p: f64, continuous: bool) -> Self {
        let (Counts { least, probabilities }, changes) = match continuous {
            true => (Counts::poisson(ticks as f64 * p), Counts::poisson(ticks as f64 * 2.0 * p)),
            false => (Counts::binomial(ticks, p), Counts::binomial(ticks, 2.0 * p * (1.0 - p))),
        };
        let flattest = probabilities.windows(3).map(|q| q[1] / q[0] * (q[1] / q[2])).fold(f64::INFINITY, f64::min);
        Self {
            ticks,
            advances: SmoothAlias::new(probabilities),
            least_advance: least,
            halving: (1.001 / libm::log2(flattest)) as f32,
            fewest_changes: changes.least,
            most_changes: changes.least + changes.probabilities.len() as u64 - 1,
            changes: SmoothAlias::new(changes.probabilities),
            continuous,
        }
    }

    /// A bound on the error that this leap makes at a token whose two neighbours are `span` apart.
    fn risk(&self, span: usize) -> f64 {
        let q = &self.advances.probabilities;
        let (mut tail, mut at_least, mut exactly) = (0.0, 0.0, 0.0);
        for (front, rear) in q.iter().zip(q.iter().skip(span)).rev() {
            tail += rear;
            at_least += front * tail;
            exactly += front * rear;
        }
        20.0 * at_least + 2.0 * exactly / q.iter().copied().fold(0.0, f64::max)
    }

    /// False for nearly all pairs that [`Rung::met`] would clear, from their gap before and after the leap.
    #[inline(always)]
    pub fn may_have_met(&self, bits: u64, before: i32, after: i32) -> bool {
        before as f32 * after as f32
            <= self.halving * (((bits >> 32) as u32).leading_zeros() + if bits >> 32 == 0 { 33 } else { 1 }) as f32
    }

    /// Whether two tokens met on the way, given their gap and the advances of the rear and the front one.
    ///
    /// Swapping the paths after they first meet turns a pair that met into a pair that changed places.
    /// So the chance is that of the swapped ends over that of the actual ones, and `bits` decide.
    #[inline(always)]
    pub fn met(&self, bits: u64, gap: i32, rear: i32, front: i32) -> bool {
        let q = |advance: i32| self.advances.probabilities.get(advance as usize).copied().unwrap_or(0.0);
        // The lowest byte has had another use.
        let chance = ((bits >> 8) as i64 as f64 + 0.5) * 2f64.powi(-56);
        gap + front - rear <= 0 || chance * q(rear) * q(front) < q(rear - gap) * q(front + gap)
    }

    /// At which of its changes a gap closed, given that it did, and how many it would have had in the whole leap.
    pub fn closing_change(&self, rng: &mut Stream, gap: i32) -> (u64, u64) {
        let gap = (gap.max(1) as u64).min(self.most_changes);
        let total = |rng: &mut Stream| self.fewest_changes + self.changes.draw(rng);
        first_passage(rng, gap, self.most_changes, total)
    }

    /// When in the leap two tokens that were `gap` apart met, given that they did.
    pub fn meeting_time(&self, rng: &mut Stream, gap: i32) -> u64 {
        let (change, total) = self.closing_change(rng, gap);
        // The changes fall evenly over the leap, so the share of it before a given one is a beta variate.
        let before = gamma(rng, change);
        let share = before / (before + gamma(rng, total - change + 1));
        if self.continuous {
            (share * self.ticks as f64) as u64 + 1
        } else {
            change + binomial(rng, self.ticks - total, share)
        }
    }
}

/// The rungs for one point, and for each span the longest that is safe.
pub struct Ladder {
    rungs: Vec<Rung>,
    /// One more than the index of the rung for each [`class`] of spans.
    by_class: Vec<u8>,
}

/// Sixteen classes to each doubling of the span.
#[inline(always)]
fn class(span: i32) -> usize {
    ((span.max(1) as f32).to_bits() >> 19) as usize - (127 << 4)
}

impl Ladder {
    /// The total-variation distance from the true chain that a trial may reach.
    pub const ERROR: f64 = 1e-12;

    /// More than the mean number of advances that a trial draws, from so many tokens on so large a ring.
    pub fn advances_allowed(tokens: u32, n: u32) -> f64 {
        let beyond_the_widest = (2.0 * f64::from(n) / WIDEST as f64).max(1.0);
        100.0 * f64::from(tokens) * f64::from(tokens).sqrt() * beyond_the_widest * beyond_the_widest
    }

    /// The fewest moves that a token must expect in a leap, for it to be cheaper than making them singly.
    pub fn fewest_moves(motion: Motion) -> f64 {
        if let Motion::Continuous(_) = motion { 1.5 } else { 0.25 }
    }

    /// The ladder for trials of at most `tokens` tokens on a ring of `n`.
    pub fn new(motion: Motion, n: u32, tokens: u32) -> Self {
        let (p, continuous) = match motion {
            Motion::Pass(r) | Motion::Bit(r) => (rarer(r).0, false),
            Motion::Continuous(ticks_per_unit) => (1.0 / ticks_per_unit as f64, true),
        };
        let allowed_risk = Self::ERROR / Self::advances_allowed(tokens, n);
        // The smallest span of three or more tokens is at most two thirds of the ring, and seldom near that.
        let longest_span = u64::from(n) * 3 / 5 + 1;
        let mut ladder = Self { rungs: Vec::new(), by_class: vec![0; class(n as i32) + 1] };
        let mut ticks = libm::ceil(Self::fewest_moves(motion) / p) as u64;
        loop {
            let rung = Rung::new(ticks, p, continuous);
            let width = rung.advances.probabilities.len();
            // Searching in sixty-fourths of the width is as fine as the classes are.
            let stride = width.div_ceil(64).max(1);
            let span =
                stride as u64 * first_passing(1, 64, |strides| rung.risk(stride * strides as usize) <= allowed_risk);
            if span > longest_span || width > WIDEST {
                return ladder;
            }
            ladder.rungs.push(rung);
            ladder.by_class[class(span as i32 - 1) + 1..].fill(ladder.rungs.len() as u8);
            ticks += if width < WIDEST / 16 { ticks.div_ceil(3) } else { ticks };
        }
    }

    /// The longest leap for tokens whose smallest span is `span`, if any is safe.
    #[inline(always)]
    pub fn rung(&self, span: i32) -> Option<&Rung> {
        self.rungs.get(self.level(span))
    }

    /// Where that leap stands among the [`Ladder::rungs`]; beyond them if there is none.
    #[inline(always)]
    pub fn level(&self, span: i32) -> usize {
        usize::from(self.by_class[class(span)]).wrapping_sub(1)
    }

    /// The leaps, from the shortest.
    #[inline(always)]
    pub fn rungs(&self) -> &[Rung] {
        &self.rungs
    }
}
