//! The distribution of the stabilization time in closed form, for `pass` and `async`.
//!
//! These are Balding's (1988) formulas for annihilating walks, as Kiefer et al. (2011) use them.
//! docs/exact.md states them. Nothing here is used to sample.

use std::f64::consts::PI;

use crate::numerics::Exact;
use crate::numerics::pfaffian::ln_pfaffian;
use crate::numerics::waiting::Tails;

const EPSILON: f64 = f64::EPSILON;

/// Below this, a chance may have been lost to underflow.
const UNDERFLOW: f64 = 1e-300;

/// How the distance between two tokens spreads on a ring.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub n: u64,
    pub d: f64,
    /// Whether time passes in steps.
    pub whole: bool,
}

impl Spread {
    /// The logarithm of how much of the k-th mode is left after a unit of time.
    fn ln_decay(self, k: u64) -> f64 {
        let (sin, cos) = libm::sincos(PI * k as f64 / self.n as f64);
        let rate = 4.0 * self.d * sin * sin;
        match self.whole {
            false => -rate,
            true if rate < 0.5 => libm::log1p(-rate),
            true => libm::log(cos * cos + (1.0 - 4.0 * self.d) * sin * sin),
        }
    }

    /// The time constant of the slowest mode.
    pub fn slowest(self) -> f64 {
        -1.0 / self.ln_decay(1)
    }

    /// Each mode that still matters at time `t`, with the logarithm of what is left of it.
    fn modes(self, t: f64) -> impl Iterator<Item = (u64, f64)> {
        let slowest = t * self.ln_decay(1);
        (1..=self.n / 2).map(move |k| (k, t * self.ln_decay(k))).take_while(move |&(_, left)| left > slowest - 46.0)
    }

    /// The tails from the full start, or from the `random` one: a product over the modes.
    pub fn product(self, random: bool, t: f64) -> Tails {
        let (mut ln_within, mut terms) = (0.0f64, 0.0f64);
        for (k, left) in self.modes(t) {
            let sin = libm::sin(PI * k as f64 / self.n as f64);
            let ln = left + if random { libm::log1p(-sin * sin) } else { 0.0 };
            ln_within += if ln > -0.7 { libm::log(-libm::expm1(ln)) } else { libm::log1p(-libm::exp(ln)) };
            terms += 1.0;
            if ln_within < -700.0 {
                return if t == 0.0 && !random {
                    Tails::NOT_YET
                } else {
                    Tails { within: Exact { value: 0.0, error: UNDERFLOW }, beyond: Exact::relative(1.0, EPSILON) }
                };
            }
        }
        let beyond = Exact::relative(-libm::expm1(ln_within), 8.0 * EPSILON * (2.0 + t / self.slowest()));
        let within = Exact::relative(libm::exp(ln_within), 8.0 * EPSILON * (terms + ln_within.abs() * terms.sqrt()));
        Tails { within, beyond: Exact { error: beyond.error + UNDERFLOW, ..beyond } }
    }
}

/// A start with fixed tokens, whose distribution is a Pfaffian of the chances that pairs have met.
pub struct Pairing {
    spread: Spread,
    /// The gaps in order, the widest last.
    gaps: Vec<u64>,
    /// The distinct distances from a token to a later one, in increasing order.
    distances: Vec<u64>,
    /// For each pair of tokens, row by row, the place of its distance.
    pairs: Vec<u32>,
    /// The least time in which the ring can stabilize.
    soonest: f64,
}

impl Pairing {
    /// For three or more tokens at increasing positions.
    pub fn new(spread: Spread, tokens: &[u32]) -> Self {
        let ends =
            tokens.iter().map(|&token| u64::from(token)).chain([u64::from(tokens[0]) + spread.n]).collect::<Vec<_>>();
        let mut gaps: Vec<u64> = ends.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let widest = (0..gaps.len()).max_by_key(|&i| gaps[i]).unwrap_or(0);
        gaps.rotate_left(widest + 1);
        let count = gaps.len();
        let running = |sum: &mut u64, gap: &u64| Some(*sum + gap).inspect(|next| *sum = *next);
        let all: Vec<u64> = (0..count).flat_map(|i| gaps[i..count - 1].iter().scan(0, running)).collect();
        let mut distances = all.clone();
        distances.sort_unstable();
        distances.dedup();
        let pairs = all.iter().map(|distance| distances.partition_point(|other| other < distance) as u32).collect();
        // All but one token must pair off, and a gap closes by at most one a step.
        let closing = |survivor: usize| (1..count).step_by(2).map(|i| gaps[(survivor + i) % count]).max();
        let soonest =
            if spread.whole { (0..count).filter_map(closing).min().unwrap_or(0) as f64 } else { f64::MIN_POSITIVE };
        Self { spread, gaps, distances, pairs, soonest }
    }

    /// The mean, if there are three tokens (McIver and Morgan 2005).
    pub fn mean_of_three(&self) -> Option<Exact> {
        let [a, b, c] = self.gaps[..] else { return None };
        Some(Exact::relative((a * b) as f64 * c as f64 / (self.spread.d * self.spread.n as f64), 4.0 * EPSILON))
    }

    /// The tails at a time that must be whole if the ring is synchronous.
    pub fn tails(&self, t: f64) -> Tails {
        if t < self.soonest { Tails::NOT_YET } else { self.smooth_tails(t) }
    }

    /// The tails as a smooth function of any time.
    pub fn smooth_tails(&self, t: f64) -> Tails {
        let (apart, error) = self.apart(t);
        let (count, order) = (self.gaps.len(), self.gaps.len() + 1);
        let mut shortfall = vec![0.0; order * order];
        let cells = (0..count).flat_map(|i| (i + 1..count).map(move |j| i * order + j));
        cells.zip(&self.pairs).for_each(|(cell, &place)| shortfall[cell] = apart[place as usize]);
        let (ln, growth) = ln_pfaffian(&mut shortfall, order, error);
        // The Pfaffian changes by about as much as each entry does.
        let error = self.pairs.len() as f64 * growth * error + UNDERFLOW;
        let tail = |value: f64| Exact { value: value.clamp(0.0, 1.0), error: error + 2.0 * EPSILON * value.abs() };
        Tails { within: tail(libm::exp(ln)), beyond: tail(-libm::expm1(ln)) }
    }

    /// For each distance, one less the matrix entry of a pair so far apart; and a bound on the error of each.
    ///
    /// The matrix's border of ones absorbs any multiple of the distance, which is used to keep these small.
    fn apart(&self, t: f64) -> (Vec<f64>, f64) {
        let n = self.spread.n;
        // Early on, a pair cannot tell the ring from a much smaller one, which has far fewer modes that matter.
        let reach = (9.0 * (2.0 * self.spread.d * t).sqrt()) as u64 + 20;
        let ring = Spread { n: n.min(reach.saturating_mul(2).saturating_add(1)), ..self.spread };
        let size = ring.n as f64;
        let weights: Vec<f64> =
            ring.modes(t).map(|(k, left)| 2.0 / size / libm::tan(PI * k as f64 / size) * libm::exp(left)).collect();
        let angle = |distance: u64| 2.0 * PI * distance as f64 / size;
        let accuracy = EPSILON * (12.0 + 4.0 * t / ring.slowest());

        let extent = self.distances[self.distances.len() - 1];
        if angle(extent) * weights.len() as f64 <= 2.0 {
            // Tokens in one tight cluster: the linear parts of the sines would cancel, so they are left out.
            let bend = |distance: u64| {
                (1..)
                    .zip(&weights)
                    .map(|(k, weight)| weight * sine_less_angle(f64::from(k) * angle(distance)))
                    .sum::<f64>()
            };
            return (self.distances.iter().map(|&distance| bend(distance)).collect(), accuracy * bend(extent).abs());
        }
        let waves = |distance: u64| {
            let (sin, cos) = libm::sincos(angle(distance));
            let turn =
                |(sum, s, c): (f64, f64, f64), weight: &f64| (sum + weight * s, s * cos + c * sin, c * cos - s * sin);
            weights.iter().fold((0.0, sin, cos), turn).0
        };
        let total: f64 = weights.iter().sum();
        if ring.n == n {
            return (self.distances.iter().map(|&distance| waves(distance)).collect(), accuracy * total);
        }
        let unmet = |distance: u64| if distance > reach { 1.0 } else { waves(distance) + 2.0 * distance as f64 / size };
        (
            self.distances.iter().map(|&distance| unmet(distance) + (1.0 - unmet(n - distance))).collect(),
            accuracy * total.max(1.0),
        )
    }
}

/// sin x − x without cancellation, for x up to 2.
fn sine_less_angle(x: f64) -> f64 {
    x * (1..=12).rev().fold(0.0, |sum, i| -(1.0 + sum) * x * x / f64::from(2 * i * (2 * i + 1)))
}
