//! The move at which a fair ±1 walk first covers a given distance.
//!
//! Let P(m, d) be the probability that the walk is at d after m moves. By the ballot theorem it gets there for the
//! first time at move m with probability (d / m)·P(m, d).
//!
//! The sampler proposes the passage time of a Brownian motion, t = (d / z)² for a normal variate z, and rounds it down
//! to a move m with the parity of d. The ratio of the walk's law to the proposal's is then proportional to
//!
//! ```text
//! P(m, d)·exp(z²/2)·t^1.5 / m,
//! ```
//!
//! and rejection corrects for it. The first two factors are at most `CEILING / √m`, and t / m is below (d + 2) / d, so
//! the ratio is at most `CEILING·((d + 2) / d)^1.5`.

use super::Stream;
use super::uniform::uniform;
use super::ziggurat::normal_tail;
use crate::numerics::factorial::ln_walk_probability;

/// A bound on the ratio of P(m, d) to its normal approximation. The ratio peaks at 1.216, for three moves out of three.
const MAX_EXCESS: f64 = 1.22;

/// √(2/π), the constant of the normal approximation.
const SQRT_2_OVER_PI: f64 = 0.797_884_560_802_865_4;

/// P(m, d) is at most this times exp(−d²/2m) / √m.
const CEILING: f64 = MAX_EXCESS * SQRT_2_OVER_PI;

/// A walk that covered its distance.
pub struct FirstPassage {
    /// The move at which the walk first covered the distance, counted from 1.
    pub at_move: u64,
    /// How many moves the walk made in all.
    pub total_moves: u64,
}

/// Draws a walk's first passage, given that it covers `distance` at all.
///
/// The walk makes a random number of moves, which `draw_total_moves` draws and which is at most `max_moves`.
pub fn first_passage(
    rng: &mut Stream,
    distance: u64,
    max_moves: u64,
    draw_total_moves: impl Fn(&mut Stream) -> u64,
) -> FirstPassage {
    let d = distance as f64;
    let max_rounding = (d + 2.0) / d;
    let max_ratio = CEILING * max_rounding * max_rounding.sqrt();
    // A smaller z would propose a move beyond `max_moves`.
    let min_z = d / (max_moves as f64 + 2.0).sqrt();
    loop {
        let z = normal_tail(rng, min_z);
        let t = (d / z) * (d / z);
        let at_move = distance + 2 * ((t - d) / 2.0) as u64;
        let total_moves = draw_total_moves(rng);
        if t < d || at_move > total_moves {
            continue;
        }
        // The proposal is accepted if this height is below P(m, d)·exp(z²/2). The ceiling rejects some cheaply.
        let m = at_move as f64;
        let height = uniform(rng) * max_ratio * m / (t * t.sqrt());
        let is_below_ceiling = height * height * m < CEILING * CEILING;
        if is_below_ceiling && height < libm::exp(ln_walk_probability(m, d) + 0.5 * z * z) {
            return FirstPassage { at_move, total_moves };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;
    use crate::testing::assert_frequencies;

    #[test]
    fn the_envelope_covers_the_walk() {
        for moves in (1..600u32).chain([10_000, 1_000_001]) {
            for distance in (1..=moves).rev().step_by(2) {
                let m = f64::from(moves);
                let d = f64::from(distance);
                let ln_normal = (2.0 / (std::f64::consts::PI * m)).sqrt().ln() - d * d / (2.0 * m);
                assert!(ln_walk_probability(m, d) < ln_normal + MAX_EXCESS.ln(), "{distance} in {moves}");
            }
        }
    }

    /// The probability of a first passage at each move, given that there is one within `max_moves`.
    fn passage_probabilities(distance: usize, max_moves: usize) -> Vec<f64> {
        // Entry i is the probability that the walk is i short of its goal, and has not been there yet.
        let mut on_the_way = vec![0.0; distance + max_moves + 2];
        on_the_way[distance] = 1.0;
        let mut passages = vec![0.0];
        for _ in 0..max_moves {
            passages.push(on_the_way[1] / 2.0);
            let mut next = vec![0.0; on_the_way.len()];
            for short in 1..next.len() {
                next[short] = (on_the_way[short - 1] + on_the_way.get(short + 1).unwrap_or(&0.0)) / 2.0;
            }
            on_the_way = next;
        }
        let total: f64 = passages.iter().sum();
        passages.iter().map(|probability| probability / total).collect()
    }

    #[test]
    fn passages_match_a_walk_worked_out_move_by_move() {
        for (distance, max_moves) in [(1, 9), (2, 40), (5, 5), (7, 30), (12, 400), (40, 100)] {
            let mut rng = Streams::new(1, "passage").block(0);
            let mut counts = vec![0; max_moves + 1];
            for _ in 0..500_000 {
                let passage = first_passage(&mut rng, distance as u64, max_moves as u64, |_| max_moves as u64);
                counts[passage.at_move as usize] += 1;
            }
            assert_frequencies(&counts, &passage_probabilities(distance, max_moves));
        }
    }
}
