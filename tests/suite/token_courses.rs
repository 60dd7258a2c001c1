//! The tokens over time, in each tuned path. Each of the 3,000 or so comparisons fails once in a million.

use std::collections::BTreeMap;

use selfstab::model::{Block, Cancel, Kernel, Protocol, Statistic, Tallies};
use selfstab::protocols::Herman;
use selfstab::random::InstructionSet;
use selfstab::sweep::PreparedJob;
use selfstab::tokens::Engine;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::home::Home;
use crate::support::{ALARM, job, jobs, number, records, records_in, rows, same_frequencies, sample, selfstab, study};

/// A mean is compared only if its trials add up to this much variance, so that it is nearly normal.
const MIN_TOTAL_VARIANCE: f64 = 300.0;

const MOTIONS: &str = "--schedule sync,async --variant pass,bit --r 0.5,0.3";

/// How often each count of tokens came up at one time.
type Frequencies = BTreeMap<u64, f64>;

/// The job's own kernel, and for Herman's ring each of the others.
fn for_each_kernel(job: &PreparedJob, mut check: impl FnMut(&dyn Kernel, &str)) {
    check(&*job.model.tuned(), "its own kernel");
    if job.point.description().name != "herman" {
        return;
    }
    let herman = Herman::new(&job.point).unwrap();
    if job.point.is("count", "moves") {
        return check(&herman.counting_kernel(), "the counting kernel");
    }
    for engine in [Engine::Crowded, Engine::Near, Engine::Far, Engine::FarLanes] {
        check(&herman.kernel_preferring(engine), &format!("{engine:?}"));
    }
}

/// A course keeps only sums, so each trial gets a block of its own, and is read from what it adds to them.
/// A trial that was stopped counts as 0.
fn frequencies(job: &PreparedJob, kernel: &dyn Kernel, trials: std::ops::Range<u64>) -> Vec<Frequencies> {
    let mut tallies = job.empty_tallies();
    let times = tallies.course().times().len();
    let mut frequencies = vec![Frequencies::new(); times];
    let mut sums = vec![0; times];
    let mut worker = kernel.worker();
    let streams = &job.streams();
    let instructions = InstructionSet::default();
    let cancel = &Cancel::new();
    for index in trials {
        worker(&Block { streams, index, first: index, trials: 1, instructions, cancel }, &mut tallies);
        for time in 0..times {
            let moments = tallies.course().moments(0, time);
            let sum = moments.map_or(0, |moments| (moments.mean * moments.count as f64).round() as u64);
            *frequencies[time].entry(sum - sums[time]).or_default() += 1.0;
            sums[time] = sum;
        }
    }
    frequencies
}

fn assert_laws_of_plain_trials(arguments: &str, trials: u64) {
    for job in jobs(arguments) {
        let plain = frequencies(&job, &*job.model.plain(), 0..trials);
        for_each_kernel(&job, |kernel, name| {
            let mut compared = 0;
            for (time, (plain, tuned)) in plain.iter().zip(frequencies(&job, kernel, trials..2 * trials)).enumerate() {
                let Some(p) = same_frequencies([plain, &tuned]) else { continue };
                assert!(p > ALARM, "{} on {name}, time number {time}: p = {p:e}", job.point);
                compared += 1;
            }
            assert!(compared > 0, "{} has no law to compare", job.point);
        });
    }
}

/// Each trial must give one value at each time, and `expected` gives the mean with its own variance.
fn assert_means(job: &PreparedJob, tallies: &Tallies, name: &str, expected: impl Fn(usize) -> (f64, f64)) {
    let course = tallies.course();
    let trials = tallies.measures()[0].count();
    let max_deviation = Normal::standard().inverse_cdf(1.0 - ALARM / 2.0);
    for time in 0..course.times().len() {
        let moments = course.moments(0, time).unwrap();
        assert_eq!(moments.count, trials, "{} on {name}", job.point);
        let (mean, variance_of_mean) = expected(time);
        let variance = moments.std_dev.powi(2).max(MIN_TOTAL_VARIANCE / trials as f64);
        let deviation = (moments.mean - mean) / (variance / trials as f64 + variance_of_mean).sqrt();
        assert!(deviation.abs() < max_deviation, "{} on {name}, time number {time}: {deviation}", job.point);
    }
}

fn exact_means(job: &PreparedJob) -> Vec<f64> {
    let watch = job.point.description().measure("tokens").unwrap();
    let statistics: Vec<_> = job.sampling.at.iter().copied().map(Statistic::At).collect();
    job.model.exact(watch, &statistics, &Cancel::new()).unwrap().iter().map(|exact| exact.value).collect()
}

fn assert_exact_means(arguments: &str, trials: u64) {
    for job in jobs(arguments) {
        let exact = exact_means(&job);
        for_each_kernel(&job, |kernel, name| {
            assert_means(&job, &sample(&job, kernel, trials), name, |time| (exact[time], 0.0));
        });
    }
}

/// For rings on which some engines would take too long.
fn assert_exact_means_of_own_kernel(arguments: &str, trials: u64) {
    for job in jobs(arguments) {
        let exact = exact_means(&job);
        assert_means(&job, &sample(&job, &*job.model.tuned(), trials), "its own kernel", |time| (exact[time], 0.0));
    }
}

#[test]
fn every_engine_has_the_law_of_the_plain_trials() {
    for count in ["", "--count moves"] {
        assert_laws_of_plain_trials(&format!("herman --n 11 {MOTIONS} --start full,flip:3 --at 0,1,3,9 {count}"), 3000);
        assert_laws_of_plain_trials(&format!("herman --n 67 {MOTIONS} --start random --at 0,1,6,50 {count}"), 1000);
    }
    assert_laws_of_plain_trials("israeli-jalfon --n 12,60 --start full,spaced:4 --at 0,7,25,150,400", 2000);
    assert_laws_of_plain_trials("herman-reducer --n 15 --p 0.05,0.9 --q 0.007,0.1 --at 0,3,20,90", 2000);
    assert_laws_of_plain_trials("herman-reducer --n 15 --q 0.007,0.1 --max-steps 30 --at 10,30,31", 2000);
    assert_laws_of_plain_trials("dijkstra --n 9 --schedule random,sync --states 3,9 --at 0,2,7,18", 3000);
}

#[test]
fn every_engine_has_the_exact_means() {
    let motions = "--schedule sync,async --r 0.5,0.3";
    for count in ["", "--count moves"] {
        let starts = "--start full,random,flip:2,equilateral,scattered:5";
        assert_exact_means(&format!("herman --n 11 {motions} {starts} --at 0,0.2,0.5,1,2,5,20 {count}"), 30_000);
        assert_exact_means(&format!("herman --n 67 {motions} --start full --at 0.1,1,3,9,30,99,400 {count}"), 5000);
    }
    assert_exact_means("herman --n 3,5 --schedule async --start full,random --at 0,0.05,0.2,0.5,1,2", 30_000);
    assert_exact_means("herman --n 33 --r 0.02,0.9 --start random --at 1,4,16,64,256", 10_000);
    assert_exact_means("herman --n 33 --schedule async --rate 3 --start full --at 0.01,0.1,1 --censor-at 1", 10_000);
    assert_exact_means(&format!("herman --n 33 {motions} --start full --at 1..12 --censor-at 12"), 10_000);
}

/// A leap here is far longer than the distance between the times, so nearly every meeting must be given its own.
#[test]
fn meetings_within_long_leaps_have_their_times() {
    for count in ["", "--count moves"] {
        let sweep = format!("herman --n 2001 --start tokens:0/9/500/520/1000/1005/1500 {count}");
        assert_exact_means_of_own_kernel(&format!("{sweep} --r 0.5,0.8 --at 10..3000:x2"), 30_000);
        assert_exact_means_of_own_kernel(&format!("{sweep} --schedule async --at 2..600:x2"), 30_000);
    }
    let large = "herman --n 3001 --schedule sync,async --start full,flip:40 --at 0.1,1,3,10,100,1000,10000,100000";
    assert_exact_means_of_own_kernel(large, 2000);
    assert_exact_means_of_own_kernel("herman --n 201 --schedule async --start full,random --at 0.01..30:x2", 10_000);
}

#[test]
fn the_other_rings_have_the_means_of_their_chains() {
    for count in ["", "--count moves"] {
        let starts = "--start full,random,flip:2,worst";
        assert_exact_means(&format!("herman --n 11 --variant bit --r 0.3 {starts} --at 0,1,2,5,20,60 {count}"), 30_000);
    }
    for sweep in [
        "israeli-jalfon --n 2,11,12 --start full,random,flip:2 --at 0,1,2.5,9,30,90",
        "israeli-jalfon --n 19,41 --start equilateral,flip:1,scattered:4,tokens:0/1/3/12 --at 0,1,9,90,300,900",
        "israeli-jalfon --n 150 --start gaps:1/3/10,tokens:0/30 --at 30..4000:x2",
        "herman-reducer --n 7 --p 0.05,0.9 --q 0.007,0.1 --at 0,3,20,90",
        // With few states a synchronous ring can cycle, and then keeps its tokens.
        "dijkstra --n 7 --schedule random,sync --states 2,3,7 --at 0,1,2,7,14,15,1000",
    ] {
        assert_exact_means_of_own_kernel(sweep, 30_000);
    }
}

/// The near engine is exact, and fast enough to stand in for the plain trial where clear leaps are long.
#[test]
fn clear_leaps_of_bit_agree_with_the_near_engine() {
    for job in jobs("herman --n 301 --variant bit --r 0.3 --start tokens:0/1/100/103/200,flip:9 --at 1..9000:x3") {
        let herman = Herman::new(&job.point).unwrap();
        let near = sample(&job, &herman.kernel_preferring(Engine::Near), 10_000);
        let expected = |time| {
            let moments = near.course().moments(0, time).unwrap();
            (moments.mean, moments.std_dev.powi(2) / moments.count as f64)
        };
        assert_means(&job, &sample(&job, &herman.kernel_preferring(Engine::Far), 10_000), "clear leaps", expected);
        assert_means(&job, &sample(&job, &herman.counting_kernel(), 10_000), "the counting kernel", expected);
    }
}

#[test]
fn a_course_leaves_the_other_measures_as_they_are() {
    for sweep in [
        format!("herman --n 11,99,1001 {MOTIONS} --start random,spaced:7"),
        format!("herman --n 11,301 {MOTIONS} --start random --count moves"),
        format!("herman --n 99 {MOTIONS} --start full --censor-at 512"),
        "israeli-jalfon --n 20,400 --start full".to_owned(),
        "herman-reducer --n 15 --q 0.007,0.1".to_owned(),
        "dijkstra --n 9 --schedule random,sync".to_owned(),
    ] {
        for (without, with) in jobs(&sweep).iter().zip(jobs(&format!("{sweep} --at 1..512:x2"))) {
            let [without, with] = [without, &with].map(|job| sample(job, &*job.model.tuned(), 300));
            assert_eq!(without.measures(), with.measures(), "{sweep}");
        }
    }
}

#[test]
fn a_full_ring_thins_out_as_the_walk_from_one_says() {
    let rows = rows("exact herman --n 101 --start full --at 10,100");
    for (measure, expected, last_digit) in [("tokens@10", 17.7959, 1e-4), ("tokens@100", 5.69120, 1e-5)] {
        let row = rows.iter().find(|row| row["measure"] == measure).unwrap();
        assert!((number(row, "exact") - expected).abs() <= last_digit / 2.0, "{row:?}");
    }
}

#[test]
fn the_comparison_notices_a_course_that_is_one_step_late() {
    let job = job("herman --n 11 --start full --at 2,3");
    let laws = frequencies(&job, &*job.model.tuned(), 0..3000);
    assert!(same_frequencies([&laws[0], &laws[1]]).unwrap() < ALARM);
}

#[test]
fn two_merging_tokens_last_as_long_as_their_gap_stays_open() {
    // A gap of 1 closes at the first move with chance 1/2, and at the third with chance 1/8.
    let rows = rows("exact israeli-jalfon --n 18,1000 --start tokens:0/1 --at 0,1,2,3 --means-only");
    let course = rows.iter().filter(|row| row["base_measure"] == "tokens");
    assert_eq!(course.map(|row| number(row, "exact")).collect::<Vec<_>>(), [[2.0, 1.5, 1.5, 1.375]; 2].concat());
}

#[test]
fn a_course_beyond_exact_reach_is_refused() {
    for (point, limit) in [
        ("herman --n 29 --variant bit --r 0.3", "up to n = 27"),
        ("israeli-jalfon --n 19 --start random", "or from a few tokens"),
        ("israeli-jalfon --n 1025", "three up to n = 1024"),
        ("dijkstra --n 9", "at most 2097152"),
    ] {
        let run = selfstab(&format!("exact {point} --at 5"));
        assert!(run.status == 2 && run.stderr.contains(limit), "{point}: {}", run.stderr);
    }
}

#[test]
fn stopping_trials_never_biases_a_mean() {
    // Up to the time at which they are stopped, all trials count.
    for point in ["israeli-jalfon --n 12 --start full", "dijkstra --n 7", "herman-reducer --n 7"] {
        assert_exact_means_of_own_kernel(&format!("{point} --at 1,5,8 --censor-at 8"), 30_000);
    }
    let bit = "herman --n 13 --variant bit --r 0.3 --start full --at 1,5,8 --censor-at 8";
    assert_exact_means(bit, 30_000);
    assert_exact_means("herman --n 33 --schedule sync,async --start full --count moves --at 1,8 --censor-at 8", 9000);
    assert_exact_means_of_own_kernel("herman --n 2001 --schedule sync,async --at 4e4,9e4 --censor-at 9e4", 30_000);
    assert_exact_means_of_own_kernel("herman-reducer --n 7 --q 0.007,0.1 --max-steps 8 --at 7,8", 30_000);

    // After that there is no mean.
    assert_eq!(selfstab("run herman --n 9 --at 9 --censor-at 8").status, 2);
    let rows = rows("run herman-reducer --n 7 --max-steps 8 --at 9 --trials 1000");
    assert_eq!(rows[1]["measure"], "tokens@9");
    assert!(rows[1]["mean"].is_empty() && rows[1]["censored"] == rows[0]["censored"], "{:?}", rows[1]);
}

const STORED_SWEEP: &str = "herman,israeli-jalfon,dijkstra --n 7,21";

#[test]
fn a_folder_resumes_and_merges_a_course() {
    let home = Home::new();
    let command = format!("run {STORED_SWEEP} --at 0,3,40 --format csv");
    let whole = home.run(&format!("{command} --trials 30001 --out whole")).stdout;
    assert_eq!(whole, home.run(&format!("{command} --trials 30001")).stdout);

    home.run(&format!("{command} --trials 9000 --out grown"));
    assert_eq!(home.run(&format!("{command} --trials 30001 --out grown")).stdout, whole);
    home.assert_same("whole", "grown");

    for index in 0..3 {
        home.run(&format!("{command} --trials 30001 --shard {index}/3 --out shard{index}"));
    }
    home.run("merge shard2 shard0 shard1 --out merged");
    home.assert_same("whole", "merged");
}

#[test]
fn a_folder_never_takes_one_course_for_another() {
    let home = Home::new();
    let run = |options: &str| home.run(&format!("run {STORED_SWEEP} --trials 5000 --format csv {options}")).stdout;
    for times in ["--at 3,40", "", "--at 3,41", "--at 40"] {
        assert_eq!(run(&format!("{times} --out kept")), run(times), "{times}");
    }
    let parts = home.parts("kept");
    assert_eq!(run("--at 40,3 --out kept"), run("--at 40,3"));
    assert_eq!(home.parts("kept"), parts, "nothing was missing");

    let stored = home.table("kept/summary.csv");
    let means_of = |measure: &str| {
        let rows = stored.iter().filter(|row| row["measure"] == measure && row["point"] == "herman --n 21");
        rows.map(|row| number(row, "mean")).collect::<Vec<_>>()
    };
    assert!(["time", "tokens@3", "tokens@40", "tokens@41"].iter().all(|measure| !means_of(measure).is_empty()));
}

#[test]
fn a_course_is_drawn_and_fitted_over_time() {
    let home = Home::new();
    let run = home.run("run herman --n 101,1001 --start full --at 1..1e5:x2 --trials 2000 --out d");
    // By the last times all trials on the smaller ring have ended, and those rows still have both limits.
    assert!(run.stderr.contains("course.png") && !run.stderr.contains("limit is unknown"), "{}", run.stderr);
    assert!(home.table("d/summary.csv").iter().all(|row| !row["ci_high"].is_empty()));

    home.run("plot d --out decay.svg");
    let figure = home.text("decay.svg");
    assert!(["time t", "mean tokens", "N = 1001"].iter().all(|label| figure.contains(label)));

    let laws = records(&home.run("fit d --where measure=tokens --format csv").stdout);
    assert_eq!(laws.len(), 2);
    assert!(laws.iter().all(|law| (number(law, "exponent") + 0.5).abs() < 0.03), "{laws:?}");
}

#[test]
fn a_point_in_two_sweeps_gets_the_rows_of_both() {
    let (folder, run) = study(
        "[[sweep]]\nprotocol = 'herman'\nn = [5, 7]\ntrials = 3000\nbeyond = 'n^2'\n\
         [[sweep]]\nprotocol = 'herman'\nn = [7, 9]\ntrials = 1000\nat = [2, 'n']\n",
    );
    assert_eq!(run.status, 0, "{}", run.stderr);
    let rows = records_in(folder.path().join("results/mine/summary.csv"));
    let found = |n: &str| {
        let of_size = rows.iter().filter(|row| row["n"] == n);
        of_size.map(|row| format!("{} {}", row["measure"], row["trials"])).collect::<Vec<_>>()
    };
    assert_eq!(found("5"), ["time 3000", "time>n^2 3000"]);
    assert_eq!(found("7"), ["time 3000", "time>n^2 3000", "tokens@2 3000", "tokens@n 3000"]);
    assert_eq!(found("9"), ["time 1000", "tokens@2 1000", "tokens@n 1000"]);
}
