//! Raft's election: the dissertation's figures, pre-vote, and its safety on any network.

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::support::{many, prepare, refusal, sample, watch};

#[test]
fn the_first_timeout_is_the_least_of_those_drawn() {
    sample("raft --n 5 --crashed 1 --timeout 1/2 --delay const:1e-6 --within 1.25 --trials 2e4")
        .assert_mean("time", 1.2)
        .assert_mean("time<=1.25", 1.0 - 0.75f64.powi(4));
}

#[test]
fn votes_split_as_often_as_the_dissertation_says() {
    for (n, crashed, delay, chance) in [
        (5, 1, 0.01, 0.000_592_03),
        (5, 1, 0.1, 0.0523),
        (5, 1, 0.2, 0.1808),
        (5, 0, 0.1, 0.00856),
        (5, 2, 0.1, 0.271),
        (9, 4, 0.1, 0.40951),
    ] {
        let results =
            sample(&format!("raft --n {n} --crashed {crashed} --timeout 1/2 --delay const:{delay} --trials 3e4"));
        results.assert_claims(&["raft-split"]);
        let exact = results.row("split").exact.unwrap().value;
        assert!((exact / chance - 1.0).abs() < 1e-6, "{exact} is not {chance}");
    }
    // The rates for a random delay were read from a chart, as about 16% and nearly 40%.
    for (crashed, rates) in [(1, 0.15..0.175), (2, 0.37..0.4)] {
        let command = format!("raft --n 5 --crashed {crashed} --timeout 1/2 --delay uniform:0.1/0.2 --trials 4e4");
        assert!(rates.contains(&sample(&command).mean("split")));
    }
}

#[test]
fn a_wide_area_election_takes_the_published_time() {
    // The means are those of an independent model, and the limits the dissertation's for 99.9% of elections.
    for (crashed, mean, quantile_limit, claims) in [
        (0, 428.5, 1500.0, &[][..]),
        (1, 467.0, 1500.0, &["raft-wan-one-down"]),
        (2, 621.0, 3000.0, &["raft-wan-two-down"]),
    ] {
        let cluster = "raft --n 5 --delay uniform:30/40 --timeout 300/600";
        let results = sample(&format!("{cluster} --crashed {crashed} --quantile 0.999 --trials 4e4"));
        results.assert_mean("time", mean).assert_claims(claims);
        assert!(results.mean("time:q0.999") < quantile_limit);
    }
}

#[test]
fn a_failover_is_a_fresh_election_from_the_last_heartbeat() {
    let cluster = "raft --n 5 --delay const:30 --timeout 300/600 --trials 2e4";
    sample(&format!("{cluster} --crashed 2")).assert_mean("time", 577.0).assert_claims(&["raft-time"]);
    // That heartbeat left half a period before the crash, on average, and took one delay.
    sample(&format!("{cluster} --crashed 1 --heartbeat 100 --faults crash:leader"))
        .assert_mean("failover", 577.0 - 50.0 + 30.0)
        .assert_claims(&["raft-split", "raft-time"]);
}

#[test]
fn timeouts_need_some_randomness_and_can_be_short() {
    let run = |timeout| {
        sample(&format!("raft --n 5 --delay uniform:5/10 --timeout {timeout} --faults crash:leader --trials 200"))
    };
    assert_eq!(run("150/150").row("time").censored, 200);
    let failovers = ["12/24", "150/200", "150/155"].map(|timeout| run(timeout).mean("failover"));
    assert!(failovers.is_sorted(), "{failovers:?}");
}

/// In how many of 100 trials a leader steps down after a server that was cut off has returned.
fn trials_with_deposed_leader(variant: &str) -> usize {
    let returns_at = 200.0;
    let command = format!("raft --n 5 --variant {variant} --faults partition:0@0+repair@{returns_at}");
    let job = prepare(&registry(), &command);
    let mut count = 0;
    for trial in 0..100 {
        let mut leader = None;
        let mut is_deposed = false;
        watch(&job, trial, |time, event| match event {
            Event::Role(process, Role::Leader) => leader = Some(process),
            Event::Role(process, _) if time > returns_at && leader == Some(process) => is_deposed = true,
            _ => {}
        });
        count += usize::from(is_deposed);
    }
    count
}

#[test]
fn pre_vote_keeps_a_returning_server_from_deposing_the_leader() {
    assert_eq!(trials_with_deposed_leader("basic"), 100);
    assert_eq!(trials_with_deposed_leader("pre-vote"), 0);
}

#[test]
fn no_term_has_two_leaders() {
    for options in [
        "--n 4 --starters 1 --faults crash:leader",
        "--n 5 --loss 0.2 --duplication 0.3 --links reordering --delay exp:1 --timeout 3/8 --drift 0.2",
        // Process 0 restarts between the requests of two rivals.
        "--n 3 --timeout 10/11 --faults crash:0@5+restart@5+crash:0@11/12+restart@11",
        "--n 3 --timeout 2/4 --delay exp:1 --links reordering --faults crash:all@3/4+restart@3+crash:all@4/7+restart@4",
        "--n 3 --faults pause:leader+resume+partition:leader+repair",
    ] {
        sample(&format!("raft {options} --variant basic,pre-vote --check-quorum off,on --trials {}", many()))
            .assert_sound();
    }
    sample("raft --n 2,3,40,2000 --trials 10").assert_sound();
}

#[test]
fn without_a_majority_nobody_leads() {
    let results = sample("raft --n 4 --crashed 2 --duplication 0.5 --trials 20");
    assert_eq!(results.row("time").censored, 20);
    assert_eq!(results.violations(), 0);
}

#[test]
fn no_network_breaks_its_safety_or_its_claims() {
    let results = sample(
        "raft --n 2,5 --variant basic,pre-vote --timeout 1/1,1.5/9,10/20 --delay const:1 --crashed 0,1 --starters 1,n \
         --loss 0,0.3 --drift 0,0.5 --faults none,crash:0@11+restart@12 --max-events 300 --trials 50",
    );
    results.assert_claims(&["raft-split"]);
    assert!(results.rows.iter().all(|row| row.violations == Some(0)));
}

#[test]
fn bad_timeouts_are_refused_with_a_remedy() {
    for (timeout, remedy) in [
        ("300/150", "write 150/300"),
        ("150", "150/150 for a fixed one"),
        ("a/b", "like 150/300"),
        ("0/5", "above 0"),
        ("1/1e15", "use a shorter time"),
    ] {
        assert!(refusal(&format!("raft --n 5 --timeout {timeout}")).contains(remedy), "{timeout}");
    }
}

#[test]
fn thresholds_apply_to_the_failover_too() {
    let results = sample("raft --n 5 --faults crash:leader --within 0.1,1e6 --trials 200");
    assert_eq!(results.mean("failover<=0.1"), 0.0);
    assert_eq!(results.mean("failover<=1000000"), 1.0);
}
