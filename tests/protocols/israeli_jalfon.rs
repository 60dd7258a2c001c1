//! Israeli and Jalfon's ring.

use selfstab::model::{Block, Cancel, Event, Exact, Kernel, Number, Statistic};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::stats::HistogramCell;
use selfstab::sweep::PreparedJob;

use crate::support::{prepare, refusal, sample, watch};

fn prepared(options: &str) -> PreparedJob {
    prepare(&registry(), &format!("israeli-jalfon {options}"))
}

/// Exact statistics of the time.
fn exact_time(options: &str, statistics: &[Statistic]) -> Vec<Exact> {
    prepared(options).model.exact(0, statistics, &Cancel::new()).unwrap()
}

/// The histogram of the times that a kernel samples.
fn histogram(job: &PreparedJob, kernel: &dyn Kernel, trials: u64) -> Vec<HistogramCell> {
    let block_size = job.model.block_size();
    let tallies = Sampler::default().sample(kernel, &job.streams(), block_size, trials, &job.empty_tallies()).unwrap();
    tallies.measures()[0].cells().collect()
}

/// The number of trials in the cells that begin at or before `time`.
fn trials_within(histogram: &[HistogramCell], time: u64) -> f64 {
    histogram.iter().filter(|cell| cell.low <= time).map(|cell| cell.count).sum::<u64>() as f64
}

/// Smirnov's test of the kernel at one point against the plain trial at another, with a false alarm in a million.
/// The kernel runs three times as many `trials`.
fn kernel_agrees(tuned: &PreparedJob, plain: &PreparedJob, trials: u64) -> bool {
    let tuned_times = histogram(tuned, &*tuned.model.tuned(), 3 * trials);
    let plain_times = histogram(plain, &*plain.model.plain(), trials);
    let mut distance = 0.0f64;
    for &HistogramCell { high, .. } in plain_times.iter().step_by(5) {
        let difference = trials_within(&tuned_times, high) / 3.0 - trials_within(&plain_times, high);
        distance = distance.max(difference.abs());
    }
    let critical_distance = (2e6f64.ln() / 2.0 * 4.0 / 3.0 * trials as f64).sqrt();
    distance < critical_distance
}

#[test]
fn the_means_are_the_model_checker_s() {
    for (options, mean) in
        [("--n 5 --start full", 10.0), ("--n 9 --start tokens:0/3/6", 27.0), ("--n 10 --start tokens:0/1/4/8", 35.0)]
    {
        let results = sample(&format!("israeli-jalfon {options}"));
        results.assert_mean("time", mean).assert_claims(&["israeli-jalfon-gaps", "israeli-jalfon-worst"]);
        assert_eq!(results.row("time").exact_digits(), Some(mean));
    }
}

#[test]
fn leaps_give_the_mean_that_the_gaps_predict() {
    for (n, start, gaps) in [
        (400, "spaced:2", vec![200, 200]),
        (200, "tokens:0/20/100/199", vec![20, 80, 99, 1]),
        (250, "full", vec![1; 250]),
        (9999, "equilateral", vec![3333; 3]),
        (20_000, "spaced:10", vec![2000; 10]),
        (1_000_000, "gaps:1/2/5", vec![125_000, 250_000, 625_000]),
    ] {
        let mean = (n * n - gaps.iter().map(|gap| gap * gap).sum::<u64>()) as f64 / 2.0;
        let results = sample(&format!("israeli-jalfon --n {n} --start {start} --trials 8000"));
        assert_eq!(results.assert_mean("time", mean).row("time").exact_digits(), Some(mean));
    }
}

/// The cut trials end in their first few leaps, so that they test how the moves of a pair that meets are counted.
#[test]
fn the_kernel_has_the_law_of_the_plain_trial() {
    for (options, trials) in [
        ("--n 8 --start random", 40_000),
        ("--n 64", 8000),
        ("--n 100 --start full", 2500),
        ("--n 400 --start tokens:0/4 --censor-at 3000", 20_000),
        ("--n 90 --start tokens:0/2/12/89 --censor-at 600", 20_000),
    ] {
        assert!(kernel_agrees(&prepared(options), &prepared(options), trials), "{options}");
    }
    assert!(!kernel_agrees(&prepared("--n 20"), &prepared("--n 21"), 20_000));
}

#[test]
fn every_start_agrees_with_its_exact_mean_and_tails() {
    let starts = "equilateral,full,random,flip:1,flip:2,spaced:1,spaced:2";
    let results = sample(&format!("israeli-jalfon --n 2,3,6,7 --start {starts} --within 9 --beyond 40 --trials 20000"));
    assert!(results.rows.iter().all(|row| row.exact.is_some()));
    results.assert_claims(&["israeli-jalfon-worst"]);
    sample("israeli-jalfon --n 4 --start bits:0011").assert_mean("time", 4.0);
}

#[test]
fn the_chain_agrees_with_the_formulas() {
    // On a ring of three, each step after the first ends the trial with chance 1/2.
    let asked =
        [Statistic::StdDev, Statistic::Beyond(Number::whole(101)), Statistic::Quantile(Number::fraction(9, 10))];
    for (exact, truth) in exact_time("--n 3", &asked).into_iter().zip([2f64.sqrt(), 0.5f64.powi(100), 5.0]) {
        assert!((exact.value - truth).abs() <= exact.error, "{exact:?}");
        assert!(exact.error < 1e-10 * truth, "{exact:?}");
    }

    // The chain's upper tails add up to the formula's mean.
    let tails: Vec<_> = (0..600).map(|t| Statistic::Beyond(Number::whole(t))).collect();
    for options in ["--n 8 --start random", "--n 7 --start flip:2", "--n 8 --start tokens:0/1/4/6"] {
        let sum: f64 = exact_time(options, &tails).iter().map(|tail| tail.value).sum();
        assert!((sum - exact_time(options, &[Statistic::Mean])[0].value).abs() < 1e-9, "{options}");
    }
}

#[test]
fn each_step_moves_one_token_to_a_neighbour() {
    let mut expected: Vec<usize> = (0..6).collect();
    let mut steps = 0;
    let outcome = watch(&prepared("--n 6 --start full"), 0, |_, event| match event {
        Event::Moved { from, to } => {
            assert!(expected.contains(&from));
            assert!([1, 5].contains(&from.abs_diff(to)));
            expected.retain(|&holder| holder != from && holder != to);
            expected.push(to);
            expected.sort_unstable();
            steps += 1;
        }
        Event::Tokens(holders) => assert_eq!(holders, expected),
        _ => {}
    });
    assert_eq!(expected.len(), 1);
    assert_eq!(outcome.value(0), Some(steps));
}

#[test]
fn a_warm_kernel_hardly_allocates() {
    let job = prepared("--n 300 --start random");
    let kernel = job.model.tuned();
    let mut tallies = job.empty_tallies();
    let streams = job.streams();
    let cancel = Cancel::new();
    let block =
        Block { streams: &streams, index: 0, first: 0, trials: 300, instructions: Default::default(), cancel: &cancel };
    let mut worker = kernel.worker();
    worker(&block, &mut tallies);
    let allocations = allocation_counter::measure(|| worker(&Block { index: 1, ..block }, &mut tallies));
    assert!(allocations.count_total < 30);
}

#[test]
fn only_herman_needs_an_odd_number_of_tokens() {
    assert!(refusal("herman --n 9 --start spaced:4").contains("use an odd number"));
    assert!(refusal("israeli-jalfon --n 9 --start spaced:0").contains("at least one"));
    assert!(refusal("israeli-jalfon --n 4 --start bits:0101").contains("at least one"));
    assert!(refusal("israeli-jalfon --n 4 --start tokens:0/4").contains("positions 0 to 3"));
}
