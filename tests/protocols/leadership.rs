//! What `time`, `failover`, `elections` and `leaderless` mean when things go wrong.

use crate::support::{refusal, sample};

#[test]
fn a_partition_has_one_failover_whichever_side_is_named() {
    for (cluster, side, other_side) in [
        ("raft --n 5", "0/1/2", "3/4"),
        ("paxos --n 5", "0/1/2", "3/4"),
        // Process 0 is the store.
        ("lease --n 4", "0", "1/2/3/4"),
    ] {
        let cut_off = |side: &str| sample(&format!("{cluster} --faults partition:{side}@100+repair@400 --trials 6e4"));
        let one = cut_off(side);
        let other = cut_off(other_side);
        one.assert_same_mean(&other, "failover");
        // Only the trials whose leader loses its majority or its store have a failover.
        // The two counts of those agree within five standard errors.
        assert!(one.row("failover").trials.abs_diff(other.row("failover").trials) < 850, "{cluster}");
    }
}

#[test]
fn a_leader_that_keeps_its_majority_needs_no_failover() {
    let results = sample("raft --n 5 --faults partition:leader/follower/follower@100+repair@400 --trials 500");
    assert!(results.assert_sound().rows.iter().all(|row| row.measure != "failover"));
    let isolated = sample("raft --n 5 --faults partition:leader/follower@100+repair@400 --trials 500");
    assert_eq!(isolated.row("failover").trials, 500);
    assert!(isolated.mean("failover") < 30.0);
}

#[test]
fn nobody_leads_while_the_store_is_cut_off() {
    let results = sample("lease --n 4 --faults partition:0@100+repair@400 --trials 2000");
    assert_eq!(results.row("failover").trials, 2000);
    assert!((300.0..310.0).contains(&results.mean("failover")));
}

#[test]
fn an_election_that_fails_is_censored() {
    for point in
        ["link-reversal --n 10 --topology ring --loss 0.999999", "flood-max --variant improving --n 10 --loss 0.99"]
    {
        assert_eq!(sample(&format!("{point} --trials 200")).censored(), 200, "{point}");
    }
    // A process that declares itself the leader has not been elected while nobody hears of it.
    let unheard = sample("bully --n 5 --starters 1 --loss 0.999999 --duration 100 --trials 200");
    assert_eq!(unheard.censored(), 200);
    assert_eq!(unheard.row("leaderless").censored, 200);
    // Two processes that both believe they have won, and never learn better, have elected nobody.
    assert_eq!(sample("bully --n 3 --faults partition:2@0 --id-order ascending --trials 200").censored(), 200);
}

#[test]
fn an_election_in_which_all_crash_ends_after_they_restart() {
    let results = sample("bully --variant broadcast --n 3 --faults crash:all@0.1+restart@20 --trials 2000");
    assert!((20.0..23.0).contains(&results.assert_sound().mean("time")));
}

#[test]
fn a_calm_cluster_holds_no_further_election() {
    let results = sample("raft --n 5 --delay const:0.001 --timeout 150/300 --duration 5000 --trials 300");
    assert_eq!(results.mean("elections"), 0.0);
    assert_eq!(results.mean("leaderless"), 0.0);
}

#[test]
fn one_crash_costs_one_election_and_its_failover() {
    let cluster = "raft --n 5 --delay const:0.001 --timeout 150/300 --faults crash:leader@1000";
    let results = sample(&format!("{cluster} --duration 5000 --trials 300"));
    assert_eq!(results.mean("elections"), 1.0);
    let leaderless_time = results.mean("leaderless") * 5000.0;
    assert!((leaderless_time / results.mean("failover") - 1.0).abs() < 1e-9);
}

#[test]
fn a_duration_covers_the_faults() {
    let results = sample("raft --n 5 --timeout 6000/12000 --faults crash:leader --duration 10000 --trials 200");
    assert!(results.mean("leaderless") > 0.4);
    assert!(refusal("raft --n 5 --faults crash:leader@500 --duration 100").contains("use a longer one"));
}

#[test]
fn a_crash_of_a_leader_that_was_losing_its_majority_has_a_failover_too() {
    let results = sample("raft --n 5 --faults crash:leader@100 --loss 0.3 --timeout 3/6 --trials 500");
    assert!(results.row("failover").trials >= 498);
}

#[test]
fn a_short_timeout_on_a_bad_network_keeps_losing_its_leader() {
    let cluster = "raft --n 5 --delay lognormal:35/1 --loss 0.05 --heartbeat 100 --duration 60000 --trials 200";
    let short = sample(&format!("{cluster} --timeout 150/300"));
    assert!((85.0..105.0).contains(&short.mean("elections")));
    for remedy in ["--timeout 600/1200", "--timeout 150/300 --variant pre-vote"] {
        let calmer = sample(&format!("{cluster} {remedy}"));
        assert!(calmer.mean("elections") < 2.0, "{remedy}");
        assert!(calmer.mean("leaderless") < short.mean("leaderless") / 10.0, "{remedy}");
    }
}

#[test]
fn with_one_link_down_basic_raft_keeps_changing_leader() {
    let outage = "raft --n 3 --faults cut:leader-follower --duration 2000 --trials 200";
    assert!(sample(outage).mean("elections") > 50.0);
    let guarded = sample(&format!("{outage} --variant pre-vote --check-quorum on"));
    guarded.assert_sound();
    assert_eq!(guarded.mean("elections"), 0.0);
    assert_eq!(guarded.mean("leaderless"), 0.0);
}

#[test]
fn a_leader_that_cannot_hear_steps_down_only_with_check_quorum() {
    let outage = "raft --n 5 --variant pre-vote --faults deafen:leader@100 --duration 2000 --trials 200";
    assert!(sample(outage).mean("leaderless") > 0.9);
    assert!(sample(&format!("{outage} --check-quorum on")).assert_sound().mean("leaderless") < 0.05);
}

#[test]
fn a_duration_is_refused_where_nobody_wins_an_election() {
    assert!(refusal("bully --variant broadcast --n 3 --duration 10").contains("no elections to count"));
}
