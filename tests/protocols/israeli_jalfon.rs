use selfstab::model::{Block, Cancel, Event, Kernel, Number, Statistic, Tallies};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::sweep::PreparedJob;

use crate::support::{prepare, refusal, sample, watch};

fn work(options: &str) -> PreparedJob {
    prepare(&registry(), &format!("israeli-jalfon {options}"))
}

fn tallies(work: &PreparedJob, kernel: &dyn Kernel, trials: u64) -> Tallies {
    Sampler::default().sample(kernel, &work.streams(), work.model.block_size(), trials, &work.empty_tallies()).unwrap()
}

/// Smirnov's test of the kernel at one point against the plain trial at another, with a false alarm in a million.
fn agree(tuned: &PreparedJob, plain: &PreparedJob, trials: u64) -> bool {
    let both = [tallies(tuned, &*tuned.model.tuned(), 3 * trials), tallies(plain, &*plain.model.plain(), trials)];
    let cells = both.each_ref().map(|tallies| tallies.measures()[0].cells().collect::<Vec<_>>());
    let within = |side: usize, t| cells[side].iter().filter(|cell| cell.0 <= t).map(|cell| cell.2).sum::<u64>() as f64;
    let distance = cells[1].iter().step_by(5).map(|cell| (within(0, cell.1) / 3.0 - within(1, cell.1)).abs());
    distance.fold(0.0, f64::max) < (2e6f64.ln() / 2.0 * 4.0 / 3.0 * trials as f64).sqrt()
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
        assert!(agree(&work(options), &work(options), trials), "{options}");
    }
    assert!(!agree(&work("--n 20"), &work("--n 21"), 20_000));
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
    let exact = |options, statistics: &[Statistic]| work(options).model.exact(0, statistics, &Cancel::new()).unwrap();
    // After the first step, each ends the trial with chance 1/2.
    let asked =
        [Statistic::StdDev, Statistic::Beyond(Number::whole(101)), Statistic::Quantile(Number::fraction(9, 10))];
    for (exact, truth) in exact("--n 3", &asked).into_iter().zip([2f64.sqrt(), 0.5f64.powi(100), 5.0]) {
        assert!((exact.value - truth).abs() <= exact.error && exact.error < 1e-10 * truth, "{exact:?}");
    }
    let tails: Vec<_> = (0..600).map(|t| Statistic::Beyond(Number::whole(t))).collect();
    for options in ["--n 8 --start random", "--n 7 --start flip:2", "--n 8 --start tokens:0/1/4/6"] {
        let sum: f64 = exact(options, &tails).iter().map(|tail| tail.value).sum();
        assert!((sum - exact(options, &[Statistic::Mean])[0].value).abs() < 1e-9, "{options}");
    }
}

#[test]
fn each_step_moves_one_token_to_a_neighbour() {
    let (mut expected, mut steps) = ((0..6).collect::<Vec<_>>(), 0);
    let outcome = watch(&work("--n 6 --start full"), 0, |_, event| match event {
        Event::Moved { from, to } => {
            assert!(expected.contains(&from) && [1, 5].contains(&from.abs_diff(to)));
            expected = (0..6).filter(|at| *at == to || *at != from && expected.contains(at)).collect();
            steps += 1;
        }
        Event::Tokens(holders) => assert_eq!(holders, expected),
        _ => {}
    });
    assert_eq!((expected.len(), outcome.value(0)), (1, Some(steps)));
}

#[test]
fn a_warm_kernel_hardly_allocates() {
    let work = work("--n 300 --start random");
    let (kernel, mut tallies, streams, cancel) =
        (work.model.tuned(), work.empty_tallies(), work.streams(), Cancel::new());
    let block =
        Block { streams: &streams, index: 0, first: 0, trials: 300, instructions: Default::default(), cancel: &cancel };
    let mut worker = kernel.worker();
    worker(&block, &mut tallies);
    assert!(allocation_counter::measure(|| worker(&Block { index: 1, ..block }, &mut tallies)).count_total < 30);
}

#[test]
fn only_herman_needs_an_odd_number_of_tokens() {
    assert!(refusal("herman --n 9 --start spaced:4").contains("use an odd number"));
    assert!(refusal("israeli-jalfon --n 9 --start spaced:0").contains("at least one"));
    assert!(refusal("israeli-jalfon --n 4 --start bits:0101").contains("at least one"));
    assert!(refusal("israeli-jalfon --n 4 --start tokens:0/4").contains("positions 0 to 3"));
}
