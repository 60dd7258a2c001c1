//! When a fair ±1 walk first covers a given distance.
//!
//! By the ballot theorem it does so at move m with probability (distance / m)·P(the walk is there at
//! move m). The sampler proposes the Brownian passage time and corrects it by rejection.

use super::ziggurat::normal_beyond;
use super::{Stream, uniform};
use crate::numerics::factorial::ln_walk_probability;

/// The most by which the walk's probability exceeds its normal approximation: 1.216, at three moves out of three.
const EXCESS: f64 = 1.22;

/// That times √(2/π), the normal approximation's constant.
const CEILING: f64 = EXCESS * 0.797_884_560_802_865_4;

/// A walk makes a random number of moves, drawn by `total` and at most `most`. Given that it covers
/// `distance` at all, this is the move at which it first does, and the number that it makes.
pub fn first_passage(rng: &mut Stream, distance: u64, most: u64, total: impl Fn(&mut Stream) -> u64) -> (u64, u64) {
    let d = distance as f64;
    let widening = (d + 2.0) / d;
    let envelope = CEILING * widening * widening.sqrt();
    let least_z = d / (most as f64 + 2.0).sqrt();
    loop {
        let z = normal_beyond(rng, least_z);
        let time = (d / z) * (d / z);
        let (moves, total) = (distance + 2 * ((time - d) / 2.0) as u64, total(rng));
        if time < d || moves > total {
            continue;
        }
        let m = moves as f64;
        let height = uniform(rng) * envelope * m / (time * time.sqrt());
        if height * height * m < CEILING * CEILING && height < libm::exp(ln_walk_probability(m, d) + 0.5 * z * z) {
            return (moves, total);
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
                let (m, d) = (f64::from(moves), f64::from(distance));
                let normal = (2.0 / (std::f64::consts::PI * m)).sqrt().ln() - d * d / (2.0 * m);
                assert!(ln_walk_probability(m, d) < normal + EXCESS.ln(), "{distance} in {moves}");
            }
        }
    }

    #[test]
    fn passages_match_a_walk_worked_out_move_by_move() {
        for (distance, most) in [(1, 9), (2, 40), (5, 5), (7, 30), (12, 400), (40, 100)] {
            let mut alive = vec![0.0; distance + most + 2];
            alive[distance] = 1.0;
            let mut expected = vec![0.0];
            for _ in 0..most {
                expected.push(alive[1] / 2.0);
                let next =
                    |i: usize| if i == 0 { 0.0 } else { (alive[i - 1] + alive.get(i + 1).unwrap_or(&0.0)) / 2.0 };
                alive = (0..alive.len()).map(next).collect();
            }
            let total: f64 = expected.iter().sum();
            expected.iter_mut().for_each(|p| *p /= total);
            let (mut counts, mut rng) = (vec![0; most + 1], Streams::new(1, "passage").block(0));
            let mut draw = || first_passage(&mut rng, distance as u64, most as u64, |_| most as u64).0;
            (0..500_000).for_each(|_| counts[draw() as usize] += 1);
            assert_frequencies(&counts, &expected);
        }
    }
}
