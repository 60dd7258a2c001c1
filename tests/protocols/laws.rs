//! Exact values, and kernels against plain trials.

use selfstab::model::{Cancel, Kernel, Statistic};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::stats::Tally;

use crate::support::prepare;

/// The exact value of a row such as `time` or `time>3`, which must be good to seven digits.
#[track_caller]
pub fn exact(point: &str, label: &str) -> f64 {
    let (work, (measure, statistic)) = (prepare(&registry(), point), Statistic::parse(label).unwrap());
    let statistic = if label.ends_with(":sd") { Statistic::StdDev } else { statistic };
    let index = work.point.description().measure(measure.trim_end_matches(":sd")).unwrap();
    work.model.reach(index, statistic).unwrap();
    let exact = work.model.exact(index, &[statistic], &Cancel::new()).unwrap()[0];
    assert!(exact.error <= 1e-7 * exact.value, "{label} of {point}: {exact:?}");
    exact.value
}

#[track_caller]
pub fn assert_exact(point: &str, label: &str, truth: f64, tolerance: f64) {
    let value = exact(point, label);
    assert!((value - truth).abs() <= tolerance, "{label} of {point}: {value} is not {truth}");
}

/// Checks that a count of events in independent trials fits their chance.
#[track_caller]
pub fn assert_share(hits: u64, trials: u64, chance: f64) {
    let expected = trials as f64 * chance;
    assert!((hits as f64 - expected).abs() <= 5.0 * (expected * (1.0 - chance)).sqrt(), "{hits} against {expected}");
}

/// Compares the violations, and each measure's mean and whole distribution.
#[track_caller]
pub fn assert_kernel_is_plain(point: &str, trials: u64) {
    let work = prepare(&registry(), point);
    let sample = |kernel: &dyn Kernel| {
        Sampler::default().sample(kernel, &work.streams(), 256, trials, &work.empty_tallies()).unwrap()
    };
    let (tuned, plain) = (sample(&*work.model.tuned()), sample(&*work.model.plain()));
    let [a, b] = [tuned.violations(), plain.violations()].map(|count| count as f64);
    assert!((a - b).abs() <= 5.0 * (a + b).sqrt(), "{point}: {a} and {b} violations");
    for (tuned, plain) in tuned.measures().iter().zip(plain.measures()).filter(|(_, plain)| plain.count() > 0) {
        let [a, b] = [tuned, plain].map(|tally| tally.moments().unwrap());
        assert!((a.mean - b.mean).abs() <= 5.0 * a.std_error().hypot(b.std_error()), "{point}: {a:?} and {b:?}");
        // Smirnov's test, which is exceeded with chance 2·exp(−gap²/trials).
        let up_to =
            |tally: &Tally, limit| tally.cells().filter(|cell| cell.low <= limit).map(|cell| cell.count).sum::<u64>();
        let gap = plain.cells().map(|cell| up_to(tuned, cell.high).abs_diff(up_to(plain, cell.high))).max().unwrap();
        assert!(gap * gap <= 15 * trials, "{point}: the distributions are {gap} trials apart");
    }
}
