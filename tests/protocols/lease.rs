//! Election by a lease: its failover, and when two leases can overlap.

use crate::support::{many, sample};

#[test]
fn a_failover_waits_for_the_lease_to_run_out_and_for_a_poll() {
    let lease = 15.0;
    let renew = 5.0;
    let poll = 10.0;
    let round_trip = 1.0;
    let times = format!("--delay const:0.5 --lease {lease} --renew {renew} --poll {poll}");
    for (options, contenders) in [("--n 2", 2.0), ("--n 5", 5.0), ("--n 5 --crashed 2", 3.0)] {
        let results = sample(&format!("lease {options} {times} --faults crash:leader --trials 4e4"));
        let mean_failover = lease - renew / 2.0 + poll / contenders + round_trip;
        results.assert_mean("failover", mean_failover).assert_claims(&["lease-failover"]);
        let max_failover = results.row("failover").quantiles.max.unwrap();
        assert!((22.0..=lease + poll + round_trip).contains(&max_failover), "{max_failover}");
        assert_eq!(results.mean("time"), round_trip);
        assert_eq!(results.mean("messages"), 2.0 * contenders);
    }
}

#[test]
fn no_two_leases_overlap() {
    for options in [
        "--n 5 --faults crash:leader+restart",
        "--n 4 --loss 0.3 --duplication 0.3 --links reordering --delay exp:1 --lease 6",
        "--n 4 --drift 0.4 --faults partition:leader+repair",
        "--n 3 --delay exp:1 --lease 6 --poll 1 --faults partition:leader",
        "--n 4 --faults crash:0@5+restart@6+pause:0@20+resume@60",
    ] {
        sample(&format!("lease {options} --trials {}", many())).assert_sound();
    }
    sample("lease --n 2,3,2000 --trials 10").assert_sound();
}

#[test]
fn a_holder_that_is_paused_beyond_its_lease_is_one_leader_too_many() {
    let violations =
        |resume| sample(&format!("lease --n 4 --faults pause:leader@20+resume@{resume} --trials 500")).violations();
    assert_eq!(violations(30), 0);
    assert_eq!(violations(70), 500);
}

#[test]
fn nobody_leads_without_the_store_or_with_a_lease_that_ends_on_the_way() {
    for options in ["--faults crash:0@0", "--delay const:1 --lease 2", "--drift 0.999999999999"] {
        let results = sample(&format!("lease --n 3 {options} --trials 10"));
        assert_eq!(results.row("time").censored, 10, "{options}");
        assert_eq!(results.violations(), 0, "{options}");
    }
}

#[test]
fn no_network_breaks_its_safety_or_its_claim() {
    let results = sample(
        "lease --n 3,4 --delay const:1 --lease 5,12 --renew 1,7,20 --poll 1,12,40 --loss 0,0.3 --drift 0,0.2 \
         --faults crash:leader,crash:all@9+restart@10 --trials 100",
    );
    results.assert_claims(&["lease-failover"]);
    assert!(results.rows.iter().all(|row| row.violations == Some(0)));
}
