//! Intervals allow for a long trial that none of the sample has met.

use rayon::prelude::*;
use selfstab::analysis::{Verdict, judge};
use selfstab::model::{Assertion, Claim, Formula, Relation};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::stats::Law;
use selfstab::sweep::Evidence;

use crate::support::{prepare, sample};

/// How many of the intervals of `time` from so many seeds have an upper limit. It fails if more than a tenth of them
/// all miss the truth. At a true rate of 5% and 60 seeds or more, an allowance of 12 makes that rarer than one in a million.
fn two_sided(point: &str, truth: f64, seeds: u64) -> u64 {
    let row = |seed| sample(&format!("{point} --seed {seed}")).row("time").clone();
    let rows: Vec<_> = (1..=seeds).into_par_iter().map(row).collect();
    let claim = Claim::new("mine", "", "", Assertion::Mean(Relation::Equals, Formula::of_law(truth, Law::Bounded)));
    assert_ne!(judge(&[claim.into()], &rows, &[])[0].verdict, Verdict::Violated, "{point}");
    let intervals: Vec<_> = rows.iter().map(|row| row.interval().unwrap()).collect();
    let misses = intervals.iter().filter(|seen| seen.low > truth || seen.high.is_some_and(|high| high < truth));
    assert!(misses.count() as u64 <= 12 + seeds / 20, "{point}: {intervals:?}");
    intervals.iter().filter(|interval| interval.high.is_some()).count() as u64
}

/// The two live servers split the vote if their timeouts lie within one delay, and each failed term adds about
/// the same 151.67 and a delay again.
#[test]
fn a_rare_split_vote_is_allowed_for() {
    let raft = "raft --n 3 --crashed 1 --timeout 150/155 --delay const:0.002";
    assert_eq!(two_sided(&format!("{raft} --trials 1000"), 151.79, 60), 0);
    assert!(two_sided(&format!("{raft} --trials 6e4"), 151.79, 60) > 55);
}

/// The first grant is lost once in 10,000 trials, and its process then asks again after 1,500 on average.
#[test]
fn a_rare_lost_message_is_allowed_for() {
    let lease = "lease --n 2 --lease 3000 --loss 1e-4";
    assert_eq!(two_sided(&format!("{lease} --trials 1000"), 1.99, 60), 0);
    assert_eq!(two_sided(&format!("{lease} --precision 5%"), 1.99, 2), 2);
    for point in [
        "paxos --n 2 --backoff 300 --loss 1e-4",
        "token-ring --n 3 --loss 1e-7 --patience 1e4",
        "raft --n 3 --faults pause:all@0/1e5+resume@1e5 --censor-at 100",
        "itai-rodeh --n 100 --ids 1e6 --schedule async",
    ] {
        let first = &sample(&format!("{point} --trials 300")).rows;
        let time = first.iter().find(|row| row.measure.ends_with("time")).unwrap();
        assert!(time.needs_more_trials(), "{point}");
    }
}

#[test]
fn a_mean_has_no_upper_limit_where_a_trial_can_stall() {
    for point in [
        "chang-roberts --n 8 --loss 1e-9",
        "chang-roberts --n 8 --faults crash:3@0/1e8",
        "peterson --n 8 --duplication 1e-9",
        "ghs --n 2 --links reordering --delay uniform:1/1.001",
        "raft --n 3 --faults crash:0/1@0/1e8 --censor-at 100",
        "lease --n 3 --faults partition:0@0/1e8 --censor-at 100",
        "raft --n 3 --loss 0.5 --faults crash:all@700",
        "lamport --n 3 --loss 1e-9",
        "singhal --n 3 --variant textbook",
    ] {
        let results = sample(&format!("{point} --trials 200"));
        assert!(results.rows[0].can_stall() && results.rows[0].interval().unwrap().high.is_none(), "{point}");
    }
}

/// A protocol that says that it survives a trouble is never seen to stall under much of it.
#[test]
fn no_trial_stalls_where_none_is_expected_to() {
    let troubles = [
        "--loss 0.05",
        "--duplication 0.3 --delay exp:1",
        "--links reordering --delay exp:1",
        "--faults crash:1@0/6",
        "--faults crash:1@0/6+restart@9",
        "--faults partition:1@0/6+repair@9",
        "--faults pause:1@0/6+resume@9",
    ];
    let registry = registry();
    let mut survived = 0;
    let mut stalled = Vec::new();
    for description in registry.entries().iter().map(|entry| &entry.description) {
        let schedule = if description.parameter("schedule").is_some() { "--schedule async" } else { "" };
        for trouble in troubles.iter().filter(|_| description.parameter("loss").is_some()) {
            let work = prepare(&registry, &format!("{} --n 4 {schedule} {trouble} --trials 600", description.name));
            if work.model.tail_scale(0).is_finite() {
                let tallies = work.sample(&Sampler::default()).unwrap();
                stalled.extend((tallies.measures()[0].censored() > 0).then(|| work.point.key()));
                survived += 1;
            }
        }
    }
    assert!(stalled.is_empty() && survived > 60, "{stalled:#?} of {survived}");
}

#[test]
fn every_protocol_has_both_limits_at_its_defaults() {
    registry().entries().par_iter().for_each(|entry| {
        for row in sample(&format!("{} --n 5 --trials 2e4", entry.description.name)).rows {
            assert!(row.interval().unwrap().high.is_some(), "{} of {}", row.measure, row.point);
        }
    });
    for point in [
        "herman-reducer --n 63",
        "raft --n 5 --faults crash:leader",
        "paxos --n 9 --loss 0.05",
        "beauquier --n 21",
        "lease --n 2 --duplication 0.1",
    ] {
        let rows = sample(&format!("{point} --trials 1e4")).rows;
        assert!(rows.iter().all(|row| row.interval().unwrap().high.is_some()), "{point}");
    }
}

#[test]
fn a_measure_that_is_0_or_1_is_a_probability() {
    let results = sample("raft --n 5 --delay const:0.001 --timeout 150/300 --quantile 0.5 --trials 1000");
    let split = results.row("split");
    let interval = split.interval().unwrap();
    assert!(split.is_probability() && split.mean() == Some(0.0) && interval.low == 0.0);
    assert!((interval.high.unwrap() - (1.0 - 0.025f64.powf(0.001))).abs() < 1e-9);
    assert!(matches!(sample("coin-flip --n 9 --variant no-replay").row("elected").evidence, Evidence::Share(_)));
}

/// One trial in 3,000 has a split vote, so 1% of that chance would take over 10⁸ trials.
#[test]
fn a_rare_side_measure_does_not_choose_the_trials() {
    let work = prepare(&registry(), "raft --n 5 --delay const:5 --timeout 150/300 --precision 1%");
    assert!(work.trials(&Sampler::default()).unwrap() < 1_000_000);
}
