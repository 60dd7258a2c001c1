//! Agreement with values from elsewhere. Each row of the file names its source.

use selfstab::sampler::Sampler;

use crate::support::{ALARM, Record, job, number, records, rows, sample};

fn references() -> Vec<Record> {
    records(include_str!("../data/reference-values.csv"))
}

/// About 150 intervals, each of which misses once in a million.
#[test]
fn sampled_means_agree() {
    for reference in &references() {
        let (arguments, truth) = (&reference["arguments"], number(reference, "value"));
        let large = arguments.contains("--n 999");
        let job = job(&format!("{arguments} --trials {}", if large { "5e4" } else { "4e5" }));
        let plain = (job.point.n() < 20).then(|| (sample(&job, &*job.model.plain(), 50_000), 0.08));
        for (tallies, resolution) in [(job.sample(&Sampler::default()).unwrap(), 0.03)].into_iter().chain(plain) {
            let row = job.rows(&tallies).into_iter().find(|row| row.measure == reference["measure"]).unwrap();
            let interval = row.interval_at(ALARM).unwrap();
            let (low, high) = (interval.low, interval.high.unwrap());
            assert!((low..=high).contains(&truth), "{arguments}: {low} to {high} misses {truth}");
            assert!(high - low < 2.0 * resolution * truth.max(0.1), "{arguments}: too few trials to notice an error");
        }
    }
}

#[test]
fn exact_values_agree_to_nine_digits() {
    for reference in references() {
        let (arguments, truth) = (&reference["arguments"], number(&reference, "value"));
        let row =
            rows(&format!("exact {arguments}")).into_iter().find(|row| row["measure"] == reference["measure"]).unwrap();
        assert!((number(&row, "exact") - truth).abs() <= 1e-9 * truth, "{arguments}: {} is not {truth}", row["exact"]);
    }
}
