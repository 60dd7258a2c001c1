//! Statistical assertions for unit tests. Each has a false-alarm rate of one in a million.

use std::ops::Range;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::random::{Stream, Streams};

#[derive(Default)]
struct PooledCell {
    seen: f64,
    expected: f64,
}

/// Pearson's test, with neighbouring cells pooled until each expects 50 counts.
#[track_caller]
pub fn assert_frequencies(counts: &[u64], probabilities: &[f64]) {
    let total = counts.iter().sum::<u64>() as f64;
    let mut cells = vec![PooledCell::default()];
    let mut unassigned = total;
    for (&count, &probability) in counts.iter().zip(probabilities) {
        assert!(probability > 0.0 || count == 0, "an impossible outcome occurred");
        let cell = cells.last_mut().unwrap();
        cell.seen += count as f64;
        cell.expected += probability * total;
        unassigned -= probability * total;
        if cell.expected >= 50.0 && unassigned >= 50.0 {
            cells.push(PooledCell::default());
        }
    }
    let statistic: f64 = cells.iter().map(|PooledCell { seen, expected }| (seen - expected).powi(2) / expected).sum();
    let p = ChiSquared::new((cells.len() - 1).max(1) as f64).unwrap().sf(statistic);
    assert!(p > 1e-6, "chi-squared is {statistic:.1} on {} cells", cells.len());
}

/// Compares `draws` variates with `cdf` on 200 cells across `range`, and one on either side.
#[track_caller]
pub fn assert_law(draws: u64, range: Range<f64>, mut draw: impl FnMut(&mut Stream) -> f64, cdf: impl Fn(f64) -> f64) {
    let edges: Vec<f64> = (0..200).map(|i| range.start + (range.end - range.start) * f64::from(i) / 200.0).collect();
    let mut counts = vec![0; edges.len() + 1];
    let mut rng = Streams::new(1, "law").block(0);
    for _ in 0..draws {
        let x = draw(&mut rng);
        counts[edges.partition_point(|&edge| edge < x)] += 1;
    }
    let cumulative: Vec<f64> = [0.0].into_iter().chain(edges.iter().map(|&edge| cdf(edge))).chain([1.0]).collect();
    assert_frequencies(&counts, &cumulative.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());
}
