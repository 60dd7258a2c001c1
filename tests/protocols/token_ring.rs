//! The token ring, with and without recovery from the loss of its token.

use crate::support::{many_entries, refusal, sample};

const LOADS: &str = "--load low,high,0.05";

#[test]
fn it_matches_the_table() {
    let points = "--n 2,7,15 --variant recovering,plain --delay const:3 --cs-time 0.1,5";
    sample(&format!("token-ring {points} {LOADS} --trials 200")).assert_sound().assert_all_claims();
    // At N = 5 the response time is NT/2 + E, and the messages are 2N.
    sample("token-ring --n 5 --load low --delay const:1 --trials 2000")
        .assert_mean("response_time", 2.6)
        .assert_mean("messages", 10.0);
}

#[test]
fn no_claim_fails_where_clocks_drift_or_sites_are_impatient() {
    let points = "--n 4 --delay const:1 --cs-time 2 --drift 0,0.6 --patience 3,12,12.1 --entries 4,5";
    let results = sample(&format!("token-ring {points} {LOADS} --trials 100"));
    results.assert_sound().assert_no_claim_fails(&results.claim_ids());
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    let points = "--n 5 --variant recovering,plain --delay exp:1 --links fifo,reordering";
    sample(&format!("token-ring {points} {LOADS} {}", many_entries())).assert_sound();
}

#[test]
fn without_faults_recovery_costs_no_message() {
    let points = "--n 2,9 --delay const:1,exp:1,lognormal:1/2 --cs-time 0.1,50 --drift 0,0.9";
    let results = sample(&format!("token-ring {points} --trials 50"));
    results.assert_mean("messages", 1.0);
    for row in results.rows.iter().filter(|row| row.measure == "messages") {
        assert_eq!(row.mean(), Some(1.0), "{}", row.point);
    }
}

#[test]
fn a_lost_token_is_replaced_though_ballots_are_lost_too() {
    let points = "--n 5 --loss 0.1 --delay exp:1 --links reordering";
    sample(&format!("token-ring {points} {LOADS} {}", many_entries())).assert_sound();
}

#[test]
fn losses_starve_no_site_though_hardly_a_token_lasts_a_lap() {
    sample("token-ring --n 40 --loss 0.3 --trials 5").assert_sound();
}

#[test]
fn it_recovers_from_every_fault_with_any_patience() {
    let faults = [
        "crash:leader",
        "crash:leader+restart+crash:leader",
        "crash:all@5/15+restart@20",
        "pause:leader@10+resume@200",
        "partition:1@5/15+repair@100",
    ];
    let points = format!("--n 4 --faults {} --delay exp:1 --links reordering --cs-time 2", faults.join(","));
    for troubles in ["", "--crashed 1 --loss 0.1 --duplication 0.2 --drift 0.3", "--patience 1 --duplication 0.2"] {
        sample(&format!("token-ring {points} {troubles} {LOADS} --trials 30")).assert_sound();
    }
}

#[test]
fn the_last_site_serves_itself() {
    sample(&format!("token-ring --n 2 --faults crash:leader {LOADS} --trials 50")).assert_sound();
}

#[test]
fn after_all_were_down_requests_still_come_one_at_a_time() {
    sample("token-ring --n 2 --load low --delay exp:1 --faults crash:all@0/6+restart@0/9 --trials 500").assert_sound();
}

#[test]
fn an_election_outlives_its_candidate() {
    // The token is lost with site 1, and the ballots go round from about time 20.
    let faults = "crash:1@0.5+crash:3@20/30,crash:1@0.5+crash:4@20/30";
    sample(&format!("token-ring --n 5 --delay const:1 --patience 20 --faults {faults} --trials 100")).assert_sound();
}

#[test]
fn a_restarted_site_does_not_use_a_token_that_was_replaced_in_its_absence() {
    let points = "--n 3 --delay exp:1 --links reordering --patience 0.5 --cs-time 10 --warm-up 1 --entries 1";
    sample(&format!("token-ring {points} --faults crash:1@0.01+restart@1/4 --trials 1000")).assert_sound();
}

#[test]
fn too_little_patience_only_wastes_messages() {
    let results = sample("token-ring --n 5 --delay const:1 --patience 2 --trials 20");
    assert!(results.assert_sound().mean("messages") > 2.0);
}

#[test]
fn the_monitor_sees_the_plain_ring_lose_its_token_or_gain_one() {
    let run = |options: &str| sample(&format!("token-ring --n 5 --variant plain --trials 200 {options}"));
    for fault in ["--loss 0.3", "--faults crash:leader", "--faults crash:leader+restart", "--crashed 1"] {
        assert_eq!(run(fault).censored(), 200, "{fault}");
    }
    assert!(run("--duplication 0.3 --delay exp:1 --links reordering --cs-time 0.5").violations() > 150);
}

#[test]
fn a_ring_that_stays_broken_is_censored_but_safe() {
    let results = sample("token-ring --n 4 --faults partition:1@5 --max-events 2000 --trials 20");
    assert_eq!(results.violations(), 0);
    assert_eq!(results.row("messages").censored, 20);
}

#[test]
fn the_plain_ring_has_no_patience() {
    assert!(refusal("token-ring --n 4 --variant plain --patience 5").contains("patience"));
}
